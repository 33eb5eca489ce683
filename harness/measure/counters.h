/* Counters around the timed part of a rank's work. Events that cannot be counted at once form
 * groups that take turns, a whole sample each, so nothing is extrapolated. */
#ifndef HARNESS_MEASURE_COUNTERS_H
#define HARNESS_MEASURE_COUNTERS_H

#include "harness/measure/events.h"

struct counters;

/* `names` is the value of the key `counters`. Events of the whole host are counted only where
 * `counts_host` is true, and read as 0 elsewhere. An event that cannot be counted keeps a reason.
 */
struct counters *counters_open(const char *names, int threads, bool counts_host);
void counters_close(struct counters *counters);

/* The number of samples in which every group gets one turn. Ranks set it to the largest among them,
 * so that they count the same events in the same samples. */
int counters_turns(const struct counters *counters);
void counters_set_turns(struct counters *counters, int turns);

void counters_start(struct counters *counters, int64_t sample);
void counters_stop(struct counters *counters);
/* Says how much work the last sample did, and how long the whole team took for it. */
void counters_credit(struct counters *counters, double operations, double seconds);

/* These count all events at once, as many as fit, for the calling thread and all that it starts
 * from now on. All the stretches from a resume to a pause are credited to one operation. */
struct counters *counters_open_inherited(const char *names, bool counts_host);
void counters_resume_inherited(struct counters *counters);
void counters_pause_inherited(struct counters *counters, double seconds);
/* Forgets the stretches that have ended. */
void counters_drop_credit(struct counters *counters);

struct counter_result {
    const char *name;
    const char *domain; /* what was counted: user, kernel, user+kernel, process or node */
    bool is_optional;   /* nobody asked for it by name, so leave it out if it cannot be counted */
    double per_operation, per_second; /* summed over this rank's threads */
};

int counters_count(const struct counters *counters);
/* Fails with the reason why there is no value, but still sets the name. */
bool counters_result(const struct counters *counters, int index, struct counter_result *result,
                     struct error *error);

#endif
