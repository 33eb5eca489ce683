/* GPCNeT's test: a fifth of the nodes measure, alone and while the others load the network. The
 * case's own figures are those of one test under load, against the same test alone. */
#include "benchmarks/congestion/congestion.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/findings.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/cases/placing.h"
#include "harness/network/testbed/testbed.h"
#include "kernels/congestion/canary.h"

#include <math.h>
#include <stdlib.h>

#define USUAL_BYTES (128 * KIBI)
#define TESTBED_STEP_SECONDS 0.05
#define MIN_SAMPLE_SECONDS 0.1
#define MESSAGES_IN_STEP                                                                           \
    (INT64_C(2) * BANDWIDTH_WINDOW) /* that a rank of the bandwidth test sends */

/* After the first, these are in the order of enum canary_test. */
static const char *const TESTS[] = {"all", "latency", "bandwidth", "allreduce", NULL};
static const char *const ROLES[] = {"alltoall", "incast", "put_incast", "get_broadcast",
                                    "canaries"};

static const struct parameter KEYS[] = {
    {"test", KIND_CHOICE, ROLE_WORK, .choices = TESTS, .quiet_default = true,
     .value_words = VALUE_WORDS({"all", "all three tests"}), .words = "# under load",
     .help = "what is measured; with all, the case's own rate is the bandwidth"},
    {"bytes", KIND_BYTES, ROLE_SIZE, .derived = "128K; less on a testbed", .min = 8,
     .max = 64 * MEBI, .help = "the size of a message of the bandwidth test"},
    {"seed", KIND_COUNT, ROLE_WORK, "1", .max = UINT32_MAX, .words = "seed #",
     .help = "chooses the nodes that measure, and their rings"},
    {.name = NULL},
};

enum { ISOLATED, LOADED, STATES };

/* One test in one state of the network. */
struct trial {
    struct congestion *owner;
    bool is_loaded;
    struct canary canary;
    struct histogram times;
};

struct congestion {
    const struct context *context;
    int *nodes; /* shuffled */
    enum node_role role;
    struct group slice; /* one rank of each node that has this role */
    struct group peers; /* all ranks that have this role */
    uint64_t ring_seed;
    struct trial trials[CANARY_TESTS][STATES];
    struct congestor_load congestor;
    struct background_load load;
};

static enum canary_test main_test(const struct params *params)
{
    const int choice = param_choice(params, "test", TESTS);
    return choice == 0 ? CANARY_BANDWIDTH : (enum canary_test)(choice - 1);
}

static bool has_test(const struct params *params, enum canary_test test)
{
    return param_is(params, "test", "all") || test == main_test(params);
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    if (!place_ranks(params, site, plan, error))
        return false;
    const int64_t nodes = params->nodes;
    if (main_test(params) != CANARY_BANDWIDTH)
        param_set(params, "bytes", integer_value(8));
    if (!param_is_set(params, "bytes")) {
        const double step_bytes = params->link_rate * TESTBED_STEP_SECONDS;
        const int64_t fitting = round_up((int64_t)step_bytes / MESSAGES_IN_STEP + 1, KIBI);
        param_set(params, "bytes",
                  integer_value(step_bytes > 0 ? smaller(USUAL_BYTES, fitting) : USUAL_BYTES));
    }
    if (nodes < MIN_CONGESTION_NODES)
        return FAIL(error,
                    "it needs %d nodes or more, two to measure and two for each of four kinds of "
                    "load, and has %lld",
                    MIN_CONGESTION_NODES, (long long)nodes);
    if (params->ranks % nodes != 0)
        return FAIL(error, "it needs the same number of ranks on every node");
    return param_integer(params, "bytes") % 8 == 0 || FAIL(error, "bytes must be a multiple of 8");
}

static double memory_bytes(const struct context *context)
{
    return STATES * (MESSAGES_IN_STEP + 1) * param_number(context->params, "bytes") +
           (double)(context->nodes * CONGESTOR_BYTES);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct congestion *const it = state;
    it->context = context;
    return (context->nodes == context->params->nodes &&
            context->nodes * context->members_on_node == team_size(context->team)) ||
           FAIL(error, "the launcher did not spread its ranks evenly over %lld nodes",
                (long long)context->params->nodes);
}

