#include "benchmarks/multigrid/keys.h"

#include "harness/bounds/roofline.h"
#include "harness/cases/placing.h"
#include "kernels/multigrid/fourth_problem.h"

#include <inttypes.h>
#include <math.h>

#define DEFAULT_N 128
#define MAX_CALIBRATION_N 256
#define MAX_MODELLED_RANKS (1 << 17)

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

static struct value default_sweeps(const struct params *params)
{
    return integer_value(multigrid_is_fourth_order(params) ? FOURTH_ORDER_SWEEPS : 2);
}

const struct parameter MULTIGRID_KEYS[] = {
    {"n", KIND_COUNT, ROLE_SIZE, .derived = "128", .min = MIN_N, .max = MAX_N,
     .accept = accept_size, .words = "#³",
     .help = "the cells along a side: a power of two times an odd number up to 15"},
    {"n_per_rank", KIND_COUNT, ROLE_SHORTHAND, .derived = "none", .min = 4, .max = MAX_N,
     .is_size_per_rank = true, .words = "#³ a rank",
     .help = "for weak scaling: sets n so that each rank has about a cube of this side"},
    {"halvings", KIND_COUNT, ROLE_SHORTHAND, .derived = "none", .min = 0, .max = 2,
     .value_words = VALUE_WORDS({"0", "full size"}, {"1", "half size"}, {"2", "quarter size"}),
     .help = "halves n so many times; 0,1,2 gives n, n/2 and n/4, as HPGMG reports them"},
    {"order", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("2", "4"), .quiet_default = true,
     .value_words = VALUE_WORDS({"2", "second order"}, {"4", "fourth order"}),
     .help = "the order of accuracy; 4 is the problem by which HPGMG ranks machines"},
    {"problem", KIND_CHOICE, ROLE_WORK, .derived = "constant, or variable with order=4",
     .choices = CHOICES("constant", "variable"), .words = "# coefficient",
     .help = "whether the coefficient is 1 or varies in space"},
    {"boundary", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("dirichlet", "periodic"),
     .value_words = VALUE_WORDS({"dirichlet", "Dirichlet"}),
     .help = "the boundary condition on all six faces"},
    {"cycle", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("fmg", "v"),
     .value_words = VALUE_WORDS({"fmg", "full multigrid"}, {"v", "V-cycle"}),
     .help = "fmg times a whole full-multigrid solve, and v one V-cycle"},
    {"variant", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("tuned", "reference", "opencl"),
     .value_words = VALUE_WORDS({"opencl", "OpenCL"}),
     .help = "tuned fuses the steps in vector loops, reference has a plain loop for each, and "
             "opencl runs on a device"},
    {"pre_smooth", KIND_COUNT, ROLE_WORK, .derived = "2, or 3 with order=4", .min = 0, .max = 32,
     .default_for = default_sweeps, .words = "# sweeps before",
     .help = "the red-black sweeps before the coarser level is visited"},
    {"post_smooth", KIND_COUNT, ROLE_WORK, .derived = "2, or 3 with order=4", .min = 0, .max = 32,
     .default_for = default_sweeps, .words = "# sweeps after",
     .help = "the red-black sweeps after the coarser level is visited"},
    MEANT_FOR_KEY,
    {.name = NULL},
};

bool multigrid_is_offloaded(const struct params *params)
{
    return param_is(params, "variant", "opencl");
}

bool multigrid_is_fourth_order(const struct params *params)
{
    return param_is(params, "order", "4");
}

struct smoothing multigrid_smoothing(const struct params *params)
{
    return (struct smoothing){.pre = (int)param_integer(params, "pre_smooth"),
                              .post = (int)param_integer(params, "post_smooth")};
}

/* The fourth order's checks solve at n/2 and n/4 too. */
static int64_t size_multiple(const struct params *params)
{
    return multigrid_is_fourth_order(params) ? 4 : 1;
}

static int64_t next_size(int64_t from, int step, int64_t multiple)
{
    int64_t n = multigrid_next_size(from, step);
    while (n % multiple != 0)
        n = multigrid_next_size(n + step, step);
    return n;
}

/* The size that works, is a multiple of `multiple`, and is nearest to `side` by ratio. */
static int64_t nearest_size(double side, int64_t multiple)
{
    const int64_t below = next_size((int64_t)(side + 1e-6), -1, multiple);
    const int64_t above = next_size((int64_t)side + 1, 1, multiple);
    return above == 0 || (below > 0 && side / (double)below <= (double)above / side) ? below
                                                                                     : above;
}

/* A size that is not given can be halved twice, so that every value of `halvings` starts from it.
 */
static int64_t whole_size(const struct params *params, const struct site *site)
{
    const int64_t multiple = size_multiple(params) * (param_is_set(params, "halvings") ? 4 : 1);
    if (param_is_set(params, "n"))
        return param_integer(params, "n");
    if (param_is_set(params, "n_per_rank"))
        return nearest_size(param_number(params, "n_per_rank") * cbrt((double)params->ranks),
                            multiple);
    if (params->on == BACKEND_TESTBED)
        return MULTIGRID_TESTBED_N;
    return param_is(params, "meant_for", "memory")
               ? nearest_size(cbrt(bytes_past_cache(params, site) / 16), multiple)
               : DEFAULT_N;
}

