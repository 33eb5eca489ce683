/* The textbook pass: one loop over the box for each stage. */
#include "kernels/multigrid/pass.h"
#include "kernels/multigrid/stencil.h"

/* Trilinear, where a cell past a wall is minus its neighbour. */
static double interpolated(const struct box *coarse, int64_t x, int64_t y, int64_t z)
{
    const int64_t fine[AXES] = {x, y, z};
    double value = 0;
    for (int corner = 0; corner < 8; corner++) {
        int64_t at[AXES];
        double weight = 1;
        for (int axis = X; axis < AXES; axis++) {
            const bool far = corner >> axis & 1;
            const int64_t parent = fine[axis] >> 1;
            at[axis] = parent + (far ? 2 * (fine[axis] & 1) - 1 : 0);
            weight *= far ? 0.25 : 0.75;
            if (!coarse->layout.periodic && (at[axis] < 0 || at[axis] == coarse->layout.n)) {
                at[axis] = parent;
                weight = -weight;
            }
        }
        value += weight * coarse->fields[FIELD_U][box_index(coarse, at[X], at[Y], at[Z])];
    }
    return value;
}

static void start(const struct box *fine, const struct box *coarse, enum start how, int depth)
{
    const struct region region = layout_grown(&fine->layout, fine->own, depth);
    FOR_EACH_CELL (region, x, y, z) {
        double *const u = &fine->fields[FIELD_U][box_index(fine, x, y, z)];
        *u = (how == START_CORRECT ? *u : 0) +
             (how == START_ZERO ? 0 : interpolated(coarse, x, y, z));
    }
}

static void half_sweep(const struct box *box, int colour, int depth)
{
    const struct region region = layout_grown(&box->layout, box->own, depth);
    FOR_EACH_CELL (region, x, y, z) {
        if (((x + y + z) & 1) != colour)
            continue;
        const struct stencil stencil = stencil_at(box, x, y, z);
        const int64_t cell = box_index(box, x, y, z);
        box->fields[FIELD_U][cell] =
            (box->fields[FIELD_F][cell] + stencil.neighbours) / stencil.diagonal;
    }
}

static double output_at(const struct box *box, enum output output, int64_t x, int64_t y, int64_t z)
{
    return output == OUTPUT_F ? box->fields[FIELD_F][box_index(box, x, y, z)]
                              : residual_at(box, x, y, z);
}

static double reference_pass(struct box *fine, const struct box *coarse, struct pass pass,
                             struct tile tile)
{
    (void)tile;
    if (pass.start != START_KEEP)
        start(fine, coarse, pass.start, pass_depth(pass));
    for (int stage = 1; stage <= 2 * pass.sweeps; stage++)
        half_sweep(fine, (stage - 1) % 2, pass_depth(pass) - stage);
    if (pass.output != OUTPUT_NONE)
        restrict_plainly(fine, coarse, pass.output, output_at);
    return 0;
}

const struct smoother reference_smoother = {reference_pass};
