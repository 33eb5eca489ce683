/* MPI's own operations, as the OSU micro-benchmarks define them, with data that can be checked. In
 * those between pairs, rank i of the first half goes with rank i of the second. */
#ifndef KERNELS_OPERATIONS_OPERATIONS_H
#define KERNELS_OPERATIONS_OPERATIONS_H

#include "kernels/traffic/data_state.h"
#include "transports/group.h"

#define WINDOW_MESSAGES 64

/* Who gets whose data. */
enum flow {
    FLOW_NONE,
    FLOW_SUM,
    FLOW_FROM_ROOT,
    FLOW_GATHER,
    FLOW_SCATTER,
    FLOW_UP,
    FLOW_DOWN,
    FLOW_BOTH
};

struct mpi_call;

struct mpi_operation {
    enum flow flow;
    int messages;   /* that one call moves one way between a pair; 0 for a collective */
    bool one_sided; /* the second half's buffer is a window */
    void (*run)(const struct mpi_call *call);
};

enum { OPERATION_COUNT = 9 };
/* The names end with NULL. */
extern const char *const OPERATION_NAMES[OPERATION_COUNT + 1];
extern const struct mpi_operation OPERATIONS[OPERATION_COUNT];

/* One rank's arguments to an operation. The caller sets the members up to `in`, with buffers of
 * call_buffer_bytes. */
struct mpi_call {
    const struct mpi_operation *operation;
    struct group group;
    int bytes;
    enum data_state data;
    struct cold_pool pool;
    unsigned char *out, *in;

    MPI_Win window;
    bool has_window;
    uint64_t round;
    int64_t offset; /* of the next call's data, in both buffers and in the window */
};

/* From one message of a window to the next. As in OSU, reused data is one buffer for all of them.
 */
static inline int64_t call_stride(const struct mpi_call *call)
{
    return call->data == DATA_REUSED ? 0 : call->bytes;
}

/* The bytes that one call reads, or with `in` those that it writes. */
int64_t call_bytes(const struct mpi_call *call, bool in);
/* The size of that buffer, with its pool for cold data. */
int64_t call_buffer_bytes(const struct mpi_call *call, bool in);
bool call_sends(const struct mpi_call *call);
bool call_receives(const struct mpi_call *call);

/* Something that moves a call's data from `out`: the operation itself, or a probe in its place. */
struct call_runner {
    void (*run)(void *state);
    void *state;
    unsigned char *out;
};

/* Whether barriers keep the repetitions apart. Collectives would otherwise overlap, and fresh data
 * must be written between them. */
bool call_runs_apart(const struct mpi_call *call);
/* Collective: repeats the runner with the data in the call's state. If the repetitions run apart,
 * returns their time without the barriers and the writing. */
double call_repeat(struct mpi_call *call, const struct call_runner *runner, int64_t iterations);

/* These four are collective. Resetting makes new data, and poisons the input. */
void call_open(struct mpi_call *call);
void call_reset(struct mpi_call *call);
int64_t call_wrong_bytes(const struct mpi_call *call);
void call_close(struct mpi_call *call);

#endif
