/* All stages of a pass cross the box together, each one row and one plane behind the one before, so
 * memory is read and written once. The box is cut along y into skewed tiles whose planes in flight
 * fit the level-two cache. Two facts save work: a sweep overwrites the red cells without reading
 * them, so only black ones are interpolated; and it leaves no residual in the black ones. */
#include "kernels/multigrid/pass.h"

#include "common/numbers.h"
#include "common/vector.h"

#include <stddef.h>
#include <stdlib.h>

#define LOC 2
#define DY 0
#define DZ 1
enum { RED, BLACK };

/* The cells of one colour in a row, which fill one half of it. */
struct run {
    double *u;
    const double *f;
    const double *face_x, *face_y, *face_z;
    int64_t left; /* from a cell to its neighbour below in x; the one above follows that */
    int64_t row, plane;
    const double *weights;
    int walls;
};

INLINE struct run run_of(const struct box *box, bool variable, int colour, int64_t y, int64_t z)
{
    const int64_t odd = (colour + y + z) & 1;
    const int64_t at = box_row(box, y, z) + odd * box->half;
    return (struct run){.u = box->fields[FIELD_U] + at,
                        .f = box->fields[FIELD_F] + at,
                        .face_x = variable ? box->fields[FIELD_FACE_X] + at : NULL,
                        .face_y = variable ? box->fields[FIELD_FACE_Y] + at : NULL,
                        .face_z = variable ? box->fields[FIELD_FACE_Z] + at : NULL,
                        .left = odd ? -box->half : box->half - 1,
                        .row = box->row,
                        .plane = box->plane,
                        .weights = box->weights + odd * box->half,
                        .walls = box_walls(box, y) + box_walls(box, z)};
}

INLINE doubles weight(const struct run *run, int64_t which, int64_t i)
{
    return load_doubles(run->weights + which * run->row + i);
}

/* f plus the weighted neighbours. With variable coefficients it also gives the diagonal. */
INLINE doubles gather(const struct run *run, bool variable, int64_t i, doubles *diagonal)
{
    const double *const u = run->u + i;
    const doubles f = load_doubles(run->f + i);
    const doubles around[6] = {load_doubles(u + run->left),  load_doubles(u + run->left + 1),
                               load_doubles(u - run->row),   load_doubles(u + run->row),
                               load_doubles(u - run->plane), load_doubles(u + run->plane)};
    if (!variable)
        return (around[0] + around[1]) + (around[2] + around[3]) + (around[4] + around[5] + f);
    const doubles faces[6] = {
        load_doubles(run->face_x + i), load_doubles(run->face_x + i + run->left + 1),
        load_doubles(run->face_y + i), load_doubles(run->face_y + i + run->row),
        load_doubles(run->face_z + i), load_doubles(run->face_z + i + run->plane)};
    *diagonal = (faces[0] + faces[1]) + (faces[2] + faces[3]) + (faces[4] + faces[5]);
    return (f + faces[0] * around[0] + faces[1] * around[1] + faces[2] * around[2]) +
           (faces[3] * around[3] + faces[4] * around[4] + faces[5] * around[5]);
}

/* Meanwhile fetches half a row of each field that `ahead` names, for a later step. */
INLINE void smooth_run(const struct box *box, bool variable, int colour, int64_t y, int64_t z,
                       const double *const ahead[3])
{
    const struct run run = run_of(box, variable, colour, y, z);
    const int64_t used = box->used;
    for (int64_t i = 0; i < used; i += LANES) {
        __builtin_prefetch(ahead[0] + i, 0, LOC);
        if (variable) {
            __builtin_prefetch(ahead[1] + i, 0, LOC);
            __builtin_prefetch(ahead[2] + i, 0, LOC);
        }
        doubles diagonal;
        const doubles sum = gather(&run, variable, i, &diagonal);
        store_doubles(run.u + i, variable ? sum * weight(&run, INSIDE, i) / diagonal
                                          : sum * weight(&run, INVERSE + run.walls, i));
    }
}

