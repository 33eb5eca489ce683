#include "kernels/operations/operations.h"

static unsigned char *out_of(const struct mpi_call *it)
{
    return it->out + it->offset;
}

static unsigned char *in_of(const struct mpi_call *it)
{
    return it->in + it->offset;
}

static MPI_Op operator_of(const struct mpi_call *it)
{
    return it->reduction == REDUCTION_SUM   ? MPI_SUM
           : it->reduction == REDUCTION_MAX ? MPI_MAX
                                            : MPI_MIN;
}

#if HAS_MPI_4
#define MAKE_PERSISTENT(function, ...) function(__VA_ARGS__, MPI_INFO_NULL, it->requests)
#else
#define MAKE_PERSISTENT(...) MPI_Abort(it->group.comm, 1) /* such a case is skipped before */
#endif

/* The three forms of a collective take the same arguments. The persistent one only makes the
 * request. */
#define IN_ANY_MODE(blocking, nonblocking, ...)                                                    \
    (it->mode == MODE_BLOCKING      ? blocking(__VA_ARGS__)                                        \
     : it->mode == MODE_NONBLOCKING ? nonblocking(__VA_ARGS__, it->requests)                       \
                                    : MAKE_PERSISTENT(blocking##_init, __VA_ARGS__))

static void allreduce(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Allreduce, MPI_Iallreduce, out_of(it), in_of(it), call_elements(it),
                it->datatype, operator_of(it), it->group.comm);
}

static void bcast(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Bcast, MPI_Ibcast, it->group.rank == it->root ? out_of(it) : in_of(it),
                call_elements(it), it->datatype, it->root, it->group.comm);
}

static void allgather(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Allgather, MPI_Iallgather, out_of(it), call_elements(it), it->datatype,
                in_of(it), call_elements(it), it->datatype, it->group.comm);
}

static void alltoall(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Alltoall, MPI_Ialltoall, out_of(it), call_elements(it), it->datatype, in_of(it),
                call_elements(it), it->datatype, it->group.comm);
}

static void barrier(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Barrier, MPI_Ibarrier, it->group.comm);
}

static void reduce(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Reduce, MPI_Ireduce, out_of(it), in_of(it), call_elements(it), it->datatype,
                operator_of(it), it->root, it->group.comm);
}

static void reduce_scatter(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Reduce_scatter, MPI_Ireduce_scatter, out_of(it), in_of(it),
                it->out_blocks.sizes, it->datatype, operator_of(it), it->group.comm);
}

static void reduce_scatter_block(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out_of(it), in_of(it),
                call_elements(it), it->datatype, operator_of(it), it->group.comm);
}

static void gather(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Gather, MPI_Igather, out_of(it), call_elements(it), it->datatype, in_of(it),
                call_elements(it), it->datatype, it->root, it->group.comm);
}

static void scatter(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Scatter, MPI_Iscatter, out_of(it), call_elements(it), it->datatype, in_of(it),
                call_elements(it), it->datatype, it->root, it->group.comm);
}

static void scan(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Scan, MPI_Iscan, out_of(it), in_of(it), call_elements(it), it->datatype,
                operator_of(it), it->group.comm);
}

static void exscan(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Exscan, MPI_Iexscan, out_of(it), in_of(it), call_elements(it), it->datatype,
                operator_of(it), it->group.comm);
}

static void gatherv(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Gatherv, MPI_Igatherv, out_of(it), it->out_blocks.sizes[0], it->datatype,
                in_of(it), it->in_blocks.sizes, it->in_blocks.starts, it->datatype, it->root,
                it->group.comm);
}

static void scatterv(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Scatterv, MPI_Iscatterv, out_of(it), it->out_blocks.sizes,
                it->out_blocks.starts, it->datatype, in_of(it), it->in_blocks.sizes[0],
                it->datatype, it->root, it->group.comm);
}

