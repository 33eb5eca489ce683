/* headroom's side of the profile's library, for programs and kernels alike. */
#ifndef HARNESS_USER_PROFILING_H
#define HARNESS_USER_PROFILING_H

#include "harness/api/params.h"
#include "harness/api/profile.h"
#include "harness/user/profile/protocol.h"

#define NO_PROFILE_LIBRARY PROFILE_LIBRARY " is not beside headroom, nor installed with it"
#define NO_SHARED_MPI "it started no shared MPI library"

/* A row for the keys of a user's code. */
extern const struct parameter PROFILE_KEY;

/* Whether the case is a user's code that is to be profiled. */
bool profile_is_wanted(const struct params *params);
/* On a testbed or for a forecast, the code needs the library even if it is not to be profiled. */
bool profile_library_is_needed(const struct params *params);
/* Tells the library that it is on a testbed, in the launch that has this scratch folder. */
void profile_name_meeting(struct arena *arena, const char *folder);
/* Has the programs that this process starts load the library first. False if it is missing. */
bool profile_preload(struct arena *arena);
/* What the library is told of the crowding: 1 unless the ranks share cores. */
int profile_ranks_per_core(bool is_oversubscribed, int busy_threads, int cores);
/* The longest first. */
void profile_sort_calls(struct profiled_functions calls);
/* The totals, for one of so many operations. */
struct profile *profile_of_totals(struct arena *arena, const struct profile_totals *totals,
                                  double operations);

#endif
