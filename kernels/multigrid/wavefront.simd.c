/* All stages of a pass cross the box together, each one plane behind the one before, so memory is
 * read and written once. Colours alternate from stage to stage and from plane to plane, so at one y
 * all stages work on the same half of their rows: one loop does that column, and hands each result
 * down in a register. The box is cut along y into tiles that fit the level-two cache, and each
 * stage's tile lies one row further back.
 *
 * Two facts save work. A sweep overwrites the red cells without reading them, so only black ones
 * are interpolated; and it leaves no residual in the black ones. */
#include "kernels/multigrid/pass.h"

#include "common/numbers.h"
#include "common/vector.h"

#include <stddef.h>

#define MOST_STAGES (2 * MOST_PASS_SWEEPS)
#define LEAST_TILE_ROWS 16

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
    double *const blend = fine->weights + SCRATCH * fine->row;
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
            const double *const at = near + odd * half + i / 2;
            halves[odd] = along_y * along_z * load_doubles(at) +
                          0.25 * along_z * load_doubles(at + across_y) +
                          0.25 * along_y * load_doubles(at + across_z) +
                          0.0625 * load_doubles(at + across_y + across_z);
        }
        store_doubles(blend + i, SHUFFLE(words, halves[0], halves[1], ZIP_LOW));
        store_doubles(blend + i + LANES, SHUFFLE(words, halves[0], halves[1], ZIP_HIGH));
    }
}

/* The stages from `first` to `last` at one y. Stage 0 starts the cells of `colour` in plane z, and
 * stage s smooths those below them in plane z - s. Meanwhile it fetches the next plane's row. */
INLINE void run_column(const struct box *box, bool variable, enum start start, int colour,
                       int first, int last, int64_t y, int64_t z)
{
    const struct run run = run_of(box, variable, colour, y, z - first + (first & 1));
    double *const top = run.u - (first & 1) * run.plane;
    const double *const blend = box->weights + SCRATCH * box->row;
    const double *const far = blend + (run.left < 0 ? 1 : -1);
    const double *const next =
        box->fields[FIELD_U] + smaller(box_row(box, y, z + 1), box->doubles - box->row);
    int64_t inverse[MOST_STAGES + 1];
    UNROLL
    for (int stage = 1; stage <= MOST_STAGES; stage++)
        inverse[stage] = INVERSE + box_walls(box, y) + box_walls(box, z - stage);
    for (int64_t i = 0; i < box->used; i += LANES) {
        UNROLL
        for (int64_t half = 0; half < 2; half++) {
            const double *const ahead = next + 2 * i + half * LANES;
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + run.to_f - run.plane);
            if (variable) {
                __builtin_prefetch(ahead + run.to_faces[X] - run.plane);
                __builtin_prefetch(ahead + run.to_faces[Y] - run.plane);
                __builtin_prefetch(ahead + run.to_faces[Z]);
            }
        }
        double *u = top + i;
        doubles value = {0};
        if (first > 0) {
            value = load_doubles(u + run.plane);
        } else {
            if (start == START_CORRECT)
                value = load_doubles(u);
            if (start != START_ZERO)
                value += weight(&run, NEAR, i) * load_doubles(blend + i) +
                         weight(&run, FAR, i) * load_doubles(far + i);
            store_doubles(u, value);
            u -= run.plane;
        }
        UNROLL
        for (int stage = 1; stage <= MOST_STAGES; stage++) {
            if (stage < first || stage > last)
                continue;
            doubles diagonal;
            const doubles sum = gather(&run, variable, u, value, &diagonal);
            value = sum * (variable ? weight(&run, INSIDE, i) / diagonal
                                    : weight(&run, inverse[stage], i));
            store_doubles(u, value);
            u -= run.plane;
        }
    }
}

INLINE doubles output_of(const struct run *run, bool variable, enum output output, int walls,
                         int64_t i)
{
    const double *const u = run->u + i;
    if (output == OUTPUT_F) {
        __builtin_prefetch(u + run->to_f + 2 * run->row);
        return load_doubles(u + run->to_f);
    }
    doubles diagonal = weight(run, DIAGONAL, i) + (double)walls;
    const doubles sum = gather(run, variable, u, load_doubles(u + run->plane), &diagonal);
    return sum - diagonal * load_doubles(u);
}

/* The coarse row whose last children are in row (y, z). Entry i of a fine half row is a child of
 * coarse cell i, so the sums come out in the order of x and are then dealt into the two halves. */
