#include "benchmarks/links/links.h"

#include "benchmarks/findings.h"
#include "common/numbers.h"
#include "common/quantity.h"

#include <math.h>
#include <stdlib.h>

struct judge {
    const struct survey_map *map;
    double median_rate;
    const struct node_name *names;
    bool *blamed;
    struct findings *findings;
};

/* Whole numbers keep a record of a million paths short. */
static json_t *map_json(const struct judge *it)
{
    static const char *const NAMES[] = {"partners", "rates", "nanoseconds"};
    json_t *const links =
        json_pack("{s:[], s:[], s:[], s:[], s:[], s:f, s:f, s:f}", "hosts", NAMES[0], NAMES[1],
                  NAMES[2], "alone", "median_rate", it->median_rate, "min_rate", it->map->min_rate,
                  "latency_margin", it->map->latency_margin);
    for (int node = 0; node < it->map->nodes; node++) {
        json_t *const rows[] = {json_array(), json_array(), json_array()};
        for (const struct path *path = map_paths_of(it->map, node);
             path < map_paths_of(it->map, node + 1); path++) {
            const double values[] = {path->to, path->rate, 1e9 * path->latency};
            for (size_t i = 0; path->to >= 0 && i < COUNT_OF(rows); i++)
                json_array_append_new(rows[i], json_integer(llround(values[i])));
            if (path->alone_rate > 0)
                json_array_append_new(json_object_get(links, "alone"),
                                      json_pack("[i, i, I, I]", node, path->to,
                                                (json_int_t)llround(path->alone_rate),
                                                (json_int_t)llround(1e9 * path->alone_latency)));
        }
        json_array_append_new(json_object_get(links, "hosts"), json_string(it->names[node].text));
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            json_array_append_new(json_object_get(links, NAMES[i]), rows[i]);
    }
    return links;
}

static void record_node_rates(const struct judge *it)
{
    double *const rates = map_node_rates(it->map);
    for (int node = 0; node < it->map->nodes; node++)
        APPEND(it->findings->arena, &it->findings->details.nodes,
               (struct named_number){it->names[node].text, rates[node]});
    free(rates);
}

/* The median rate of a node's paths that stayed slow. */
static double slow_rate_of(const struct judge *it, int node)
{
    double *const rates = allocate(INT64_C(2) * it->map->rounds, sizeof *rates);
    int count = 0;
    for (const struct path *path = it->map->paths; path < map_end(it->map); path++) {
        if ((path->from == node || path->to == node) && path_is_slow(path, it->map->min_rate))
            rates[count++] = path_rate(path);
    }
    const double median = median_of(rates, count);
    free(rates);
    return median;
}

/* Returns whether any is at fault. */
static bool name_nodes(const struct judge *it)
{
    struct arena *const arena = it->findings->arena;
    const double *const nearest = arena_adopt(arena, map_nearest(it->map));
    const double median = median_of(nearest, it->map->nodes);
    bool any = false;
    map_blame_nodes(it->map, it->blamed);
    for (int node = 0; node < it->map->nodes; node++) {
        const char *const host = it->names[node].text;
        const char *text = NULL;
        if (it->blamed[node]) {
            const double rate = slow_rate_of(it, node);
            text = arena_format(
                arena, "the node %s is at fault: its paths reach %s, %s of the median path's %s",
                host, format_rate(rate, "B/s").text,
                format_percent(100 * rate / it->median_rate, 0).text,
                format_rate(it->median_rate, "B/s").text);
        } else if (map_is_far_longer(it->map, nearest[node], median)) {
            text = arena_format(arena,
                                "the node %s is at fault: the latency to its nearest partner "
                                "is %s, %.1f times the median node's %s",
                                host, format_seconds(nearest[node]).text, nearest[node] / median,
                                format_seconds(median).text);
        } else {
            continue;
        }
        outliers_add(it->findings, (struct fault){FAULT_NODE, TEXTS(host), .text = text}, true);
        any = it->blamed[node] = true;
    }
    return any;
}

