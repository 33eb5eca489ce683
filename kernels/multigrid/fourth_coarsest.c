/* BiCGStab, since the fourth-order operator is not symmetric. */
#include "kernels/multigrid/coarsest.h"

#include "kernels/multigrid/fourth_ghosts.h"
#include "kernels/multigrid/fourth_operator.h"
#include "kernels/multigrid/fourth_stencil.h"

static void put_in_u(const struct box *box, const double *values)
{
    FOR_EACH_CELL (box->own, x, y, z)
        box->fields[FIELD_U][box_index(box, x, y, z)] = *values++;
}

/* Each equation is divided by its diagonal. */
static void apply(const struct box *box, const double *values, double *image)
{
    put_in_u(box, values);
    ghosts_fill(box, ghost_rule_of(box));
    FOR_EACH_CELL (box->own, x, y, z)
        *image++ = fourth_image_at(box, x, y, z) * fourth_inverse_diagonal(box, x, y, z);
}

static double dot(const double *a, const double *b, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* to += factor * values */
static void add(double *to, double factor, const double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        to[i] += factor * values[i];
}

void fourth_coarsest_iterate(const struct box *box, double *scratch)
{
    const int64_t count = region_cells(&box->own);
    double *const solution = scratch, *const residual = solution + count;
    double *const first = residual + count, *const direction = first + count;
    double *const image = direction + count, *const second_image = image + count;
    int64_t i = 0;
    FOR_EACH_CELL (box->own, x, y, z) {
        const int64_t cell = box_index(box, x, y, z);
        solution[i] = 0;
        residual[i] = box->fields[FIELD_F][cell] * fourth_inverse_diagonal(box, x, y, z);
        first[i] = direction[i] = residual[i];
        i++;
    }
    double overlap = dot(first, residual, count);
    const double goal = COARSEST_TOLERANCE * COARSEST_TOLERANCE * overlap;
    for (int64_t step = 0; step < 2 * count && dot(residual, residual, count) > goal; step++) {
        apply(box, direction, image);
        const double length = overlap / dot(first, image, count);
        add(solution, length, direction, count);
        add(residual, -length, image, count);
        if (dot(residual, residual, count) <= goal)
            break;
        apply(box, residual, second_image);
        const double second_length =
            dot(second_image, residual, count) / dot(second_image, second_image, count);
        add(solution, second_length, residual, count);
        add(residual, -second_length, second_image, count);
        const double before = overlap;
        overlap = dot(first, residual, count);
        const double kept = overlap / before * length / second_length;
        for (i = 0; i < count; i++)
            direction[i] = residual[i] + kept * (direction[i] - second_length * image[i]);
    }
    put_in_u(box, solution);
}
