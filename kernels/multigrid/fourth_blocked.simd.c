/* The tuned fourth-order pass. Its speed depends on how little it keeps in the second-level cache.
 *
 * The box is cut along y into tiles. A tile goes plane by plane through all stages while it is in
 * cache: the start, the half sweeps and the residual. A stage lies behind the one before it by as
 * far as it reads that one's cells, and fills the ghosts of the rows that it has written.
 *
 * A half sweep may read only values from before it. So it writes its colour two rows and two planes
 * back, over cells that are dead and still in cache, and u drifts down with every sweep. The
 * diagonal is worked out from the faces, so only five fields pass through the cache. */
#include "common/numbers.h"
#include "kernels/multigrid/fourth_row.h"
#include "kernels/multigrid/fourth_start.h"
#include "kernels/multigrid/fourth_walls.h"

enum { MAX_STAGES = 2 * MAX_PASS_SWEEPS + 2 };

/* Stage 0 starts, then come the half sweeps, and then perhaps the residual. */
struct stages {
    struct pass pass;
    int halves, last;
    int64_t depths[MAX_STAGES]; /* of the halo that each works on; it lags by what it leaves out */
    struct region parts[MAX_STAGES];
};

static struct stages stages_of(const struct box *box, struct pass pass)
{
    struct stages it = {.pass = pass, .halves = 2 * pass.sweeps};
    it.last = it.halves + pass_takes_residual(pass);
    for (int stage = 0; stage <= it.last; stage++) {
        it.depths[stage] = stage <= it.halves ? fourth_pass_depth(pass, stage) : 0;
        it.parts[stage] = layout_grown(&box->layout, box->own, it.depths[stage]);
    }
    /* Interpolation makes all the children of a cell at once. */
    if (pass_interpolates(pass))
        it.parts[0] = layout_grown(&box->layout, box->own, round_up(it.depths[0], 2));
    return it;
}

/* Where each colour is after so many half sweeps. */
INLINE struct coloured u_after(const struct box *box, int halves)
{
    return (struct coloured){{box->fields[FIELD_U] - (halves + 1) / 2 * box_drift(box),
                              box->fields[FIELD_U] - halves / 2 * box_drift(box)}};
}

/* A full cycle starts each level afresh before it runs out of room, and so never copies. */
static void make_room(struct box *box, struct pass pass)
{
    double *const highest = box->lowest_u + FOURTH_ORDER_DRIFTS * box_drift(box);
    if (!pass_reads_u(pass))
        box->fields[FIELD_U] = highest;
    else if (box->fields[FIELD_U] - box->lowest_u < pass.sweeps * box_drift(box))
        box->fields[FIELD_U] = memmove(highest, box->fields[FIELD_U], 8 * (size_t)box->doubles);
}

/* The half sweep after `halves` others. */
static void relax_block(const struct box *fine, int halves, const struct region *block,
                        struct fetch *fetch)
{
    const struct box box = *fine; /* a copy, which the compiler knows that no store changes */
    const struct strides strides = strides_of(&box);
    const int colour = halves & 1;
    const struct coloured u = u_after(&box, halves);
    double *const same = u.of[colour], *const other = u.of[!colour];
    const int64_t low = block->low[Y], high = block->high[Y];
    for (int64_t z = block->low[Z]; z < block->high[Z]; z++) {
        bool odd = (colour + low + z) & 1;
        for (int64_t y = low, row = box_row(&box, y, z); y < high;
             y++, row += box.row, odd = !odd) {
            const int64_t i = odd ? row + box.half : row;
            (odd ? relax_odd : relax_even)(&strides, same + i, other + i, box.fields[FIELD_F] + i,
                                           same + i - box_drift(&box), fetch);
        }
        mend_rows(&box, same, colour, low, high, z);
    }
}

/* These two take the residual of the rows that one coarse row covers, from the scratch rows. */
INLINE void restrict_four_rows(const struct box *box, const struct box *coarse, int64_t y,
                               int64_t z)
{
    double *const sums = box_weights(box, SUMS);
    for (int64_t i = 0; i < box->used; i += LANES) {
        doubles sum = -(doubles){0};
        UNROLL
        for (int row = 0; row < 4; row++) {
            const double *const even = box_weights(box, BLEND + row) + i;
            sum += load_doubles(even) + load_doubles(even + box->half);
        }
        store_doubles(sums + i, sum);
    }
    store_coarse_row(box, coarse, sums, y, z, coarse->plane);
}

INLINE doubles largest_of_four_rows(const struct box *box, doubles max)
{
    for (int64_t half = 0; half < box->row; half += box->half) {
        for (int64_t i = half; i < half + box->used; i += LANES) {
            doubles largest = {0};
            UNROLL
            for (int row = 0; row < 4; row++)
                largest =
                    larger_magnitude(largest, load_doubles(box_weights(box, BLEND + row) + i));
            max = larger_magnitude(max, largest * load_doubles(box_weights(box, OWN) + i));
        }
    }
    return max;
}

/* Restricts the residual, or takes it into the maximum if there is no coarse box. */
static doubles residual_block(const struct box *fine, const struct box *coarse, double *u,
                              const struct region *block, struct fetch *fetch, doubles max)
{
    const struct box box = *fine;
    const struct strides strides = strides_of(fine);
    for (int64_t z = block->low[Z]; z < block->high[Z]; z += 2) {
        for (int64_t y = block->low[Y]; y < block->high[Y]; y += 2) {
            for (int64_t part = 0; part < 8; part++) {
                const int64_t half = part % 2 * box.half;
                const int64_t i = box_row(&box, y + part / 2 % 2, z + part / 4) + half;
                row_loop *const loop = part % 2 ? residual_odd : residual_even;
                loop(&strides, u + i, u + i, box.fields[FIELD_F] + i,
                     box_weights(&box, BLEND + part / 2) + half, fetch);
            }
            if (coarse != NULL)
                restrict_four_rows(&box, coarse, y, z);
            else
                max = largest_of_four_rows(&box, max);
        }
    }
    return max;
}

