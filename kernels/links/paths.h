/* Finds the faulty nodes and paths from the measurements alone, without knowing the topology. */
#ifndef KERNELS_LINKS_PATHS_H
#define KERNELS_LINKS_PATHS_H

#include <stdbool.h>
#include <stdint.h>

#define SLOW_LATENCY_FACTOR 3

/* One direction between two nodes. */
struct path {
    int from, to; /* `to` is -1 for a round that `from` sat out */
    double rate, latency;
    double alone_rate, alone_latency; /* 0 unless it was measured again with no other traffic */
};

/* Node i has the paths from i * rounds on. */
struct survey_map {
    int nodes, rounds;
    struct path *paths;
};

/* Returns each node's latency to its nearest partner. In a healthy network of any shape, that is
 * about the same for all nodes. The caller frees the list. */
double *map_nearest(const struct survey_map *map);
/* Whether a path's latency is far above that of a detour through some third node. */
bool map_is_detour_faster(const struct survey_map *map, const struct path *path);
/* Marks a node if most of its incoming, or most of its outgoing, paths stayed below `min_rate` when
 * measured alone. */
void map_blame_nodes(const struct survey_map *map, double min_rate, bool *blamed);

static inline bool path_is_slow(const struct path *path, double min_rate)
{
    return path->alone_rate > 0 && path->alone_rate < min_rate && path->rate < min_rate;
}

static inline double path_latency(const struct path *path)
{
    return path->alone_latency > 0 && path->alone_latency < path->latency ? path->alone_latency
                                                                          : path->latency;
}

#endif
