/* A distributed matrix transpose, against the best copy of the same working set. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/findings.h"
#include "benchmarks/messages.h"
#include "common/numbers.h"
#include "harness/bounds/roofline.h"
#include "harness/cases/placing.h"
#include "harness/network/mapped_network.h"
#include "kernels/transpose/pattern.h"

#include <math.h>

#define MAX_SIDE (INT64_C(1) << 40)
#define MAX_ELEMENTS 0x1p56
#define DEFAULT_SIDE 4096
#define TESTBED_SIDE 512 /* its links are slow */
/* `auto` tries the collectives, which need two more copies of the matrix, up to this much a rank.
 */
#define MAX_TRIED_BYTES (64 * MEBI)
#define NETWORK_PIECE_BYTES (64 * KIBI) /* on a named network, so that all ways to run agree */
#define MAX_MODELLED_RANKS 8192

static const char *const TYPES[] = {"f64", "f32", "c128", NULL};
static const int64_t TYPE_BYTES[] = {8, 4, 16};
/* The names after `auto` are in the order of enum algorithm. */
static const char *const ALGORITHMS[] = {"auto",   "alltoall", "pairwise", "staged",
                                         "shared", "direct",   NULL};

static const struct parameter KEYS[] = {
    {"n", KIND_COUNT, ROLE_SIZE, .derived = "4096", .min = 1, .max = MAX_SIDE,
     .help = "rows and columns of a square matrix"},
    {"rows", KIND_COUNT, ROLE_SIZE, .derived = "n", .min = 1, .max = MAX_SIDE, .implied_by = "n",
     .help = "rows of the source"},
    {"cols", KIND_COUNT, ROLE_SIZE, .derived = "n", .min = 1, .max = MAX_SIDE, .implied_by = "n",
     .help = "columns of the source"},
    {"n_per_rank", KIND_COUNT, ROLE_SHORTHAND, .derived = "none", .min = 1, .max = 16 * MEBI,
     .is_size_per_rank = true, .words = "#² a rank",
     .help = "for weak scaling: sets n so that each rank has about a square of this side"},
    {"type", KIND_CHOICE, ROLE_WORK, .choices = TYPES,
     .value_words = VALUE_WORDS({"f32", "single precision"}, {"f64", "double precision"},
                                {"c128", "double complex"}),
     .help = "the type of an element"},
    {"algorithm", KIND_CHOICE, ROLE_WORK, .choices = ALGORITHMS,
     .value_words = VALUE_WORDS({"auto", "fastest in a trial"}, {"shared", "shared memory"}),
     .help = "how ranks exchange their blocks; auto takes the fastest in a short trial"},
    MEANT_FOR_KEY,
    {.name = NULL},
};

struct transposing {
    const struct context *context;
    struct transpose kernel;
    struct roofline roofline;
    bool may_share;
    enum algorithm candidates[4];
    enum algorithm chosen;
};

static double size(const struct params *params)
{
    return param_number(params, "rows") * param_number(params, "cols") *
           (double)TYPE_BYTES[param_choice(params, "type", TYPES)];
}

static int64_t default_side(const struct params *params, const struct site *site)
{
    if (params->on == BACKEND_TESTBED)
        return TESTBED_SIDE;
    return param_is(params, "meant_for", "memory")
               ? round_up((int64_t)sqrt(bytes_past_cache(params, site) / 16), KIBI)
               : DEFAULT_SIDE;
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    if (!place_ranks(params, site, plan, error))
        return false;
    const bool sided = param_is_set(params, "rows") || param_is_set(params, "cols");
    int64_t n = param_is_set(params, "n") ? param_integer(params, "n") : default_side(params, site);
    if (param_is_set(params, "n_per_rank")) {
        if (sided || param_is_set(params, "n"))
            return FAIL(error, "n_per_rank sets the size, so leave out n, rows and cols");
        n = llround(param_number(params, "n_per_rank") * sqrt((double)params->ranks));
    }
    const int64_t rows = param_is_set(params, "rows") ? param_integer(params, "rows") : n;
    const int64_t cols = param_is_set(params, "cols") ? param_integer(params, "cols") : n;
    if (param_is_set(params, "n") && rows != n && cols != n)
        return FAIL(error, "rows and cols set the size, so leave out n");
    param_set(params, "rows", integer_value(rows));
    param_set(params, "cols", integer_value(cols));
    param_set(params, "n", rows == cols ? integer_value(rows) : NO_VALUE);
    return (double)rows * (double)cols <= MAX_ELEMENTS ||
           FAIL(error, "it needs %.0f bytes of memory, more than any machine has",
                2 * size(params));
}

