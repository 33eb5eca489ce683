/* The second-order pass for a box whose planes stay in the cache. Such a box cannot repay the
 * wavefront's ring and its set-up of every row, so u is updated in place. The stages cross the box
 * together, as in the wavefront, and pair_column.h has the inner loop. */
#include "common/numbers.h"
#include "kernels/multigrid/pair_column.h"

/* Interpolates a coarse plane along x, into rows like the fine ones. A cell past a wall is minus
 * its neighbour. It is stored as zero, so that goes into the neighbour's weight. */
static void widen_plane(const struct box *fine, const struct box *coarse, double *to, int64_t low,
                        int64_t high, int64_t z)
{
    const int64_t half = coarse->half, fine_half = fine->half, used = fine->used;
    const double *const along_x = box_weights(fine, ALONG_X), *const inside =
                                                                  box_weights(fine, INSIDE);
    const double *even = coarse->fields[FIELD_U] + box_index(coarse, fine->origin[X] / 2, low, z);
    for (int64_t y = low; y < high; y++, even += 2 * half, to += 2 * fine_half) {
        for (int64_t i = 0; i < used; i += 2 * LANES) {
            const double *const at = even + i / 2;
            const doubles cells[4] = {0.25 * load_doubles(at + half - 1), 0.25 * load_doubles(at),
                                      0.25 * load_doubles(at + half), 0.25 * load_doubles(at + 1)};
            UNROLL
            for (int64_t k = 0; k < 2; k++) {
                doubles line[3];
                UNROLL
                for (int j = 0; j < 3; j++)
                    line[j] = k ? SHUFFLE(words, cells[j], cells[j + 1], ZIP_HIGH)
                                : SHUFFLE(words, cells[j], cells[j + 1], ZIP_LOW);
                UNROLL
                for (int64_t odd = 0; odd < 2; odd++) {
                    const int64_t j = odd * fine_half + i + k * LANES;
                    if (LANES < 8 || i + k * LANES < used)
                        store_doubles(to + j, load_doubles(along_x + j) * line[1] +
                                                  load_doubles(inside + j) * line[2 * odd]);
                }
            }
        }
    }
}

/* What all rows of a step have in common. */
struct step {
    const struct box *fine, *coarse;
    struct pass pass;
    int64_t z;
    int first, last;          /* the active stages */
    const double *widened[2]; /* the nearest coarse plane and the next, at coarse row 0 */
};

/* `low` and `high` are even. A row of the halo gets the stages that the other one of its pair
 * needs. */
INLINE void run_rows(bool variable, const struct step *step, int64_t low, int64_t high)
{
    const struct box box = *step->fine; /* a copy, which the compiler knows that no store changes */
    const int depth = pass_depth(step->pass), sweeps = step->pass.sweeps;
    const int64_t z = step->z, bottom = z - depth, last_plane = box.layout.n - 1;
    const int first = (int)larger(step->first, 1),
              last = (int)smaller(step->last, INT64_C(2) * sweeps);
    const bool restricts = step->last > 2 * sweeps;
    const int64_t row_0 = ~z & 1; /* of a pair */
    struct pair_column at = {
        .start = step->first == 0 ? step->pass.start : START_KEEP,
        .first = first,
        .last = last,
        .at_wall = box.layout.periodic ? 0 : (int)(z < last_plane ? z : z - last_plane),
        .to_wall_weights = box_weights(&box, INVERSE + 1) - box_weights(&box, INVERSE),
        .half = box.half,
        .row = box.row,
        .plane = box.plane,
        .apart = box.fields[FIELD_F] - box.fields[FIELD_U],
        .toward = row_0 ? -box.row : box.row,
        .u = box.fields[FIELD_U] + box_row(&box, low + row_0, z - first + 1),
        .widened = {step->widened[0] + low / 2 * box.row, step->widened[1] + low / 2 * box.row},
        .along_z = box_walls(&box, z) ? 0.5 : 0.75,
        .along_x = box_weights(&box, ALONG_X),
        .coarse_half = step->coarse->half,
        .adds = bottom & 1};
    if (restricts)
        at.coarse_f = step->coarse->fields[FIELD_F] +
                      box_index(step->coarse, box.origin[X] / 2, low >> 1, bottom >> 1);
    for (int64_t y = low; y < high; y += 2) {
        const int64_t outside = larger(larger(box.own.low[Y] - y - 1, y + 1 - box.own.high[Y]), 0);
        at.last = (int)smaller(last, depth - outside);
        at.restricts = restricts && outside == 0;
        UNROLL
        for (int r = 0; r < 2; r++) {
            const int walls = box_walls(&box, y + (row_0 ^ r));
            at.weights[r] = box_weights(&box, variable ? INSIDE : INVERSE + walls) + r * box.half;
            at.along_y[r] = walls ? 0.5 : 0.75;
            at.diagonals[r] = 9 + walls + box_walls(&box, bottom);
        }
        int64_t i = 0;
        for (; i + LANES < box.used; i += 2 * LANES) {
            OPAQUE(i);
            run_pair_column((struct pair_kind){variable, 2}, &at, i);
        }
        if (i < box.used)
            run_pair_column((struct pair_kind){variable, 1}, &at, i);
        at.u += 2 * box.row;
        at.widened[0] += box.row;
        at.widened[1] += box.row;
        if (restricts)
            at.coarse_f += 2 * at.coarse_half;
    }
}

static __attribute__((noinline)) void run_constant_rows(const struct step *step, int64_t low,
                                                        int64_t high)
{
    run_rows(false, step, low, high);
}

static __attribute__((noinline)) void run_variable_rows(const struct step *step, int64_t low,
                                                        int64_t high)
{
    run_rows(true, step, low, high);
}

static double in_place_pass(struct box *fine, const struct box *coarse, struct pass pass,
                            struct tile tile)
{
    (void)tile;
    const int depth = pass_depth(pass);
    const struct region all = layout_grown(&fine->layout, fine->own, depth);
    const int64_t first_row = all.low[Y] & ~INT64_C(1), end_row = round_up(all.high[Y], 2);
    const int64_t low = first_row / 2 - 1, high = end_row / 2 + 1; /* of the coarse rows */
    double *const planes[2] = {fine->widened, fine->widened + (high - low) * fine->row};
    int64_t widened = (all.low[Z] - 1) >> 1;
    for (int64_t z = all.low[Z]; z < fine->own.high[Z] + depth; z++) {
        for (; pass_interpolates(pass) && z < all.high[Z] && widened <= (z + 1) >> 1; widened++)
            widen_plane(fine, coarse, planes[widened & 1], low, high, widened);
        const int64_t near = z >> 1 & 1;
        const bool has_floor = !fine->layout.periodic;
        const int64_t last =
            smaller((z - fine->own.low[Z] + depth) / 2, has_floor ? smaller(z, depth) : depth);
        const struct step step = {
            fine,
            coarse,
            pass,
            z,
            .first = has_floor ? (int)larger(z + 1 - fine->layout.n, 0) : 0,
            .last = (int)last,
            .widened = {planes[near] - low * fine->row, planes[!near] - low * fine->row}};
        (fine->fields[FIELD_FACE_X] != NULL ? run_variable_rows
                                            : run_constant_rows)(&step, first_row, end_row);
    }
    return 0;
}

const struct smoother SIMD_NAME(in_place) = {in_place_pass};
