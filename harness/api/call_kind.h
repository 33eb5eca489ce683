/* The kinds of MPI function that a profile tells apart. */
#ifndef HARNESS_API_CALL_KIND_H
#define HARNESS_API_CALL_KIND_H

enum call_kind {
    CALL_TRANSFER,   /* it starts, receives or completes messages, or synchronises a window */
    CALL_POLL,       /* the same, but it is repeated until it succeeds, so its count is chance */
    CALL_COLLECTIVE, /* a blocking one */
    CALL_OTHER,      /* of files, communicators and windows */
};

#endif
