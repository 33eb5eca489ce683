/* All stages of a pass cross the box together, each one plane behind the one before, so memory is
 * read and written once. Colours alternate from stage to stage and from plane to plane, so at one y
 * all stages work on the same half of their rows: one loop does that column, and hands each result
 * down in a register. The box is cut along y into tiles sized from the level-two cache, and each
 * stage's tile lies one row further back.
 *
 * Two facts save work. A sweep overwrites the red cells without reading them, so only black ones
 * are interpolated; and it leaves no residual in the black ones. */
#include "kernels/multigrid/pass.h"

#include "common/numbers.h"
#include "common/vector.h"

#include <stddef.h>

#define MAX_STAGES (2 * MAX_PASS_SWEEPS)
/* Neighbouring tiles share six rows, and reading those twice costs more than spilling a little. */
#define MIN_TILE_ROWS 64

/* Hides where a pointer came from. The compiler would otherwise keep one for every access of the
 * column loop, some forty, and fetch each from the stack. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))

enum { RED, BLACK };

/* The cells of one colour in a row, which fill one half of it. */
struct run {
    double *u;
    int64_t to_f, to_faces[AXES]; /* from a cell of u to the same cell of another field */
    int64_t left; /* from a cell to its neighbour below in x; the one above follows that */
    int64_t row, plane;
    const double *weights;
};

INLINE struct run run_of(const struct box *box, bool variable, int colour, int64_t y, int64_t z)
{
    const int64_t odd = (colour + y + z) & 1;
    double *const u = box->fields[FIELD_U];
    struct run run = {.u = u + box_row(box, y, z) + odd * box->half,
                      .to_f = box->fields[FIELD_F] - u,
                      .left = odd ? -box->half : box->half - 1,
                      .row = box->row,
                      .plane = box->plane,
                      .weights = box->weights + odd * box->half};
    for (int axis = X; variable && axis < AXES; axis++)
        run.to_faces[axis] = box->fields[FIELD_FACE_X + axis] - u;
    return run;
}

INLINE doubles weight(const struct run *run, int64_t which, int64_t i)
{
    return load_doubles(run->weights + which * run->row + i);
}

/* f plus the weighted neighbours of the cells at `u`, given those in the plane above. With variable
 * coefficients it also gives the diagonal. */
INLINE doubles gather(const struct run *run, bool variable, const double *u, doubles above,
                      doubles *diagonal)
{
    const doubles f = load_doubles(u + run->to_f);
    const doubles around[5] = {load_doubles(u + run->left), load_doubles(u + run->left + 1),
                               load_doubles(u - run->row), load_doubles(u + run->row),
                               load_doubles(u - run->plane)};
    if (!variable)
        return (around[0] + around[1]) + (around[2] + around[3]) + (around[4] + f) + above;
    const double *const x = u + run->to_faces[X];
    const double *const y = u + run->to_faces[Y];
    const double *const z = u + run->to_faces[Z];
    const doubles faces[6] = {load_doubles(x), load_doubles(x + run->left + 1),
                              load_doubles(y), load_doubles(y + run->row),
                              load_doubles(z), load_doubles(z + run->plane)};
    *diagonal = (faces[0] + faces[1]) + (faces[2] + faces[3]) + (faces[4] + faces[5]);
    return (f + faces[0] * around[0] + faces[1] * around[1]) +
           (faces[2] * around[2] + faces[3] * around[3] + faces[4] * around[4]) + faces[5] * above;
}

/* Interpolates along y and z into a row in the order of x. A cell past a wall is stored as zero, so
 * minus its neighbour goes into that neighbour's weight. */
