/* Finds out whether a program stayed on the processors that it was given. It may bind itself
 * elsewhere, as some MPI libraries do in MPI_Init. */
#ifndef HARNESS_USER_PROGRAM_BINDING_H
#define HARNESS_USER_PROGRAM_BINDING_H

#include "common/list.h"

struct watched_thread {
    struct numbers cpus; /* on which it could run when it was last seen */
    /* The last ones that it had at two looks in a row. A library may visit every processor for a
     * moment, to find out what it is. */
    struct numbers steady_cpus;
    double ran_seconds, waited_seconds;
};
struct watched_threads LIST(struct watched_thread);

/* Where a rank really ran; see struct binding. */
struct moved_rank {
    const char *cpus;
    int package, numa;
};

/* The processors on which a thread may run, in order. Thread 0 is the caller. */
struct numbers thread_cpus(struct arena *arena, int thread);
void thread_note_cpus(struct arena *arena, struct watched_thread *thread, struct numbers cpus);
/* NULL unless the threads that did the work left the given processors, or were crowded onto fewer
 * of them than there are such threads. */
struct moved_rank *threads_moved(struct arena *arena, struct watched_threads threads,
                                 struct numbers given);

#endif
