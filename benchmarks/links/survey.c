#include "benchmarks/links/survey.h"

#include "benchmarks/outliers.h"
#include "common/numbers.h"
#include "harness/measure/timing.h"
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

struct path_probe {
    const struct links_survey *survey;
    int ends[2];
};

static bool run_ping(void *state, int64_t iterations, struct error *error)
{
    const struct path_probe *const probe = state;
    (void)error;
    for (int64_t i = 0; i < iterations; i++) {
        transfer(group_of_survey(probe->survey), probe->ends[0], probe->ends[1], &(char){0}, 1);
        transfer(group_of_survey(probe->survey), probe->ends[1], probe->ends[0], &(char){0}, 1);
    }
    return true;
}

static bool run_stream(void *state, int64_t iterations, struct error *error)
{
    const struct path_probe *const probe = state;
    (void)error;
    survey_stream(probe->survey, probe->ends, iterations);
    return true;
}

/* Both ends call this, and only the sender's result is used. It keeps the best of the tries, since
 * noise can only slow a path. */
static struct path measure(struct links_survey *it, int from, int to, int pings, int tries)
{
    struct path_probe probe = {it, {from, to}};
    survey_prepare_stream(it, probe.ends);
    const double round_trip = timing_best_of(&(struct operation){.state = &probe, .run = run_ping},
                                             pings, it->context->team);
    const double seconds = timing_best_of(&(struct operation){.state = &probe, .run = run_stream},
                                          tries, it->context->team);
    survey_check_stream(it, probe.ends);
    return (struct path){.from = from,
                         .to = to,
                         .rate = (double)it->bytes / fmax(seconds - round_trip, seconds / 2),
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

/* Collective: measures one path while the network is otherwise idle. The first rank passes the
 * path, and the others NULL. Returns false when the first rank passes NULL too. */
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

/* Measures again the nodes that are slow to their nearest partner, and the paths with the longest
 * latencies. */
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

/* Measures the slow paths alone, slowest first. Their number is capped, so that the time grows only
 * with the nodes. A path that stays slow gets a second try at the end, in case the machine stalled
 * during its first. */
static void retest_rates(struct links_survey *it, struct path **by_rising_rate, int64_t count,
                         double min_rate)
{
    const int64_t retests = smaller(count, larger(MIN_RETESTS, INT64_C(6) * it->map.nodes));
    for (int64_t i = 0; i < retests; i++) {
        if (by_rising_rate[i]->rate < min_rate && by_rising_rate[i]->alone_rate == 0)
            measure_alone(it, by_rising_rate[i]);
    }
    for (int64_t i = 0; i < retests; i++) {
        if (path_is_slow(by_rising_rate[i], min_rate))
            measure_alone(it, by_rising_rate[i]);
    }
}

static double best_rate(const struct path *path)
{
    return fmax(path->rate, path->alone_rate);
}

/* Counts the congested and the unresolved paths, and finds the slowest of all but the unresolved.
 */
static void classify_paths(struct links_survey *it, struct path *const *paths, int64_t count,
                           double min_rate)
{
    const struct path *slowest = paths[0];
    for (int64_t i = 0; i < count; i++) {
        const bool slow_with_others = paths[i]->rate < min_rate;
        const bool unresolved = slow_with_others && paths[i]->alone_rate == 0;
        it->congested += slow_with_others && paths[i]->alone_rate >= min_rate;
        it->unresolved += unresolved;
        if (!unresolved && best_rate(paths[i]) < best_rate(slowest))
            slowest = paths[i];
    }
    it->slowest[0] = slowest->from;
    it->slowest[1] = slowest->to;
}

/* Runs on the first rank, while the others serve its calls of measure_alone. */
static void retest(struct links_survey *it)
{
    const int64_t slots = (int64_t)it->map.nodes * it->map.rounds;
    struct path **const paths = allocate(slots, sizeof(struct path *));
    int64_t count = 0;
    for (int64_t i = 0; i < slots; i++) {
        if (it->map.paths[i].to >= 0)
            paths[count++] = &it->map.paths[i];
    }
    find_median(it);
    retest_latencies(it, paths, count);
    const double min_rate = outlier_share(it->context->params) * it->median_rate;
    qsort(paths, (size_t)count, sizeof(struct path *), by_rate);
    retest_rates(it, paths, count, min_rate);
    classify_paths(it, paths, count, min_rate);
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