static void allgatherv(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Allgatherv, MPI_Iallgatherv, out_of(it), it->out_blocks.sizes[0], it->datatype,
                in_of(it), it->in_blocks.sizes, it->in_blocks.starts, it->datatype, it->group.comm);
}

static void alltoallv(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Alltoallv, MPI_Ialltoallv, out_of(it), it->out_blocks.sizes,
                it->out_blocks.starts, it->datatype, in_of(it), it->in_blocks.sizes,
                it->in_blocks.starts, it->datatype, it->group.comm);
}

static void alltoallw(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Alltoallw, MPI_Ialltoallw, out_of(it), it->out_blocks.sizes,
                it->out_blocks.starts, it->datatypes, in_of(it), it->in_blocks.sizes,
                it->in_blocks.starts, it->datatypes, it->group.comm);
}

static void neighbor_allgather(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, out_of(it), call_elements(it),
                it->datatype, in_of(it), call_elements(it), it->datatype, it->ring);
}

static void neighbor_alltoall(struct mpi_call *it)
{
    IN_ANY_MODE(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out_of(it), call_elements(it),
                it->datatype, in_of(it), call_elements(it), it->datatype, it->ring);
}

static int64_t message_start(const struct mpi_call *it, int message)
{
    return (int64_t)message * call_elements(it) * element_extent(it->type);
}

static void put(struct mpi_call *it)
{
    for (int i = 0; i < call_window(it); i++)
        MPI_Put(out_of(it) + message_start(it, i), call_elements(it), it->datatype,
                call_partner(it), it->offset + message_start(it, i), call_elements(it),
                it->datatype, it->window);
}

static void get(struct mpi_call *it)
{
    for (int i = 0; i < call_window(it); i++)
        MPI_Get(in_of(it) + message_start(it, i), call_elements(it), it->datatype, call_partner(it),
                it->offset + message_start(it, i), call_elements(it), it->datatype, it->window);
}

static void accumulate(struct mpi_call *it)
{
    MPI_Accumulate(out_of(it), call_elements(it), it->datatype, call_partner(it), it->offset,
                   call_elements(it), it->datatype, operator_of(it), it->window);
}

static void get_accumulate(struct mpi_call *it)
{
    MPI_Get_accumulate(out_of(it), call_elements(it), it->datatype, in_of(it), call_elements(it),
                       it->datatype, call_partner(it), it->offset, call_elements(it), it->datatype,
                       operator_of(it), it->window);
}

static void fetch_and_op(struct mpi_call *it)
{
    MPI_Fetch_and_op(out_of(it), in_of(it), it->datatype, call_partner(it), it->offset,
                     operator_of(it), it->window);
}

static void compare_and_swap(struct mpi_call *it)
{
    MPI_Compare_and_swap(out_of(it), &it->compare, in_of(it), it->datatype, call_partner(it),
                         it->offset, it->window);
}

#define COLLECTIVE(function) .family = FAMILY_COLLECTIVE, .issue = (function)
#define MESSAGES .family = FAMILY_POINT_TO_POINT
#define ONE_SIDED(function) .family = FAMILY_ONE_SIDED, .sources = FROM_PARTNER, .issue = (function)
#define UPDATES .receivers = TO_FOLLOWERS, .updates = true

