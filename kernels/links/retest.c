#include "kernels/links/retest.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_REFERENCES = 32,
    WITNESSES = 4, /* the paths that decide one direction of a node */
    MIN_PATH_RETESTS = 256,
    PATH_RETESTS_PER_NODE = 6,
    JITTERS_IN_MARGIN = 2,
};

static int order_of(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_value(const void *left, const void *right)
{
    return order_of(*(const double *)left, *(const double *)right);
}

static int by_rate(const void *left, const void *right)
{
    return order_of(path_rate(*(struct path *const *)left),
                    path_rate(*(struct path *const *)right));
}

static int by_falling_latency(const void *left, const void *right)
{
    return order_of((*(struct path *const *)right)->latency,
                    (*(struct path *const *)left)->latency);
}

/* Sorts the values. */
static double middle_of(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, by_value);
    return values[count / 2];
}

struct path_list {
    struct path **items;
    int64_t count;
};

/* The caller frees the items. */
static struct path_list sorted_paths(const struct survey_map *map,
                                     int (*order)(const void *, const void *))
{
    struct path_list list = {allocate(map_end(map) - map->paths, sizeof(struct path *)), 0};
    for (struct path *path = map->paths; path < map_end(map); path++) {
        if (path->to >= 0)
            list.items[list.count++] = path;
    }
    qsort(list.items, (size_t)list.count, sizeof(struct path *), order);
    return list;
}

static struct reading measure(const struct retest *it, struct path *path)
{
    const struct reading alone = it->measure_alone(it->state, path);
    path->alone_rate = fmax(path->alone_rate, alone.rate);
    path->alone_latency =
        path->alone_latency > 0 ? fmin(path->alone_latency, alone.latency) : alone.latency;
    return alone;
}

/* Two paths of a node, chosen without a look at their rates, which congestion may have mixed up. */
static struct path *candidate(const struct survey_map *map, int node, int which)
{
    struct path *const own = map_paths_of(map, node);
    const int round = (node + which * map->rounds / 2) % map->rounds;
    return own[round].to >= 0 ? &own[round] : &own[(round + map->rounds - 1) % map->rounds];
}

/* A node's reference is the faster of two paths, so that few lead to a faulty partner. */
void retest_median(struct retest *retest, struct survey_map *map)
{
    const int count = (int)smaller(map->nodes, MAX_REFERENCES);
    struct path *references[MAX_REFERENCES];
    double transfer_jitters[MAX_REFERENCES];
    double latency_jitters[MAX_REFERENCES];
    for (int i = 0; i < count; i++) {
        const int node = (int)part_start(map->nodes, count, i);
        struct path *const paths[] = {candidate(map, node, 0), candidate(map, node, 1)};
        const struct reading alone = measure(retest, paths[0]);
        references[i] = paths[measure(retest, paths[1]).rate > alone.rate];
        transfer_jitters[i] = alone.transfer_jitter;
        latency_jitters[i] = alone.latency_jitter;
    }
    qsort(references, (size_t)count, sizeof(struct path *), by_rate);
    retest->median = references[count / 2];
    retest->median_rate = path_rate(retest->median);
    const double margin =
        fmax(retest->min_margin, JITTERS_IN_MARGIN * middle_of(transfer_jitters, count));
    map->min_rate = fmin(retest->share * retest->median_rate,
                         retest->bytes / (retest->bytes / retest->median_rate + margin));
    map->latency_margin =
        fmax(retest->min_margin, JITTERS_IN_MARGIN * middle_of(latency_jitters, count));
}

/* What the retest knows of one direction of a node. */
struct suspect {
    int fast, all;
    struct path *witnesses[WITNESSES]; /* its fastest paths, which are the likeliest to clear it */
};

/* Lists the outgoing and then the incoming side of each node, without the partners in `left_out`.
 */
