/* A multigrid problem for comparing two solvers cell by cell. */
#ifndef TESTS_UNIT_LOPSIDED_H
#define TESTS_UNIT_LOPSIDED_H

#include "tests/unit/ranks.h"

#include "kernels/multigrid/solver.h"
#include "kernels/multigrid/stencil.h"

static inline void build(struct solver *solver)
{
    solver_plan(solver);
    assert_true(solver_allocate(solver, &(struct error){0}));
}

/* With no symmetry, so that no mirrored or swapped index can hide. */
static inline double lopsided_beta(const void *owner, const double point[AXES], int level)
{
    (void)owner, (void)level;
    return 3 + sin(2 * M_PI * point[X] + 1) + 0.7 * cos(2 * M_PI * (point[Y] - 2 * point[Z]) + 2);
}

static inline double lopsided_f(const void *owner, const double point[AXES], int level)
{
    (void)owner, (void)level;
    return sin(40 * point[X] + 17 * point[Y] * point[Z]) + 3 * point[Y] - point[Z] * point[Z];
}

static inline void load_lopsided(struct solver *solver)
{
    build(solver);
    solver_load(solver, lopsided_beta, lopsided_f, NULL);
}

static inline void solve_both_ways(struct solver *solver)
{
    solver_set_u(solver, 1e30);
    solver_full_cycle(solver);
    solver_v_cycle(solver);
    solver_fetch_u(solver);
}

static inline int64_t cells_apart(const struct solver *solver, const struct solver *lone)
{
    const struct box *const whole = lone->hierarchy.levels[0].boxes;
    int64_t apart = 0;
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        const struct box *const box = &solver->hierarchy.levels[0].boxes[thread];
        if (!box->exists)
            continue;
        FOR_EACH_CELL (box->own, x, y, z)
            apart += !(fabs(box->fields[FIELD_U][box_index(box, x, y, z)] -
                            whole->fields[FIELD_U][box_index(whole, x, y, z)]) < 1e-12);
    }
    return ranks_sum(apart);
}

static inline void nudge(const struct solver *solver, enum field field, double by)
{
    const struct box *const box = solver->hierarchy.levels[0].boxes;
    if (solver->execution.group.rank == solver->execution.group.size - 1)
        box->fields[field][box_index(box, box->own.low[X] + 1, box->own.low[Y] + 1,
                                     box->own.low[Z] + 1)] += by;
}

#endif
