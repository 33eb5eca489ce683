#include "benchmarks/congestion/congestion.h"

#include "common/clock.h"
#include "common/numbers.h"

/* A burst is long enough to fill the network's queues, and short enough to stop soon. */
#define MIN_BURST_SECONDS 0.01
#define MAX_BURST_SECONDS 0.05

/* The ranks agree whether to stop, and on the length of the next burst. They do so during a burst,
 * so that the load does not pause. */
bool congestor_load_burst(void *state, bool may_stop)
{
    struct congestor_load *const it = state;
    const struct group *const group = it->congestor.group;
    const double start = clock_seconds();
    double votes[] = {may_stop, it->last_seconds};
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, votes, COUNT_OF(votes), MPI_DOUBLE, MPI_MAX, group->comm,
                   &request);
    congestor_run(&it->congestor, INT64_C(1) << it->doublings);
    group_wait(group, 1, &request);
    it->last_seconds = clock_seconds() - start;
    it->seconds += it->last_seconds;
    if (votes[1] < MIN_BURST_SECONDS)
        it->doublings++;
    else if (votes[1] > MAX_BURST_SECONDS && it->doublings > 0)
        it->doublings--;
    if (votes[0] > 0)
        congestor_finish(&it->congestor);
    return votes[0] == 0;
}
