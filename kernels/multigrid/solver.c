#include "kernels/multigrid/solver.h"

#include "kernels/multigrid/coarsest.h"

#include <stdlib.h>

static const struct smoother *const WAVEFRONTS[SIMD_COUNT] = {SIMD_BUILDS(wavefront)};

void solver_plan(struct solver *solver)
{
    const struct execution_context *const execution = &solver->execution;
    const struct decomposition decomposition = {solver->n, solver->periodic, execution->group.size,
                                                execution->threads};
    hierarchy_plan(&solver->hierarchy, &decomposition, solver->variable, execution->group.rank);
}

bool solver_allocate(struct solver *solver, struct error *error)
{
    return hierarchy_allocate(&solver->hierarchy, solver->variable, solver->execution.group.rank,
                              error);
}

void solver_release(struct solver *solver)
{
    hierarchy_release(&solver->hierarchy);
    free(solver->offload.owner);
    solver->offload = (struct offload_hooks){0};
}

static void run_pass(void *owner, int index, struct pass pass)
{
    const struct solver *const solver = owner;
    const struct execution_context *const execution = &solver->execution;
    const struct level *const level = &solver->hierarchy.levels[index];
    const struct smoother *const smoother =
        solver->reference ? &reference_smoother : WAVEFRONTS[execution->simd];
    phase_enter(execution->hook, index, PHASE_COMPUTE);
#pragma omp parallel for schedule(static) num_threads(execution->threads)
    for (int thread = 0; thread < execution->threads; thread++) {
        if (level->boxes[thread].exists)
            smoother->pass(&level->boxes[thread], &level->coarsened[thread], pass,
                           execution->cache_bytes);
    }
}

static void start_exchange(void *owner, int level, enum exchange_kind exchange)
{
    struct solver *const solver = owner;
    halo_exchange_start(&solver->hierarchy.levels[level].exchanges[exchange], &solver->execution);
}

static void finish_exchange(void *owner, int level, enum exchange_kind exchange)
{
    struct solver *const solver = owner;
    halo_exchange_finish(&solver->hierarchy.levels[level].exchanges[exchange], &solver->execution);
}

void solver_exchange(struct solver *solver, enum exchange_kind exchange)
{
    start_exchange(solver, 0, exchange);
    finish_exchange(solver, 0, exchange);
}

static void solve_coarsest(void *owner)
{
    const struct solver *const solver = owner;
    const int last = solver->hierarchy.count - 1;
    const struct box *const box = solver->hierarchy.levels[last].boxes;
    phase_enter(solver->execution.hook, last, PHASE_COMPUTE);
    if (box->exists)
        coarsest_solve(box, solver->hierarchy.scratch);
}

/* Adds `shift` to a box's own cells; or, if that is zero, returns their sum. */
static double shift_or_sum(const struct box *box, enum field field, double shift)
{
    const struct region *const own = &box->own;
    double sum = 0;
    for (int64_t z = own->low[Z]; box->exists && z < own->high[Z]; z++) {
        for (int64_t y = own->low[Y]; y < own->high[Y]; y++) {
            for (int64_t x = own->low[X]; x < own->low[X] + 2; x++) {
                double *const run = box->fields[field] + box_index(box, x, y, z);
                const int64_t count = (own->high[X] - x + 1) / 2;
                if (shift != 0) {
                    for (int64_t i = 0; i < count; i++)
                        run[i] += shift;
                    continue;
                }
#pragma omp simd reduction(+ : sum)
                for (int64_t i = 0; i < count; i++)
                    sum += run[i];
            }
        }
    }
    return sum;
}

void solver_remove_mean(struct solver *solver, enum field field)
{
    const struct execution_context *const execution = &solver->execution;
    const struct box *const boxes = solver->hierarchy.levels[0].boxes;
    double sum = 0;
    phase_enter(execution->hook, 0, PHASE_COMPUTE);
#pragma omp parallel for schedule(static) num_threads(execution->threads) reduction(+ : sum)
    for (int thread = 0; thread < execution->threads; thread++)
        sum += shift_or_sum(&boxes[thread], field, 0);
    phase_enter(execution->hook, 0, PHASE_WAIT);
    group_reduce(&execution->group, &sum, 1, MPI_SUM);
    phase_enter(execution->hook, 0, PHASE_COMPUTE);
#pragma omp parallel for schedule(static) num_threads(execution->threads)
    for (int thread = 0; thread < execution->threads; thread++)
        shift_or_sum(&boxes[thread], field, -sum / (double)(solver->n * solver->n * solver->n));
}

static void run_cycle(struct solver *solver, void (*order)(const struct cycle *))
{
    if (solver->offload.owner != NULL) {
        solver->offload.run_cycle(solver->offload.owner, order);
        return;
    }
    order(&(struct cycle){.levels = solver->hierarchy.count,
                          .smoothing = solver->smoothing,
                          .owner = solver,
                          .pass = run_pass,
                          .start_exchange = start_exchange,
                          .finish_exchange = finish_exchange,
                          .solve_coarsest = solve_coarsest});
    if (solver->periodic)
        solver_remove_mean(solver, FIELD_U);
}

void solver_v_cycle(struct solver *solver)
{
    run_cycle(solver, cycle_v);
}

void solver_full_cycle(struct solver *solver)
{
    run_cycle(solver, cycle_full);
}

void solver_fetch_u(const struct solver *solver)
{
    if (solver->offload.owner != NULL)
        solver->offload.fetch_u(solver->offload.owner);
}
