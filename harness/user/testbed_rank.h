/* A wrapper's part on a testbed. MPI starts and ends slowly there, on shared cores and through slow
 * links, so the wrapper keeps the program's own time apart from that. */
#ifndef HARNESS_USER_TESTBED_RANK_H
#define HARNESS_USER_TESTBED_RANK_H

#include "harness/user/program_watch.h"
#include "harness/user/wrapper_orders.h"

/* One moment, and the times that the rank's threads had until then. */
struct rank_moment {
    double seconds, ran_seconds, waited_seconds;
};

struct testbed_rank {
    struct arena *arena;
    struct testbed_plan plan;
    int threads;
    uid_t user; /* these two are the ids outside, which the program gets back */
    gid_t group;
    struct program_watch *watch;
    struct rank_moment started, finalized;
    struct emulated_rank result;
};

/* Moves the caller, which must be one thread, to the rank's node. NULL if that fails. */
struct testbed_rank *testbed_rank_join(struct arena *arena, const char *folder, int rank,
                                       const struct wrapper_orders *orders, struct error *error);
/* Just before the program starts. */
void testbed_rank_follow(struct testbed_rank *rank, struct program_watch *watch, double start);
/* Takes a note that only a testbed's ranks send. Its further bytes are read from the connection. */
void testbed_rank_take_note(struct testbed_rank *rank, struct note note, int connection);
/* Once the program has ended, and the watch has taken its last sample. */
struct emulated_rank *testbed_rank_finish(struct testbed_rank *rank, double wall_seconds);

#endif