/* Returns what is wrong with a path, or NULL. */
static const char *complaint_about(const struct judge *it, const struct path *path)
{
    if (path_is_slow(path, it->map->min_rate))
        return arena_format(it->findings->arena, "it reaches %s, %s of the median path's %s",
                            format_rate(path_rate(path), "B/s").text,
                            format_percent(100 * path_rate(path) / it->median_rate, 0).text,
                            format_rate(it->median_rate, "B/s").text);
    const struct detour detour = map_faster_detour(it->map, path);
    return detour.through < 0
               ? NULL
               : arena_format(it->findings->arena,
                              "its latency is %s, %.1f times the %s of a detour through %s; its "
                              "bandwidth is normal",
                              format_seconds(path_latency(path)).text,
                              path_latency(path) / detour.latency,
                              format_seconds(detour.latency).text, it->names[detour.through].text);
}

/* While a node is at fault, a slow path may only be passing through it, and so names nobody. */
static void name_faults(const struct judge *it)
{
    const bool has_bad_node = name_nodes(it);
    for (const struct path *path = it->map->paths; path < map_end(it->map); path++) {
        const char *const complaint =
            path->alone_rate == 0 || it->blamed[path->from] || it->blamed[path->to]
                ? NULL
                : complaint_about(it, path);
        if (complaint == NULL)
            continue;
        const char *const from = it->names[path->from].text;
        const char *const to = it->names[path->to].text;
        const char *const text = arena_format(
            it->findings->arena, "the path from %s to %s is %s: %s", from, to,
            has_bad_node ? "slow, and may cross a faulty node" : "at fault", complaint);
        outliers_add(it->findings, (struct fault){FAULT_PATH, TEXTS(from, to), .text = text},
                     !has_bad_node);
    }
}

/* Counts the paths that recovered when measured alone, and those that were never settled. */
static const struct path *sum_up(const struct judge *it, const struct path *slowest, json_t *links)
{
    int64_t congested = 0;
    int64_t unresolved = 0;
    for (const struct path *path = it->map->paths; path < map_end(it->map); path++) {
        if (path->to < 0)
            continue;
        const bool was_slow = path->rate < it->map->min_rate;
        congested += was_slow && path->alone_rate >= it->map->min_rate;
        if (was_slow && path->alone_rate == 0)
            unresolved += !it->blamed[path->from] && !it->blamed[path->to];
        else if (path_rate(path) < path_rate(slowest))
            slowest = path;
    }
    json_object_update_new(links, json_pack("{s:I, s:[s, s]}", "congested", (json_int_t)congested,
                                            "slowest", it->names[slowest->from].text,
                                            it->names[slowest->to].text));
    if (unresolved > 0)
        findings_warn(it->findings, WARNING_NOT_JUDGED,
                      "%lld more paths were slow beside other traffic, and were not measured alone",
                      (long long)unresolved);
    return slowest;
}

const struct path *links_judge(const struct links_survey *survey, const struct node_name *names,
                               struct findings *findings)
{
    const struct judge it = {.map = &survey->map,
                             .median_rate = survey->retest.median_rate,
                             .names = names,
                             .blamed =
                                 arena_allocate(findings->arena, survey->map.nodes, sizeof(bool)),
                             .findings = findings};
    if (it.map->nodes >= MIN_JUDGED_NODES)
        name_faults(&it);
    else
        findings_warn(findings, WARNING_NOT_JUDGED,
                      "its nodes are not judged: a median of paths needs at least four nodes");
    if (it.map->min_rate < survey->retest.share * it.median_rate)
        findings_warn(
            findings, WARNING_NOT_JUDGED,
            "the times vary so much that a path counts as slow only below %s of the median",
            format_percent(100 * it.map->min_rate / it.median_rate, 0).text);
    json_t *const links = map_json(&it);
    const struct path *const slowest = sum_up(&it, survey->retest.median, links);
    detail_set(findings, "links", links);
    record_node_rates(&it);
    return slowest;
}
