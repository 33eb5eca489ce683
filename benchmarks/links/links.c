/* Every path between two nodes. The case's own figures are those of the slowest path, against a
 * path at the median. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/links/cards.h"
#include "benchmarks/links/heat_figure.h"
#include "benchmarks/links/judge.h"
#include "benchmarks/outliers.h"
#include "common/numbers.h"
#include "kernels/links/rounds.h"

#include <stdlib.h>

#define MAX_PATHS MEBI /* that a record holds: all pairs of 1,024 nodes */
#define USUAL_BYTES (16 * MEBI)
#define TESTBED_SECONDS 0.025

static const struct parameter PARAMETERS[] = {
    {"bytes", KIND_BYTES, ROLE_SIZE, .derived = "16M; less on a testbed", .min = KIBI, .max = GIBI,
     .help = "the size of the message that measures a bandwidth"},
    {"rounds", KIND_COUNT, ROLE_WORK, .derived = "all, up to 1,024 nodes", .min = 3,
     .max = MAX_PATHS, .help = "how many partners each node is measured against"},
    {"each_card", KIND_CHOICE, ROLE_CONTROL, .choices = (const char *const[]){"yes", "no", NULL},
     .help = "whether each card is tested too, where nodes have several"},
    OUTLIERS_KEY("fail", "warn"),
    TOLERANCE_KEY("30"),
    {.name = NULL},
};

enum { SLOWEST, MEDIAN };

struct links {
    const struct context *context;
    struct path_probe probe;
    struct findings found; /* by the surveys, on the first rank */
    int ends[2][2];        /* of the two paths that the case times */
};

static double size(const json_t *params)
{
    return param_number(params, "bytes");
}

static void set_defaults(json_t *params)
{
    if (!param_is_set(params, "ranks") && !param_is_set(params, "ranks_per_node"))
        param_set_integer(params, "ranks_per_node", 1);
}

static bool resolve(json_t *params, const struct site *site, struct error *error)
{
    const int64_t nodes = param_integer(params, "nodes");
    const int64_t max = smaller(rounds_of((int)nodes), larger(3, MAX_PATHS / nodes));
    (void)site;
    if (nodes < 2 || param_integer(params, "ranks") != nodes)
        return FAIL(error, "it needs two nodes or more, with one rank on each");
    if (!param_is_set(params, "bytes"))
        param_set_integer(
            params, "bytes",
            param_is(params, "on", "testbed")
                ? larger(32 * KIBI,
                         smaller(USUAL_BYTES, round_up((int64_t)(param_number(params, "link_rate") *
                                                                 TESTBED_SECONDS),
                                                       KIBI)))
                : USUAL_BYTES);
    const int64_t rounds = param_is_set(params, "rounds")
                               ? smaller(param_integer(params, "rounds"), rounds_of((int)nodes))
                               : max;
    param_set_integer(params, "rounds", rounds);
    return rounds <= max ||
           FAIL(error, "on so many nodes a record has room for %lld rounds", (long long)max);
}

static double memory_bytes(const struct context *context)
{
    return 2 * size(context->params);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct links *const it = state;
    it->context = context;
    it->probe = (struct path_probe){.team = context->team,
                                    .bytes = param_integer(context->params, "bytes")};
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

static void survey_all(struct links *it)
{
    const struct context *const context = it->context;
    it->found = (struct findings){
        .checks = json_object(), .details = json_object(), .warnings = json_array()};
    outliers_begin(&it->found);
    const struct links_survey survey = survey_links(
        &it->probe, (int)param_integer(context->params, "rounds"), outlier_share(context->params));
    if (survey.map.paths != NULL) {
        const struct path *const paths[] = {
            [SLOWEST] = links_judge(&survey, context->node_names, &it->found),
            [MEDIAN] = survey.retest.median};
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            it->ends[i][0] = paths[i]->from;
            it->ends[i][1] = paths[i]->to;
        }
    }
    free(survey.map.paths);
    group_broadcast(&context->team->group, it->ends, sizeof it->ends, 0);
    if (param_is(context->params, "each_card", "yes"))
        cards_survey(context, &it->probe, &it->found);
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    (void)error;
    survey_all(state);
    operations->subject = (struct operation){"links", state, .reset = reset, .run = run_slowest,
                                             .min_sample_seconds = 0.1};
    operations_add_probe(operations, (struct operation){"median_path", state, .run = run_median,
                                                        .min_sample_seconds = 0.1});
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct links *const it = state;
    struct team *const team = it->context->team;
    probe_check_stream(&it->probe, it->ends[SLOWEST]);
    const double wrong = team_sum(team, (double)it->probe.wrong_messages);
    entry_set_integer(findings->checks, "wrong_messages", (int64_t)wrong);
    error_set(error, "%.0f messages are wrong, some of them at %s", wrong,
              it->context->node_names[it->context->node].text);
    return wrong == 0 || team_agree(team, it->probe.wrong_messages == 0, error);
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct links *const it = state;
    return (struct work){.amount = (double)it->probe.bytes,
                         .unit = "B/s",
                         .min_seconds = timings->probes[0],
                         .limit = "network",
                         .source = "self"};
}

static void describe(void *state, const struct timings *timings, struct findings *findings)
{
    const struct links *const it = state;
    (void)timings;
    json_object_update(findings->checks, it->found.checks);
    json_object_update(findings->details, it->found.details);
    json_array_extend(findings->warnings, it->found.warnings);
}

static void release(void *state)
{
    struct links *const it = state;
    pages_unmap(&it->probe.buffer);
    json_decref(it->found.checks);
    json_decref(it->found.details);
    json_decref(it->found.warnings);
}

const struct benchmark links_benchmark = {
    .name = "links",
    .summary = "latency and bandwidth between all pairs of nodes, to name a bad one",
    .parameters = PARAMETERS,
    .size_label = "message size",
    .size_in_bytes = true,
    .size = size,
    .draw_figures = heat_figure_draw,
    .set_defaults = set_defaults,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct links),
    .connect = connect_ranks,
    .verify = verify,
    .work = work,
    .describe = describe,
    .release = release,
};
