/* Finds from outside how much data one rank of a program holds. Each step errs on the small side,
 * since a working set that is too large would lower the peak. */
#ifndef HARNESS_USER_PROGRAM_MEMORY_H
#define HARNESS_USER_PROGRAM_MEMORY_H

/* What an MPI process holds before it has any data. */
struct idle_process {
    double anonymous_bytes, mapped_bytes;
};

struct memory_watch {
    struct idle_process idle;
    double data_bytes, mapped_bytes; /* the most that one process was seen to hold */
};

struct rank_memory {
    double peak_bytes; /* all that was resident in its largest process */
    double data_bytes;
};

/* Looks at one of the rank's processes, given by its number. */
void memory_watch_sample(struct memory_watch *watch, const char *process);
/* Call it once all descendants have been reaped. */
struct rank_memory memory_watch_finish(const struct memory_watch *watch);

#endif
