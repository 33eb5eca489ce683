/* Every path between two nodes. The case's own figures are those of the slowest path, against a
 * path at the median. */
#include "benchmarks/links/links.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/findings.h"
#include "common/numbers.h"
#include "harness/cases/placing.h"
#include "harness/network/testbed/testbed.h"
#include "kernels/links/rounds.h"

#include <math.h>
#include <stdlib.h>

#define MAX_PATHS MEBI /* that a record holds: all pairs of 1,024 nodes */
#define USUAL_BYTES (16 * MEBI)
#define TESTBED_SECONDS 0.025

static const struct parameter KEYS[] = {
    {"bytes", KIND_BYTES, ROLE_SIZE, .derived = "16M; less on a testbed", .min = KIBI, .max = GIBI,
     .help = "the size of the message that measures a bandwidth"},
    {"rounds", KIND_COUNT, ROLE_WORK, .derived = "all, up to 1,024 nodes", .min = 3,
     .max = MAX_PATHS, .help = "how many partners each node is measured against"},
    {"each_card", KIND_CHOICE, ROLE_CONTROL, .choices = CHOICES("yes", "no"),
     .help = "whether each card is tested too, where nodes have several"},
    OUTLIERS_KEY("fail", "warn"),
    TOLERANCE_KEY("30"),
    {.name = NULL},
};

enum { SLOWEST, MEDIAN };

struct links {
    const struct context *context;
    struct path_probe probe;
    int ends[2][2]; /* of the two paths that the case times */
};

static int64_t usual_bytes(const struct params *params)
{
    if (params->on != BACKEND_TESTBED)
        return USUAL_BYTES;
    const int64_t fitting = round_up((int64_t)(params->link_rate * TESTBED_SECONDS), KIBI);
    return larger(32 * KIBI, smaller(USUAL_BYTES, fitting));
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    plan->leaves_traces = params->on == BACKEND_NATIVE; /* it may load libfabric for the cards */
    if (params->ranks == 0 && params->ranks_per_node == 0)
        params->ranks_per_node = 1;
    if (!place_ranks(params, site, plan, error))
        return false;
    const int64_t nodes = params->nodes;
    const int64_t max = smaller(rounds_of((int)nodes), larger(3, MAX_PATHS / nodes));
    if (nodes < 2 || params->ranks != nodes)
        return FAIL(error, "it needs two nodes or more, with one rank on each");
    if (!param_is_set(params, "bytes"))
        param_set(params, "bytes", integer_value(usual_bytes(params)));
    const int64_t rounds = param_is_set(params, "rounds")
                               ? smaller(param_integer(params, "rounds"), rounds_of((int)nodes))
                               : max;
    param_set(params, "rounds", integer_value(rounds));
    return rounds <= max ||
           FAIL(error, "on so many nodes a record has room for %lld rounds", (long long)max);
}

static double memory_bytes(const struct context *context)
{
    return 2 * param_number(context->params, "bytes");
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct links *const it = state;
    it->context = context;
    it->probe = (struct path_probe){.team = context->team,
                                    .bytes = param_integer(context->params, "bytes")};
    if (context->team->testbed != NULL)
        it->probe.shaped_rate = context->params->link_rate;
    return (context->nodes == team_size(context->team) ||
            FAIL(error, "the launcher put two of its ranks on one host")) &&
           pages_map(&it->probe.buffer, it->probe.bytes, error);
}

static void reset(void *state)
{
    const struct links *const it = state;
    probe_prepare_stream(&it->probe, it->ends[SLOWEST]);
}

static bool run_slowest(void *state, int64_t iterations, struct error *error)
{
    const struct links *const it = state;
    (void)error;
    probe_stream(&it->probe, it->ends[SLOWEST], iterations);
    return true;
}

static bool run_median(void *state, int64_t iterations, struct error *error)
{
    const struct links *const it = state;
    (void)error;
    probe_stream(&it->probe, it->ends[MEDIAN], iterations);
    return true;
}

/* It also chooses the two paths that are then timed. */
static void survey_all(void *state, struct findings *findings)
{
    struct links *const it = state;
    const struct context *const context = it->context;
    outliers_begin(findings);
    const struct links_survey survey = survey_links(
        &it->probe, (int)param_integer(context->params, "rounds"), outlier_share(context->params));
    if (survey.map.paths != NULL) {
        const struct path *const paths[] = {[SLOWEST] =
                                                links_judge(&survey, context->node_names, findings),
                                            [MEDIAN] = survey.retest.median};
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            it->ends[i][0] = paths[i]->from;
            it->ends[i][1] = paths[i]->to;
        }
    }
    free(survey.map.paths);
    group_broadcast(&context->team->group, it->ends, sizeof it->ends, 0);
    if (param_is(context->params, "each_card", "yes"))
        cards_survey(context, &it->probe, findings);
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    const struct links *const it = state;
    const double seconds = fmax(0.1, testbed_sample_seconds(it->probe.shaped_rate));
    (void)error;
    operations->survey = survey_all;
    operations->subject = (struct operation){"links", state, .reset = reset, .run = run_slowest,
                                             .min_sample_seconds = seconds};
    operations_add_probe(operations, (struct operation){"median_path", state, .run = run_median,
                                                        .min_sample_seconds = seconds});
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct links *const it = state;
    const struct context *const context = it->context;
    probe_check_stream(&it->probe, it->ends[SLOWEST]);
    char words[NODE_NAME_BYTES + 64];
    snprintf(words, sizeof words, "messages are wrong, some of them at %s",
             context->node_names[context->node].text);
    return verify_count(context->team, it->probe.wrong_messages, "wrong_messages", words, findings,
                        error);
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct links *const it = state;
    (void)findings;
    return (struct work){.amount = (double)it->probe.bytes,
                         .unit = "B/s",
                         .min_seconds = timings->probes[0],
                         .limit = LIMIT_NETWORK,
                         .source = PEAK_SELF};
}

static void release(void *state)
{
    struct links *const it = state;
    pages_unmap(&it->probe.buffer);
}

const struct benchmark links_benchmark = {
    .name = "links",
    .summary = "latency and bandwidth between all pairs of nodes, to name a bad one",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct links),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .presentation = {.size_label = "message size",
                     .size_in_bytes = true,
                     .draw_figures = heat_figure_draw},
};
