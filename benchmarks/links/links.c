/* Every path between two nodes. The case's own figures are those of the slowest path, against a
 * path at the median. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/links/heat_figure.h"
#include "benchmarks/links/survey.h"
#include "benchmarks/outliers.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "kernels/links/rounds.h"

#include <math.h>
#include <stdlib.h>

#define MAX_PATHS MEBI /* that a record holds: all pairs of 1,024 nodes */
#define USUAL_BYTES (16 * MEBI)
#define TESTBED_SECONDS 0.025
#define MIN_JUDGED 4

static const struct parameter PARAMETERS[] = {
    {"bytes", KIND_BYTES, ROLE_SIZE, .derived = "16M; less on a testbed", .min = KIBI, .max = GIBI,
     .help = "the size of the message that measures a bandwidth"},
    {"rounds", KIND_COUNT, ROLE_WORK, .derived = "all, up to 1,024 nodes", .min = 3,
     .max = MAX_PATHS, .help = "how many partners each node is measured against"},
    OUTLIERS_KEY("fail", "warn"),
    TOLERANCE_KEY("30"),
    {.name = NULL},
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
    return size(context->params);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct links_survey *const it = state;
    *it = (struct links_survey){context, .bytes = param_integer(context->params, "bytes")};
    return (context->nodes == team_size(context->team) ||
            FAIL(error, "the launcher put two of its ranks on one host")) &&
           pages_map(&it->buffers, it->bytes, error);
}

static void reset(void *state)
{
    const struct links_survey *const it = state;
    survey_prepare_stream(it, it->slowest);
}

static bool run_slowest(void *state, int64_t iterations, struct error *error)
{
    const struct links_survey *const it = state;
    (void)error;
    survey_stream(it, it->slowest, iterations);
    return true;
}

static bool run_median(void *state, int64_t iterations, struct error *error)
{
    const struct links_survey *const it = state;
    (void)error;
    survey_stream(it, it->median, iterations);
    return true;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    (void)error;
    survey_links(state);
    operations->subject = (struct operation){"links", state, .reset = reset, .run = run_slowest,
                                             .min_sample_seconds = 0.1};
    operations_add_probe(operations, (struct operation){"median_path", state, .run = run_median,
                                                        .min_sample_seconds = 0.1});
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct links_survey *const it = state;
    survey_check_stream(it, it->slowest);
    const double wrong = team_sum(it->context->team, (double)it->wrong_messages);
    entry_set_integer(findings->checks, "wrong_messages", (int64_t)wrong);
    return wrong == 0 ||
           FAIL(error, "%.0f messages are wrong, some of them at %s", wrong,
                it->context
                    ->node_names[(int)team_max(it->context->team,
                                               it->wrong_messages > 0 ? it->context->node : 0)]
                    .text);
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct links_survey *const it = state;
    return (struct work){.amount = (double)it->bytes,
                         .unit = "B/s",
                         .min_seconds = timings->probes[0],
                         .limit = "network",
                         .source = "self"};
}

static const char *host_of(const struct links_survey *it, int node)
{
    return it->context->node_names[node].text;
}

/* Whole numbers keep a record of a million paths short. */
static json_t *map_json(const struct links_survey *it)
{
    static const char *const NAMES[] = {"partners", "rates", "nanoseconds"};
    json_t *const links = json_pack(
        "{s:[], s:[], s:[], s:[], s:[], s:f, s:I, s:[s, s]}", "hosts", NAMES[0], NAMES[1], NAMES[2],
        "alone", "median_rate", it->median_rate, "congested", (json_int_t)it->congested, "slowest",
        host_of(it, it->slowest[0]), host_of(it, it->slowest[1]));
    for (int node = 0; node < it->map.nodes; node++) {
        json_t *const rows[] = {json_array(), json_array(), json_array()};
        for (int round = 0; round < it->map.rounds; round++) {
            const struct path *const path = &it->map.paths[(int64_t)node * it->map.rounds + round];
            const double values[] = {path->to, path->rate, 1e9 * path->latency};
            for (size_t i = 0; path->to >= 0 && i < COUNT_OF(rows); i++)
                json_array_append_new(rows[i], json_integer(llround(values[i])));
            if (path->alone_rate > 0)
                json_array_append_new(json_object_get(links, "alone"),
                                      json_pack("[i, i, I, I]", node, path->to,
                                                (json_int_t)llround(path->alone_rate),
                                                (json_int_t)llround(1e9 * path->alone_latency)));
        }
        json_array_append_new(json_object_get(links, "hosts"), json_string(host_of(it, node)));
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            json_array_append_new(json_object_get(links, NAMES[i]), rows[i]);
    }
    return links;
}

