/* A player is the simulated process that plays one rank's trace. SimGrid runs all of them in one
 * real process, and one at a time, so they share memory and need no locks.
 *
 * SimGrid's non-blocking collectives send from every rank to every other, as no real library does.
 * So each rank that needs them has a second player on its node, its deputy, which makes the
 * blocking call in the background. */
#ifndef HARNESS_USER_REPLAY_SMPI_PLAYER_H
#define HARNESS_USER_REPLAY_SMPI_PLAYER_H

#include "harness/user/replay/smpi/messages.h"
#include "harness/user/replay/trace_file.h"

#include <mpi.h>
#include <simgrid/barrier.h>

struct call_times {
    double seconds, fastest_seconds, least_seconds;
    bool was_called;
};

/* What all players share. */
struct replay {
    struct arena arena;
    struct replay_orders orders;
    struct replay_result result;
    sg_bar_t barrier; /* which takes no simulated time */
    struct messages messages;
    void *sent, *received; /* buffers whose contents do not matter */
    int *zeros;            /* displacements in them */
    MPI_Op no_arithmetic;
    struct call_times *times;                        /* by tally */
    const char *algorithms[STEP_REDUCE_SCATTER + 1]; /* that were last chosen */
};

struct player {
    struct replay *replay;
    struct endpoint endpoint;
    bool is_deputy;
    struct trace_file trace;
    MPI_Comm *comms; /* by group of the trace */
};

/* collectives.c. All players call the first, which also lets SimGrid get to know each group. */
void player_make_comms(struct player *player);
void player_collective(struct player *player, const struct step *step);

/* trees.c. A barrier, scan, broadcast, reduction, gather or scatter. */
void player_pass_tree(struct player *player, const struct step *step);

/* player.c. Plays the whole trace, and adds its times to the shared result. */
void player_play(struct player *player);

#endif
