#include "kernels/multigrid/solver.h"

#include "kernels/multigrid/coarsest.h"

#include <math.h>
#include <stdlib.h>

static const struct smoother *const WAVEFRONTS[SIMD_COUNT] = {SIMD_BUILDS(wavefront)};
static const struct smoother *const IN_PLACE[SIMD_COUNT] = {SIMD_BUILDS(in_place)};
static const struct smoother *const FOURTH_BLOCKED[SIMD_COUNT] = {SIMD_BUILDS(fourth_blocked)};

void solver_plan(struct solver *solver)
{
    const struct execution_context *const execution = &solver->execution;
    const struct decomposition decomposition = {.n = solver->n,
                                                .periodic = solver->periodic,
                                                .ranks = execution->group.size,
                                                .threads = execution->threads,
                                                .fourth_order = solver->fourth_order};
    hierarchy_plan(&solver->hierarchy, &decomposition, solver->variable, execution->group.rank);
    struct tile candidates[MAX_TILE_CANDIDATES];
    solver_tile_candidates(solver, candidates);
    solver->tile = candidates[0];
}

static int first_level_in_cache(const struct solver *solver)
{
    int level = 0;
    for (; level < solver->hierarchy.count; level++) {
        const struct box first = box_shape(&solver->hierarchy.levels[level].boxes->layout, 0);
        if (tile_box_fits(&first, solver->variable, solver->execution.cache_bytes))
            break;
    }
    return level;
}

/* Where even the finest level could be passed in place, the wavefront is tried on it as well. */
int solver_tile_candidates(const struct solver *solver, struct tile candidates[MAX_TILE_CANDIDATES])
{
    const struct box first = box_shape(&solver->hierarchy.levels[0].boxes->layout, 0);
    const int count =
        tile_candidates(&first, solver->variable, solver->execution.cache_bytes, candidates);
    const int in_place_from = solver->fourth_order ? MAX_LEVELS : first_level_in_cache(solver);
    for (int i = 0; i < count; i++)
        candidates[i].in_place_from = in_place_from;
    if (in_place_from > 0)
        return count;
    candidates[1] = candidates[0];
    candidates[1].in_place_from = 1;
    return 2;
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

struct level_pass {
    const struct smoother *smoother;
    const struct level *level;
    struct pass pass;
    struct tile tile;
};

static double pass_box(const void *task, int thread)
{
    const struct level_pass *const it = task;
    struct box *const box = &it->level->boxes[thread];
    return box->exists ? it->smoother->pass(box, &it->level->coarsened[thread], it->pass, it->tile)
                       : 0;
}

/* Returns the norm over all ranks, if the pass takes one. */
static double pass_with(const struct solver *solver, const struct smoother *smoother, int index,
                        struct pass pass)
{
    const struct execution_context *const execution = &solver->execution;
    const struct level *const level = &solver->hierarchy.levels[index];
    struct tile tile = tile_of_level(solver->tile, index);
    tile.bypass = index < solver->uncached_levels;
    phase_enter(execution->hook, index, PHASE_COMPUTE);
    double max = execution_on_threads(execution, pass_box,
                                      &(struct level_pass){smoother, level, pass, tile});
    if (!pass.takes_norm)
        return 0;
    phase_enter(execution->hook, index, PHASE_WAIT);
    group_reduce(&execution->group, &max, 1, MPI_MAX);
    return max * (double)(solver->n * solver->n); /* the fields hold h^2 f */
}

static const struct smoother *smoother_of(const struct solver *solver, int level, struct pass pass)
{
    if (solver->reference)
        return solver->fourth_order ? &fourth_reference_smoother : &reference_smoother;
    if (pass.sweeps > 0 && level >= solver->tile.in_place_from)
        return IN_PLACE[solver->execution.simd];
    return (solver->fourth_order ? FOURTH_BLOCKED : WAVEFRONTS)[solver->execution.simd];
}

static void run_pass(void *owner, int index, struct pass pass)
{
    struct solver *const solver = owner;
    const double norm = pass_with(solver, smoother_of(solver, index, pass), index, pass);
    if (pass.takes_norm)
        *(pass.output == OUTPUT_F ? &solver->f_max : &solver->residual_max) = norm;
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
        coarsest_solve(box, solver->hierarchy.inverse, solver->hierarchy.scratch);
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

static struct cycle cycle_of(struct solver *solver)
{
    return (struct cycle){.levels = solver->hierarchy.count,
                          .fourth_order = solver->fourth_order,
                          .sends_black_halo = !solver->fourth_order,
                          .smoothing = solver->smoothing,
                          .owner = solver,
                          .pass = run_pass,
                          .start_exchange = start_exchange,
                          .finish_exchange = finish_exchange,
                          .solve_coarsest = solve_coarsest};
}

static void run_cycle(struct solver *solver, void (*order)(const struct cycle *))
{
    if (solver->offload.owner != NULL) {
        solver->offload.run_cycle(solver->offload.owner, order);
        return;
    }
    const struct cycle cycle = cycle_of(solver);
    order(&cycle);
    if (solver->periodic)
        solver_remove_mean(solver, FIELD_U);
}

void solver_restrict(struct solver *solver, int level, enum output output)
{
    const struct cycle cycle = cycle_of(solver);
    cycle_restrict(&cycle, level, (struct pass){START_KEEP, .output = output});
}

void solver_full_cycle_from(struct solver *solver, int top)
{
    const struct cycle cycle = cycle_of(solver);
    cycle_full_from(&cycle, top);
}

double solver_plain_residual_max(struct solver *solver)
{
    solver_exchange(solver, EXCHANGE_U_HALO);
    return pass_with(solver, &fourth_reference_smoother, 0,
                     (struct pass){START_KEEP, .takes_norm = true});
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
