/* The tuned second-order pass. All stages cross the box together, each one plane behind the one
 * before, so u and f are read once and u is written once. What the stages hand to each other stays
 * in a ring in the cache (ring.h), and column.h has the inner loop.
 *
 * A step needs the step before it at the next row too. So a tile is a range of rows that moves back
 * by one row at each step, and every column of it has all the stages. */

#include "common/numbers.h"
#include "kernels/multigrid/column.h"
#include "kernels/multigrid/ring.h"

/* The rows from `low` to `high` of a tile, at step z. */
struct step {
    int64_t low, high, z;
    double *const *slots[3]; /* of this step and the two before it; entry 0 is for row `low` */
    unsigned active;         /* a bit for each stage whose plane is needed */
    bool bypass;
};

/* Interpolates a coarse row along z, into the order of x. A cell past a wall is minus its
 * neighbour. Along y and z it is stored as zero, so that goes into the neighbour's weight. */
INLINE void blend_coarse_row(const struct box *fine, const struct box *coarse, int64_t coarse_y,
                             int64_t z)
{
    double *const line = box_weights(fine, BLEND + (coarse_y & 3));
    const int64_t first = fine->origin[X] / 2, half = coarse->half;
    const double *const near = coarse->fields[FIELD_U] + box_index(coarse, first, coarse_y, z >> 1);
    const double *const far = near + (z & 1 ? coarse->plane : -coarse->plane);
    const double *const ahead = near + 2 * coarse->plane - coarse->row + (z & 1) * half;
    const double along_z = box_walls(fine, z) ? 0.5 : 0.75;
    for (int64_t i = 0; 2 * i < fine->used; i += LANES) {
        __builtin_prefetch(ahead + i);
        const doubles even = along_z * load_doubles(near + i) + 0.25 * load_doubles(far + i);
        const doubles odd =
            along_z * load_doubles(near + half + i) + 0.25 * load_doubles(far + half + i);
        store_doubles(line + 2 * i, SHUFFLE(words, even, odd, ZIP_LOW));
        store_doubles(line + 2 * i + LANES, SHUFFLE(words, even, odd, ZIP_HIGH));
    }
    const int64_t wall = coarse->layout.n - first;
    if (!fine->layout.periodic && first == 0)
        line[-1] = -line[0];
    if (!fine->layout.periodic && wall <= fine->used)
        line[wall] = -line[wall - 1];
}

/* The stages whose cells at this coordinate the pass needs, as bits. With `lag`, stage s is s cells
 * further back. */
INLINE unsigned active_stages(const struct box *box, int depth, int axis, int64_t at, int lag)
{
    unsigned active = 0;
    for (int stage = 0; stage <= depth; stage++, at -= lag) {
        const bool in_domain = box->layout.periodic || (at >= 0 && at < box->layout.n);
        if (in_domain && at >= box->own.low[axis] - (depth - stage) &&
            at < box->own.high[axis] + (depth - stage))
            active |= 1U << stage;
    }
    return active;
}

/* The four rows of a coarse row may lie in two tiles, so their sums wait in the coarse row itself.
 */
INLINE void run_rows(const struct box *fine, const struct box *coarse, struct column_kind kind,
                     const struct step *step, int64_t low, int64_t high)
{
    const int depth = pass_depth(kind.pass);
    const int64_t z = step->z, bottom = z - depth;
    int64_t blended = (low - 1) >> 1;
    for (int64_t y = low; y < high; y++) {
        const int64_t entry = y - step->low;
        struct column at = {
            .y = y,
            .z = z,
            .odd = (1 + y + z) & 1,
            .active = kind.interior ? ~0U : step->active & active_stages(fine, depth, Y, y, 0),
            .bypass = step->bypass,
            .south = step->slots[1][entry - 2],
            .centre = step->slots[1][entry - 1],
            .north = step->slots[1][entry],
            .below = step->slots[2][entry - 2],
            .slot = step->slots[0][entry],
            .handed = box_weights(fine, HANDED),
            .near = box_weights(fine, BLEND + (y >> 1 & 3)),
            .far = box_weights(fine, BLEND + (((y >> 1) + 2 * (y & 1) - 1) & 3))};
        at.u = fine->fields[FIELD_U] + box_row(fine, y, z) + at.odd * fine->half;
        while (kind.first == 0 && pass_interpolates(kind.pass) && (step->active & 1) &&
               blended <= (y + 1) >> 1)
            blend_coarse_row(fine, coarse, blended++, z);
        const bool restricts =
            kind.pass.output == OUTPUT_RESIDUAL && kind.last == depth && (at.active >> depth & 1);
        const bool completes = restricts && (y & bottom & 1);
        if (restricts) {
            double *const waiting = coarse->fields[FIELD_F] + box_row(coarse, y >> 1, bottom >> 1);
            at.earlier_sums = (y | bottom) & 1 ? waiting : box_weights(fine, ZEROS);
            at.sums = completes ? box_weights(fine, SUMS) : waiting;
        }
        if (kind.variable && kind.interior) {
            /* A whole column would read more rows at once than a processor can follow. */
            run_column(fine, (struct column_kind){true, kind.pass, 0, 2, true}, &at);
            run_column(fine, (struct column_kind){true, kind.pass, 3, depth, true}, &at);
        } else {
            run_column(fine, kind, &at);
        }
        if (completes)
            store_coarse_row(fine, coarse, at.sums, y, bottom, coarse->plane - coarse->row);
    }
}

