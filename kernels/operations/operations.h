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

struct exercise;

struct mpi_operation {
    enum flow flow;
    int messages;   /* that one call moves one way between a pair; 0 for a collective */
    bool one_sided; /* the second half's buffer is a window */
    void (*call)(const struct exercise *exercise);
};

enum { OPERATION_COUNT = 9 };
/* The names end with NULL. */
extern const char *const OPERATION_NAMES[OPERATION_COUNT + 1];
extern const struct mpi_operation OPERATIONS[OPERATION_COUNT];

/* The caller sets the members up to `in`, with buffers of exercise_bytes. */
struct exercise {
    const struct mpi_operation *operation;
    struct group group;
    int bytes;
    unsigned char *out, *in;

    MPI_Win window;
    bool has_window;
    uint64_t round;
};

int64_t exercise_bytes(const struct exercise *exercise, bool in);
bool exercise_receives(const struct exercise *exercise);

/* These four are collective. Resetting makes new data, and poisons the input. */
void exercise_open(struct exercise *exercise);
void exercise_reset(struct exercise *exercise);
int64_t exercise_wrong_bytes(const struct exercise *exercise);
void exercise_close(struct exercise *exercise);

#endif