INLINE doubles output_of(const struct run *run, bool variable, enum output output, int64_t i)
{
    if (output == OUTPUT_F)
        return load_doubles(run->f + i);
    doubles diagonal = weight(run, DIAGONAL, i) + (double)run->walls;
    const doubles sum = gather(run, variable, i, &diagonal);
    return sum - diagonal * load_doubles(run->u + i);
}

/* The coarse row whose last children are in row (y, z). Entry i of a fine half row is a child of
 * coarse cell i, so the sums come out in the order of x and are then dealt into the two halves. */
INLINE void restrict_row(const struct box *fine, const struct box *coarse, bool variable,
                         enum output output, int colours, int64_t y, int64_t z)
{
    double *const sums = fine->weights + SCRATCH * fine->row;
    const int64_t used = fine->used;
    for (int colour = RED; colour < colours; colour++) {
        for (int64_t plane = z - 1; plane <= z; plane++) {
            const struct run first = run_of(fine, variable, colour, y - 1, plane);
            const struct run second = run_of(fine, variable, colour, y, plane);
            const bool adds = colour > RED || plane == z;
            for (int64_t i = 0; i < used; i += LANES) {
                const doubles pair = output_of(&first, variable, output, i) +
                                     output_of(&second, variable, output, i);
                store_doubles(sums + i, adds ? pair + load_doubles(sums + i) : pair);
            }
        }
    }
    double *const even = coarse->fields[FIELD_F] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    double *const odd = even + coarse->half;
    for (int64_t i = 0; i < used; i += 2 * LANES) {
        const doubles low = load_doubles(sums + i);
        const doubles high = load_doubles(sums + i + LANES);
        store_doubles(even + i / 2, 0.5 * SHUFFLE(words, low, high, EVEN_LANES));
        store_doubles(odd + i / 2, 0.5 * SHUFFLE(words, low, high, ODD_LANES));
    }
}

/* Interpolates along y and z into a row in the order of x. A cell past a wall is stored as zero, so
 * minus its neighbour goes into that neighbour's weight. */
INLINE void blend_coarse_rows(const struct box *fine, const struct box *coarse, int64_t y, int64_t z,
                              double *blend)
{
    const double *const near = coarse->fields[FIELD_U] + box_index(coarse, fine->origin[X] / 2, y >> 1, z >> 1);
    const int64_t across_y = y & 1 ? coarse->row : -coarse->row;
    const int64_t across_z = z & 1 ? coarse->plane : -coarse->plane;
    const double along_y = box_walls(fine, y) ? 0.5 : 0.75;
    const double along_z = box_walls(fine, z) ? 0.5 : 0.75;
    const int64_t used = fine->used;
    const int64_t half = coarse->half;
    for (int64_t i = 0; i < used; i += 2 * LANES) {
        doubles halves[2];
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            const double *const at = near + odd * half + i / 2;
            __builtin_prefetch(at + 2 * coarse->plane, 0, LOC);
            halves[odd] = along_y * along_z * load_doubles(at) +
                          0.25 * along_z * load_doubles(at + across_y) +
                          0.25 * along_y * load_doubles(at + across_z) +
                          0.0625 * load_doubles(at + across_y + across_z);
        }
        store_doubles(blend + i, SHUFFLE(words, halves[0], halves[1], ZIP_LOW));
        store_doubles(blend + i + LANES, SHUFFLE(words, halves[0], halves[1], ZIP_HIGH));
    }
}

