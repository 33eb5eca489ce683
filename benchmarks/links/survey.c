#include "benchmarks/links/survey.h"

#include "benchmarks/outliers.h"
#include "common/clock.h"
#include "common/numbers.h"
#include "kernels/links/rounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TAG = 9200, PINGS = 8, PINGS_ALONE = 40, TRIES = 2, TRIES_ALONE = 3, MIN_RETESTS = 256 };

static const struct group *group_of_survey(const struct links_survey *it)
{
    return &it->context->team->group;
}

static void transfer(const struct group *group, int from, int to, char *buffer, int64_t bytes)
{
    MPI_Request request;
    if (group->rank == from)
        group_send(group, buffer, bytes, to, TAG, &request);
    else if (group->rank == to)
        group_receive(group, buffer, bytes, from, TAG, &request);
    else
        return;
    group_wait(group, 1, &request);
}

static char byte_of(const int ends[2], int64_t index)
{
    return (char)((index % 127 + INT64_C(31) * ends[0] + ends[1]) % 127 + 1);
}

void survey_prepare_stream(const struct links_survey *survey, const int ends[2])
{
    const int rank = group_of_survey(survey)->rank;
    char *const buffer = survey->buffers.data;
    for (int64_t i = 0; rank == ends[0] && i < survey->bytes; i++)
        buffer[i] = (char)(i < 127 ? byte_of(ends, i) : buffer[i - 127]);
    if (rank == ends[1])
        memset(buffer, 0, (size_t)survey->bytes);
}

void survey_stream(const struct links_survey *survey, const int ends[2], int64_t messages)
{
    for (int64_t i = 0; i < messages; i++)
        transfer(group_of_survey(survey), ends[0], ends[1], survey->buffers.data, survey->bytes);
    transfer(group_of_survey(survey), ends[1], ends[0], &(char){0}, 1);
}

void survey_check_stream(struct links_survey *survey, const int ends[2])
{
    const char *const buffer = survey->buffers.data;
    if (group_of_survey(survey)->rank != ends[1])
        return;
    bool right = memcmp(buffer, buffer + 127, (size_t)survey->bytes - 127) == 0;
    for (int i = 0; i < 127; i++)
        right &= buffer[i] == byte_of(ends, i);
    survey->wrong_messages += !right;
}

/* Both ends call it, and the figures are the sender's: the best of its tries, since noise only
 * slows. */
static struct path measure(struct links_survey *it, int from, int to, int pings, int tries)
{
    const int ends[2] = {from, to};
    double round_trip = INFINITY;
    double seconds = INFINITY;
    survey_prepare_stream(it, ends);
    for (int i = 0; i < pings + tries; i++) {
        const double start = clock_seconds();
        if (i < pings)
            transfer(group_of_survey(it), from, to, &(char){0}, 1);
        survey_stream(it, ends, i >= pings);
        double *const best = i < pings ? &round_trip : &seconds;
        *best = fmin(*best, clock_seconds() - start);
    }
    survey_check_stream(it, ends);
    return (struct path){from, to, (double)it->bytes / fmax(seconds - round_trip, seconds / 2),
                         .latency = round_trip / 2};
}

static void measure_rounds(struct links_survey *it)
{
    const struct group *const group = group_of_survey(it);
    const int rounds = it->map.rounds;
    struct path *const own = allocate(rounds, sizeof *own);
    for (int i = 0; i < 2 * rounds; i++) {
        const int partner = partner_in_round(
            group->size, (int)part_start(rounds_of(group->size), rounds, i / 2), group->rank);
        const bool sends = (group->rank < partner) == (i % 2 == 0);
        group_barrier(group);
        if (partner < 0)
            own[i / 2] = (struct path){group->rank, .to = -1};
        else if (sends)
            own[i / 2] = measure(it, group->rank, partner, PINGS, TRIES);
        else
            measure(it, partner, group->rank, PINGS, TRIES);
    }
    group_barrier(group);
    const int bytes = rounds * (int)sizeof *own;
    MPI_Gather(own, bytes, MPI_BYTE, it->map.paths, bytes, MPI_BYTE, 0, group->comm);
    free(own);
}

/* Collective. The first rank names a path, or with NULL the end; the others pass NULL. */
static bool measure_alone(struct links_survey *it, struct path *path)
{
    const struct group *const group = group_of_survey(it);
    int ends[2] = {path != NULL ? path->from : -1, path != NULL ? path->to : -1};
    group_broadcast(group, ends, sizeof ends, 0);
    if (ends[0] < 0)
        return false;
    struct path alone = {0};
    if (group->rank == ends[0] || group->rank == ends[1])
        alone = measure(it, ends[0], ends[1], PINGS_ALONE, TRIES_ALONE);
    group_broadcast(group, &alone, sizeof alone, ends[0]);
    if (path != NULL) {
        path->alone_rate = fmax(path->alone_rate, alone.rate);
        path->alone_latency =
            path->alone_latency > 0 ? fmin(path->alone_latency, alone.latency) : alone.latency;
    }
    return true;
}