static int place_on_node(const struct context *context)
{
    int *const nodes = allocate(team_size(context->team), sizeof *nodes);
    team_gather(context->team, &context->node, sizeof *nodes, nodes);
    int place = 0;
    for (int member = 0; member < team_member(context->team); member++)
        place += nodes[member] == context->node;
    free(nodes);
    return place;
}

static struct group split(const struct group *group, int colour, int key)
{
    MPI_Comm comm;
    MPI_Comm_split(group->comm, colour, key, &comm);
    return group_of(comm, group->oversubscribed);
}

/* No two ranks of a slice share a node, so every message crosses the network. */
static void take_role(struct congestion *it)
{
    const struct context *const context = it->context;
    uint64_t seed = (uint64_t)param_integer(context->params, "seed");
    it->nodes = shuffled_numbers(context->nodes, random_next(&seed));
    int place = 0;
    while (it->nodes[place] != context->node)
        place++;
    const int slice = place_on_node(context);
    it->role = role_at(place, context->nodes);
    it->peers = split(&context->team->group, (int)it->role, place);
    it->slice = split(&it->peers, slice, place);
    it->ring_seed = random_next(&seed) + ((uint64_t)slice << 32);
}

static void reset(void *state)
{
    struct trial *const trial = state;
    if (trial->owner->role == NODE_CANARY)
        canary_reset(&trial->canary, trial->owner->ring_seed);
    else if (trial->is_loaded)
        congestor_reset(&trial->owner->congestor.congestor);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct trial *const trial = state;
    (void)error;
    for (int64_t i = 0; trial->owner->role == NODE_CANARY && i < iterations; i++)
        canary_step(&trial->canary);
    return true;
}

/* As in GPCNeT, a latency is half the time of an exchange with both neighbours. */
static struct operation open_trial(struct congestion *it, enum canary_test test, int state)
{
    static const char *const NAMES[CANARY_TESTS][STATES] = {
        {"isolated_latency", "loaded_latency"},
        {"isolated_bandwidth", "loaded_bandwidth"},
        {"isolated_allreduce", "loaded_allreduce"}};
    struct trial *const trial = &it->trials[test][state];
    trial->owner = it;
    trial->is_loaded = state == LOADED;
    if (it->role == NODE_CANARY)
        trial->canary = canary_open(&it->slice, test, param_integer(it->context->params, "bytes"));
    return (struct operation){
        NAMES[test][state],
        trial,
        .reset = reset,
        .run = run,
        .operations_per_iteration = test == CANARY_LATENCY ? 2 : 1,
        .min_sample_seconds =
            fmax(MIN_SAMPLE_SECONDS, testbed_sample_seconds(it->context->params->link_rate)),
        .times = it->role == NODE_CANARY ? &trial->times : NULL,
        .load = trial->is_loaded ? &it->load : NULL};
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct congestion *const it = state;
    const enum canary_test timed = main_test(it->context->params);
    (void)error;
    take_role(it);
    if (it->role == NODE_CANARY) {
        it->load = (struct background_load){.timed = &it->peers};
    } else {
        congestor_open(&it->congestor.congestor, &it->slice, it->role);
        it->load = (struct background_load){.burst = congestor_load_burst, .state = &it->congestor};
    }
    operations->subject = open_trial(it, timed, LOADED);
    operations_add_probe(operations, open_trial(it, timed, ISOLATED));
    for (enum canary_test test = 0; test < CANARY_TESTS; test++) {
        for (int i = 0; test != timed && has_test(it->context->params, test) && i < STATES; i++)
            operations_add_probe(operations, open_trial(it, test, i));
    }
    return true;
}

/* It also moves on to the next ring, so that all samples of a round use the same one. */
static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct congestion *const it = state;
    const struct context *const context = it->context;
    it->ring_seed++;
    int64_t own = it->congestor.congestor.wrong_messages;
    for (int i = 0; i < CANARY_TESTS * STATES; i++)
        own += canary_check(&it->trials[i / STATES][i % STATES].canary);
    char words[NODE_NAME_BYTES + 80];
    snprintf(words, sizeof words, "messages are wrong, some of them at %s, in the group `%s`",
             context->node_names[context->node].text, ROLES[it->role]);
    return verify_count(context->team, own, "wrong_messages", words, findings, error);
}

