/* The profile of a user's kernel, which has a sample of its own after those that are timed. */
#ifndef HARNESS_USER_KERNEL_PROFILE_H
#define HARNESS_USER_KERNEL_PROFILE_H

#include "harness/api/benchmark.h"
#include "harness/user/profile/protocol.h"

/* Collective, before the kernel's setup. NULL unless the library is to watch it. */
const struct profile_controls *kernel_profile_watch(const struct context *context);
/* Collective. `seconds` is the time of one call. On a testbed it also gives the findings the loads
 * of the links, or the reason why the time is not that of the network. */
void kernel_profile_take(const struct profile_controls *profiler, const struct context *context,
                         const struct operation *kernel, double seconds, struct findings *findings);

#endif
