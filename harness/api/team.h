/* A team is all the workers of a launch: the ranks of one MPI job, or of several jobs that share no
 * MPI world. A member is one worker, numbered job by job. The jobs talk over control links, which
 * are separate from anything that is measured. Every call is collective, and a broken control link
 * ends the process through team_abort. */
#ifndef HARNESS_API_TEAM_H
#define HARNESS_API_TEAM_H

#include "common/histogram.h"
#include "harness/api/channel.h"
#include "harness/machine/usage.h"
#include "transports/group.h"
#include "transports/rendezvous.h"
#include "transports/waiter.h"

#define MAX_JOBS 3

struct testbed_plan;

struct team {
    struct group group; /* this job */
    int job;
    int jobs;
    int firsts[MAX_JOBS + 1]; /* each job's first member, and then the team's size */
    /* On a testbed all nodes are one machine. In a simulation all ranks are even one process. */
    const struct testbed_plan *testbed; /* or NULL */
    bool simulated;
    bool keeps_samples_short;           /* for tests that judge no rate: a slow start may count */
    double mpi_start_seconds;           /* that this member spent in MPI_Init_thread */
    struct resident_memory idle_memory; /* just after that, without what only headroom needs */
    /* Members that run under one kernel share a host: its cores, its memory and its clock. */
    int host_index, host_count;
    bool hosts_share_clocks; /* false until placement has seen that they do */
    struct report_channel channel;
    const char *folder;             /* for rendezvous files; every job sees it */
    const char *host;               /* this job's host, as the other jobs reach it */
    double deadline;                /* of the current case */
    int meetings;                   /* makes each rendezvous file's name new */
    struct link *control[MAX_JOBS]; /* job 0 has one to each other job, and they one to job 0 */
};

static inline int team_size(const struct team *team)
{
    return team->firsts[team->jobs];
}

static inline int team_member(const struct team *team)
{
    return team->firsts[team->job] + team->group.rank;
}

static inline int team_job_of(const struct team *team, int member)
{
    int job = 0;
    while (member >= team->firsts[job + 1])
        job++;
    return job;
}

static inline struct waiter team_waiter(const struct team *team)
{
    return (struct waiter){.deadline = team->deadline,
                           .backoff.oversubscribed = team->group.oversubscribed};
}

void team_join(struct team *team);
void team_leave(struct team *team);
/* Not collective: tells the supervisor why, and ends this process. */
_Noreturn void team_abort(const struct team *team, const char *reason);

/* A fresh meeting point at which job `accepting` waits. The caller frees the path. */
struct rendezvous team_rendezvous(struct team *team, int accepting);

void team_barrier(struct team *team);
/* `all` has room for `bytes` from every member, in order. */
void team_gather(struct team *team, const void *own, int bytes, void *all);
/* In place, with MPI_MAX or MPI_SUM. */
void team_reduce(struct team *team, double *values, int count, MPI_Op operation);
double team_max(struct team *team, double value);
double team_sum(struct team *team, double value);
/* In place: every member gets the histogram of all. */
void team_merge(struct team *team, struct histogram *histogram);
/* True if any member passes true. All then get the data of the first that did. */
bool team_first(struct team *team, bool offers, void *data, int bytes);
/* True if all members pass true. Otherwise all get the error of the first that did not. */
bool team_agree(struct team *team, bool good, struct error *error);
/* The time from the first start to the last end on the host where that is longest. Both arguments
 * are readings of clock_seconds(). */
double team_span(struct team *team, double start, double end);
/* Like team_gather, but only the first member is sure to get the result; others may get NULL. The
 * caller frees it. */
void *team_collect(struct team *team, const void *own, int bytes);

#endif
