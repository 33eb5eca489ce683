/* Which cells go where when a field moves from the boxes of one layout to those of another, halos
 * included. The same code fills halos, wraps a periodic domain and gathers a coarse level. */
#ifndef KERNELS_MULTIGRID_HALO_PATTERN_H
#define KERNELS_MULTIGRID_HALO_PATTERN_H

#include "kernels/multigrid/layout.h"

/* What the cycle exchanges between the passes of a level. */
enum exchange_kind {
    EXCHANGE_U_HALO,
    EXCHANGE_BLACK_HALO, /* of u: all that second-order sweeps read if no residual follows them */
    EXCHANGE_F_HALO,
    EXCHANGE_DOWN, /* the restricted residual, from the coarsened boxes to the next level */
    EXCHANGE_UP,   /* the next level's solution, into the coarsened boxes */
    EXCHANGE_COUNT
};

struct piece {
    int peer; /* the rank at the other end */
    int from_worker, to_worker;
    struct region region; /* where it lands */
    int64_t shift[AXES];  /* source minus destination, across a periodic wall */
    bool only_black;      /* then the region's sides are even */
};

static inline int64_t piece_cells(const struct piece *piece)
{
    return region_cells(&piece->region) >> piece->only_black;
}

/* Both ends list the pieces of a message in the same order. */
struct pieces {
    struct piece *items; /* by peer */
    int64_t count;
};

struct halo_pattern {
    struct pieces out; /* to other ranks */
    struct pieces in;  /* from any rank, this one too */
};

struct halo_pattern halo_pattern_of(const struct layout *levels, int level,
                                    enum exchange_kind exchange, int rank, int threads);
/* The same, but it leaves `in` empty. */
struct halo_pattern halo_pattern_of_sends(const struct layout *levels, int level,
                                          enum exchange_kind exchange, int rank, int threads);
void halo_pattern_release(struct halo_pattern *pattern);
int64_t pieces_cells(const struct pieces *pieces, int except_peer);
/* The cells of the message that starts at piece *first, which then moves to the next message. */
int64_t pieces_next_message(const struct pieces *pieces, int64_t *first);

#endif