typedef void interior_loop(const struct box *fine, const struct box *coarse,
                           const struct step *step, int64_t low, int64_t high);

/* The passes of a V(2,2) cycle each get a loop of their own. */
#define USUAL_PASS(how)                                                                            \
    (struct pass)                                                                                  \
    {                                                                                              \
        how, 2, (how) == START_CORRECT ? OUTPUT_NONE : OUTPUT_RESIDUAL,                            \
            .red_is_dead = (how) != START_CORRECT                                                  \
    }
#define INTERIOR_LOOP(name, variable, how)                                                         \
    static void name(const struct box *fine, const struct box *coarse, const struct step *step,    \
                     int64_t low, int64_t high)                                                    \
    {                                                                                              \
        const struct box box = *fine; /* a copy, which the compiler knows that no store changes */ \
        const struct pass pass = USUAL_PASS(how);                                                  \
        run_rows(&box, coarse, (struct column_kind){variable, pass, 0, pass_depth(pass), true},    \
                 step, low, high);                                                                 \
    }

INTERIOR_LOOP(constant_keep, false, START_KEEP)
INTERIOR_LOOP(constant_zero, false, START_ZERO)
INTERIOR_LOOP(constant_interpolate, false, START_INTERPOLATE)
INTERIOR_LOOP(constant_correct, false, START_CORRECT)
INTERIOR_LOOP(variable_keep, true, START_KEEP)
INTERIOR_LOOP(variable_zero, true, START_ZERO)
INTERIOR_LOOP(variable_interpolate, true, START_INTERPOLATE)
INTERIOR_LOOP(variable_correct, true, START_CORRECT)

/* NULL for an unusual pass. */
static interior_loop *interior_loop_of(bool variable, struct pass pass)
{
    static interior_loop *const LOOPS[2][START_CORRECT + 1] = {
        {constant_keep, constant_zero, constant_interpolate, constant_correct},
        {variable_keep, variable_zero, variable_interpolate, variable_correct}};
    const struct pass usual = USUAL_PASS(pass.start);
    return pass.sweeps == usual.sweeps && pass.output == usual.output &&
                   pass.red_is_dead == usual.red_is_dead
               ? LOOPS[variable][pass.start]
               : NULL;
}

static void run_any_rows(const struct box *fine, const struct box *coarse, struct pass pass,
                         const struct step *step, int64_t low, int64_t high)
{
    const struct box box = *fine;
    const int depth = pass_depth(pass);
    if (box.fields[FIELD_FACE_X] != NULL)
        run_rows(&box, coarse, (struct column_kind){true, pass, 0, depth, false}, step, low, high);
    else
        run_rows(&box, coarse, (struct column_kind){false, pass, 0, depth, false}, step, low, high);
}

static void run_step(const struct box *fine, const struct box *coarse, struct pass pass,
                     const struct step *step)
{
    interior_loop *const loop = interior_loop_of(fine->fields[FIELD_FACE_X] != NULL, pass);
    const bool interior = loop != NULL && fine->half <= STAGE_DOUBLES &&
                          step->active + 1 == 2U << pass_depth(pass) &&
                          !box_walls(fine, step->z - INT64_C(2) * MAX_PASS_SWEEPS);
    const int64_t low =
        interior ? smaller(larger(step->low, fine->own.low[Y]), step->high) : step->high;
    const int64_t high = larger(low, smaller(step->high, fine->own.high[Y]));
    if (step->low < low)
        run_any_rows(fine, coarse, pass, step, step->low, low);
    if (interior && low < high)
        loop(fine, coarse, step, low, high);
    if (high < step->high)
        run_any_rows(fine, coarse, pass, step, high, step->high);
}

static void sweep_tiles(const struct box *fine, const struct box *coarse, struct pass pass,
                        struct tile shape)
{
    struct ring ring;
    ring_open(&ring, fine, pass_depth(pass), shape.rows);
    const struct region *const held = &ring.held;
    const int64_t end = held->low[Z] + ring.steps;
    struct slots slots[4];
    for (int64_t tile = 0; ring_first_row(&ring, tile, end - 1) < held->high[Y]; tile++) {
        const int64_t above = ring_first_row(&ring, tile, held->low[Z]) - held->high[Y] + 1;
        const int64_t start = held->low[Z] + larger(above, 0);
        for (int64_t z = start - 2; z < end; z++) {
            const int64_t first = ring_first_row(&ring, tile, z);
            struct step step = {.low = larger(first, held->low[Y]),
                                .high = smaller(first + ring.tile_rows, held->high[Y]),
                                .z = z,
                                .active = active_stages(fine, pass_depth(pass), Z, z, 1),
                                .bypass = shape.bypass};
            ring_find_slots(&ring, tile, z, &slots[z & 3]);
            if (z < start)
                continue;
            if (step.low >= step.high)
                break;
            for (int back = 0; back < 3; back++)
                step.slots[back] = slots[(z - back) & 3].of_row + RING_OVERLAP + step.low - first;
            run_step(fine, coarse, pass, &step);
        }
    }
    stream_fence();
}

/* A pass with no sweep has nothing to fuse. */
static double wavefront_pass(struct box *fine, const struct box *coarse, struct pass pass,
                             struct tile tile)
{
    if (pass.output == OUTPUT_F)
        return restrict_f(fine, coarse, false);
    if (pass.sweeps == 0)
        return reference_smoother.pass(fine, coarse, pass, tile);
    sweep_tiles(fine, coarse, pass, tile);
    return 0;
}

const struct smoother SIMD_NAME(wavefront) = {wavefront_pass};
