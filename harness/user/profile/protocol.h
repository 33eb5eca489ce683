/* What passes between headroom and libheadroom-profile.so, which is this folder. The library is
 * preloaded into a user's code, so it links with nothing but libc, and not even with MPI. */
#ifndef HARNESS_USER_PROFILE_PROTOCOL_H
#define HARNESS_USER_PROFILE_PROTOCOL_H

#include "harness/api/call_kind.h"

#include <stdbool.h>
#include <stdint.h>

#define PROFILE_LIBRARY "libheadroom-profile.so"
/* In a program, this variable names the local socket of the rank's wrapper. Each note is one
 * connection, and the wrapper answers with one byte: 0 for no, or else the ranks that share a core.
 */
#define PROFILE_SOCKET_VARIABLE "HEADROOM_PROFILE_SOCKET"
/* Only on a testbed: a file that the ranks make, and in which they meet. */
#define PROFILE_MEETING_VARIABLE "HEADROOM_TESTBED_MEETING"
#define MAX_TRAFFIC_GROUPS 128
#define MAX_FUNCTION_NAME 40
/* Class 0 is the size 0, and class n has the sizes up to 2^(n - 1). */
#define SIZE_CLASSES 48

enum note_kind {
    NOTE_OTHER_MPI, /* the process has started an MPI library that this one cannot read */
    NOTE_STARTED,   /* MPI_Init has ended in a world of `value` ranks. Is it to be profiled? */
    NOTE_MARK,      /* MPI_Pcontrol has started the counting if `value` is 1, or stopped it */
    NOTE_TOTALS,    /* `value` bytes of struct profile_totals follow */
    /* These come only on a testbed. */
    NOTE_STARTING,  /* MPI_Init was called, at `value` nanoseconds of clock_seconds() */
    NOTE_LINKS,     /* all ranks stand still, before the span if `value` is 0, or else after it */
    NOTE_SPAN,      /* `value` bytes of struct rank_span follow */
    NOTE_FINALIZED, /* MPI_Finalize has ended */
};

/* What a rank did on a testbed, from the end of MPI_Init to the start of MPI_Finalize. */
struct rank_span {
    double seconds;
    double compute_seconds, mpi_seconds; /* processor time of all its threads, without waiting */
    double turns;                        /* how often it sent a message after it had waited */
};

struct note {
    int64_t kind, value;
};

/* The calls of one function and size, on all ranks. */
struct total_row {
    char name[MAX_FUNCTION_NAME];
    enum call_kind kind;
    int64_t max_bytes;
    double calls, bytes, seconds, messages, message_bytes, fastest_seconds, least_seconds;
};

/* One block: this header, the rows, each rank's seconds outside MPI, and the traffic map's bytes.
 * The members are those of struct profile. */
struct profile_totals {
    int64_t row_count, ranks, ranks_per_group, groups, nodes;
    double seconds, busiest_seconds, slice_seconds, off_node_share;
    double call_overhead_seconds; /* on the rank where that is longest */
    double marking_seconds;       /* the same, for MPI_Pcontrol */
    double gather_seconds;        /* that it took to make these totals */
    bool is_marked;
    bool has_lost_calls; /* a call was left by an exception or a jump, and later ones were missed */
    struct total_row rows[];
};

static inline int64_t profile_totals_bytes(const struct profile_totals *totals)
{
    return (int64_t)sizeof *totals + totals->row_count * (int64_t)sizeof *totals->rows +
           (totals->ranks + totals->groups * totals->groups) * (int64_t)sizeof(double);
}

/* A kernel's worker finds this under the name below. */
struct profile_controls {
    void (*watch)(int ranks_per_core); /* once, before the kernel makes any request */
    void (*start)(void);
    /* Collective, after so many calls of `run`. The first rank gets a block to free, and the others
     * NULL. */
    struct profile_totals *(*finish)(double operations);
    /* On a testbed; see emulation.h. */
    void (*pause)(void);
    void (*meet)(void);
    void (*open_span)(void);
    struct rank_span (*close_span)(void);
};
#define PROFILE_CONTROLS_SYMBOL "headroom_profile_controls"

#endif