static bool wants(const struct context *context, enum algorithm algorithm)
{
    return param_is(context->params, "algorithm", ALGORITHMS[1 + algorithm]);
}

static struct matrix matrix_of(const struct params *params, int64_t piece_bytes)
{
    const bool named = params->network != NULL || piece_bytes == 0;
    return (struct matrix){.rows = param_integer(params, "rows"),
                           .cols = param_integer(params, "cols"),
                           .element_bytes = TYPE_BYTES[param_choice(params, "type", TYPES)],
                           .ranks = (int)params->ranks,
                           .piece_bytes = named ? NETWORK_PIECE_BYTES : piece_bytes,
                           .deep = named};
}

static struct transpose kernel_of(const struct context *context)
{
    const struct params *const params = context->params;
    const int ranks = team_size(context->team);
    const bool tried =
        param_is(params, "algorithm", "auto") && size(params) / ranks <= MAX_TRIED_BYTES;
    return (struct transpose){
        .execution = execution_of(context),
        .matrix = matrix_of(params, context->caches.level_two / 4 * context->threads),
        .collectives = tried || wants(context, ALGORITHM_ALLTOALL) ||
                       wants(context, ALGORITHM_DIRECT) || wants(context, ALGORITHM_STAGED)};
}

static struct demand demand_of(const struct context *context)
{
    const double bytes = size(context->params);
    const double on_node = 1.0 / context->nodes;
    /* Threads share only a large block, so one rank alone need not wait. */
    const int ranks = team_size(context->team);
    const bool all_have_data =
        ranks > 1 && smaller(param_integer(context->params, "rows"),
                             param_integer(context->params, "cols")) >= ranks;
    return (struct demand){.working_bytes = 2 * bytes,
                           .amount = 2 * bytes,
                           .unit = "B/s",
                           .bytes = 2 * bytes,
                           .mix = {.read = bytes, .written = bytes},
                           .bytes_off_node = bytes * on_node * (1 - on_node),
                           .latencies = 1,
                           .synchronisations = all_have_data};
}

/* The copy probe borrows the two halves of the result. A shared source would not do, since it lacks
 * the huge pages that the best copy has. */
static struct borrowed_buffers borrowed_of(const struct transpose *kernel)
{
    const int64_t bytes = patch_bytes(
        &kernel->matrix, matrix_result_of(&kernel->matrix, kernel->execution.group.rank));
    const int64_t half = bytes / (8 * KIBI) * (4 * KIBI);
    return (struct borrowed_buffers){kernel->result, kernel->result ? kernel->result + half : NULL,
                                     half, half};
}

static double memory_bytes(const struct context *context)
{
    const struct transpose kernel = kernel_of(context);
    const struct demand demand = demand_of(context);
    return transpose_memory_bytes(&kernel) +
           roofline_memory_bytes(context, &demand, borrowed_of(&kernel));
}

/* Each rank's window holds its rows of the source. */
static double window_bytes(const struct matrix *matrix)
{
    return (double)divide_up(matrix->rows, matrix->ranks) * (double)matrix->cols *
           (double)matrix->element_bytes;
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct transposing *const it = state;
    *it = (struct transposing){.context = context, .kernel = kernel_of(context)};
    const struct demand demand = demand_of(context);
    it->may_share = windows_fit(context, window_bytes(&it->kernel.matrix), 1, error);
    return (it->may_share || !wants(context, ALGORITHM_SHARED)) &&
           transpose_allocate(&it->kernel, error) &&
           roofline_prepare(&it->roofline, context, &demand, borrowed_of(&it->kernel), error);
}

static const char *choose(void *state, int candidate)
{
    struct transposing *const it = state;
    it->chosen = it->candidates[candidate];
    return ALGORITHMS[1 + it->chosen];
}

static void reset(void *state)
{
    pattern_poison_result(&((struct transposing *)state)->kernel);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    const struct transposing *const it = state;
    (void)error;
    for (int64_t i = 0; i < iterations; i++)
        transpose_run(&it->kernel, it->chosen);
    return true;
}

static void trace(void *state, const struct phase_hook *hook)
{
    ((struct transposing *)state)->kernel.execution.hook = hook;
}

