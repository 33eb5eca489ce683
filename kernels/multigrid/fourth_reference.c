/* The textbook pass of the fourth order: one loop over the box for each stage. */
#include "common/numbers.h"
#include "kernels/multigrid/fourth_interpolation.h"
#include "kernels/multigrid/fourth_operator.h"
#include "kernels/multigrid/fourth_stencil.h"

#include <math.h>

static double interpolated(const struct box *coarse, enum start how, int64_t x, int64_t y,
                           int64_t z)
{
    const int reach = interpolation_reach(how);
    double value = 0;
    for (int k = -reach; k <= reach; k++) {
        for (int j = -reach; j <= reach; j++) {
            for (int i = -reach; i <= reach; i++)
                value +=
                    interpolation_weight(how, x, i) * interpolation_weight(how, y, j) *
                    interpolation_weight(how, z, k) *
                    coarse->fields[FIELD_U][box_index(coarse, x / 2 + i, y / 2 + j, z / 2 + k)];
        }
    }
    return value;
}

static void start(const struct box *fine, const struct box *coarse, enum start how)
{
    const struct region held = box_held(fine);
    if (how != START_ZERO)
        interpolation_fill_ghosts(coarse, how);
    FOR_EACH_CELL (held, x, y, z) {
        double *const u = &fine->fields[FIELD_U][box_index(fine, x, y, z)];
        *u = (how == START_CORRECT ? *u : 0) +
             (how == START_ZERO ? 0 : interpolated(coarse, how, x, y, z));
    }
}

/* Empty if z is outside the region. */
static struct region plane_of(struct region region, int64_t z)
{
    region.low[Z] = larger(region.low[Z], z);
    region.high[Z] = smaller(region.high[Z], z + 1);
    return region;
}

static double *change_at(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    return box->ring + box_index(box, x, y, box->origin[Z] + z % (FOURTH_ORDER_REACH + 1));
}

/* The stencil couples cells of one colour, so a plane's changes wait until no cell reads it. */
static void half_sweep(const struct box *box, int colour, int depth)
{
    const struct region region = layout_grown(&box->layout, box->own, depth);
    ghosts_fill(box, ghost_rule_of(box));
    for (int64_t front = region.low[Z]; front < region.high[Z] + FOURTH_ORDER_REACH; front++) {
        const struct region read = plane_of(region, front);
        const struct region done = plane_of(region, front - FOURTH_ORDER_REACH);
        FOR_EACH_CELL (read, x, y, z)
            *change_at(box, x, y, z) =
                ((x + y + z) & 1) == colour
                    ? fourth_residual_at(box, x, y, z) * fourth_inverse_diagonal(box, x, y, z)
                    : 0;
        FOR_EACH_CELL (done, x, y, z)
            box->fields[FIELD_U][box_index(box, x, y, z)] += *change_at(box, x, y, z);
    }
}

static double output_at(const struct box *box, enum output output, int64_t x, int64_t y, int64_t z)
{
    if (output == OUTPUT_F || output == OUTPUT_U)
        return box->fields[output == OUTPUT_F ? FIELD_F : FIELD_U][box_index(box, x, y, z)];
    return fourth_residual_at(box, x, y, z);
}

static double norm_of(const struct box *box, enum output output)
{
    double max = 0;
    FOR_EACH_CELL (box->own, x, y, z) {
        const double magnitude = fabs(output_at(box, output, x, y, z));
        if (!(magnitude <= max))
            max = isnan(magnitude) ? INFINITY : magnitude;
    }
    return max;
}

static double reference_pass(struct box *fine, const struct box *coarse, struct pass pass,
                             struct tile tile)
{
    (void)tile;
    if (pass.start != START_KEEP)
        start(fine, coarse, pass.start);
    for (int half = 0; half < 2 * pass.sweeps; half++)
        half_sweep(fine, half % 2, fourth_pass_depth(pass, half + 1));
    if (pass_takes_residual(pass))
        ghosts_fill(fine, ghost_rule_of(fine));
    if (pass.output != OUTPUT_NONE)
        restrict_plainly(fine, coarse, pass.output, output_at);
    return pass.takes_norm ? norm_of(fine, pass.output) : 0;
}

const struct smoother fourth_reference_smoother = {reference_pass};
