/* Chooses the paths that are measured again, one at a time, after the parallel rounds. Other
 * traffic or a stall may have slowed any path in those rounds, so only a retest can convict it. The
 * number of retests grows with the nodes, and not with the paths. */
#ifndef KERNELS_LINKS_RETEST_H
#define KERNELS_LINKS_RETEST_H

#include "kernels/links/paths.h"

/* One measurement of a path: the best of several tries, and how much longer the worst took. */
struct reading {
    double rate, latency;
    double transfer_jitter, latency_jitter; /* in seconds */
};

struct retest {
    struct reading (*measure_alone)(void *state, const struct path *path);
    void *state;
    double bytes;      /* of one transfer */
    double share;      /* of the median rate, below which a path is slow */
    double min_margin; /* in seconds: a smaller difference is never a fault */

    /* What it finds. */
    const struct path *median;
    double median_rate;
};

/* Finds the median path, and from it the map's limits. The other two come after it, in order. */
void retest_median(struct retest *retest, struct survey_map *map);
/* Settles, for every node, whether most of its paths are slow. */
void retest_nodes(const struct retest *retest, const struct survey_map *map);
/* Goes on to long latencies, and to the slow paths between healthy nodes. */
void retest_paths(const struct retest *retest, const struct survey_map *map);

#endif