INLINE void start_row(const struct box *fine, const struct box *coarse, struct pass pass, int64_t y,
                      int64_t z)
{
    double *const blend = fine->weights + SCRATCH * fine->row;
    const int64_t used = fine->used;
    if (pass.start != START_ZERO)
        blend_coarse_rows(fine, coarse, y, z, blend);
    for (int colour = pass.sweeps > 0 ? BLACK : RED; colour <= BLACK; colour++) {
        const struct run run = run_of(fine, false, colour, y, z);
        const double *const far = blend + ((colour + y + z) & 1 ? 1 : -1);
        for (int64_t i = 0; i < used; i += LANES) {
            doubles value = {0};
            if (pass.start == START_CORRECT)
                value = load_doubles(run.u + i);
            if (pass.start != START_ZERO)
                value += weight(&run, NEAR, i) * load_doubles(blend + i) +
                         weight(&run, FAR, i) * load_doubles(far + i);
            store_doubles(run.u + i, value);
        }
    }
}

INLINE bool holds_row(const struct region *region, int64_t y, int64_t z)
{
    return y >= region->low[Y] && y < region->high[Y] && z >= region->low[Z] && z < region->high[Z];
}

/* The four half sweeps of a step share the fetching of what the next plane's step meets first. */
INLINE void choose_ahead(const struct box *box, bool variable, int stage, int64_t y, int64_t z,
                         const double *ahead[3])
{
    const int64_t last = box->doubles - box->row;
    const int64_t half = stage % 2 * box->half;
    const int64_t leading = smaller(box_row(box, y + DY, z + DZ), last) + half;
    const int64_t trailing = smaller(box_row(box, y + DY, z + DZ - 1), last) + half;
    ahead[0] = stage <= 2 ? box->fields[FIELD_U] + leading : box->fields[FIELD_F] + trailing;
    if (variable) {
        ahead[1] = stage <= 2 ? box->fields[FIELD_FACE_Z] + leading : box->fields[FIELD_FACE_Y] + trailing;
        ahead[2] = stage <= 2 ? box->fields[FIELD_FACE_X] + trailing : ahead[1];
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
            for (int64_t y = tile; y < smaller(tile + tile_rows, end_y); y++) {
                if (pass.start != START_KEEP && holds_row(&regions[0], y, z))
                    start_row(fine, coarse, pass, y, z);
                for (int stage = 1; stage <= 2 * pass.sweeps; stage++) {
                    const double *ahead[3];
                    choose_ahead(fine, variable, stage, y, z, ahead);
                    if (holds_row(&regions[stage], y - stage, z - stage))
                        smooth_run(fine, variable, (stage - 1) % 2, y - stage, z - stage, ahead);
                }
                if (pass.output == OUTPUT_RESIDUAL && ((y - depth) & (z - depth) & 1) &&
                    holds_row(&fine->own, y - depth, z - depth))
                    restrict_row(fine, coarse, variable, OUTPUT_RESIDUAL, pass.sweeps > 0 ? 1 : 2,
                                 y - depth, z - depth);
            }
        }
    }
}

static void wavefront_pass(const struct box *fine, const struct box *coarse, struct pass pass,
                           int64_t cache_bytes)
{
    const struct box box = *fine; /* a copy, which the compiler knows that no store changes */
    const bool variable = box.fields[FIELD_FACE_X] != NULL;
    const int64_t planes = (variable ? FIELD_COUNT : 2) * (pass_depth(pass) + 2);
    const int64_t tile_rows = getenv("TILE") ? atoi(getenv("TILE")) : larger(16, cache_bytes * 3 / 4 / (planes * box.row * 8));
    if (variable)
        sweep_tiles(&box, coarse, true, pass, tile_rows);
    else if (pass.start != START_KEEP || pass_depth(pass) > 0)
        sweep_tiles(&box, coarse, false, pass, tile_rows);
    for (int64_t z = box.own.low[Z] + 1; pass.output == OUTPUT_F && z < box.own.high[Z]; z += 2) {
        for (int64_t y = box.own.low[Y] + 1; y < box.own.high[Y]; y += 2)
            restrict_row(&box, coarse, false, OUTPUT_F, 2, y, z);
    }
}

const struct smoother SIMD_NAME(wavefront) = {wavefront_pass};
