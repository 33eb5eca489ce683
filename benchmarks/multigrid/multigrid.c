/* A geometric multigrid solve, against the least memory traffic that the algorithm allows. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/multigrid/accelerator.h"
#include "benchmarks/multigrid/keys.h"
#include "common/numbers.h"
#include "kernels/multigrid/check.h"
#include "kernels/multigrid/fourth_problem.h"
#include "kernels/multigrid/problem.h"
#include "kernels/offload/offload.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Finite, because the vector loops clear padding by multiplying with zero. */
#define POISON 1e30

struct multigrid {
    const struct context *context;
    struct solver solver;
    struct roofline roofline;
    struct accelerator accelerator;
    bool full;
    int64_t cycles; /* since the reset */
    struct study study;
    struct tile tiles[MAX_TILE_CANDIDATES];
    char tile_name[32];
};

static void plan_solver(struct solver *solver, const struct context *context)
{
    const struct params *const params = context->params;
    *solver = (struct solver){.execution = execution_of(context),
                              .n = param_integer(params, "n"),
                              .periodic = param_is(params, "boundary", "periodic"),
                              .variable = param_is(params, "problem", "variable"),
                              .smoothing = multigrid_smoothing(params),
                              .reference = param_is(params, "variant", "reference"),
                              .fourth_order = multigrid_is_fourth_order(params)};
    solver_plan(solver);
}

/* For each unknown of one level. */
struct cell_cost {
    double stored_bytes;
    double visit_bytes, visit_flops; /* in one V-cycle */
    double final_flops;              /* on the finest level only */
    int halo_layers;
};

/* docs/benchmarks/multigrid.md derives these. */
static struct cell_cost cell_cost_of(const struct solver *solver)
{
    const double sweeps = solver->smoothing.pre + solver->smoothing.post;
    if (solver->fourth_order)
        return (struct cell_cost){.stored_bytes = 40,
                                  .visit_bytes = 96,
                                  .visit_flops = 50 * (sweeps + 1),
                                  .final_flops = 50,
                                  .halo_layers = 2};
    return (struct cell_cost){.stored_bytes = solver->variable ? 40 : 16,
                              .visit_bytes = solver->variable ? 96 : 48,
                              .visit_flops = sweeps * (solver->variable ? 13 : 7),
                              .halo_layers = 1};
}

static struct demand demand_of(const struct context *context, const struct solver *solver)
{
    const struct cell_cost cost = cell_cost_of(solver);
    const bool full = param_is(context->params, "cycle", "fmg");
    const double unknowns = pow((double)solver->n, 3);
    const double visits = full ? 64.0 / 49 : 8.0 / 7;
    const double cut = fmin(pow(unknowns, 2.0 / 3), 3 * pow(unknowns / context->nodes, 2.0 / 3));
    const int *const boxes = solver->hierarchy.levels[0].boxes->layout.boxes;
    /* A device is set against its own peaks alone, and an idle thread waits for nobody. */
    const bool all_wait =
        !multigrid_is_offloaded(context->params) &&
        boxes[X] * boxes[Y] * boxes[Z] == team_size(context->team) * context->threads;
    return (struct demand){.working_bytes = unknowns * cost.stored_bytes * 8 / 7,
                           .amount = unknowns,
                           .unit = "unknowns/s",
                           .bytes = unknowns * visits * cost.visit_bytes,
                           /* Each of the two visits updates u, and reads the rest. */
                           .mix = {.read = cost.visit_bytes - 32, .updated = 16},
                           .flops = unknowns * (visits * cost.visit_flops + cost.final_flops),
                           .bytes_off_node = 2 * 8 * cost.halo_layers * cut,
                           .latencies = 2,
                           .synchronisations = all_wait ? 1 + full + solver->fourth_order : 0};
}

static struct borrowed_buffers borrowed_of(const struct context *context,
                                           const struct solver *solver)
{
    const struct hierarchy *const hierarchy = &solver->hierarchy;
    double *const *const fields = hierarchy->levels[0].boxes->fields;
    if (multigrid_is_offloaded(context->params))
        return NO_BUFFERS_NEEDED;
    return (struct borrowed_buffers){fields[FIELD_U], fields[FIELD_F], 8 * hierarchy->u_doubles,
                                     8 * hierarchy->given_doubles};
}

static double memory_bytes(const struct context *context)
{
    struct solver solver;
    plan_solver(&solver, context);
    const struct demand demand = demand_of(context, &solver);
    double bytes = 8 * (double)solver.hierarchy.doubles +
                   roofline_memory_bytes(context, &demand, borrowed_of(context, &solver));
    struct accelerator chosen;
    if (multigrid_is_offloaded(context->params) &&
        accelerator_choose(&chosen, context, demand.working_bytes, &(struct error){0}) &&
        chosen.facts.is_cpu)
        bytes += (double)(offload_bytes(&solver) + ceilings_memory_bytes(&chosen.ceilings));
    solver_release(&solver);
    return bytes;
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct multigrid *const it = state;
    it->context = context;
    it->full = param_is(context->params, "cycle", "fmg");
    plan_solver(&it->solver, context);
    const struct demand demand = demand_of(context, &it->solver);
    if (multigrid_is_offloaded(context->params) &&
        !(accelerator_choose(&it->accelerator, context, demand.working_bytes, error) &&
          offload_suits(&it->accelerator.facts, error) &&
          accelerator_open(&it->accelerator, offload_bytes(&it->solver), error)))
        return false;
    return solver_allocate(&it->solver, error) &&
           roofline_prepare(&it->roofline, context, &demand, borrowed_of(context, &it->solver),
                            error);
}

