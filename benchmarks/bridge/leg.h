/* One leg of a bridge, measured alone. Gateway i has a link to rank i of the source and the sink.
 */
#ifndef BENCHMARKS_BRIDGE_LEG_H
#define BENCHMARKS_BRIDGE_LEG_H

#include "benchmarks/bounds/medium.h"

#define LATENCY_BYTES 8

enum { SOURCE, GATEWAY, SINK };
enum { NEAR, FAR, LEGS };

extern const char *const LEG_NAMES[LEGS];

/* Whether the job shares memory with the one before it. */
bool bridge_shares_memory(const struct params *params, int job);

struct leg {
    struct medium medium; /* only its `like` and its probes' places, where `is_bare` is false */
    bool is_bare;
    int64_t bundle; /* the messages that one write carries */
    struct traffic one_byte, trips;
    int trip_probe;
};

/* A shaped link lets a burst through after each pause, which only a long sample makes small. */
double leg_min_sample_seconds(const struct params *params);
/* What the probes of both legs add to the traffic's buffers. */
double legs_memory_bytes(const struct context *context);
/* Collective. `side` is NEAR or FAR, and `like` is the traffic from the source to the sink. */
bool leg_connect(struct leg *leg, int side, const struct context *context,
                 const struct traffic *like, struct operations *operations, struct error *error);
/* The least time for a message from each source, and what limits it. The caller sets the amount. */
struct work leg_work(const struct leg *leg, const struct timings *timings);
/* Accepts a zeroed struct. */
void leg_release(struct leg *leg);

#endif