static struct suspect *list_suspects(const struct survey_map *map, const bool *left_out)
{
    struct suspect *const suspects = allocate(INT64_C(2) * map->nodes, sizeof *suspects);
    const struct path_list paths = sorted_paths(map, by_rate);
    for (int64_t i = paths.count - 1; i >= 0; i--) {
        struct path *const path = paths.items[i];
        for (int end = 0; end < 2; end++) {
            struct suspect *const it = &suspects[end == 0 ? 2 * path->from : 2 * path->to + 1];
            if (left_out[end == 0 ? path->to : path->from])
                continue;
            if (it->all < WITNESSES)
                it->witnesses[it->all] = path;
            it->fast += path_rate(path) >= map->min_rate;
            it->all++;
        }
    }
    free(paths.items);
    return suspects;
}

/* Two fast witnesses clear a node, since that is more than a quarter of them. */
static void examine(const struct retest *it, const struct survey_map *map,
                    const struct suspect *suspect)
{
    if (suspect->all - suspect->fast < MIN_SLOW_SHARE * suspect->all)
        return;
    int fast = 0;
    for (int i = 0; i < smaller(suspect->all, WITNESSES) && fast < 2; i++) {
        if (path_rate(suspect->witnesses[i]) < map->min_rate)
            measure(it, suspect->witnesses[i]);
        fast += path_rate(suspect->witnesses[i]) >= map->min_rate;
    }
}

/* The second pass leaves out the partners that the first has blamed. It also comes later, in case
 * the machine stalled during the first. */
void retest_nodes(const struct retest *retest, const struct survey_map *map)
{
    bool *const blamed = allocate(map->nodes, sizeof *blamed);
    for (int pass = 0; pass < 2; pass++) {
        if (pass > 0)
            map_blame_nodes(map, blamed);
        struct suspect *const suspects = list_suspects(map, blamed);
        for (int i = 0; i < 2 * map->nodes; i++) {
            if (pass == 0 || blamed[i / 2])
                examine(retest, map, &suspects[i]);
        }
        free(suspects);
    }
    free(blamed);
}

/* Measures the nodes that are slow to their nearest partner, and the paths with the longest
 * latencies. */
static void retest_latencies(const struct retest *it, const struct survey_map *map)
{
    double *const nearest = map_nearest(map);
    double *const sorted = map_nearest(map);
    const double median = middle_of(sorted, map->nodes);
    const struct path_list paths = sorted_paths(map, by_falling_latency);
    for (int64_t i = 0; i < paths.count; i++) {
        struct path *const path = paths.items[i];
        const bool is_nearest = path_latency(path) == nearest[path->from];
        if ((is_nearest && map_is_far_longer(map, path_latency(path), median)) ||
            (i < INT64_C(2) * map->nodes && map_faster_detour(map, path).through >= 0))
            measure(it, path);
    }
    free(paths.items);
    free(sorted);
    free(nearest);
}

static void retest_rates(const struct retest *it, const struct survey_map *map, const bool *blamed)
{
    const struct path_list paths = sorted_paths(map, by_rate);
    int64_t left = larger(MIN_PATH_RETESTS, (int64_t)PATH_RETESTS_PER_NODE * map->nodes);
    for (int64_t i = 0; i < paths.count && left > 0; i++) {
        struct path *const path = paths.items[i];
        if (path_rate(path) < map->min_rate && !blamed[path->from] && !blamed[path->to]) {
            measure(it, path);
            left--;
        }
    }
    free(paths.items);
}

/* What stays slow gets a second try, as in retest_nodes. */
void retest_paths(const struct retest *retest, const struct survey_map *map)
{
    bool *const blamed = allocate(map->nodes, sizeof *blamed);
    map_blame_nodes(map, blamed);
    retest_latencies(retest, map);
    retest_rates(retest, map, blamed);
    retest_latencies(retest, map);
    for (struct path *path = map->paths; path < map_end(map); path++) {
        if (path_is_slow(path, map->min_rate) && !blamed[path->from] && !blamed[path->to])
            measure(retest, path);
    }
    free(blamed);
}
