/* A small coarsest level is solved by multiplying with the operator's inverse, whose columns the
 * iterative solvers work out once. */
#include "kernels/multigrid/coarsest.h"

#include "kernels/multigrid/stencil.h"

#include <string.h>

/* With more cells, reading the matrix takes longer than iterating. */
#define MAX_INVERTED_SIDE 6

bool coarsest_is_inverted(int64_t n)
{
    return n <= MAX_INVERTED_SIDE;
}

int64_t coarsest_inverse_doubles(const struct box *box)
{
    const int64_t count = region_cells(&box->own);
    return box->exists && coarsest_is_inverted(box->layout.n) ? count * count : 0;
}

static void iterate(const struct box *box, double *scratch)
{
    (box->layout.fourth_order ? fourth_coarsest_iterate : coarsest_iterate)(box, scratch);
}

static void read_cells(double *values, const struct box *box, enum field field)
{
    FOR_EACH_CELL (box->own, x, y, z)
        *values++ = box->fields[field][box_index(box, x, y, z)];
}

static void write_cells(const struct box *box, enum field field, const double *values)
{
    FOR_EACH_CELL (box->own, x, y, z)
        box->fields[field][box_index(box, x, y, z)] = *values++;
}

void coarsest_invert(const struct box *box, double *inverse, double *scratch)
{
    const int64_t count = region_cells(&box->own);
    for (int64_t cell = 0; coarsest_inverse_doubles(box) > 0 && cell < count; cell++) {
        double *const column = inverse + cell * count;
        memset(column, 0, (size_t)count * sizeof *column);
        column[cell] = 1;
        write_cells(box, FIELD_F, column);
        iterate(box, scratch);
        read_cells(column, box, FIELD_U);
    }
}

void coarsest_solve(const struct box *box, const double *inverse, double *scratch)
{
    if (!coarsest_is_inverted(box->layout.n)) {
        iterate(box, scratch);
        return;
    }
    const int64_t n = box->layout.n, count = n * n * n;
    double *const restrict f = scratch, *const restrict u = scratch + count;
    read_cells(f, box, FIELD_F);
    memset(u, 0, (size_t)count * sizeof *u);
    int64_t cell = 0;
    for (; cell + 4 <= count; cell += 4) {
        const double *const a = inverse + cell * count, *const b = a + count, *const c = b + count,
                            *const d = c + count;
        for (int64_t i = 0; i < count; i++)
            u[i] +=
                (a[i] * f[cell] + b[i] * f[cell + 1]) + (c[i] * f[cell + 2] + d[i] * f[cell + 3]);
    }
    for (; cell < count; cell++) {
        for (int64_t i = 0; i < count; i++)
            u[i] += inverse[cell * count + i] * f[cell];
    }
    write_cells(box, FIELD_U, u);
}
