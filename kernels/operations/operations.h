/* MPI's own operations, as the OSU micro-benchmarks define them, with data that can be checked. In
 * those between pairs, rank i of the first half goes with rank i of the second. */
#ifndef KERNELS_OPERATIONS_OPERATIONS_H
#define KERNELS_OPERATIONS_OPERATIONS_H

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

/* The caller sets the members up to `in`, with buffers of call_bytes. */
struct mpi_call {
    const struct mpi_operation *operation;
    struct group group;
    int bytes;
    unsigned char *out, *in;

    MPI_Win window;
    bool has_window;
    uint64_t round;
};

int64_t call_bytes(const struct mpi_call *call, bool in);
bool call_receives(const struct mpi_call *call);

/* These four are collective. Resetting makes new data, and poisons the input. */
void call_open(struct mpi_call *call);
void call_reset(struct mpi_call *call);
int64_t call_wrong_bytes(const struct mpi_call *call);
void call_close(struct mpi_call *call);

#endif
