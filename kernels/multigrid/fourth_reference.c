/* The textbook pass of the fourth order: one loop over the box for each stage. */
#include "kernels/multigrid/fourth_interpolation.h"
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

/* The stencil couples cells of one colour, so the new values wait in the spare field. */
static void half_sweep(const struct box *box, int colour, int depth)
{
    const struct region region = layout_grown(&box->layout, box->own, depth);
    double *const u = box->fields[FIELD_U];
    double *const change = box->fields[FIELD_SPARE];
    ghosts_fill(box, ghost_rule_of(box));
    FOR_EACH_CELL (region, x, y, z) {
        const int64_t cell = box_index(box, x, y, z);
        change[cell] = ((x + y + z) & 1) == colour
                           ? fourth_residual_at(box, x, y, z) * box->fields[FIELD_INVERSE][cell]
                           : 0;
    }
    FOR_EACH_CELL (region, x, y, z)
        u[box_index(box, x, y, z)] += change[box_index(box, x, y, z)];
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
    if (pass.sweeps > 0) {
        half_sweep(fine, 0, 2);
        half_sweep(fine, 1, 0);
        return 0;
    }
    if (pass.output == OUTPUT_NONE || pass.output == OUTPUT_RESIDUAL)
        ghosts_fill(fine, ghost_rule_of(fine));
    if (pass.output != OUTPUT_NONE)
        restrict_plainly(fine, coarse, pass.output, output_at);
    return pass.takes_norm ? norm_of(fine, pass.output) : 0;
}

const struct smoother fourth_reference_smoother = {reference_pass};