INLINE void restrict_row(const struct box *fine, const struct box *coarse, bool variable,
                         enum output output, int colours, int64_t y, int64_t z)
{
    double *const sums = fine->weights + SCRATCH * fine->row;
    double *const even =
        coarse->fields[FIELD_F] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    double *const odd = even + coarse->half;
    const double *const ahead = even + (output == OUTPUT_F ? coarse->row : coarse->plane);
    for (int colour = RED; colour < colours; colour++) {
        for (int64_t plane = z - 1; plane <= z; plane++) {
            const struct run first = run_of(fine, variable, colour, y - 1, plane);
            const struct run second = run_of(fine, variable, colour, y, plane);
            const int walls[2] = {box_walls(fine, y - 1) + box_walls(fine, plane),
                                  box_walls(fine, y) + box_walls(fine, plane)};
            const bool adds = colour > RED || plane == z;
            for (int64_t i = 0; i < fine->used; i += LANES) {
                const doubles pair = output_of(&first, variable, output, walls[0], i) +
                                     output_of(&second, variable, output, walls[1], i);
                store_doubles(sums + i, adds ? pair + load_doubles(sums + i) : pair);
                __builtin_prefetch(ahead + (plane & 1) * coarse->half + i / 2);
            }
        }
    }
    for (int64_t i = 0; i < fine->used; i += 2 * LANES) {
        const doubles low = load_doubles(sums + i);
        const doubles high = load_doubles(sums + i + LANES);
        store_doubles(even + i / 2, 0.5 * SHUFFLE(words, low, high, EVEN_LANES));
        store_doubles(odd + i / 2, 0.5 * SHUFFLE(words, low, high, ODD_LANES));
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
        int first = pass.start == START_KEEP;
        int last = 2 * pass.sweeps;
        while (first <= last && !holds(spans[first], y))
            first++;
        while (first < last && !holds(spans[last], y))
            last--;
        if (first == 0 && pass.start != START_ZERO)
            blend_coarse_rows(fine, coarse, y, z);
        if (first == 0 && pass.sweeps == 0)
            run_column(fine, false, pass.start, RED, 0, 0, y, z);
        if (first == 0 && last == MOST_STAGES)
            run_column(fine, variable, pass.start, BLACK, 0, MOST_STAGES, y, z);
        else if (first <= last)
            run_column(fine, variable, pass.start, BLACK, first, last, y, z);
        if (pass.output == OUTPUT_RESIDUAL && (y & (z - depth) & 1) && holds(spans[depth], y))
            restrict_row(fine, coarse, variable, OUTPUT_RESIDUAL, pass.sweeps > 0 ? 1 : 2, y,
                         z - depth);
    }
}

INLINE void sweep_tiles(const struct box *fine, const struct box *coarse, bool variable,
                        struct pass pass, int64_t tile_rows)
{
    const int depth = pass_depth(pass);
    struct region regions[HALO + 1];
    for (int stage = 0; stage <= depth; stage++)
        regions[stage] = layout_grown(&fine->layout, fine->own, depth - stage);
    const int64_t end_y = fine->own.high[Y] + depth;
    const int64_t rows = end_y - regions[0].low[Y];
    tile_rows = divide_up(rows, divide_up(rows, tile_rows));
    for (int64_t tile = regions[0].low[Y]; tile < end_y; tile += tile_rows) {
        for (int64_t z = regions[0].low[Z]; z < fine->own.high[Z] + depth; z++) {
            struct span spans[HALO + 1] = {{0}};
            for (int stage = 0; stage <= depth; stage++) {
                const struct region *const region = &regions[stage];
                if (holds((struct span){region->low[Z], region->high[Z]}, z - stage))
                    spans[stage] =
                        (struct span){larger(region->low[Y], tile - stage),
                                      smaller(region->high[Y], tile + tile_rows - stage)};
            }
            run_step(fine, coarse, variable, pass, spans,
                     (struct span){tile - depth, tile + tile_rows}, z);
        }
    }
}

static void wavefront_pass(const struct box *fine, const struct box *coarse, struct pass pass,
                           int64_t cache_bytes)
{
    const struct box box = *fine; /* a copy, which the compiler knows that no store changes */
    const bool variable = box.fields[FIELD_FACE_X] != NULL;
    const int64_t planes = (int64_t)(variable ? FIELD_COUNT : 2) * (pass_depth(pass) + 2);
    const int64_t tile_rows = larger(LEAST_TILE_ROWS, cache_bytes / (planes * box.row * 8));
    if (pass.output == OUTPUT_F) {
        for (int64_t z = box.own.low[Z] + 1; z < box.own.high[Z]; z += 2) {
            for (int64_t y = box.own.low[Y] + 1; y < box.own.high[Y]; y += 2)
                restrict_row(&box, coarse, false, OUTPUT_F, 2, y, z);
        }
    } else if (variable) {
        sweep_tiles(&box, coarse, true, pass, tile_rows);
    } else {
        sweep_tiles(&box, coarse, false, pass, tile_rows);
    }
}

const struct smoother SIMD_NAME(wavefront) = {wavefront_pass};
