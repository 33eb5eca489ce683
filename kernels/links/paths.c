#include "kernels/links/paths.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

bool map_is_far_longer(const struct survey_map *map, double latency, double other)
{
    return latency > SLOW_LATENCY_FACTOR * other && latency > other + map->latency_margin;
}

double *map_nearest(const struct survey_map *map)
{
    double *const nearest = allocate(map->nodes, sizeof *nearest);
    for (int node = 0; node < map->nodes; node++) {
        nearest[node] = INFINITY;
        for (const struct path *path = map_paths_of(map, node); path < map_paths_of(map, node + 1);
             path++)
            nearest[node] = path->to >= 0 ? fmin(nearest[node], path_latency(path)) : nearest[node];
    }
    return nearest;
}

double *map_node_rates(const struct survey_map *map)
{
    double *const outgoing = allocate(map->nodes, sizeof *outgoing);
    double *const incoming = allocate(map->nodes, sizeof *incoming);
    for (const struct path *path = map->paths; path < map_end(map); path++) {
        if (path->to >= 0) {
            outgoing[path->from] = fmax(outgoing[path->from], path_rate(path));
            incoming[path->to] = fmax(incoming[path->to], path_rate(path));
        }
    }
    for (int node = 0; node < map->nodes; node++)
        outgoing[node] = fmin(outgoing[node], incoming[node]);
    free(incoming);
    return outgoing;
}

struct detour map_faster_detour(const struct survey_map *map, const struct path *path)
{
    double *const first_legs = allocate(map->nodes, sizeof *first_legs);
    for (const struct path *leg = map_paths_of(map, path->from);
         leg < map_paths_of(map, path->from + 1); leg++) {
        if (leg->to >= 0)
            first_legs[leg->to] = path_latency(leg);
    }
    struct detour best = {-1, INFINITY};
    for (const struct path *leg = map_paths_of(map, path->to);
         leg < map_paths_of(map, path->to + 1); leg++) {
        if (leg->to >= 0 && first_legs[leg->to] > 0 &&
            first_legs[leg->to] + path_latency(leg) < best.latency)
            best = (struct detour){leg->to, first_legs[leg->to] + path_latency(leg)};
    }
    free(first_legs);
    best.through = map_is_far_longer(map, path_latency(path), best.latency) ? best.through : -1;
    return best;
}

struct tally {
    int slow, known;
};

static bool is_worse(struct tally a, struct tally b)
{
    const int64_t lead = (int64_t)a.slow * b.known - (int64_t)b.slow * a.known;
    return lead != 0 ? lead > 0 : a.slow > b.slow;
}

/* Returns the node with the largest share of slow paths, or -1 if none has enough. A path that was
 * slow beside other traffic, and was not measured alone, is left out. */
static int worst_node(const struct survey_map *map, const bool *blamed)
{
    struct tally *const tallies = allocate(INT64_C(2) * map->nodes, sizeof *tallies);
    for (const struct path *path = map->paths; path < map_end(map); path++) {
        if (path->to < 0 || blamed[path->from] || blamed[path->to] ||
            (path->alone_rate == 0 && path->rate < map->min_rate))
            continue;
        for (int end = 0; end < 2; end++) {
            struct tally *const tally = &tallies[end == 0 ? 2 * path->from : 2 * path->to + 1];
            tally->slow += path_is_slow(path, map->min_rate);
            tally->known++;
        }
    }
    int worst = -1;
    for (int i = 0; i < 2 * map->nodes; i++) {
        if (tallies[i].slow >= 2 && tallies[i].slow >= MIN_SLOW_SHARE * tallies[i].known &&
            (worst < 0 || is_worse(tallies[i], tallies[worst])))
            worst = i;
    }
    free(tallies);
    return worst < 0 ? -1 : worst / 2;
}

void map_blame_nodes(const struct survey_map *map, bool *blamed)
{
    for (int node = worst_node(map, blamed); node >= 0; node = worst_node(map, blamed))
        blamed[node] = true;
}
