#include "harness/api/team.h"

#include "common/memory.h"
#include "common/text.h"
#include "transports/message.h"

#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

void team_abort(const struct team *team, const char *reason)
{
    fprintf(stderr, "error: %s\n", reason); /* for when the folder is out of reach */
    channel_send(&team->channel, &(struct report){.abort = reason});
    _Exit(1);
}

struct rendezvous team_rendezvous(struct team *team, int accepting)
{
    return (struct rendezvous){text_format("%s/rendezvous-%d", team->folder, team->meetings++),
                               team->job == accepting, team->host, team->deadline};
}

void team_join(struct team *team)
{
    for (int job = 1; job < team->jobs; job++) {
        const struct rendezvous rendezvous = team_rendezvous(team, 0);
        struct error error;
        if (team->group.rank == 0 && (team->job == 0 || team->job == job)) {
            team->control[job] = rendezvous_link(&rendezvous, "tcp", &error);
            if (team->control[job] == NULL)
                team_abort(team, error.text);
        }
        free((char *)rendezvous.path);
    }
}

void team_leave(struct team *team)
{
    for (int job = 1; job < team->jobs; job++) {
        link_close(team->control[job]);
        team->control[job] = NULL;
    }
}

static void pass(struct team *team, int job, bool sends, char *data, int64_t bytes)
{
    struct request request = {.header.bytes = bytes, .payload = data, .capacity = bytes};
    struct waiter waiter = team_waiter(team);
    struct error error;
    if (!(sends ? message_send : message_receive)(team->control[job], &request, &waiter, &error))
        team_abort(team, error.text);
}

/* Job j's part is the items from starts[j] to starts[j + 1], and this job's is filled in. Fills in
 * the others. */
static void share_parts(struct team *team, char *parts, int64_t item_bytes, const int *starts)
{
    if (team->jobs == 1)
        return;
    assert(team->jobs <= MAX_JOBS);
    const int64_t all_bytes = starts[team->jobs] * item_bytes;
    for (int job = 1; team->group.rank == 0 && job < team->jobs; job++) {
        if (team->job == 0 || team->job == job)
            pass(team, job, team->job == job, parts + starts[job] * item_bytes,
                 (starts[job + 1] - starts[job]) * item_bytes);
    }
    for (int job = 1; team->group.rank == 0 && job < team->jobs; job++) {
        if (team->job == 0 || team->job == job)
            pass(team, job, team->job == 0, parts, all_bytes);
    }
    group_broadcast(&team->group, parts, (int)all_bytes, 0);
}

static void share_among_jobs(struct team *team, char *parts, int64_t bytes)
{
    share_parts(team, parts, bytes, (const int[MAX_JOBS + 1]){0, 1, 2, 3});
}

void team_barrier(struct team *team)
{
    char nothing[MAX_JOBS] = {0};
    group_barrier(&team->group);
    share_among_jobs(team, nothing, 1);
}

void team_gather(struct team *team, const void *own, int bytes, void *all)
{
    group_gather(&team->group, own, bytes, (char *)all + (int64_t)team->firsts[team->job] * bytes);
    share_parts(team, all, bytes, team->firsts);
}

void team_reduce(struct team *team, double *values, int count, MPI_Op operation)
{
    group_reduce(&team->group, values, count, operation);
    const size_t bytes = (size_t)count * sizeof *values;
    double *const parts = allocate(team->jobs, (int64_t)bytes + 1);
    memcpy(parts + (ptrdiff_t)team->job * count, values, bytes);
    share_among_jobs(team, (char *)parts, (int64_t)bytes);
    for (int i = 0; i < team->jobs * count; i++) {
        double *const value = &values[i % count];
        if (i < count)
            *value = parts[i];
        else
            *value = operation == MPI_SUM ? *value + parts[i] : fmax(*value, parts[i]);
    }
    free(parts);
}

double team_max(struct team *team, double value)
{
    team_reduce(team, &value, 1, MPI_MAX);
    return value;
}

double team_sum(struct team *team, double value)
{
    team_reduce(team, &value, 1, MPI_SUM);
    return value;
}

void team_merge(struct team *team, struct histogram *histogram)
{
    team_reduce(team, histogram->counts, HISTOGRAM_BUCKETS, MPI_SUM);
    histogram->total = team_sum(team, histogram->total);
    histogram->longest = team_max(team, histogram->longest);
}

bool team_first(struct team *team, bool offers, void *data, int bytes)
{
    const int first = -(int)team_max(team, -(offers ? team_member(team) : team_size(team)));
    if (first == team_size(team))
        return false;
    const int job = team_job_of(team, first);
    char *const of_job = allocate(team->jobs, bytes);
    char *const chosen = of_job + (ptrdiff_t)job * bytes;
    if (team_member(team) == first)
        memcpy(chosen, data, (size_t)bytes);
    if (job == team->job)
        group_broadcast(&team->group, chosen, bytes, first - team->firsts[job]);
    share_among_jobs(team, of_job, bytes);
    memcpy(data, chosen, (size_t)bytes);
    free(of_job);
    return true;
}

bool team_agree(struct team *team, bool good, struct error *error)
{
    return !team_first(team, !good, error, sizeof *error);
}

double team_span(struct team *team, double start, double end)
{
    if (!team->hosts_share_clocks || team->host_count == team_size(team))
        return team_max(team, end - start);
    double(*const limits)[2] = allocate(team->host_count, sizeof *limits);
    for (int host = 0; host < team->host_count; host++) {
        limits[host][0] = host == team->host_index ? -start : -INFINITY;
        limits[host][1] = host == team->host_index ? end : -INFINITY;
    }
    team_reduce(team, limits[0], 2 * team->host_count, MPI_MAX);
    double span = 0;
    for (int host = 0; host < team->host_count; host++)
        span = fmax(span, limits[host][0] + limits[host][1]);
    free(limits);
    return span;
}

void *team_collect(struct team *team, const void *own, int bytes)
{
    void *const all =
        team->jobs > 1 || team->group.rank == 0 ? allocate(team_size(team), bytes) : NULL;
    if (team->jobs > 1) { /* coupled jobs are small, since each sits on one node */
        team_gather(team, own, bytes, all);
        return all;
    }
    MPI_Request request;
    MPI_Igather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, 0, team->group.comm, &request);
    group_wait(&team->group, 1, &request);
    return all;
}