static int by_alone_rate(const void *left, const void *right)
{
    const struct path *const a = *(struct path *const *)left;
    const struct path *const b = *(struct path *const *)right;
    return (a->alone_rate > b->alone_rate) - (a->alone_rate < b->alone_rate);
}

static int by_rate(const void *left, const void *right)
{
    const struct path *const a = *(struct path *const *)left;
    const struct path *const b = *(struct path *const *)right;
    return (a->rate > b->rate) - (a->rate < b->rate);
}

static int by_latency_down(const void *left, const void *right)
{
    const struct path *const a = *(struct path *const *)left;
    const struct path *const b = *(struct path *const *)right;
    return (a->latency < b->latency) - (a->latency > b->latency);
}

/* Congestion may have slowed most paths, so the median comes from one path of each node, alone. */
static void find_median(struct links_survey *it)
{
    const struct survey_map *const map = &it->map;
    struct path **const chosen = allocate(map->nodes, sizeof(struct path *));
    for (int node = 0; node < map->nodes; node++) {
        struct path *const own = map->paths + (int64_t)node * map->rounds;
        int round = (node + 1) % map->rounds;
        round = own[round].to >= 0 ? round : (round + 1) % map->rounds;
        chosen[node] = &own[round];
        measure_alone(it, chosen[node]);
    }
    qsort(chosen, (size_t)map->nodes, sizeof(struct path *), by_alone_rate);
    const struct path *const median = chosen[map->nodes / 2];
    it->median_rate = median->alone_rate;
    it->median[0] = median->from;
    it->median[1] = median->to;
    free(chosen);
}

/* A node that is slow to its nearest partner, and the paths with the longest latencies. */
static void retest_latencies(struct links_survey *it, struct path **paths, int64_t count)
{
    const struct survey_map *const map = &it->map;
    double *const nearest = map_nearest(map);
    const double median = median_of(nearest, map->nodes);
    qsort(paths, (size_t)count, sizeof(struct path *), by_latency_down);
    for (int64_t i = 0; i < count; i++) {
        const bool is_nearest = path_latency(paths[i]) == nearest[paths[i]->from];
        if (is_nearest ? paths[i]->latency > SLOW_LATENCY_FACTOR * median
                       : i < INT64_C(2) * map->nodes && map_is_detour_faster(map, paths[i]))
            measure_alone(it, paths[i]);
    }
    free(nearest);
}

/* Worst first, and no more than grows with the nodes. What stays slow gets a second chance at the
 * end, in case the machine stalled. */
static void retest(struct links_survey *it)
{
    const struct survey_map *const map = &it->map;
    struct path **const paths = allocate((int64_t)map->nodes * map->rounds, sizeof(struct path *));
    int64_t count = 0;
    for (int64_t i = 0; i < (int64_t)map->nodes * map->rounds; i++) {
        paths[count] = &map->paths[i];
        count += map->paths[i].to >= 0;
    }
    find_median(it);
    retest_latencies(it, paths, count);
    qsort(paths, (size_t)count, sizeof(struct path *), by_rate);
    const double min = outlier_share(it->context->params) * it->median_rate;
    const int64_t max = smaller(count, larger(MIN_RETESTS, INT64_C(6) * map->nodes));
    for (int64_t i = 0; i < 2 * max; i++) {
        struct path *const path = paths[i % max];
        if (i < max ? path->rate < min && path->alone_rate == 0 : path_is_slow(path, min))
            measure_alone(it, path);
    }
    const struct path *slowest = paths[0];
    for (int64_t i = 0; i < count; i++) {
        it->congested += paths[i]->rate < min && paths[i]->alone_rate >= min;
        it->unresolved += paths[i]->rate < min && paths[i]->alone_rate == 0;
        if ((paths[i]->alone_rate > 0 || paths[i]->rate >= min) &&
            fmax(paths[i]->rate, paths[i]->alone_rate) < fmax(slowest->rate, slowest->alone_rate))
            slowest = paths[i];
    }
    it->slowest[0] = slowest->from;
    it->slowest[1] = slowest->to;
    free(paths);
}

void survey_links(struct links_survey *survey)
{
    const struct group *const group = group_of_survey(survey);
    survey->map = (struct survey_map){group->size,
                                      (int)param_integer(survey->context->params, "rounds"), NULL};
    if (group->rank == 0)
        survey->map.paths =
            allocate((int64_t)group->size * survey->map.rounds, sizeof *survey->map.paths);
    measure_rounds(survey);
    if (group->rank == 0)
        retest(survey);
    while (measure_alone(survey, NULL)) {
    }
    group_broadcast(group, survey->slowest, sizeof survey->slowest, 0);
    group_broadcast(group, survey->median, sizeof survey->median, 0);
}
