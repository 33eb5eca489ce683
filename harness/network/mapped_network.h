/* A case on its network: the network that its keys name, and the node of each rank. */
#ifndef HARNESS_NETWORK_MAPPED_NETWORK_H
#define HARNESS_NETWORK_MAPPED_NETWORK_H

#include "harness/api/benchmark.h"
#include "harness/network/cost_model.h"

/* What a benchmark gives so as to run on a model or a simulation, and to get the links' bound as
 * its peak. All are pure functions of the resolved keys. */
struct schedule {
    double (*amount)(const json_t *params);
    const char *unit;
    void (*grid)(const json_t *params, int sides[3]); /* of the ranks, the first running fastest */
    plan_writer *plan;                                /* its subject is the keys */
    plan_writer *min; /* what any algorithm must send, as one transfer */
    /* Makes them those of one rank with about one rank's share. */
    void (*shrink)(json_t *params);
    /* Optional: the key whose value `auto` stands for the best of these; and the value of it whose
     * messages are MPI's own choice, so that the plan is only a guess. */
    const char *choice_key;
    const char *const *choices;
    const char *guessed;
    int max_ranks;
};

struct mapped_network {
    struct network network;
    int *node_of_rank; /* by member of the team */
    int members;
};

/* The network alone, with no routes around failures yet. Release the stage either way. */
bool mapped_network_open(struct mapped_network *mapped, const json_t *params, struct error *error);
/* Finds the routes, and seats the ranks of one job. */
void mapped_network_map_ranks(struct mapped_network *mapped, const struct benchmark *benchmark,
                              const json_t *params);
void mapped_network_release(struct mapped_network *mapped);

/* The time of the least traffic on its busiest link. */
struct work mapped_network_bound(const struct mapped_network *mapped,
                                 const struct schedule *schedule, const json_t *params);
/* For a record's details: its parts, any cost, and each level's hops. */
json_t *mapped_network_details(const struct mapped_network *mapped, const json_t *params,
                               const struct plan_cost *cost);

#endif
