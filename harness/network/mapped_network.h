/* A case on its network: the network that its keys name, and the node of each rank. */
#ifndef HARNESS_NETWORK_MAPPED_NETWORK_H
#define HARNESS_NETWORK_MAPPED_NETWORK_H

#include "harness/api/benchmark.h"
#include "harness/network/cost_model.h"

/* What a benchmark gives so as to run on a model or a simulation, and to get the links' bound as
 * its peak. All are pure functions of the resolved keys. */
struct schedule {
    double (*amount)(const struct params *params);
    const char *unit;
    void (*grid)(const struct params *params,
                 int sides[3]); /* of the ranks, the first running fastest */
    plan_writer *plan;          /* it gets the case's keys as its subject */
    plan_writer *min;           /* what any algorithm must send, as one transfer */
    /* Changes the keys into those of a case for one rank, with about one rank's share of the work.
     */
    void (*shrink)(struct params *params);
    /* Optional. With the value `auto` for `choice_key`, the model takes the best of `choices`. With
     * the value `guessed`, MPI picks the messages, so the plan is only a guess. */
    const char *choice_key;
    const char *const *choices;
    const char *guessed;
    int max_ranks;
    double testbed_rate; /* in `unit`: what two ordinary cores compute, messages aside */
};

bool schedule_is_guessed(const struct schedule *schedule, const char *choice);

struct mapped_network {
    struct network network;
    int *node_of_rank; /* by member of the team */
    int members;
};

/* Builds the network, with no routes around failures yet. Release it even if this fails. */
bool mapped_network_open(struct mapped_network *mapped, const struct params *params,
                         struct error *error);
/* Finds the routes, and maps the ranks of one job to nodes. */
void mapped_network_map_ranks(struct mapped_network *mapped, const struct benchmark *benchmark,
                              const struct params *params);
void mapped_network_release(struct mapped_network *mapped);

/* Prices the plan, or for `auto` the best of the choices. Returns the choice that won, or NULL
 * where there was none to make. */
const char *mapped_network_price(struct plan_cost *best, const struct mapped_network *mapped,
                                 const struct schedule *schedule, const struct params *params,
                                 const struct cost_model *model);
/* The bound: the time that the minimum traffic takes on its busiest link. */
struct work mapped_network_bound(const struct mapped_network *mapped,
                                 const struct schedule *schedule, const struct params *params);
/* For a record's details: its parts, any cost, and each level's hops. */
struct network_details *mapped_network_details(struct arena *arena,
                                               const struct mapped_network *mapped,
                                               const struct params *params,
                                               const struct plan_cost *cost);
/* Both lists are by link, and the second may be NULL. */
struct link_loads network_link_loads(struct arena *arena, const struct network *network,
                                     const double *bytes, const double *wire_bytes);

#endif
