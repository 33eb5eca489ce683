#include "benchmarks/bridge/bridge.h"

#include "harness/network/network.h"

/* Each rank has a node of its own, but all ranks at the two ends of an shm leg share one. A network
 * of two nodes is a cable, and a larger one has a switch. No node forwards. */
void bridge_wire(const struct params *params, struct network *network, int *node_of_rank)
{
    int first[MAX_JOBS];
    int count[MAX_JOBS];
    for (int job = SOURCE; job <= SINK; job++) {
        const int ranks = (int)param_integer(params, job == GATEWAY ? "gateways" : "ranks");
        const bool with_previous = job > SOURCE && bridge_shares_memory(params, job);
        const bool with_next = job < SINK && bridge_shares_memory(params, job + 1);
        first[job] = with_previous ? first[job - 1] : network->nodes;
        count[job] = with_previous || with_next ? 1 : ranks;
        network->nodes = first[job] + count[job];
        for (int rank = 0; rank < ranks; rank++)
            *node_of_rank++ = first[job] + rank % count[job];
    }
    for (int leg = NEAR; leg < LEGS; leg++) {
        const double rate = param_number(params, leg == FAR ? "far_rate" : "link_rate");
        const int end = first[leg + 1] + count[leg + 1];
        if (end - first[leg] == 2)
            network_add_cable(network, first[leg], first[leg + 1], rate);
        for (int node = first[leg]; end - first[leg] > 2 && node < end; node++)
            network_add_cable(network, node, network->nodes + network->switches, rate);
        network->switches += end - first[leg] > 2;
    }
    network_index(network);
    network_find_routes(network);
}
