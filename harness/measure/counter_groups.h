/* The inside of a set of counters, and how its events are put into groups that can count at once.
 */
#ifndef HARNESS_MEASURE_COUNTER_GROUPS_H
#define HARNESS_MEASURE_COUNTER_GROUPS_H

#include "harness/measure/event_names.h"
#include "harness/measure/events.h"

#include <string.h>

struct counter {
    const char *name;
    const char *event; /* what is counted under that name */
    enum event_scope scope;
    bool is_optional, user_only;
    bool is_counted_elsewhere;
    int group; /* negative if it is not counted here */
    int place; /* in its group */
    struct error reason;
    double overhead; /* what a sample with no work in it counts */
    double total, operations, seconds;
};

struct group_facts {
    enum event_scope scope;
    int size;
    bool is_started; /* where all groups count at once */
};

struct counters {
    char *names;
    int threads;
    bool is_inherited;
    int groups, turns;
    struct group_facts facts[MAX_EVENTS];
    struct event_set (*sets)[MAX_EVENTS]; /* by thread and group */
    int running;
    bool is_good; /* every thread has started, and then read, the running group */
    long long sums[MAX_EVENTS];
    int count;
    struct counter items[MAX_EVENTS];
};

static inline bool counter_is_energy(const struct counter *counter)
{
    return strcmp(counter->name, ENERGY_EVENT) == 0;
}

/* Lists the events of `counters->names`, and opens the first thread's groups. */
void counter_groups_form(struct counters *counters, bool counts_host);
/* The event that stands in for a default one where PAPI has no preset; or NULL. */
const char *counters_stand_in(const char *name);

#endif
