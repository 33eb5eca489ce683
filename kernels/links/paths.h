/* Finds the faulty nodes and paths from the measurements alone, without knowing the topology. */
#ifndef KERNELS_LINKS_PATHS_H
#define KERNELS_LINKS_PATHS_H

#include <stdbool.h>
#include <stdint.h>

#define SLOW_LATENCY_FACTOR 3
#define MIN_SLOW_SHARE 0.75 /* of a faulty node's incoming, or outgoing, paths */
#define DEAD_RATE 1.0       /* of a path that carried nothing */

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
    /* Set by the retest: a lower rate is slow, and a smaller difference in latency is noise. */
    double min_rate, latency_margin;
};

struct detour {
    int through; /* -1 if there is none */
    double latency;
};

static inline struct path *map_paths_of(const struct survey_map *map, int node)
{
    return map->paths + (int64_t)node * map->rounds;
}

static inline struct path *map_end(const struct survey_map *map)
{
    return map_paths_of(map, map->nodes);
}

/* Whether a latency passes another both by the factor and by the margin. */
bool map_is_far_longer(const struct survey_map *map, double latency, double other);
/* Returns each node's latency to its nearest partner. In a healthy network of any shape, that is
 * about the same for all nodes. The caller frees the list. */
double *map_nearest(const struct survey_map *map);
/* The fastest way round through one other node, if the path's latency is far longer. */
struct detour map_faster_detour(const struct survey_map *map, const struct path *path);
/* Marks a node if most of its incoming, or most of its outgoing, paths stayed slow when measured
 * alone. */
void map_blame_nodes(const struct survey_map *map, bool *blamed);
/* Returns the rate of each node's best path, in the direction in which that is lower. The caller
 * frees the list. */
double *map_node_rates(const struct survey_map *map);

static inline double path_rate(const struct path *path)
{
    return path->alone_rate > path->rate ? path->alone_rate : path->rate;
}

static inline bool path_is_slow(const struct path *path, double min_rate)
{
    return path->alone_rate > 0 && path_rate(path) < min_rate;
}

static inline double path_latency(const struct path *path)
{
    return path->alone_latency > 0 && path->alone_latency < path->latency ? path->alone_latency
                                                                          : path->latency;
}

#endif
