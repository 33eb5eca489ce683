#include "harness/records/time_split.h"

#include "common/entry.h"

#include <math.h>

enum { BOUND, COMPUTING, EXCHANGING, WAITING };

const char *const TIME_SPLIT_NAMES[TIME_SPLIT_PARTS] = {"bound", "computing", "exchanging",
                                                        "waiting"};

static double sum_over_levels(const json_t *breakdown, const char *name)
{
    double sum = 0;
    for (size_t level = 0; level < json_array_size(breakdown); level++)
        sum += entry_number(json_array_get(breakdown, level), name);
    return sum;
}

bool time_split_counts_transit_as_waiting(const json_t *entry)
{
    return !entry_is(entry, "basis", "modelled") &&
           !entry_is_set(json_array_get(entry_get(entry, "breakdown"), 0),
                         "busiest_compute_seconds");
}

/* A rank that waits in MPI may wait for a slower rank or for a message in transit. The part that is
 * owed to slower ranks is what the busiest rank computes beyond the mean. A model follows only the
 * busiest rank, so there it is nothing. */
static double waiting_seconds(const json_t *entry)
{
    const json_t *const breakdown = entry_get(entry, "breakdown");
    if (time_split_counts_transit_as_waiting(entry))
        return sum_over_levels(breakdown, "wait_seconds");
    return fmax(0, sum_over_levels(breakdown, "busiest_compute_seconds") -
                       sum_over_levels(breakdown, "compute_seconds"));
}

json_t *time_split_of(const json_t *entry)
{
    const json_t *const breakdown = entry_get(entry, "breakdown");
    const double computing = sum_over_levels(breakdown, "compute_seconds");
    const double communicating =
        sum_over_levels(breakdown, "exchange_seconds") + sum_over_levels(breakdown, "wait_seconds");
    if (!(computing + communicating > 0) || !entry_is_set(entry, "percent_of_peak"))
        return NULL;
    const double waiting = fmin(waiting_seconds(entry), communicating);
    /* The breakdown comes from a run of its own, so only its proportions are used. */
    const double seconds = entry_number(entry, "seconds.median");
    const double scale = seconds / (computing + communicating);
    double parts[TIME_SPLIT_PARTS] = {[COMPUTING] = scale * computing,
                                      [EXCHANGING] = scale * (communicating - waiting),
                                      [WAITING] = scale * waiting};

    /* The bound is taken first from the phase that it limits. */
    static const int ORDERS[2][3] = {{COMPUTING, EXCHANGING, WAITING},
                                     {EXCHANGING, WAITING, COMPUTING}};
    const int *const order = ORDERS[entry_is(entry, "peak.limit", "network") ||
                                    entry_is(entry, "peak.limit", "latency")];
    const double bound = seconds * entry_number(entry, "percent_of_peak") / 100;
    for (int i = 0; i < 3; i++) {
        const double taken = fmax(0, fmin(parts[order[i]], bound - parts[BOUND]));
        parts[order[i]] -= taken;
        parts[BOUND] += taken;
    }
    json_t *const split = json_object();
    for (int i = 0; i < TIME_SPLIT_PARTS; i++)
        json_object_set_new(split, TIME_SPLIT_NAMES[i], json_real(parts[i]));
    return split;
}