/* clang-format off */
#define EACH_OPERATION(ROW) \
    ROW("allreduce", COLLECTIVE(allreduce), .sources = FROM_ALL, .reduces = true) \
    ROW("bcast", COLLECTIVE(bcast), .sources = FROM_ROOT, .receivers = TO_ALL_BUT_ROOT) \
    ROW("allgather", COLLECTIVE(allgather), .sources = FROM_ALL) \
    ROW("alltoall", COLLECTIVE(alltoall), .sources = FROM_ALL, .splits = true) \
    ROW("barrier", COLLECTIVE(barrier), .sources = FROM_NOBODY) \
    ROW("reduce", COLLECTIVE(reduce), .sources = FROM_ALL, .receivers = TO_ROOT, .reduces = true) \
    ROW("reduce_scatter", COLLECTIVE(reduce_scatter), .sources = FROM_ALL, .splits = true, \
        .reduces = true, .counts_vary = true) \
    ROW("reduce_scatter_block", COLLECTIVE(reduce_scatter_block), .sources = FROM_ALL, \
        .splits = true, .reduces = true) \
    ROW("gather", COLLECTIVE(gather), .sources = FROM_ALL, .receivers = TO_ROOT) \
    ROW("scatter", COLLECTIVE(scatter), .sources = FROM_ROOT, .splits = true) \
    ROW("scan", COLLECTIVE(scan), .sources = FROM_LOWER_AND_SELF, .reduces = true) \
    ROW("exscan", COLLECTIVE(exscan), .sources = FROM_LOWER, .reduces = true) \
    ROW("gatherv", COLLECTIVE(gatherv), .sources = FROM_ALL, .receivers = TO_ROOT, \
        .counts_vary = true) \
    ROW("scatterv", COLLECTIVE(scatterv), .sources = FROM_ROOT, .splits = true, \
        .counts_vary = true) \
    ROW("allgatherv", COLLECTIVE(allgatherv), .sources = FROM_ALL, .counts_vary = true) \
    ROW("alltoallv", COLLECTIVE(alltoallv), .sources = FROM_ALL, .splits = true, \
        .counts_vary = true) \
    ROW("alltoallw", COLLECTIVE(alltoallw), .sources = FROM_ALL, .splits = true, \
        .counts_vary = true, .starts_in_bytes = true) \
    ROW("neighbor_allgather", COLLECTIVE(neighbor_allgather), .sources = FROM_NEIGHBOURS) \
    ROW("neighbor_alltoall", COLLECTIVE(neighbor_alltoall), .sources = FROM_NEIGHBOURS, \
        .splits = true) \
    ROW("pingpong", MESSAGES, .sources = FROM_PARTNER, .alternates = true) \
    ROW("sendrecv", MESSAGES, .sources = FROM_LEFT) \
    ROW("exchange", MESSAGES, .sources = FROM_NEIGHBOURS) \
    ROW("rate", MESSAGES, .sources = FROM_PARTNER, .receivers = TO_FOLLOWERS, .windowed = true) \
    ROW("bidirectional", MESSAGES, .sources = FROM_PARTNER, .windowed = true) \
    ROW("partitioned", MESSAGES, .sources = FROM_PARTNER, .receivers = TO_FOLLOWERS, \
        .windowed = true, .partitioned = true) \
    ROW("put", ONE_SIDED(put), .receivers = TO_FOLLOWERS) \
    ROW("get", ONE_SIDED(get), .receivers = TO_LEADERS) \
    ROW("put_bandwidth", ONE_SIDED(put), .receivers = TO_FOLLOWERS, .windowed = true) \
    ROW("get_bandwidth", ONE_SIDED(get), .receivers = TO_LEADERS, .windowed = true) \
    ROW("accumulate", ONE_SIDED(accumulate), UPDATES, .reduces = true) \
    ROW("get_accumulate", ONE_SIDED(get_accumulate), UPDATES, .reduces = true, .fetches = true) \
    ROW("fetch_and_op", ONE_SIDED(fetch_and_op), UPDATES, .reduces = true, .fetches = true, \
        .is_atomic = true) \
    ROW("compare_and_swap", ONE_SIDED(compare_and_swap), UPDATES, .fetches = true, \
        .is_atomic = true) \
    ROW("init", .family = FAMILY_START)
/* clang-format on */

#define NAME_OF(name, ...) name,
#define ROW_OF(name, ...) {__VA_ARGS__},
const char *const OPERATION_NAMES[] = {EACH_OPERATION(NAME_OF) NULL};
const struct mpi_operation OPERATIONS[] = {EACH_OPERATION(ROW_OF)};
