/* Which cells go where when a field moves from the boxes of one layout to those of another, halos
 * included. The same code fills halos, wraps a periodic domain and gathers a coarse level. */
#ifndef KERNELS_MULTIGRID_HALO_PATTERN_H
#define KERNELS_MULTIGRID_HALO_PATTERN_H

#include "kernels/multigrid/layout.h"

/* What the cycle moves between the passes of a level. */
enum move {
    MOVE_U_HALO,
    MOVE_F_HALO,
    MOVE_DOWN, /* the restricted residual, from the shadow to the next level */
    MOVE_UP,   /* the next level's solution, into the shadow */
    MOVE_COUNT
};

struct piece {
    int peer; /* the rank at the other end */
    int from_worker, to_worker;
    struct region region; /* where it lands */
    int64_t shift[AXES];  /* where it comes from, less where it lands */
};

/* Both ends list the pieces of a message in the same order. */
struct pieces {
    struct piece *items; /* by peer */
    int64_t count;
};

struct route {
    struct pieces out; /* to other ranks */
    struct pieces in;  /* from any rank, this one too */
};

struct route route_of(const struct layout *levels, int level, enum move move, int rank,
                      int threads);
/* The same, with nothing `in`. */
struct route route_out_of(const struct layout *levels, int level, enum move move, int rank,
                          int threads);
void route_release(struct route *route);
int64_t pieces_cells(const struct pieces *pieces, int but_peer);
/* The cells of the message that starts at piece *first, which then moves to the next message. */
int64_t pieces_next_message(const struct pieces *pieces, int64_t *first);

#endif
