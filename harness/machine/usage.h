/* What the kernel has counted for this process. `root` goes before /proc and /sys, and is ""
 * outside tests. A count that the kernel does not keep reads as 0. */
#ifndef HARNESS_MACHINE_USAGE_H
#define HARNESS_MACHINE_USAGE_H

#include "common/list.h"

/* The seconds for which the calling thread was ready to run, but its processor ran another. */
double usage_runqueue_seconds(void);

/* The threads of this process that run or are ready to, with the calling one. */
int usage_running_threads(void);

/* User and system time. `who` is RUSAGE_SELF, or RUSAGE_CHILDREN for those that were reaped. */
double usage_cpu_seconds(int who);
/* The most that was resident at once, in this process or in any one of those. */
double usage_peak_bytes(int who);

/* The seconds for which a hypervisor has given this processor to other guests. */
double usage_steal_seconds(const char *root, int processor);

/* Of the resident memory for which this process has asked for huge pages, in buffers large enough
 * to hold one. */
struct huge_page_usage {
    double asked_bytes;
    double obtained_bytes;
};

struct huge_page_usage usage_huge_pages(const char *root);

/* Resident bytes. A program's own data is anonymous, and its code is in files. */
struct resident_memory {
    double anonymous, files, shared;
};

/* Of a process, which is "self" or a number. The kernel counts these in batches of pages. */
struct resident_memory usage_resident(const char *process);
/* The exact anonymous bytes of this process, which take longer to find. */
double usage_anonymous_bytes(void);

/* The bytes that this process's open TCP sockets have received. */
double usage_tcp_bytes(void);

/* Whether this process has opened libfabric's psm3, which maps shared memory under that name. */
bool usage_has_psm3(const char *root);

struct processor_clock {
    const char *governor;
    double hertz, min_hertz, max_hertz; /* its present rate, and the limits of that */
};

/* False where the kernel does not control the clock. */
bool usage_clock(struct arena *arena, const char *root, int processor,
                 struct processor_clock *clock);

#endif
