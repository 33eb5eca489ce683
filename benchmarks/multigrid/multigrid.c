/* A geometric multigrid solve, against the least memory traffic that the algorithm allows. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/multigrid/accelerator.h"
#include "benchmarks/wordings.h"
#include "common/numbers.h"
#include "harness/network/mapped_network.h"
#include "kernels/multigrid/check.h"
#include "kernels/multigrid/problem.h"
#include "kernels/offload/offload.h"

#include <inttypes.h>
#include <math.h>

#define DEFAULT_N 128
#define TESTBED_N 32 /* its links are slow */
#define MAX_CALIBRATION_N 256
#define MAX_MODELLED_RANKS (1 << 17)
/* Finite, because the vector loops clear padding by multiplying with zero. */
#define POISON 1e30

static bool accept_size(int64_t n, struct error *error)
{
    if (multigrid_size_works(n))
        return true;
    const int64_t below = multigrid_next_size(n, -1);
    const int64_t above = multigrid_next_size(n, 1);
    return FAIL(
        error,
        "n must be a power of two times an odd number up to 15: the nearest that work are %" PRId64
        " and %" PRId64,
        below, above);
}

static const struct parameter PARAMETERS[] = {
    {"n", KIND_COUNT, ROLE_SIZE, .derived = "128", .min = MIN_N, .max = MAX_N,
     .accept = accept_size,
     .help = "the cells along a side: a power of two times an odd number up to 15"},
    {"n_per_rank", KIND_COUNT, ROLE_SHORTHAND, .derived = "none", .min = 4, .max = MAX_N,
     .help = "for weak scaling: sets n so that each rank has about a cube of this side"},
    {"problem", KIND_CHOICE, ROLE_WORK,
     .choices = (const char *const[]){"constant", "variable", NULL},
     .help = "whether the coefficient is 1 or varies in space"},
    {"boundary", KIND_CHOICE, ROLE_WORK,
     .choices = (const char *const[]){"dirichlet", "periodic", NULL},
     .help = "the boundary condition on all six faces"},
    {"cycle", KIND_CHOICE, ROLE_WORK, .choices = (const char *const[]){"fmg", "v", NULL},
     .help = "fmg times a whole full-multigrid solve, and v one V-cycle"},
    {"variant", KIND_CHOICE, ROLE_WORK,
     .choices = (const char *const[]){"tuned", "reference", "opencl", NULL},
     .help = "tuned fuses the steps in vector loops, reference has a plain loop for each, and "
             "opencl runs on a device"},
    {"pre_smooth", KIND_COUNT, ROLE_WORK, "2", .min = 0, .max = 32,
     .help = "the red-black sweeps before the coarser level is visited"},
    {"post_smooth", KIND_COUNT, ROLE_WORK, "2", .min = 0, .max = 32,
     .help = "the red-black sweeps after the coarser level is visited"},
    MEANT_FOR_KEY,
    {.name = NULL},
};

struct multigrid {
    const struct context *context;
    struct solver solver;
    struct roofline roofline;
    struct accelerator accelerator;
    bool full;
    int64_t cycles; /* since the reset */
    struct study study;
};

static double size(const json_t *params)
{
    return param_number(params, "n");
}

/* The size that works and is nearest to `side` by ratio. */
static int64_t nearest_size(double side)
{
    const int64_t below = multigrid_next_size((int64_t)(side + 1e-6), -1);
    const int64_t above = multigrid_next_size((int64_t)side + 1, 1);
    return above == 0 || (below > 0 && side / (double)below <= (double)above / side) ? below
                                                                                     : above;
}

static int64_t default_size(const json_t *params, const struct site *site)
{
    if (param_is(params, "on", "testbed"))
        return TESTBED_N;
    return param_is(params, "meant_for", "memory")
               ? nearest_size(cbrt(bytes_past_cache(params, site) / 16))
               : DEFAULT_N;
}

static bool is_offloaded(const json_t *params)
{
    return param_is(params, "variant", "opencl");
}

