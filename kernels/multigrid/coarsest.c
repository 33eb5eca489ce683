#include "kernels/multigrid/coarsest.h"

#include "kernels/multigrid/stencil.h"

int64_t coarsest_scratch_doubles(const struct box *box)
{
    return (box->layout.fourth_order ? 6 : 3) * region_cells(&box->own);
}

/* Each face's far side gets the cell from the opposite face. */
static void wrap(const struct box *box)
{
    double *const u = box->fields[FIELD_U];
    const int64_t n = box->layout.n;
    for (int64_t a = 0; a < n; a++) {
        for (int64_t b = 0; b < n; b++) {
            for (int64_t past = -1; past <= n; past += n + 1) {
                const int64_t inside = (past + n) % n;
                u[box_index(box, past, a, b)] = u[box_index(box, inside, a, b)];
                u[box_index(box, a, past, b)] = u[box_index(box, a, inside, b)];
                u[box_index(box, a, b, past)] = u[box_index(box, a, b, inside)];
            }
        }
    }
}

/* The search direction is kept in u, where the stencil can reach it. Returns its product with the
 * image. */
static double apply(const struct box *box, double *image)
{
    if (box->layout.periodic)
        wrap(box);
    double product = 0;
    FOR_EACH_CELL (box->own, x, y, z) {
        const struct stencil stencil = stencil_at(box, x, y, z);
        const double direction = box->fields[FIELD_U][box_index(box, x, y, z)];
        *image = stencil.diagonal * direction - stencil.neighbours;
        product += direction * *image++;
    }
    return product;
}

/* u = values + kept * u */
static void update_u(const struct box *box, const double *values, double kept)
{
    FOR_EACH_CELL (box->own, x, y, z) {
        double *const u = &box->fields[FIELD_U][box_index(box, x, y, z)];
        *u = *values++ + (kept != 0 ? kept * *u : 0);
    }
}

/* Returns the squared norm that is left. */
static double remove_mean_if_periodic(const struct box *box, double *values, int64_t count)
{
    double mean = 0;
    double norm = 0;
    for (int64_t i = 0; box->layout.periodic && i < count; i++)
        mean += values[i] / (double)count;
    for (int64_t i = 0; i < count; i++) {
        values[i] -= mean;
        norm += values[i] * values[i];
    }
    return norm;
}

void coarsest_iterate(const struct box *box, double *scratch)
{
    const int64_t count = region_cells(&box->own);
    double *const solution = scratch;
    double *const residual = scratch + count;
    double *const image = scratch + 2 * count;
    int64_t i = 0;
    FOR_EACH_CELL (box->own, x, y, z) {
        solution[i] = 0;
        residual[i++] = box->fields[FIELD_F][box_index(box, x, y, z)];
    }
    double norm = remove_mean_if_periodic(box, residual, count);
    const double goal = COARSEST_TOLERANCE * COARSEST_TOLERANCE * norm;
    double kept = 0;
    for (int64_t step = 0; step < count && norm > goal; step++) {
        update_u(box, residual, kept);
        const double length = norm / apply(box, image);
        i = 0;
        FOR_EACH_CELL (box->own, x, y, z) {
            solution[i] += length * box->fields[FIELD_U][box_index(box, x, y, z)];
            residual[i] -= length * image[i];
            i++;
        }
        const double before = norm;
        norm = remove_mean_if_periodic(box, residual, count);
        kept = norm / before;
    }
    update_u(box, solution, 0);
}
