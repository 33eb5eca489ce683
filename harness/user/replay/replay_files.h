/* The files that pass between the supervisor and a replay. */
#ifndef HARNESS_USER_REPLAY_REPLAY_FILES_H
#define HARNESS_USER_REPLAY_REPLAY_FILES_H

#include "common/codec.h"

#define REPLAY_COMMAND "replay" /* the argument of headroom-simgrid after the folder */
#define REPLAY_ORDERS_FILE "replay.json"
#define REPLAY_RESULT_FILE "replayed.json"
#define SIMGRID_ENVELOPE_BYTES 16 /* that it adds to each message */

/* Non-blocking collectives need a second simulated process for each rank; see smpi/player.h. */
struct replay_orders {
    const char *trace_folder;
    int ranks, links;
    int64_t largest_bytes; /* that any step needs */
    int64_t packet_payload, packet_header, eager_limit, rendezvous_trips;
    bool follows_mpich;
};

/* The calls of one function and size, as in struct call_size. */
struct replayed_calls {
    const char *name;
    int64_t max_bytes;
    double seconds, fastest_seconds, least_seconds;
};

/* The times are the longest of any rank. */
struct replay_result {
    double seconds;                 /* from MPI_Init to MPI_Finalize */
    double counted_seconds;         /* the part of that which the profile covers */
    struct numbers compute_seconds; /* each rank's, within that part */
    struct numbers link_bytes;      /* by link */
    struct replayed_rows LIST(struct replayed_calls) calls;
};

extern const struct codec REPLAY_ORDERS_CODEC, REPLAY_RESULT_CODEC;

#endif