/* Collective. */
static struct test_times merge_times(struct team *team, struct histogram *times)
{
    team_merge(team, times);
    const double count = histogram_count(times);
    return (struct test_times){times->total / count, histogram_quantile(times, 0.99),
                               (int64_t)count};
}

/* Collective. */
static struct test_result result_of(struct congestion *it, enum canary_test test)
{
    const struct test_times isolated =
        merge_times(it->context->team, &it->trials[test][ISOLATED].times);
    const struct test_times loaded =
        merge_times(it->context->team, &it->trials[test][LOADED].times);
    const int64_t step_bytes = MESSAGES_IN_STEP * param_integer(it->context->params, "bytes");
    return (struct test_result){
        isolated, loaded,
        .impact = {.mean = loaded.mean / isolated.mean, .p99 = loaded.p99 / isolated.p99},
        .bytes = test == CANARY_BANDWIDTH ? step_bytes : 0};
}

/* Collective: each role's hosts, and the rate of all the ranks of a congestor together. */
static json_t *groups_json(const struct congestion *it)
{
    const struct context *const context = it->context;
    double rates[CONGESTORS] = {0};
    if (it->role != NODE_CANARY)
        rates[it->role] = it->congestor.congestor.sent_bytes / it->congestor.seconds;
    team_reduce(context->team, rates, CONGESTORS, MPI_SUM);
    json_t *hosts[COUNT_OF(ROLES)];
    for (size_t role = 0; role < COUNT_OF(ROLES); role++)
        hosts[role] = json_array();
    for (int place = 0; place < context->nodes; place++)
        json_array_append_new(hosts[role_at(place, context->nodes)],
                              json_string(context->node_names[it->nodes[place]].text));
    json_t *const groups = json_pack("{s:{s:o}}", ROLES[NODE_CANARY], "hosts", hosts[NODE_CANARY]);
    for (int role = 0; role < CONGESTORS; role++)
        json_object_set_new(groups, ROLES[role],
                            json_pack("{s:o, s:f}", "hosts", hosts[role], "rate", rates[role]));
    return groups;
}

static void describe(struct congestion *it, struct findings *findings)
{
    struct arena *const arena = findings->arena;
    json_t *const tests = json_object();
    struct texts remarks = {0};
    for (enum canary_test test = 0; test < CANARY_TESTS; test++) {
        if (!has_test(it->context->params, test))
            continue;
        const struct test_result result = result_of(it, test);
        json_object_set_new(tests, TESTS[test + 1], codec_write(&TEST_RESULT_CODEC, &result));
        texts_add(arena, &remarks, "%s %.1f and %.1f", TESTS[test + 1], result.impact.mean,
                  result.impact.p99);
    }
    detail_set(findings, "congestion",
               json_pack("{s:o, s:o}", "tests", tests, "groups", groups_json(it)));
    findings->details.remark = arena_format(arena, "impact factors of the mean and the tail: %s",
                                            texts_join(arena, remarks, "; "));
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    struct congestion *const it = state;
    const struct params *const params = it->context->params;
    const bool is_bandwidth = main_test(params) == CANARY_BANDWIDTH;
    describe(it, findings);
    return (struct work){.amount =
                             is_bandwidth ? MESSAGES_IN_STEP * param_number(params, "bytes") : 1,
                         .unit = is_bandwidth ? "B/s" : "ops/s",
                         .min_seconds = timings->probes[0],
                         .limit = is_bandwidth ? LIMIT_NETWORK : LIMIT_LATENCY,
                         .source = PEAK_SELF};
}

static void release(void *state)
{
    struct congestion *const it = state;
    for (int i = 0; i < CANARY_TESTS * STATES; i++)
        canary_close(&it->trials[i / STATES][i % STATES].canary);
    congestor_close(&it->congestor.congestor);
    if (it->nodes != NULL) {
        MPI_Comm_free(&it->slice.comm);
        MPI_Comm_free(&it->peers.comm);
    }
    free(it->nodes);
}

const struct benchmark congestion_benchmark = {
    .name = "congestion",
    .summary = "latency, bandwidth and allreduce while other nodes load the network",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct congestion),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .presentation = {.size_label = "message size",
                     .size_in_bytes = true,
                     .draw_figures = impact_figure_draw},
};
