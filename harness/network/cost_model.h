/* Prices a kernel's plan on a network. docs/networks.md has the model. */
#ifndef HARNESS_NETWORK_COST_MODEL_H
#define HARNESS_NETWORK_COST_MODEL_H

#include "common/phase.h"
#include "harness/network/network.h"

struct cost_model {
    double link_seconds;    /* the latency of one link */
    double message_seconds; /* that a rank spends on each message that it sends or receives */
    int64_t packet_payload, packet_header; /* bytes; a payload of 0 for no framing */
    double work_seconds;                   /* of one unit of the plan's work */
};

/* The cost of one level, or of one transfer. */
struct level_cost {
    double compute_seconds, exchange_seconds, wait_seconds;
    double messages, bytes;
    double hops; /* the links of all messages' routes */
    int max_hops;
};

struct plan_cost {
    double seconds;
    double work;
    int levels;
    int64_t transfers;
    struct level_cost level_costs[MAX_LEVELS];
    double *link_bytes; /* the payload of each link; only if the caller has set it, zeroed */
};

typedef void plan_writer(const void *subject, const int *node_of_rank,
                         const struct plan_reader *reader);

/* `node_of_rank` has each rank's node. */
void plan_cost(struct plan_cost *cost, const struct network *network, const int *node_of_rank,
               int ranks, const struct cost_model *model, plan_writer *write, const void *subject);

#endif