/* Lists the rows of each field that a tile first needs when its start reaches plane 0. */
static void plan_fetch(const struct box *box, const struct stages *stages, int64_t low,
                       int64_t high, struct fetch *fetch)
{
    int64_t bytes = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        const int64_t reach = field == FIELD_U ? FOURTH_ORDER_REACH : field != FIELD_F;
        const int64_t behind =
            stages->depths[0] + (field == FIELD_U ? larger(stages->halves, 2) : reach);
        const int64_t first = larger(low - behind, box->origin[Y]);
        const int64_t rows = high - FOURTH_ORDER_REACH + reach - first;
        fetch->runs[field].first = (uintptr_t)box->fields[field] +
                                   8 * (uintptr_t)box_row(box, first, reach - FOURTH_ORDER_REACH);
        fetch->runs[field].bytes = (uintptr_t)(8 * rows * box->row);
        bytes += 8 * rows * box->row;
    }
    /* A run is left only after a half row, so on average half of one is spent past its end. */
    const int64_t half_rows = (high - low) * (2 * stages->last - stages->halves) - FIELD_COUNT / 2;
    fetch->stride =
        (uintptr_t)divide_up(bytes, larger(half_rows, 1) * FETCHES * divide_up(box->used, LANES));
    fetch->plane_bytes = (uintptr_t)(8 * box->plane);
}

/* Moves a cut on until, at every stage, a block at a wall holds all the cells that the ghosts are
 * made from. The residual takes rows and planes in pairs. */
static int64_t allowed_cut(const struct box *box, const struct stages *stages, int axis,
                           int64_t cut)
{
    const struct region *const all = &stages->parts[0];
    if (all->low[axis] == 0)
        cut = larger(cut, GHOST_REACH + stages->depths[0]);
    cut += stages->last > stages->halves && (cut - stages->depths[0]) % 2 != 0;
    const int64_t last =
        all->high[axis] == box->layout.n ? box->layout.n - GHOST_REACH : all->high[axis] - 1;
    return cut > last ? all->high[axis] + stages->depths[0] : cut;
}

/* Takes one step of the start through all stages. */
static doubles run_stages(const struct box *fine, const struct box *coarse,
                          const struct stages *stages, const struct region *step,
                          struct fetch *fetch, doubles max)
{
    for (int stage = 0; stage <= stages->last; stage++) {
        struct region block = stages->parts[stage];
        const int64_t lag = stages->depths[0] - stages->depths[stage];
        const int64_t pairs = stage == 0 && pass_interpolates(stages->pass); /* rounds up to even */
        for (int axis = Y; axis < AXES; axis++) {
            block.low[axis] = larger(block.low[axis], (step->low[axis] - lag + pairs) & ~pairs);
            block.high[axis] = smaller(block.high[axis], (step->high[axis] - lag + pairs) & ~pairs);
        }
        if (block.low[Y] >= block.high[Y] || block.low[Z] >= block.high[Z])
            continue;
        if (stage == 0)
            start_block(fine, coarse, stages->pass.start, &block);
        else if (stage <= stages->halves)
            relax_block(fine, stage - 1, &block, fetch);
        else
            max = residual_block(fine, stages->pass.takes_norm ? NULL : coarse,
                                 u_after(fine, stages->halves).of[0], &block, fetch, max);
        if (stage < stages->last)
            fill_walls(fine, u_after(fine, stage), &block);
    }
    return max;
}

static double run_blocks(const struct box *fine, const struct box *coarse, struct pass pass,
                         struct tile tile)
{
    const struct stages stages = stages_of(fine, pass);
    const struct region *const all = &stages.parts[0];
    struct fetch fetch = {0};
    doubles max = {0};
    struct region step = *all;
    for (; step.low[Y] < all->high[Y]; step.low[Y] = step.high[Y]) {
        step.high[Y] = allowed_cut(fine, &stages, Y, step.low[Y] + tile.rows);
        plan_fetch(fine, &stages, step.low[Y], smaller(step.high[Y], all->high[Y]), &fetch);
        for (step.low[Z] = all->low[Z]; step.low[Z] < all->high[Z]; step.low[Z] = step.high[Z]) {
            step.high[Z] = allowed_cut(fine, &stages, Z, step.low[Z] + 1);
            fetch_planes(&fetch, step.high[Z], step.high[Z] - step.low[Z]);
            max = run_stages(fine, coarse, &stages, &step, &fetch, max);
        }
    }
    return largest_lane(max);
}

static double blocked_pass(struct box *fine, const struct box *coarse, struct pass pass,
                           struct tile tile)
{
    if (pass.output == OUTPUT_F)
        return pass.takes_norm ? restrict_f(fine, coarse, true) : restrict_f(fine, coarse, false);
    if (pass.output == OUTPUT_U) /* only the checks need it */
        return fourth_reference_smoother.pass(fine, coarse, pass, tile);
    if (pass_interpolates(pass))
        interpolation_fill_ghosts(coarse, pass.start);
    make_room(fine, pass);
    const double max = run_blocks(fine, coarse, pass, tile);
    fine->fields[FIELD_U] -= pass.sweeps * box_drift(fine);
    return max;
}

const struct smoother SIMD_NAME(fourth_blocked) = {blocked_pass};
