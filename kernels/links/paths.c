#include "kernels/links/paths.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

#define MIN_SLOW_SHARE 0.75

static const struct path *paths_of(const struct survey_map *map, int node)
{
    return map->paths + (int64_t)node * map->rounds;
}

double *map_nearest(const struct survey_map *map)
{
    double *const nearest = allocate(map->nodes, sizeof *nearest);
    for (int node = 0; node < map->nodes; node++) {
        nearest[node] = INFINITY;
        for (const struct path *path = paths_of(map, node); path < paths_of(map, node + 1); path++)
            nearest[node] = path->to >= 0 ? fmin(nearest[node], path_latency(path)) : nearest[node];
    }
    return nearest;
}

bool map_is_detour_faster(const struct survey_map *map, const struct path *path)
{
    double *const first_legs = allocate(map->nodes, sizeof *first_legs);
    for (const struct path *leg = paths_of(map, path->from); leg < paths_of(map, path->from + 1);
         leg++) {
        if (leg->to >= 0)
            first_legs[leg->to] = path_latency(leg);
    }
    bool faster = false;
    for (const struct path *leg = paths_of(map, path->to); leg < paths_of(map, path->to + 1); leg++)
        faster |=
            leg->to >= 0 && first_legs[leg->to] > 0 &&
            SLOW_LATENCY_FACTOR * (first_legs[leg->to] + path_latency(leg)) < path_latency(path);
    free(first_legs);
    return faster;
}

/* Returns the node with the largest share of slow paths, or -1 if none has enough. A path that was
 * slow beside other traffic, and was not measured alone, is left out. */
static int worst_node(const struct survey_map *map, double min_rate, const bool *blamed)
{
    struct tally {
        int slow, known;
    } *const tallies = allocate(INT64_C(2) * map->nodes, sizeof *tallies);
    for (const struct path *path = map->paths; path < paths_of(map, map->nodes); path++) {
        if (path->to < 0 || blamed[path->from] || blamed[path->to] ||
            (path->alone_rate == 0 && path->rate < min_rate))
            continue;
        for (int end = 0; end < 2; end++) {
            struct tally *const tally = &tallies[end == 0 ? 2 * path->from : 2 * path->to + 1];
            tally->slow += path_is_slow(path, min_rate);
            tally->known++;
        }
    }
    int worst = -1;
    double worst_share = 0;
    for (int i = 0; i < 2 * map->nodes; i++) {
        const double share = tallies[i].slow >= 2 ? (double)tallies[i].slow / tallies[i].known : 0;
        worst = share > worst_share ? i / 2 : worst;
        worst_share = fmax(worst_share, share);
    }
    free(tallies);
    return worst_share >= MIN_SLOW_SHARE ? worst : -1;
}

void map_blame_nodes(const struct survey_map *map, double min_rate, bool *blamed)
{
    for (int node = worst_node(map, min_rate, blamed); node >= 0;
         node = worst_node(map, min_rate, blamed))
        blamed[node] = true;
}