static bool resolve_size(struct params *params, const struct site *site, struct error *error)
{
    if (param_is_set(params, "n_per_rank") && param_is_set(params, "n"))
        return FAIL(error, "n_per_rank sets the size, so leave out n");
    const int64_t whole = whole_size(params, site);
    const int64_t divisor = INT64_C(1) << param_integer(params, "halvings");
    const int64_t n = whole / divisor;
    if (whole % divisor != 0 || n < MIN_N)
        return FAIL(error,
                    "halvings divides n=%" PRId64 " by %" PRId64
                    ", which must leave a whole number of at least %" PRId64,
                    whole, divisor, MIN_N);
    param_set(params, "n", integer_value(n));
    return n % size_multiple(params) == 0 ||
           FAIL(error, "order=4 checks its answer at n/2 and n/4, so n must be a multiple of 4");
}

static bool suits_fourth_order(const struct params *params, struct error *error)
{
    const struct smoothing smoothing = multigrid_smoothing(params);
    if (multigrid_is_offloaded(params))
        return FAIL(error, "order=4 has no OpenCL variant");
    if (param_is(params, "boundary", "periodic"))
        return FAIL(error, "order=4 solves HPGMG's ranked problem, which is not periodic");
    if (param_is(params, "problem", "constant"))
        return FAIL(error, "order=4 solves HPGMG's ranked problem, whose coefficient is variable");
    if (param_is(params, "cycle", "v"))
        return FAIL(error, "order=4 has checks only for a whole solve, so it needs cycle=fmg");
    return (smoothing.pre == FOURTH_ORDER_SWEEPS && smoothing.post == FOURTH_ORDER_SWEEPS) ||
           FAIL(error, "order=4 smooths as HPGMG does, so leave out pre_smooth and post_smooth");
}

bool multigrid_plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                         struct error *error)
{
    plan->leaves_traces = plan->uses_gpu = multigrid_is_offloaded(params);
    if (!place_ranks(params, site, plan, error))
        return false;
    const bool fourth_order = multigrid_is_fourth_order(params);
    if (!param_is_set(params, "problem"))
        param_set(params, "problem", text_value(fourth_order ? "variable" : "constant"));
    if (!param_is_set(params, "pre_smooth"))
        param_set(params, "pre_smooth", default_sweeps(params));
    if (!param_is_set(params, "post_smooth"))
        param_set(params, "post_smooth", default_sweeps(params));
    if (!resolve_size(params, site, error) || (fourth_order && !suits_fourth_order(params, error)))
        return false;
    if (multigrid_is_offloaded(params) && params->threads > 1)
        return FAIL(error, "variant=opencl runs with one thread a rank, so leave out threads");
    if (multigrid_is_offloaded(params) && params->on == BACKEND_SIMGRID)
        return FAIL(error, "variant=opencl cannot run on=simgrid, which simulates no device");
    return param_integer(params, "pre_smooth") + param_integer(params, "post_smooth") > 0 ||
           FAIL(error, "a cycle with no smoothing cannot converge");
}

static double amount(const struct params *params)
{
    return pow(param_number(params, "n"), 3);
}

static struct decomposition decomposition_of(const struct params *params)
{
    return (struct decomposition){.n = param_integer(params, "n"),
                                  .periodic = param_is(params, "boundary", "periodic"),
                                  .ranks = (int)params->ranks,
                                  .threads = (int)params->threads,
                                  .fourth_order = multigrid_is_fourth_order(params),
                                  .on_device = multigrid_is_offloaded(params)};
}

/* With threads, the grid is one of threads and not of ranks. */
static void grid(const struct params *params, int sides[3])
{
    const struct decomposition decomposition = decomposition_of(params);
    struct layout levels[MAX_LEVELS];
    layout_levels(&decomposition, levels);
    for (int axis = X; axis < AXES && decomposition.threads == 1; axis++)
        sides[axis] = levels->workers[axis];
}

static void plan_messages(const void *params, const int *node_of_rank,
                          const struct plan_reader *reader)
{
    const struct decomposition decomposition = decomposition_of(params);
    (void)node_of_rank;
    multigrid_plan(&decomposition, multigrid_smoothing(params), param_is(params, "cycle", "fmg"),
                   reader);
}

static void min_plan(const void *params, const int *node_of_rank, const struct plan_reader *reader)
{
    const struct decomposition decomposition = decomposition_of(params);
    (void)node_of_rank;
    multigrid_min_plan(&decomposition, reader);
}

static void shrink(struct params *params)
{
    const double side = param_number(params, "n") / cbrt((double)params->ranks);
    param_set(params, "n",
              integer_value(nearest_size(fmin(side, MAX_CALIBRATION_N), size_multiple(params))));
}

const struct schedule MULTIGRID_SCHEDULE = {.amount = amount,
                                            .unit = "unknowns/s",
                                            .grid = grid,
                                            .plan = plan_messages,
                                            .min = min_plan,
                                            .shrink = shrink,
                                            .max_ranks = MAX_MODELLED_RANKS,
                                            .testbed_rate = 250e6};
