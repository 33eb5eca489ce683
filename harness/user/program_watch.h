/* Measures the conditions of one rank of a program from outside, over its whole run. The rank is
 * all that descends from the calling process, on that process's processors. */
#ifndef HARNESS_USER_PROGRAM_WATCH_H
#define HARNESS_USER_PROGRAM_WATCH_H

#include "harness/api/conditions.h"
#include "harness/user/program_binding.h"
#include "harness/user/program_memory.h"

struct program_watch {
    struct arena *arena;
    int child; /* set it to the program's process, once that has started */
    struct numbers cpus;
    double start, busy_seconds, own_seconds, throttled_seconds; /* as read at the start */
    struct numbers steal_seconds;                               /* the same, for each processor */
    struct host_ports ports;
    struct text_index thread_folders;
    struct watched_threads threads; /* in the same order */
    double longest_wait_seconds;
    int waiting_cpu; /* of the thread that waited longest */
    struct clock_conditions *clock;
    struct memory_watch memory; /* set its `idle` before the first sample */
};

struct program_watch watch_start(struct arena *arena, bool with_ports);
/* The kernel forgets a thread's waits when it ends, so call this while the program runs, and once
 * more before it is reaped. Returns the time at which to call it next. */
double watch_sample(struct program_watch *watch);
/* Call it once all descendants have been reaped. The hosts are left NULL. */
struct conditions *watch_finish(const struct program_watch *watch, double seconds, int threads);

/* Keeps in `all` whichever fared worse, for each condition. */
void conditions_take_worst(struct conditions *all, const struct conditions *rank, const char *host);

#endif