INLINE void blend_coarse_rows(const struct box *fine, const struct box *coarse, int64_t y,
                              int64_t z)
{
    double *const blend = fine->weights + BLEND * fine->row;
    const double *const near =
        coarse->fields[FIELD_U] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    const int64_t across_y = y & 1 ? coarse->row : -coarse->row;
    const int64_t across_z = z & 1 ? coarse->plane : -coarse->plane;
    const double along_y = box_walls(fine, y) ? 0.5 : 0.75;
    const double along_z = box_walls(fine, z) ? 0.5 : 0.75;
    const int64_t half = coarse->half;
    const int64_t ahead = 2 * coarse->plane + (y & 1) * half;
    for (int64_t i = 0; i < fine->used; i += 2 * LANES) {
        doubles halves[2];
        __builtin_prefetch(near + ahead + i / 2);
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            const double *at = near + odd * half + i / 2;
            OPAQUE(at);
            halves[odd] = along_y * along_z * load_doubles(at) +
                          0.25 * along_z * load_doubles(at + across_y) +
                          0.25 * along_y * load_doubles(at + across_z) +
                          0.0625 * load_doubles(at + across_y + across_z);
        }
        store_doubles(blend + i, SHUFFLE(words, halves[0], halves[1], ZIP_LOW));
        store_doubles(blend + i + LANES, SHUFFLE(words, halves[0], halves[1], ZIP_HIGH));
    }
}

/* Entry i of a fine half row is a child of coarse cell i, so four rows' sums are one coarse row in
 * the order of x. This deals them into its two halves. */
INLINE void finish_coarse_row(const struct box *fine, const struct box *coarse, const double *sums,
                              int64_t y, int64_t z)
{
    double *const even =
        coarse->fields[FIELD_F] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    double *const odd = even + coarse->half;
    for (int64_t i = 0; i < fine->used; i += 2 * LANES) {
        const doubles low = load_doubles(sums + i);
        const doubles high = load_doubles(sums + i + LANES);
        store_doubles(even + i / 2, 0.5 * SHUFFLE(words, low, high, EVEN_LANES));
        store_doubles(odd + i / 2, 0.5 * SHUFFLE(words, low, high, ODD_LANES));
        __builtin_prefetch(even + 2 * coarse->row + i / 2);
        __builtin_prefetch(odd + 2 * coarse->row + i / 2);
    }
}

INLINE double *sums_of(const struct box *box, int64_t y)
{
    return box->weights + SUMS * box->row + ((y >> 1) & (MAX_TILE_ROWS / 2 - 1)) * box->half;
}

INLINE doubles residual(const struct run *run, bool variable, const double *u, doubles above,
                        double walls, int64_t i)
{
    doubles diagonal = weight(run, DIAGONAL, i) + walls;
    const doubles sum = gather(run, variable, u, above, &diagonal);
    return sum - diagonal * load_doubles(u);
}

INLINE void prefetch_fields(const struct run *run, bool variable, const double *u)
{
    OPAQUE(u);
    __builtin_prefetch(u);
    __builtin_prefetch(u + run->to_f - run->plane);
    if (variable) {
        __builtin_prefetch(u + run->to_faces[X] - run->plane);
        __builtin_prefetch(u + run->to_faces[Y] - run->plane);
        __builtin_prefetch(u + run->to_faces[Z]);
    }
}

/* What is done at one y. Stage 0 starts the cells of `colour` in plane z, and stage s smooths those
 * below them in plane z - s. The cells below the last may then add their residual to the sums. */
struct column {
    enum start start;
    int colour;
    int first, last;
    bool restricts;
};

/* Meanwhile it fetches the next plane's row, in the order of memory, which the hardware's own
 * prefetcher then follows. */
