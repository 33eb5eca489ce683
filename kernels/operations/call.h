/* One rank's part in one of MPI's operations. An operation is a row that says who gets whose data.
 * The buffers' layout, the check and the bound all follow from that row. */
#ifndef KERNELS_OPERATIONS_CALL_H
#define KERNELS_OPERATIONS_CALL_H

#include "kernels/traffic/data_state.h"
#include "transports/group.h"

/* Persistent collectives and partitioned messages came with MPI 4. Open MPI 5 has both. */
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAS_MPI_4 1
#else
#define HAS_MPI_4 0
#endif

enum family { FAMILY_COLLECTIVE, FAMILY_POINT_TO_POINT, FAMILY_ONE_SIDED, FAMILY_START };

/* Whose data a receiver gets. Rank i of the first half, a leader, is the partner of rank i of the
 * second half, its follower. Left and neighbours are meant on a ring of all ranks. */
enum sources {
    FROM_NOBODY,
    FROM_ALL,
    FROM_ROOT,
    FROM_PARTNER,
    FROM_LEFT,
    FROM_NEIGHBOURS,
    FROM_LOWER,
    FROM_LOWER_AND_SELF
};
enum receivers { TO_ALL, TO_ROOT, TO_ALL_BUT_ROOT, TO_LEADERS, TO_FOLLOWERS };

struct mpi_call;

struct mpi_operation {
    enum family family;
    enum sources sources;
    enum receivers receivers;
    bool splits;          /* a sender has another block of data for each receiver */
    bool reduces;         /* the sources' blocks are combined into one */
    bool counts_vary;     /* the blocks may differ in size */
    bool starts_in_bytes; /* MPI takes the blocks' starts in bytes, not in elements */
    bool windowed;        /* one call moves a whole window of messages */
    bool alternates;      /* a follower answers only after it has received */
    bool partitioned;     /* the window is the partitions of one message */
    bool updates;         /* the target's old data enters the result, or is compared */
    bool fetches;         /* the leader gets the target's old data */
    bool is_atomic;       /* it works on a single element */
    /* Makes the MPI call of a collective or a one-sided operation. */
    void (*issue)(struct mpi_call *call);
};

/* These are in the order of their keys' choices. */
enum call_mode { MODE_BLOCKING, MODE_NONBLOCKING, MODE_PERSISTENT };
enum element_type { TYPE_CHAR, TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE, TYPE_STRIDED };
enum reduction { REDUCTION_SUM, REDUCTION_MAX, REDUCTION_MIN };
enum window_sync { SYNC_FLUSH, SYNC_LOCK, SYNC_FENCE, SYNC_POST_START };

/* The blocks of one buffer, in elements, as MPI's calls take them. */
struct blocks {
    int count;
    int *sizes;
    int *starts; /* only where the counts may vary */
};

/* One message of a point-to-point operation. The messages of a step are in flight together. */
struct mpi_message {
    bool sends;
    bool is_reply; /* it ends a one-way window, and carries no data */
    bool ends_step;
    int peer;
    int64_t start; /* bytes into its buffer */
};

/* The caller sets the first group of members, with buffers of call_buffer_bytes. */
struct mpi_call {
    const struct mpi_operation *operation;
    struct group group;
    int bytes; /* of data in one block; with skewed counts, their mean */
    enum element_type type;
    enum reduction reduction;
    enum call_mode mode;
    enum window_sync sync;
    int window_messages;
    bool is_skewed, rotates_root;
    enum data_state data;
    struct cold_pool pool;
    unsigned char *out, *in;

    int root;
    uint64_t round;  /* each reset makes new data */
    int64_t offset;  /* of the next call's data, in both buffers and in the window */
    int64_t compare; /* the element that compare_and_swap expects to find */
    char reply[4];
    struct blocks out_blocks, in_blocks;
    struct mpi_message *messages;
    int message_count;

    /* MPI's own objects. */
    bool is_open;
    MPI_Datatype datatype, *datatypes; /* alltoallw takes one for each rank */
    MPI_Comm ring;
    MPI_Win window;
    MPI_Group partner;
    MPI_Request *requests;
    MPI_Status *statuses;
};

/* The bytes of data in an element, and from one element to the next. */
int element_bytes(enum element_type type);
int element_extent(enum element_type type);

static inline bool call_leads(const struct mpi_call *call)
{
    return call->group.rank < call->group.size / 2;
}

static inline int call_partner(const struct mpi_call *call)
{
    return (call->group.rank + call->group.size / 2) % call->group.size;
}

static inline int call_elements(const struct mpi_call *call)
{
    return call->bytes / element_bytes(call->type);
}

/* The messages that one call moves one way between a pair. */
static inline int call_window(const struct mpi_call *call)
{
    return call->operation->windowed ? call->window_messages : 1;
}

/* The operations that one call counts as: each message of a window, or each half of a round trip.
 */
static inline int call_operations(const struct mpi_call *call)
{
    return call->operation->alternates ? 2 : call_window(call);
}

bool call_has_root(const struct mpi_operation *operation);
bool call_sends(const struct mpi_call *call);
bool call_receives(const struct mpi_call *call);
int call_neighbours(const struct mpi_call *call);
/* The left neighbour is number 0. */
int call_neighbour(const struct mpi_call *call, int number);
/* The rank that fills a block of `in`, and the one that a block of a split `out` is for. */
int call_source(const struct mpi_call *call, int block);
int call_destination(const struct mpi_call *call, int block);
/* Whether a window's messages have separate buffers. As in OSU, reused data has one for all. */
bool call_separates_messages(const struct mpi_call *call);

/* The room for what one call reads, or with `in` for what it writes. */
int64_t call_bytes(const struct mpi_call *call, bool in);
/* The size of that buffer, with its pool for cold data. */
int64_t call_buffer_bytes(const struct mpi_call *call, bool in);
/* Chooses the place in the buffers and the root for the next call. Only the start of each buffer is
 * checked, so the last call of a sample goes there. */
void call_advance(struct mpi_call *call, bool is_last);

/* Fills in the blocks and the messages. call_free_layout accepts a zeroed struct. */
void call_lay_out(struct mpi_call *call);
void call_free_layout(struct mpi_call *call);

#endif