/* Returns whether any is at fault. */
static bool name_nodes(const struct links_survey *it, double min, bool *blamed,
                       struct findings *findings)
{
    double *const nearest = map_nearest(&it->map);
    const double median = median_of(nearest, it->map.nodes);
    bool any = false;
    map_blame_nodes(&it->map, min, blamed);
    for (int node = 0; node < it->map.nodes; node++) {
        const char *const host = host_of(it, node);
        if (blamed[node])
            outliers_add(findings, host, NULL, true,
                         json_sprintf("the node %s is at fault: its paths stay below %s alone, and "
                                      "the median path reaches %s",
                                      host, format_rate(min, "B/s").text,
                                      format_rate(it->median_rate, "B/s").text));
        else if ((blamed[node] = nearest[node] > SLOW_LATENCY_FACTOR * median))
            outliers_add(findings, host, NULL, true,
                         json_sprintf("the node %s is at fault: its nearest partner is %s away, "
                                      "and the median node's %s",
                                      host, format_seconds(nearest[node]).text,
                                      format_seconds(median).text));
        any |= blamed[node];
    }
    free(nearest);
    return any;
}

/* While a node is at fault, a slow path may only be passing through it, and so names nobody. */
static void judge(const struct links_survey *it, struct findings *findings)
{
    const double min = outlier_share(it->context->params) * it->median_rate;
    bool *const blamed = allocate(it->map.nodes, sizeof *blamed);
    const bool has_bad_node = name_nodes(it, min, blamed, findings);
    for (int64_t i = 0; i < (int64_t)it->map.nodes * it->map.rounds; i++) {
        const struct path *const path = &it->map.paths[i];
        if (path->alone_rate == 0 || blamed[path->from] || blamed[path->to] ||
            !(path_is_slow(path, min) || map_is_detour_faster(&it->map, path)))
            continue;
        outliers_add(findings, host_of(it, path->from), host_of(it, path->to), !has_bad_node,
                     json_sprintf("the path from %s to %s is %s: alone it takes %s and reaches %s, "
                                  "and the median path %s",
                                  host_of(it, path->from), host_of(it, path->to),
                                  has_bad_node ? "slow, and may cross a faulty node" : "at fault",
                                  format_seconds(path_latency(path)).text,
                                  format_rate(path->alone_rate, "B/s").text,
                                  format_rate(it->median_rate, "B/s").text));
    }
    free(blamed);
}

static void describe(void *state, const struct timings *timings, struct findings *findings)
{
    const struct links_survey *const it = state;
    (void)timings;
    if (it->map.paths == NULL)
        return;
    outliers_begin(findings);
    json_object_set_new(findings->details, "links", map_json(it));
    if (it->map.nodes >= MIN_JUDGED)
        judge(it, findings);
    else
        texts_add_once(findings->warnings,
                       "its nodes are not judged: a median of paths needs at least four nodes");
    if (it->unresolved > 0)
        texts_add_once(
            findings->warnings,
            "%lld more paths were slow beside other traffic, and were not measured alone",
            (long long)it->unresolved);
}

static void release(void *state)
{
    struct links_survey *const it = state;
    pages_unmap(&it->buffers);
    free(it->map.paths);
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
    .state_bytes = sizeof(struct links_survey),
    .connect = connect_ranks,
    .verify = verify,
    .work = work,
    .describe = describe,
    .release = release,
};