static int list_candidates(struct transposing *it, bool shares)
{
    int sides[MAX_STAGES];
    const bool collectives = it->kernel.collectives && it->kernel.matrix.ranks > 1;
    const bool is_simulated = it->context->params->on == BACKEND_SIMGRID;
    const bool worth_trying[] = {
        [ALGORITHM_ALLTOALL] = collectives && !is_simulated,
        [ALGORITHM_PAIRWISE] = true,
        [ALGORITHM_STAGED] = collectives && matrix_stages(it->kernel.matrix.ranks, sides) > 1,
        [ALGORITHM_SHARED] = shares,
        [ALGORITHM_DIRECT] = collectives && is_simulated};
    const bool automatic = param_is(it->context->params, "algorithm", "auto");
    int count = 0;
    for (int algorithm = ALGORITHM_DIRECT; algorithm >= 0; algorithm--) {
        if (automatic ? worth_trying[algorithm] : wants(it->context, (enum algorithm)algorithm))
            it->candidates[count++] = (enum algorithm)algorithm;
    }
    return count;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct transposing *const it = state;
    const struct context *const context = it->context;
    (void)error;
    const bool shares =
        team_max(context->team, !it->may_share) == 0 && team_size(context->team) > context->nodes &&
        (param_is(context->params, "algorithm", "auto") || wants(context, ALGORITHM_SHARED));
    if (shares)
        transpose_share(&it->kernel, context->node);
    pattern_fill_source(&it->kernel);
    it->kernel.bypass = !fits_in_cache(context, 2 * size(context->params));
    roofline_connect(&it->roofline, borrowed_of(&it->kernel), operations);
    operations->subject = (struct operation){.name = "transpose",
                                             .state = it,
                                             .candidates = list_candidates(it, shares),
                                             .choose = choose,
                                             .reset = reset,
                                             .run = run,
                                             .trace = trace};
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct transposing *const it = state;
    detail_set(findings, "algorithm", json_string(ALGORITHMS[1 + it->chosen]));
    return verify_count(it->context->team, pattern_wrong_elements(&it->kernel), "wrong_elements",
                        "elements are wrong", findings, error);
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct transposing *const it = state;
    const struct work work = roofline_work(&it->roofline, timings, findings);
    if (param_integer(it->context->params, "n") == TESTBED_SIDE)
        warn_of_testbed_size(it->context->params, findings);
    return work;
}

static void release(void *state)
{
    struct transposing *const it = state;
    transpose_release(&it->kernel);
    roofline_release(&it->roofline);
}

static double amount(const struct params *params)
{
    return 2 * size(params);
}

static void grid(const struct params *params, int sides[3])
{
    int stages[MAX_STAGES];
    matrix_stages((int)params->ranks, stages);
    for (int axis = 0; axis < MAX_STAGES; axis++)
        sides[axis] = stages[MAX_STAGES - 1 - axis];
}

static void plan_messages(const void *params, const int *node_of_rank,
                          const struct plan_reader *reader)
{
    const struct matrix matrix = matrix_of(params, 0);
    transpose_plan(&matrix, (enum algorithm)param_choice(params, "algorithm", ALGORITHMS + 1),
                   node_of_rank, reader);
}

static void min_plan(const void *params, const int *node_of_rank, const struct plan_reader *reader)
{
    const struct matrix matrix = matrix_of(params, 0);
    (void)node_of_rank;
    transpose_min_plan(&matrix, reader);
}

static void shrink(struct params *params)
{
    const double elements = param_number(params, "rows") * param_number(params, "cols");
    const int64_t n = (int64_t)fmax(64, fmin(DEFAULT_SIDE, sqrt(elements / (double)params->ranks)));
    param_set(params, "rows", integer_value(n));
    param_set(params, "cols", integer_value(n));
    param_set(params, "algorithm", text_value("pairwise"));
}

static const struct schedule SCHEDULE = {.amount = amount,
                                         .unit = "B/s",
                                         .grid = grid,
                                         .plan = plan_messages,
                                         .min = min_plan,
                                         .shrink = shrink,
                                         .choice_key = "algorithm",
                                         .choices = CHOICES("direct", "staged", "pairwise"),
                                         .guessed = "alltoall",
                                         .max_ranks = MAX_MODELLED_RANKS,
                                         .testbed_rate = 10e9};

const struct benchmark transpose_benchmark = {
    .name = "transpose",
    .summary = "a distributed matrix transpose: all-to-all traffic",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct transposing),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .schedule = &SCHEDULE,
    .presentation = {.size_label = "matrix size", .size_in_bytes = true, .size = size},
};