static bool resolve(json_t *params, const struct site *site, struct error *error)
{
    if (param_is_set(params, "n_per_rank") && param_is_set(params, "n"))
        return FAIL(error, "n_per_rank sets the size, so leave out n");
    if (param_is_set(params, "n_per_rank"))
        param_set_integer(
            params, "n",
            nearest_size(param_number(params, "n_per_rank") * cbrt(param_number(params, "ranks"))));
    else if (!param_is_set(params, "n"))
        param_set_integer(params, "n", default_size(params, site));
    if (is_offloaded(params) && param_integer(params, "threads") > 1)
        return FAIL(error, "variant=opencl runs with one thread a rank, so leave out threads");
    if (is_offloaded(params) && param_is(params, "on", "simgrid"))
        return FAIL(error, "variant=opencl cannot run on=simgrid, which simulates no device");
    return param_integer(params, "pre_smooth") + param_integer(params, "post_smooth") > 0 ||
           FAIL(error, "a cycle with no smoothing cannot converge");
}

static struct smoothing smoothing_of(const json_t *params)
{
    return (struct smoothing){(int)param_integer(params, "pre_smooth"),
                              (int)param_integer(params, "post_smooth")};
}

static void plan_solver(struct solver *solver, const struct context *context)
{
    const json_t *const params = context->params;
    *solver = (struct solver){.execution = execution_of(context),
                              .n = param_integer(params, "n"),
                              .periodic = param_is(params, "boundary", "periodic"),
                              .variable = param_is(params, "problem", "variable"),
                              .smoothing = smoothing_of(params),
                              .reference = param_is(params, "variant", "reference")};
    solver_plan(solver);
}

/* docs/benchmarks/multigrid.md derives these. */
static struct demand demand_of(const struct context *context, const struct solver *solver)
{
    const double unknowns = pow(size(context->params), 3);
    const double visits = param_is(context->params, "cycle", "fmg") ? 64.0 / 49 : 8.0 / 7;
    const double sweeps = solver->smoothing.pre + solver->smoothing.post;
    const double cut = fmin(pow(unknowns, 2.0 / 3), 3 * pow(unknowns / context->nodes, 2.0 / 3));
    return (struct demand){.working_bytes = unknowns * (solver->variable ? 40 : 16) * 8 / 7,
                           .amount = unknowns,
                           .unit = "unknowns/s",
                           .bytes = unknowns * visits * (solver->variable ? 96 : 48),
                           .flops = unknowns * visits * sweeps * (solver->variable ? 13 : 7),
                           .bytes_off_node = 2 * 8 * cut,
                           .latencies = 2};
}

static struct borrowed_buffers borrowed_of(const struct solver *solver)
{
    double *const *const fields = solver->hierarchy.levels[0].boxes->fields;
    return (struct borrowed_buffers){fields[FIELD_U], fields[FIELD_F],
                                     8 * solver->hierarchy.finest_doubles};
}

static int64_t borrowed_bytes(const struct context *context, const struct solver *solver)
{
    return is_offloaded(context->params) ? NO_BUFFERS_NEEDED : borrowed_of(solver).bytes;
}

