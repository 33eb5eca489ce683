/* The tuned fourth-order pass. A half sweep may read only values from before it, so a sweep goes
 * from u to the spare field, which then becomes u: first the red cells, then the black ones.
 *
 * The box is cut along y and z into blocks. Each block is started, and gets both half sweeps, while
 * it is in cache. Each of these stages lies two cells behind the one before, as far as the stencil
 * reaches. A stage fills the ghosts of the rows that it has just written. */
#include "common/numbers.h"
#include "kernels/multigrid/fourth_row.h"

enum { RED, BLACK };
enum { RADIUS = 2, STAGES = 3 };

static void start_block(const struct box *fine, const struct box *coarse, enum start how,
                        struct region block)
{
    const struct box box = *fine; /* a copy, which the compiler knows that no store changes */
    const struct coloured u = coloured_as_one(box.fields[FIELD_U]);
    struct region plane = block;
    for (int64_t z = block.low[Z]; z < block.high[Z]; z++) {
        for (int64_t y = block.low[Y]; y < block.high[Y]; y++) {
            if (how == START_CORRECT)
                interpolate_row(&box, coarse, START_CORRECT, y, z);
            else if (how == START_INTERPOLATE)
                interpolate_row(&box, coarse, START_INTERPOLATE, y, z);
            for (int64_t odd = 0; how == START_ZERO && odd < 2; odd++)
                memset(u.of[0] + box_row(&box, y, z) + odd * box.half, 0, 8 * (size_t)box.used);
        }
        plane.low[Z] = z;
        plane.high[Z] = z + 1;
        ghosts_fill_x(fine, ghost_rule_of(fine), u, plane);
        ghosts_fill_y(fine, ghost_rule_of(fine), u, plane);
    }
    ghosts_fill_z(fine, ghost_rule_of(fine), u, block);
}

/* The new ghosts of the other colour overwrite old ones. Only the cell next to each one read it. */
INLINE void smooth_block(const struct box *fine, int colour, struct region block, int64_t ahead)
{
    const struct box box = *fine;
    double *const old = box.fields[FIELD_U], *const new = box.fields[FIELD_SPARE];
    const struct coloured from = {{colour == RED ? old : new, old}};
    const struct coloured to = {{new, colour == RED ? old : new}};
    struct region plane = block;
    for (int64_t z = block.low[Z]; z < block.high[Z]; z++) {
        for (int64_t y = block.low[Y]; y < block.high[Y]; y++)
            smooth_row(&box, from, new, colour, y, z, ahead);
        plane.low[Z] = z;
        plane.high[Z] = z + 1;
        ghosts_fill_x(fine, ghost_rule_of(fine), to, plane);
        if (colour == RED)
            ghosts_fill_y(fine, ghost_rule_of(fine), to, plane);
    }
    if (colour == RED)
        ghosts_fill_z(fine, ghost_rule_of(fine), to, block);
}

/* The last sweep left the ghosts along x of the box's own rows. The halo has arrived since. */
static void complete_ghosts(const struct box *box)
{
    const struct coloured u = coloured_as_one(box->fields[FIELD_U]);
    const struct region held = box_held(box);
    struct region rest = held;
    for (int axis = Z; axis >= Y; axis--) {
        struct region below = rest, above = rest;
        below.high[axis] = rest.low[axis] = box->own.low[axis];
        above.low[axis] = rest.high[axis] = box->own.high[axis];
        ghosts_fill_x(box, ghost_rule_of(box), u, below);
        ghosts_fill_x(box, ghost_rule_of(box), u, above);
    }
    ghosts_fill_y(box, ghost_rule_of(box), u, held);
    ghosts_fill_z(box, ghost_rule_of(box), u, held);
}

/* At every stage, a block at a wall must hold all the cells that the ghosts are made from. */
struct cuts {
    int64_t first, length, count;
};

static struct cuts cuts_of(const struct box *box, int axis, int64_t side)
{
    const int64_t first = box->own.low[axis] + GHOST_REACH + (int64_t)RADIUS * (STAGES - 1);
    const int64_t length = box->own.high[axis] - GHOST_REACH - first;
    if (length < 0 || box->own.high[axis] - box->own.low[axis] <= side)
        return (struct cuts){.count = 0};
    return (struct cuts){first, length, larger(length / side + 1, 2)};
}

static struct region block_of(const struct box *box, const struct cuts cuts[AXES],
                              const int64_t index[AXES], int64_t stage)
{
    struct region block = layout_grown(&box->layout, box->own, RADIUS * (STAGES - 1 - stage));
    for (int axis = Y; axis < AXES; axis++) {
        const struct cuts it = cuts[axis];
        const int64_t first = it.first - RADIUS * stage;
        if (index[axis] > 0)
            block.low[axis] = first + part_start(it.length, it.count - 1, index[axis] - 1);
        if (index[axis] < it.count)
            block.high[axis] = first + part_start(it.length, it.count - 1, index[axis]);
    }
    return block;
}

static void sweep(struct box *fine, const struct box *coarse, enum start how, struct tile tile)
{
    const struct cuts cuts[AXES] = {
        [Y] = cuts_of(fine, Y, tile.rows), [Z] = cuts_of(fine, Z, tile.planes)};
    int64_t index[AXES] = {0};
    /* From a red row to the one that the next block will be the first to read. */
    const int64_t ahead = (tile.planes + 1) * fine->plane + fine->row;
    for (index[Y] = 0; index[Y] <= cuts[Y].count; index[Y]++) {
        for (index[Z] = 0; index[Z] <= cuts[Z].count; index[Z]++) {
            if (how != START_KEEP)
                start_block(fine, coarse, how, block_of(fine, cuts, index, 0));
            smooth_block(fine, RED, block_of(fine, cuts, index, 1), ahead);
            smooth_block(fine, BLACK, block_of(fine, cuts, index, 2),
                         ahead + RADIUS * (fine->row + fine->plane));
        }
    }
    double *const new = fine->fields[FIELD_SPARE];
    fine->fields[FIELD_SPARE] = fine->fields[FIELD_U];
    fine->fields[FIELD_U] = new;
}

/* Restricts the residual, or else returns its maximum. */
INLINE double take_residual(const struct box *fine, const struct box *coarse, bool restricts,
                            int64_t tile_rows)
{
    const struct box box = *fine;
    double *const sums = box_weights(&box, SUMS);
    doubles max = {0};
    for (int64_t tile = box.own.low[Y]; tile < box.own.high[Y]; tile += tile_rows) {
        for (int64_t z = box.own.low[Z]; z < box.own.high[Z]; z += 2) {
            for (int64_t y = tile; y < smaller(tile + tile_rows, box.own.high[Y]); y += 2) {
                for (int part = 0; part < 8; part++) {
                    const double *const earlier = part > 0 ? sums : box_weights(&box, ZEROS);
                    const int64_t row = y + (part >> 1 & 1), plane = z + (part >> 2);
                    max = residual_row(&box, (int)(part + row + plane) & 1, row, plane,
                                       restricts ? earlier : NULL, max);
                }
                if (restricts)
                    store_coarse_row(&box, coarse, sums, y, z, coarse->plane);
            }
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
    if (pass.start == START_KEEP)
        complete_ghosts(fine);
    if (pass.sweeps > 0) {
        sweep(fine, coarse, pass.start, tile);
        return 0;
    }
    return pass.takes_norm ? take_residual(fine, coarse, false, tile.rows)
                           : take_residual(fine, coarse, true, tile.rows);
}

const struct smoother SIMD_NAME(fourth_blocked) = {blocked_pass};
