/* The two sides of --against can share the cores of one host sample by sample, so that the host's
 * changes of speed hit both alike. Both jobs are alive, and the one that lacks the baton sleeps.
 * The baton is a small file that the gate and every worker map. */
#ifndef HARNESS_MEASURE_BATON_H
#define HARNESS_MEASURE_BATON_H

#include "harness/api/team.h"

#include <stdatomic.h>

#define BATON_FILE "baton"

struct sampling {
    int64_t samples, iterations; /* in each sample */
};

struct baton_state {
    _Atomic uint32_t passes;       /* the side that started first holds it while this is even */
    struct sampling wishes[2];     /* of each side, in that order */
    _Atomic bool has_busy_threads; /* a side cannot sleep, so it would disturb the other */
};

/* A zeroed baton does nothing. */
struct baton {
    struct baton_state *state;
    int place;                               /* 0 for the side that started first */
    uint32_t held;                           /* the count of passes with which this side holds it */
    double waited_seconds, runqueue_seconds; /* the second is the part in which it could have run */
};

/* The gate creates the file, and the workers find it. Returns NULL on failure. */
struct baton_state *baton_map(const char *path, bool creates, struct error *error);
void baton_unmap(struct baton_state *state);
/* For the gate, once a side has ended: the other waits no more. */
void baton_drop(struct baton_state *state);
/* For the gate: waits for at most that time, and returns whether the first side has passed it. */
bool baton_was_passed(struct baton_state *state, double seconds);

/* These are collective. Once a side is ready to take samples, it takes the baton and agrees with
 * the other on their number, and on their length unless one side is far slower. It passes the baton
 * after each sample, which returns when the other side has taken one. */
struct baton baton_take(const char *path, struct team *team);
struct sampling baton_agree(struct baton *baton, struct team *team, struct sampling own);
void baton_pass(struct baton *baton, struct team *team);
/* Whether the other side was there for every sample so far. */
bool baton_is_shared(const struct baton *baton);

#endif
