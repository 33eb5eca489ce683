#include "harness/user/replay/smpi/player.h"

#include "common/memory.h"
#include "harness/user/replay/smpi/internals.h"

#include <stdlib.h>

/* MPICH's default limits between its algorithms. */
#define SHORT_REDUCE_BYTES 2048
#define SHORT_BCAST_BYTES 12288
#define LONG_BCAST_BYTES 524288
#define FEW_BCAST_RANKS 8
#define SHORT_ALLGATHER_BYTES 81920
#define LONG_ALLGATHER_BYTES 524288
#define MEDIUM_ALLTOALL_BYTES 32768
#define LONG_REDUCE_SCATTER_BYTES 524288
/* Open MPI exchanges pairwise only from this size, or an eighth of it on hundreds of ranks, and
 * never on the ranks between these two. */
#define PAIRWISE_ALLTOALL_BYTES 262144
#define FEW_ALLTOALL_RANKS 8
#define MANY_ALLTOALL_RANKS 64

static const char *const SETTINGS[] = {[STEP_BCAST] = "bcast",
                                       [STEP_REDUCE] = "reduce",
                                       [STEP_ALLREDUCE] = "allreduce",
                                       [STEP_ALLGATHER] = "allgather",
                                       [STEP_ALLTOALL] = "alltoall",
                                       [STEP_ALLTOALLV] = "alltoallv",
                                       [STEP_REDUCE_SCATTER] = "reduce_scatter"};

/* SimGrid has MPICH's algorithms, but its own choice among them departs from MPICH's: between nodes
 * it ignores the size of a broadcast or a reduction, its long allgather is no ring of neighbours,
 * and it fails on a large all-to-all of an odd number of ranks. NULL leaves the choice to SimGrid.
 */
static const char *algorithm_of_mpich(const struct player *it, const struct step *step, int ranks)
{
    const bool is_power_of_two = (ranks & (ranks - 1)) == 0;
    int64_t total = 0;
    if (step->kind == STEP_ALLTOALL)
        return step->bytes < MEDIUM_ALLTOALL_BYTES ? "mpich" : is_power_of_two ? "pair" : "ring";
    switch (step->kind) {
    case STEP_BCAST:
        return step->bytes < LONG_BCAST_BYTES && is_power_of_two ? "scatter_rdb_allgather"
                                                                 : "scatter_LR_allgather";
    case STEP_REDUCE:
        return "scatter_gather";
    case STEP_ALLGATHER:
        total = (int64_t)step->bytes * ranks;
        return total < (is_power_of_two ? LONG_ALLGATHER_BYTES : SHORT_ALLGATHER_BYTES) ? "mpich"
                                                                                        : "NTSLR";
    case STEP_ALLREDUCE:
        return step->bytes > SHORT_REDUCE_BYTES ? "rab_rdb" : "rdb";
    case STEP_REDUCE_SCATTER:
        for (int rank = 0; rank < ranks; rank++)
            total += it->trace.numbers[step->sizes + rank];
        return total < LONG_REDUCE_SCATTER_BYTES ? "ompi_basic_recursivehalving" : "mpich_pair";
    default:
        return NULL;
    }
}

/* SimGrid follows Open MPI's choice, but its pairwise exchange fails unless the ranks are a power
 * of two. Its ring is the same exchange for any number. */
static const char *algorithm_of_open_mpi(const struct step *step, int ranks)
{
    const bool fails = (ranks & (ranks - 1)) != 0;
    const bool is_middling = ranks >= FEW_ALLTOALL_RANKS && ranks < MANY_ALLTOALL_RANKS;
    if (step->kind == STEP_ALLTOALL)
        return fails && !is_middling &&
                       step->bytes >=
                           PAIRWISE_ALLTOALL_BYTES / (ranks >= 4 * MANY_ALLTOALL_RANKS ? 8 : 1)
                   ? "ring"
                   : "ompi";
    if (step->kind == STEP_ALLTOALLV)
        return fails && (ranks == 3 || ranks >= MANY_ALLTOALL_RANKS) ? "ring" : "ompi";
    return NULL;
}

static void choose(const struct player *it, const struct step *step, int ranks)
{
    const char *const algorithm = it->replay->orders.follows_mpich
                                      ? algorithm_of_mpich(it, step, ranks)
                                      : algorithm_of_open_mpi(step, ranks);
    if (algorithm != NULL && algorithm != it->replay->algorithms[step->kind]) {
        choose_algorithm(SETTINGS[step->kind], algorithm);
        it->replay->algorithms[step->kind] = algorithm;
    }
}