static void reset(void *state)
{
    struct multigrid *const it = state;
    solver_set_u(&it->solver, it->full ? POISON : 0);
    it->cycles = 0;
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct multigrid *const it = state;
    (void)error;
    for (int64_t i = 0; i < iterations; i++)
        (it->full ? solver_full_cycle : solver_v_cycle)(&it->solver);
    it->cycles += iterations;
    return true;
}

static bool run_on_device(void *state, int64_t iterations, struct error *error)
{
    struct accelerator *const accelerator = &((struct multigrid *)state)->accelerator;
    const int64_t before = device_crossed_bytes(accelerator->device);
    run(state, iterations, error);
    accelerator->crossed_bytes =
        (double)(device_crossed_bytes(accelerator->device) - before) / (double)iterations;
    return accelerator_is_sound(accelerator, error);
}

static const char *choose_tile(void *state, int candidate)
{
    struct multigrid *const it = state;
    it->solver.tile = it->tiles[candidate];
    if (it->solver.tile.in_place_from == 0)
        return "in place";
    snprintf(it->tile_name, sizeof it->tile_name, "%" PRId64 " rows", it->solver.tile.rows);
    return it->tile_name;
}

static void trace(void *state, const struct phase_hook *hook)
{
    ((struct multigrid *)state)->solver.execution.hook = hook;
}

/* Collective. */
static int uncached_levels(const struct multigrid *it)
{
    const double bytes = demand_of(it->context, &it->solver).working_bytes;
    int levels = 0;
    while (levels < it->solver.hierarchy.count &&
           !fits_in_cache(it->context, bytes / pow(8, levels)))
        levels++;
    return levels;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct multigrid *const it = state;
    (it->solver.fourth_order ? fourth_problem_load : problem_load)(&it->solver);
    operations->subject = (struct operation){
        .name = "multigrid", .state = it, .reset = reset, .run = run, .trace = trace};
    if (param_is(it->context->params, "variant", "tuned")) {
        it->solver.uncached_levels = uncached_levels(it);
        const int candidates = solver_tile_candidates(&it->solver, it->tiles);
        /* On a named network the links set the time, so a trial would only be slow. */
        operations->subject.candidates = it->context->params->network != NULL ? 1 : candidates;
        operations->subject.choose = choose_tile;
    }
    if (it->accelerator.device == NULL) {
        roofline_connect(&it->roofline, borrowed_of(it->context, &it->solver), operations);
        return true;
    }
    offload_attach(&it->solver, it->accelerator.device, &it->accelerator.facts);
    const struct ceilings ceilings = accelerator_ceilings(&it->accelerator);
    roofline_connect_to(&it->roofline, &ceilings, operations);
    operations->subject.run = run_on_device;
    return accelerator_is_sound(&it->accelerator, error);
}

static bool verify_fourth_order(struct solver *solver, struct findings *findings,
                                struct error *error)
{
    const struct fourth_checks checks = fourth_check(solver);
    findings_measure(findings, "residual_max", checks.residual_max);
    findings_measure(findings, "error_estimate", checks.error_estimate);
    findings_measure(findings, "observed_order", checks.observed_order);
    return fourth_judge(solver, &checks, error);
}

static bool verify_second_order(struct multigrid *it, struct findings *findings,
                                struct error *error)
{
    struct solver *const solver = &it->solver;
    const double outcome = it->full ? check_error(solver) : check_residual(solver);
    if (it->study.cycles == 0)
        check_study(solver, &it->study);
    findings_measure(findings, "error_max", it->full ? outcome : it->study.error_converged);
    findings_measure(findings, "error_converged", it->study.error_converged);
    findings_measure(findings, "convergence_factor", it->study.factor);
    struct error warnings[2] = {0};
    const bool good = judge_study(solver, &it->study, &warnings[0], error) &&
                      (it->full ? judge_full_cycle(solver, &it->study, outcome, &warnings[1], error)
                                : judge_v_cycles(&it->study, it->cycles, outcome, error));
    for (size_t i = 0; i < COUNT_OF(warnings); i++) {
        if (warnings[i].text[0] != '\0')
            findings_warn(findings, WARNING_WEAK_CHECK, "%s", warnings[i].text);
    }
    if (solver->smoothing.pre != 2 || solver->smoothing.post != 2)
        findings_warn(
            findings, WARNING_WEAK_CHECK,
            "its smoothing is not V(2,2), so its rate cannot be compared with other results");
    return good;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct multigrid *const it = state;
    return it->solver.fourth_order ? verify_fourth_order(&it->solver, findings, error)
                                   : verify_second_order(it, findings, error);
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct multigrid *const it = state;
    const struct work work = roofline_work(&it->roofline, timings, findings);
    if (it->solver.n <= MULTIGRID_TESTBED_N)
        warn_of_testbed_size(it->context->params, findings);
    if (it->accelerator.device != NULL)
        accelerator_describe(&it->accelerator, findings);
    return work;
}

static void release(void *state)
{
    struct multigrid *const it = state;
    solver_release(&it->solver);
    roofline_release(&it->roofline);
    accelerator_release(&it->accelerator);
}

const struct benchmark multigrid_benchmark = {
    .name = "multigrid",
    .summary = "a geometric multigrid solver for a 3D Poisson problem",
    .keys = MULTIGRID_KEYS,
    .plan = multigrid_plan_case,
    .workload = {.state_bytes = sizeof(struct multigrid),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .schedule = &MULTIGRID_SCHEDULE,
    .presentation = {.size_label = "n, the cells along a side"},
};
