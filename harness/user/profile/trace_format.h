/* A trace is one rank's MPI calls in order, with its own time between them. The library writes it,
 * and harness/user/replay/ plays it under SimGrid. It never outlives the run that made it.
 *
 * A file has the header, the functions' names, the groups, the steps and then the numbers. */
#ifndef HARNESS_USER_PROFILE_TRACE_FORMAT_H
#define HARNESS_USER_PROFILE_TRACE_FORMAT_H

#include "common/numbers.h"
#include "harness/user/profile/protocol.h"

/* With these set, each rank writes a trace: the folder, the threads that a rank may use, and the
 * nodes of the forecast. */
#define TRACE_FOLDER_VARIABLE "HEADROOM_TRACE_FOLDER"
#define TRACE_THREADS_VARIABLE "HEADROOM_TRACE_THREADS"
#define TRACE_NODES_VARIABLE "HEADROOM_TRACE_NODES"
#define TRACE_FILE "trace-%d" /* with the rank */
/* A rank that meets what cannot be replayed writes the reason here, and ends at once. */
#define TRACE_REFUSAL_FILE "refusal"

#define MAX_TRACE_BYTES GIBI /* of all ranks, each of which gets an equal part */

enum step_kind {
    STEP_NOTHING,
    STEP_MARK, /* `peer` is the level of MPI_Pcontrol */
    STEP_WAIT,
    STEP_SEND,
    STEP_SYNCHRONOUS_SEND,
    STEP_BUFFERED_SEND,
    STEP_RECEIVE,
    /* The rest are collectives. */
    STEP_BARRIER,
    STEP_BCAST,
    STEP_REDUCE,
    STEP_ALLREDUCE,
    STEP_SCAN,
    STEP_GATHER,
    STEP_GATHERV,
    STEP_ALLGATHER,
    STEP_ALLGATHERV,
    STEP_SCATTER,
    STEP_SCATTERV,
    STEP_ALLTOALL,
    STEP_ALLTOALLV,
    STEP_REDUCE_SCATTER,
};

#define NO_SLOT (-1)
#define NO_TALLY UINT16_MAX

struct step {
    double compute_seconds; /* since the step before */
    uint8_t kind;
    bool starts_call;
    uint16_t tally; /* of the profile: the function times SIZE_CLASSES, plus the size's class */
    int32_t slot;   /* in which the step is under way until a STEP_WAIT; with NO_SLOT, it blocks */
    int32_t peer;   /* in MPI_COMM_WORLD; of a collective, the root within its group */
    /* A message's channel stands for its communicator and its tag, and is even. A collective
     * has the number of its group here. */
    int32_t channel;
    int32_t bytes; /* for one peer */
    /* Where sizes vary, this many numbers come before the bytes sent to each member of the group.
     * The bytes received from each follow those. */
    int32_t sizes;
};

/* The members of any number of communicators. */
struct traced_group {
    uint64_t hash;   /* the same on all of them */
    int64_t members; /* the place of their ranks among the numbers */
    int32_t size;
    bool has_blocking, has_nonblocking; /* collectives */
};

struct function_name {
    char text[MAX_FUNCTION_NAME];
};

struct trace_header {
    int64_t function_count, group_count, step_count, number_count;
    int64_t slots, largest_bytes;         /* the most that any step needs */
    double operations;                    /* the calls of a kernel's `run`; 1 for a program */
    double before_seconds, after_seconds; /* before MPI_Init, and after MPI_Finalize */
    double sleep_seconds;   /* the part of the steps' time with no processor at work */
    double polling_seconds; /* between polls that failed, which no step has */
    int64_t marking_ranks;  /* that called MPI_Pcontrol: 0 or 1 in a file */
    bool has_nonblocking_collectives;
    bool has_late_waits; /* see requests_add_late_waits */
    bool has_choices;    /* a wildcard or a wait for any request chose by the order of arrival */
};

static inline int64_t trace_bytes(const struct trace_header *header)
{
    return (int64_t)sizeof *header +
           header->function_count * (int64_t)sizeof(struct function_name) +
           header->group_count * (int64_t)sizeof(struct traced_group) +
           header->step_count * (int64_t)sizeof(struct step) +
           header->number_count * (int64_t)sizeof(int32_t);
}

#endif