static double memory_bytes(const struct context *context)
{
    struct solver solver;
    plan_solver(&solver, context);
    const struct demand demand = demand_of(context, &solver);
    double bytes = 8 * (double)solver.hierarchy.doubles +
                   roofline_memory_bytes(context, &demand, borrowed_bytes(context, &solver));
    struct accelerator chosen;
    if (is_offloaded(context->params) &&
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
    if (is_offloaded(context->params) &&
        !(accelerator_choose(&it->accelerator, context, demand.working_bytes, error) &&
          offload_suits(&it->accelerator.facts, error) &&
          accelerator_open(&it->accelerator, offload_bytes(&it->solver), error)))
        return false;
    return solver_allocate(&it->solver, error) &&
           roofline_prepare(&it->roofline, context, &demand, borrowed_bytes(context, &it->solver),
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

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct multigrid *const it = state;
    problem_load(&it->solver);
    operations->subject =
        (struct operation){.name = "multigrid", .state = it, .reset = reset, .run = run};
    if (it->accelerator.device == NULL) {
        roofline_connect(&it->roofline, borrowed_of(&it->solver), operations);
        return true;
    }
    offload_attach(&it->solver, it->accelerator.device, &it->accelerator.facts);
    const struct ceilings ceilings = accelerator_ceilings(&it->accelerator);
    roofline_connect_to(&it->roofline, &ceilings, operations);
    operations->subject.run = run_on_device;
    return accelerator_is_sound(&it->accelerator, error);
}

static void record_check(const struct findings *findings, const char *name, double value)
{
    json_object_set_new(findings->checks, name, isfinite(value) ? json_real(value) : json_null());
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct multigrid *const it = state;
    struct solver *const solver = &it->solver;
    const double outcome = it->full ? check_error(solver) : check_residual(solver);
    if (it->study.cycles == 0)
        check_study(solver, &it->study);
    record_check(findings, "error_max", it->full ? outcome : it->study.error_converged);
    record_check(findings, "error_converged", it->study.error_converged);
    record_check(findings, "convergence_factor", it->study.factor);
    struct error warnings[2] = {0};
    const bool good = judge_study(solver, &it->study, &warnings[0], error) &&
                      (it->full ? judge_full_cycle(solver, &it->study, outcome, &warnings[1], error)
                                : judge_v_cycles(&it->study, it->cycles, outcome, error));
    for (size_t i = 0; i < COUNT_OF(warnings); i++) {
        if (warnings[i].text[0] != '\0')
            texts_add_once(findings->warnings, "%s", warnings[i].text);
    }
    if (solver->smoothing.pre != 2 || solver->smoothing.post != 2)
        texts_add_once(
            findings->warnings,
            "its smoothing is not V(2,2), so its rate cannot be compared with other results");
    return good;
}

static struct work work(const void *state, const struct timings *timings)
{
    return roofline_work(&((const struct multigrid *)state)->roofline, timings);
}

static void describe(void *state, const struct timings *timings, struct findings *findings)
{
    const struct multigrid *const it = state;
    roofline_describe(&it->roofline, timings, findings);
    if (it->accelerator.device != NULL)
        accelerator_describe(&it->accelerator, findings);
}

static void trace(void *state, const struct phase_hook *hook)
{
    ((struct multigrid *)state)->solver.execution.hook = hook;
}

static void release(void *state)
{
    struct multigrid *const it = state;
    solver_release(&it->solver);
    roofline_release(&it->roofline);
    accelerator_release(&it->accelerator);
}

static double amount(const json_t *params)
{
    return pow(size(params), 3);
}

static struct decomposition decomposition_of(const json_t *params)
{
    return (struct decomposition){
        param_integer(params, "n"), param_is(params, "boundary", "periodic"),
        (int)param_integer(params, "ranks"), (int)param_integer(params, "threads")};
}

/* With threads, the grid is one of threads and not of ranks. */
static void grid(const json_t *params, int sides[3])
{
    const struct decomposition decomposition = decomposition_of(params);
    struct layout levels[MAX_LEVELS];
    layout_levels(&decomposition, levels);
    for (int axis = X; axis < AXES && decomposition.threads == 1; axis++)
        sides[axis] = levels->workers[axis];
}

static void plan(const void *params, const int *node_of_rank, const struct plan_reader *reader)
{
    const struct decomposition decomposition = decomposition_of(params);
    (void)node_of_rank;
    multigrid_plan(&decomposition, smoothing_of(params), param_is(params, "cycle", "fmg"), reader);
}

static void min_plan(const void *params, const int *node_of_rank, const struct plan_reader *reader)
{
    const struct decomposition decomposition = decomposition_of(params);
    (void)node_of_rank;
    multigrid_min_plan(&decomposition, reader);
}

static void shrink(json_t *params)
{
    const double side = size(params) / cbrt(param_number(params, "ranks"));
    param_set_integer(params, "n", nearest_size(fmin(side, MAX_CALIBRATION_N)));
}

static const struct schedule SCHEDULE = {.amount = amount,
                                         .unit = "unknowns/s",
                                         .grid = grid,
                                         .plan = plan,
                                         .min = min_plan,
                                         .shrink = shrink,
                                         .max_ranks = MAX_MODELLED_RANKS};

const struct benchmark multigrid_benchmark = {
    .name = "multigrid",
    .summary = "a geometric multigrid solver for a 3D Poisson problem",
    .parameters = PARAMETERS,
    .size_label = "n, the cells along a side",
    .size = size,
    .wordings = MULTIGRID_WORDINGS,
    .size_per_rank_key = "n_per_rank",
    .resolve = resolve,
    .uses_gpu = is_offloaded,
    .schedule = &SCHEDULE,
    .memory_bytes = memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct multigrid),
    .connect = connect_ranks,
    .verify = verify,
    .work = work,
    .describe = describe,
    .trace = trace,
    .release = release,
};