INLINE void run_column(const struct box *box, bool variable, struct column column, int64_t y,
                       int64_t z)
{
    const int first = column.first;
    const struct run run = run_of(box, variable, column.colour, y, z - first + (first & 1));
    double *const top = run.u - (first & 1) * run.plane;
    const double *const blend = box->weights + BLEND * box->row;
    const double *const far = blend + (run.left < 0 ? 1 : -1);
    const double *const next =
        box->fields[FIELD_U] + smaller(box_row(box, y, z + 1), box->doubles - box->row);
    int64_t inverse[MAX_STAGES + 1];
    UNROLL
    for (int stage = 1; stage <= MAX_STAGES; stage++)
        inverse[stage] = INVERSE + box_walls(box, y) + box_walls(box, z - stage);
    const int64_t bottom = z - column.last - 1;
    const double walls = box_walls(box, y) + box_walls(box, bottom);
    double *const sums = sums_of(box, y);
    const double *const earlier = (y | bottom) & 1 ? sums : box->weights + ZEROS * box->row;

    for (int64_t i = 0; i < box->used; i += LANES) {
        OPAQUE(i);
        prefetch_fields(&run, variable, next + 2 * i);
        double *u = top + i;
        doubles value = {0};
        if (first > 0) {
            value = load_doubles(u + run.plane);
        } else {
            if (column.start == START_CORRECT)
                value = load_doubles(u);
            if (column.start != START_ZERO)
                value += weight(&run, NEAR, i) * load_doubles(blend + i) +
                         weight(&run, FAR, i) * load_doubles(far + i);
            store_doubles(u, value);
            u -= run.plane;
        }
        UNROLL
        for (int stage = 1; stage <= MAX_STAGES; stage++) {
            if (stage == 3)
                prefetch_fields(&run, variable, next + 2 * i + LANES);
            if (stage < first || stage > column.last)
                continue;
            OPAQUE(u);
            doubles diagonal;
            const doubles sum = gather(&run, variable, u, value, &diagonal);
            value = sum * (variable ? weight(&run, INSIDE, i) / diagonal
                                    : weight(&run, inverse[stage], i));
            store_doubles(u, value);
            u -= run.plane;
        }
        OPAQUE(u);
        if (column.restricts)
            store_doubles(sums + i,
                          load_doubles(earlier + i) + residual(&run, variable, u, value, walls, i));
    }
    for (int64_t i = 2 * round_up(box->used, LANES); i < box->row; i += LANES)
        prefetch_fields(&run, variable, next + i);
}

/* Without a sweep before it, the residual is in both colours. Row (y, z) is the last of four. */
INLINE void sum_whole_residual(const struct box *box, bool variable, int64_t y, int64_t z)
{
    double *const sums = sums_of(box, y);
    for (int part = 0; part < 8; part++) {
        const int64_t row = y - (part & 1);
        const int64_t plane = z - (part >> 1 & 1);
        const struct run run = run_of(box, variable, part >> 2, row, plane);
        const double *const earlier = part > 0 ? sums : box->weights + ZEROS * box->row;
        for (int64_t i = 0; i < box->used; i += LANES)
            store_doubles(sums + i, load_doubles(earlier + i) +
                                        residual(&run, variable, run.u + i,
                                                 load_doubles(run.u + run.plane + i),
                                                 box_walls(box, row) + box_walls(box, plane), i));
    }
}

/* The rows that a stage has in a tile at one step. */
struct span {
    int64_t low, high;
};

INLINE bool holds(struct span span, int64_t y)
{
    return y >= span.low && y < span.high;
}

INLINE void run_step(const struct box *fine, const struct box *coarse, bool variable,
                     struct pass pass, const struct span *spans, struct span all, int64_t z)
{
    const int depth = pass_depth(pass);
    for (int64_t y = all.low; y < all.high; y++) {
        const bool restricts = pass.output == OUTPUT_RESIDUAL && holds(spans[depth], y);
        struct column column = {pass.start, BLACK, pass.start == START_KEEP, 2 * pass.sweeps,
                                restricts && pass.sweeps > 0};
        while (column.first <= column.last && !holds(spans[column.first], y))
            column.first++;
        while (column.first < column.last && !holds(spans[column.last], y))
            column.last--;
        if (column.first == 0 && pass.start != START_ZERO)
            blend_coarse_rows(fine, coarse, y, z);
        if (column.first == 0 && pass.sweeps == 0)
            run_column(fine, false, (struct column){pass.start, RED, 0, 0, false}, y, z);
        if (column.first == 0 && column.last == MAX_STAGES) /* the usual one, with constants */
            run_column(fine, variable, (struct column){pass.start, BLACK, 0, MAX_STAGES, restricts},
                       y, z);
        else if (column.first <= column.last || column.restricts)
            run_column(fine, variable, column, y, z);
        if (!restricts || (y & (z - depth) & 1) == 0)
            continue;
        if (pass.sweeps == 0)
            sum_whole_residual(fine, variable, y, z - depth);
        finish_coarse_row(fine, coarse, sums_of(fine, y), y, z - depth);
    }
}

