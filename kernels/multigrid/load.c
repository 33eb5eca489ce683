/* Puts a problem into the solver. Each thread first touches its own boxes. */
#include "kernels/multigrid/solver.h"

#include "kernels/multigrid/coarsest.h"
#include "kernels/multigrid/fourth_operator.h"
#include "kernels/multigrid/stencil.h"

#include <string.h>

static double centre(const struct box *box, int64_t cell)
{
    const int64_t n = box->layout.n;
    return ((double)(box->layout.periodic ? (cell + 2 * n) % n : cell) + 0.5) / (double)n;
}

/* Padding gets 1, so that the vector loops never divide by zero. */
static void load_faces(const struct box *box, int level, int axis, scalar_field *beta,
                       const void *owner)
{
    double *const faces = box->fields[FIELD_FACE_X + axis];
    for (int64_t i = 0; i < box->doubles; i++)
        faces[i] = 1;
    struct region region = box_held(box);
    region.high[axis]++;
    FOR_EACH_CELL (region, x, y, z) {
        const int64_t cell[AXES] = {x, y, z};
        double point[AXES] = {centre(box, x), centre(box, y), centre(box, z)};
        point[axis] -= 0.5 / (double)box->layout.n;
        const bool doubled = !box->layout.periodic && !box->layout.fourth_order &&
                             (cell[axis] == 0 || cell[axis] == box->layout.n);
        faces[box_index(box, x, y, z)] = (doubled ? 2 : 1) * beta(owner, point, level);
    }
}

static void load_f(const struct box *box, scalar_field *f, const void *owner)
{
    const double h = 1 / (double)box->layout.n;
    FOR_EACH_CELL (box->own, x, y, z) {
        const double point[AXES] = {((double)x + 0.5) * h, ((double)y + 0.5) * h,
                                    ((double)z + 0.5) * h};
        box->fields[FIELD_F][box_index(box, x, y, z)] = h * h * f(owner, point, 0);
    }
}

void solver_load(struct solver *solver, scalar_field *beta, scalar_field *f, const void *owner)
{
    const struct hierarchy *const hierarchy = &solver->hierarchy;
#pragma omp parallel for schedule(static) num_threads(solver->execution.threads)
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        for (int level = 0; level < hierarchy->count; level++) {
            const struct box *const box = &hierarchy->levels[level].boxes[thread];
            for (int axis = X; box->exists && solver->variable && axis < AXES; axis++)
                load_faces(box, level, axis, beta, owner);
            if (box->exists && solver->fourth_order)
                fourth_operator_finish(box);
            if (box->exists && level == 0)
                load_f(box, f, owner);
        }
    }
    coarsest_invert(hierarchy->levels[hierarchy->count - 1].boxes, hierarchy->inverse,
                    hierarchy->scratch);
    if (solver->periodic)
        solver_remove_mean(solver, FIELD_F);
    solver_exchange(solver, EXCHANGE_F_HALO);
    solver_set_u(solver, 0);
}

/* One half of the row after the other, so that the compiler can use vectors. */
static void set_row(const struct box *box, int64_t y, int64_t z, double value)
{
    for (int64_t x = box->own.low[X]; x < box->own.low[X] + 2; x++) {
        double *const half = box->fields[FIELD_U] + box_index(box, x, y, z);
        const int64_t count = (box->own.high[X] - x + 1) / 2;
        for (int64_t i = 0; i < count; i++)
            half[i] = value;
    }
}

void solver_set_u(struct solver *solver, double value)
{
    if (solver->offload.owner != NULL)
        solver->offload.set_u(solver->offload.owner, value);
#pragma omp parallel for schedule(static) num_threads(solver->execution.threads)
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        const struct box *const box = &solver->hierarchy.levels[0].boxes[thread];
        memset(box->fields[FIELD_U], 0, (size_t)box->doubles * sizeof(double));
        if (!box->exists || value == 0)
            continue;
        for (int64_t z = box->own.low[Z]; z < box->own.high[Z]; z++) {
            for (int64_t y = box->own.low[Y]; y < box->own.high[Y]; y++)
                set_row(box, y, z, value);
        }
    }
}
