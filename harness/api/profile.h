/* The MPI profile of a user's program or kernel: where the ranks' time went between MPI_Init and
 * MPI_Finalize, or in the parts that MPI_Pcontrol marks. For a kernel, every count and time is that
 * of one call of its `run`. docs/profile.md describes the method. */
#ifndef HARNESS_API_PROFILE_H
#define HARNESS_API_PROFILE_H

#include "common/codec.h"
#include "harness/api/call_kind.h"

/* Sums over all ranks. */
struct call_totals {
    double calls, seconds;
    double bytes;        /* that the callers sent; for MPI_Get, that they fetched */
    double link_seconds; /* only in an entry: the part of the seconds that the links need */
};

/* The calls of one function whose message has more than half of `max_bytes`, and at most that. A
 * call that sends nothing, such as a receive, has the size 0. */
struct call_size {
    int64_t max_bytes;
    struct call_totals totals;
    double fastest_seconds; /* of any one of these calls */
    /* The messages that these calls sent, and their bytes. A collective counts as the rounds of a
     * tree. */
    double messages, message_bytes;
    double least_seconds; /* that these calls took in all, on any rank that made one */
};

struct profiled_function {
    const char *name; /* such as MPI_Allreduce */
    enum call_kind kind;
    struct call_totals totals;
    struct call_sizes LIST(struct call_size) sizes;
    bool varies; /* only in an entry: its calls or bytes differ between the launches */
};

/* The bytes of point-to-point, one-sided and neighbourhood calls. Neighbouring ranks form a group,
 * so that the map's size has a limit. */
struct traffic_map {
    int ranks_per_group;
    struct traffic_rows LIST(struct numbers) bytes; /* by sending group, then receiving group */
};

enum { PART_COMPUTING, PART_LINKS, PART_WAITING, PART_REST, PROFILE_PARTS };
extern const char *const PROFILE_PART_NAMES[PROFILE_PARTS];

struct profile {
    double seconds;          /* that the profile covers, on the rank where that is longest */
    double start_seconds;    /* from a program's start to the end of MPI_Init; 0 for a kernel */
    double wall_seconds;     /* of the program in the profiled launch; 0 for a kernel */
    double free_seconds;     /* in a forecast, `seconds` on a network that costs nothing; else 0 */
    double software_seconds; /* on a testbed, the mean rank's processor time in MPI; else 0 */
    bool is_marked;          /* by MPI_Pcontrol */
    /* What profiling added to the slowest rank. Where that would be too much, the profile is taken
     * in a launch of its own, whose time does not count. */
    double overhead_seconds;
    double call_overhead_seconds; /* the part of that in the calls, and so in `seconds` */
    bool has_own_launch;
    struct numbers compute_seconds; /* each rank's time outside MPI */
    /* The run is cut into slices. This is the sum, over the slices, of the longest time that any
     * rank spent outside MPI in the slice. */
    double busiest_seconds, slice_seconds;
    double off_node_share; /* of the messages of the traffic map */
    int nodes;
    /* The largest rank's peak memory, less the files that it had mapped after MPI_Init; or 0. Ranks
     * that start together map megabytes more or less of MPI's code, by chance. */
    double memory_bytes;
    struct profiled_functions LIST(struct profiled_function) calls; /* the longest first */
    struct traffic_map traffic;

    /* Only in an entry. The parts are means over the ranks, and add up to `seconds`. */
    double load_balance, communication_efficiency, parallel_efficiency;
    double serialisation_efficiency, transfer_efficiency; /* of a forecast; else 0 */
    double parts[PROFILE_PARTS];
    /* Over all profiled launches, and not stored: the least share of the time for which the mean
     * rank was behind the busiest, and whether this launch's busiest rank was ever not a slow one.
     */
    double min_waiting_share;
    bool busiest_rank_varies;
    int launches; /* that were profiled */
};

extern const struct codec PROFILE_CODEC;

static inline bool profile_is_forecast(const struct profile *profile)
{
    return profile != NULL && profile->free_seconds > 0;
}

/* NULL if it was never called. */
const struct profiled_function *profile_function(const struct profile *profile, const char *name);

/* The first of those that spent longest outside MPI. The profile must have a rank. */
int64_t profile_busiest_rank(const struct profile *profile);

/* A rank's part of the waiting, in an entry's profile: a rank that computes less waits longer. */
double profile_waiting_seconds(const struct profile *profile, int64_t rank);

#endif