/* The last stage's tiles start at even rows, so a coarse cell's children share a tile. */
INLINE void sweep_tiles(const struct box *fine, const struct box *coarse, bool variable,
                        struct pass pass, int64_t tile_rows)
{
    const int depth = pass_depth(pass);
    struct region regions[HALO + 1] = {0};
    for (int stage = 0; stage <= depth; stage++)
        regions[stage] = layout_grown(&fine->layout, fine->own, depth - stage);
    const int64_t start = (regions[0].low[Y] - depth) & ~INT64_C(1);
    const int64_t rows = fine->own.high[Y] - start;
    tile_rows = round_up(divide_up(rows, divide_up(rows, tile_rows)), 2);
    for (int64_t tile = start; tile < fine->own.high[Y]; tile += tile_rows) {
        for (int64_t z = regions[0].low[Z]; z < fine->own.high[Z] + depth; z++) {
            struct span spans[HALO + 1] = {{0}};
            for (int stage = 0; stage <= depth; stage++) {
                const struct region *const region = &regions[stage];
                const int64_t low = tile + depth - stage;
                if (holds((struct span){region->low[Z], region->high[Z]}, z - stage))
                    spans[stage] = (struct span){larger(region->low[Y], low),
                                                 smaller(region->high[Y], low + tile_rows)};
            }
            run_step(fine, coarse, variable, pass, spans,
                     (struct span){tile, tile + tile_rows + depth}, z);
        }
    }
}

static void restrict_f(const struct box *fine, const struct box *coarse)
{
    double *const sums = sums_of(fine, 0);
    const int64_t half = fine->half;
    for (int64_t z = fine->own.low[Z]; z < fine->own.high[Z]; z += 2) {
        for (int64_t y = fine->own.low[Y]; y < fine->own.high[Y]; y += 2) {
            const double *const rows = fine->fields[FIELD_F] + box_row(fine, y, z);
            for (int64_t i = 0; i < fine->used; i += LANES) {
                doubles sum = {0};
                UNROLL
                for (int64_t part = 0; part < 8; part++) {
                    const double *const f = rows + part / 4 * fine->plane + part % 4 * half + i;
                    __builtin_prefetch(rows + part / 4 * fine->plane + 4 * half + 4 * i +
                                       part % 4 * LANES);
                    sum += load_doubles(f);
                }
                store_doubles(sums + i, sum);
            }
            finish_coarse_row(fine, coarse, sums, y, z);
        }
    }
}

static void wavefront_pass(const struct box *fine, const struct box *coarse, struct pass pass,
                           int64_t cache_bytes)
{
    const struct box box = *fine; /* a copy, which the compiler knows that no store changes */
    const bool variable = box.fields[FIELD_FACE_X] != NULL;
    const int64_t planes = (int64_t)(variable ? FIELD_COUNT : 2) * (pass_depth(pass) + 2);
    const int64_t tile_rows =
        smaller(larger(MIN_TILE_ROWS, 2 * cache_bytes / (planes * box.row * 8)), MAX_TILE_ROWS);
    if (pass.output == OUTPUT_F)
        restrict_f(&box, coarse);
    else if (variable)
        sweep_tiles(&box, coarse, true, pass, tile_rows);
    else
        sweep_tiles(&box, coarse, false, pass, tile_rows);
}

const struct smoother SIMD_NAME(wavefront) = {wavefront_pass};
