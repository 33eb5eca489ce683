#include "harness/records/derivation.h"

#include <math.h>

static struct level_times sum_over_levels(struct levels breakdown)
{
    struct level_times sum = {0};
    FOR_EACH (const struct level_times, level, breakdown) {
        sum.compute_seconds += level->compute_seconds;
        sum.busiest_compute_seconds += fmax(0, level->busiest_compute_seconds);
        sum.exchange_seconds += level->exchange_seconds;
        sum.wait_seconds += level->wait_seconds;
    }
    return sum;
}

/* A rank that waits in MPI may wait for a slower rank or for a message in transit. The part that is
 * owed to slower ranks is what the busiest rank computes beyond the mean. A model follows only the
 * busiest rank, so there it is nothing. */
static double waiting_seconds(const struct entry *entry, const struct level_times *sum)
{
    return entry_counts_transit_as_waiting(entry)
               ? sum->wait_seconds
               : fmax(0, sum->busiest_compute_seconds - sum->compute_seconds);
}

struct time_split *time_split_of(struct arena *arena, const struct entry *entry)
{
    const struct level_times sum = sum_over_levels(entry->breakdown);
    const double communicating = sum.exchange_seconds + sum.wait_seconds;
    if (!(sum.compute_seconds + communicating > 0) || entry->peak == NULL)
        return NULL;
    const double waiting = fmin(waiting_seconds(entry, &sum), communicating);
    /* The breakdown comes from a run of its own, so only its proportions are used. */
    const double scale = entry->seconds.median / (sum.compute_seconds + communicating);
    struct time_split *const split = NEW(arena, struct time_split, .seconds = {0});
    double *const parts = split->seconds;
    parts[SPLIT_COMPUTING] = scale * sum.compute_seconds;
    parts[SPLIT_EXCHANGING] = scale * (communicating - waiting);
    parts[SPLIT_WAITING] = scale * waiting;

    /* The bound is taken first from the phase that it limits. */
    static const int ORDERS[2][3] = {{SPLIT_COMPUTING, SPLIT_EXCHANGING, SPLIT_WAITING},
                                     {SPLIT_EXCHANGING, SPLIT_WAITING, SPLIT_COMPUTING}};
    const int *const order =
        ORDERS[entry->peak->limit == LIMIT_NETWORK || entry->peak->limit == LIMIT_LATENCY];
    const double bound = entry->seconds.median * entry->percent.median / 100;
    for (int i = 0; i < 3; i++) {
        const double taken = fmax(0, fmin(parts[order[i]], bound - parts[SPLIT_BOUND]));
        parts[order[i]] -= taken;
        parts[SPLIT_BOUND] += taken;
    }
    return split;
}