static bool takes_tree(const struct player *it, const struct step *step, int ranks)
{
    const bool is_short_bcast = step->bytes < SHORT_BCAST_BYTES || ranks < FEW_BCAST_RANKS;
    return it->replay->orders.follows_mpich &&
           (step->kind == STEP_BARRIER || step->kind == STEP_SCAN || step->kind == STEP_GATHER ||
            step->kind == STEP_SCATTER || (step->kind == STEP_BCAST && is_short_bcast) ||
            (step->kind == STEP_REDUCE && step->bytes <= SHORT_REDUCE_BYTES));
}

void player_collective(struct player *it, const struct step *step)
{
    const int ranks = it->trace.groups[step->channel].size;
    if (ranks == 1)
        return;
    if (takes_tree(it, step, ranks)) {
        player_pass_tree(it, step);
        return;
    }
    MPI_Comm comm = it->comms[step->channel];
    MPI_Datatype byte = MPI_BYTE;
    MPI_Op op = it->replay->no_arithmetic;
    void *const from = it->replay->sent;
    void *const to = it->replay->received;
    const int *const zeros = it->replay->zeros;
    const int *const sent = it->trace.numbers + step->sizes;
    const int *const received = sent + ranks;
    const int bytes = step->bytes;
    const int root = step->peer;
    choose(it, step, ranks);
    switch (step->kind) {
    case STEP_BCAST:
        MPI_Bcast(to, bytes, byte, root, comm);
        break;
    case STEP_REDUCE:
        MPI_Reduce(from, to, bytes, byte, op, root, comm);
        break;
    case STEP_ALLREDUCE:
        MPI_Allreduce(from, to, bytes, byte, op, comm);
        break;
    case STEP_SCAN:
        MPI_Scan(from, to, bytes, byte, op, comm);
        break;
    case STEP_GATHER:
        MPI_Gather(from, bytes, byte, to, bytes, byte, root, comm);
        break;
    case STEP_GATHERV:
        MPI_Gatherv(from, bytes, byte, to, received, zeros, byte, root, comm);
        break;
    case STEP_ALLGATHER:
        MPI_Allgather(from, bytes, byte, to, bytes, byte, comm);
        break;
    case STEP_ALLGATHERV:
        MPI_Allgatherv(from, bytes, byte, to, received, zeros, byte, comm);
        break;
    case STEP_SCATTER:
        MPI_Scatter(from, bytes, byte, to, bytes, byte, root, comm);
        break;
    case STEP_SCATTERV:
        MPI_Scatterv(from, sent, zeros, byte, to, bytes, byte, root, comm);
        break;
    case STEP_ALLTOALL:
        MPI_Alltoall(from, bytes, byte, to, bytes, byte, comm);
        break;
    case STEP_ALLTOALLV:
        MPI_Alltoallv(from, sent, zeros, byte, to, received, zeros, byte, comm);
        break;
    case STEP_REDUCE_SCATTER:
        MPI_Reduce_scatter(from, to, sent, byte, op, comm);
        break;
    default:
        MPI_Barrier(comm);
    }
}

static int by_hash(const void *left, const void *right)
{
    const uint64_t a = (*(const struct traced_group *const *)left)->hash;
    const uint64_t b = (*(const struct traced_group *const *)right)->hash;
    return (a > b) - (a < b);
}

/* The first allreduce has SimGrid find out which members share a node, with messages that the
 * program does not send. */
static MPI_Comm make_comm(const struct player *it, const struct traced_group *traced)
{
    int *const members = allocate(traced->size, sizeof *members);
    for (int i = 0; i < traced->size; i++)
        members[i] =
            it->trace.numbers[traced->members + i] + it->is_deputy * it->replay->orders.ranks;
    MPI_Group world;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, traced->size, members, &group);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm);
    MPI_Allreduce(it->replay->sent, it->replay->received, 1, MPI_BYTE, it->replay->no_arithmetic,
                  comm);
    free(members);
    return comm;
}

/* All members make their groups in the same order, so none waits for ever. */
void player_make_comms(struct player *it)
{
    const int64_t count = it->trace.header->group_count;
    const struct traced_group **const sorted = allocate(count, sizeof(struct traced_group *));
    for (int64_t i = 0; i < count; i++)
        sorted[i] = &it->trace.groups[i];
    qsort(sorted, (size_t)count, sizeof(struct traced_group *), by_hash);
    it->comms = allocate(count, sizeof(MPI_Comm));
    for (int64_t i = 0; i < count; i++) {
        const struct traced_group *const group = sorted[i];
        if (group->size > 1 && (it->is_deputy ? group->has_nonblocking : group->has_blocking))
            it->comms[group - it->trace.groups] = make_comm(it, group);
    }
    free(sorted);
}
