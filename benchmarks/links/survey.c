#include "benchmarks/links/links.h"

#include "common/numbers.h"
#include "kernels/links/rounds.h"

#include <stdlib.h>

enum { PINGS = 8, PINGS_ALONE = 40, TRIES = 2, TRIES_ALONE = 3 };

#define MIN_MARGIN_SECONDS 2e-6 /* several hops through a switch */
#define TIME_SLICE_SECONDS 1e-3 /* the margin where ranks share cores */

static void measure_rounds(struct path_probe *probe, const struct survey_map *map)
{
    const struct group *const group = &probe->team->group;
    struct path *const own = allocate(map->rounds, sizeof *own);
    for (int i = 0; i < 2 * map->rounds; i++) {
        const int partner = partner_in_round(
            group->size, (int)part_start(rounds_of(group->size), map->rounds, i / 2), group->rank);
        const bool sends = (group->rank < partner) == (i % 2 == 0);
        group_barrier(group);
        if (partner < 0) {
            own[i / 2] = (struct path){group->rank, .to = -1};
        } else if (sends) {
            const struct reading reading = probe_measure(probe, group->rank, partner, PINGS, TRIES);
            own[i / 2] = (struct path){group->rank, partner, .rate = reading.rate,
                                       .latency = reading.latency};
        } else {
            probe_measure(probe, partner, group->rank, PINGS, TRIES);
        }
    }
    group_barrier(group);
    const int bytes = map->rounds * (int)sizeof *own;
    MPI_Gather(own, bytes, MPI_BYTE, map->paths, bytes, MPI_BYTE, 0, group->comm);
    free(own);
}

/* Collective: measures one path while the network is otherwise idle. The first rank passes the
 * path, and the others NULL. The rate is 0 when the first rank passes NULL too. */
static struct reading measure_alone(void *state, const struct path *path)
{
    struct path_probe *const probe = state;
    const struct group *const group = &probe->team->group;
    int ends[2] = {path != NULL ? path->from : -1, path != NULL ? path->to : -1};
    group_broadcast(group, ends, sizeof ends, 0);
    struct reading alone = {0};
    if (ends[0] < 0)
        return alone;
    if (group->rank == ends[0] || group->rank == ends[1])
        alone = probe_measure(probe, ends[0], ends[1], PINGS_ALONE, TRIES_ALONE);
    group_broadcast(group, &alone, sizeof alone, ends[0]);
    if (alone.rate == DEAD_RATE) /* the receiver may still be waiting */
        group_barrier(group);
    return alone;
}

struct links_survey survey_links(struct path_probe *probe, int rounds, double share)
{
    const struct group *const group = &probe->team->group;
    struct links_survey it = {
        .map = {.nodes = group->size, .rounds = rounds},
        .retest = {.measure_alone = measure_alone,
                   .state = probe,
                   .bytes = (double)probe->bytes,
                   .share = share,
                   .min_margin = group->oversubscribed ? TIME_SLICE_SECONDS : MIN_MARGIN_SECONDS}};
    if (group->rank == 0)
        it.map.paths = allocate((int64_t)group->size * rounds, sizeof *it.map.paths);
    measure_rounds(probe, &it.map);
    if (group->rank == 0) {
        retest_median(&it.retest, &it.map);
        retest_nodes(&it.retest, &it.map);
        if (probe->port == NULL)
            retest_paths(&it.retest, &it.map);
    }
    while (measure_alone(probe, NULL).rate > 0) {
    }
    return it;
}
