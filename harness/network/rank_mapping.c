/* Which node of a network each rank gets. */
#include "harness/network/network.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/topology.h"

#include <stddef.h>

/* Of the layouts that fit, this picks the one in which most axes close into rings. */
int place_in_box(const struct network *network, const int sides[3], const int point[3])
{
    static const int ORDERS[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    int best_node = -1;
    int max_closed = -1;
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
        bool fits = true;
        int closed = 0;
        int node = 0;
        for (int dimension = 2; dimension >= 0; dimension--) {
            const int size = dimension < network->dimensions ? network->sizes[dimension] : 1;
            fits &= sides[ORDERS[i][dimension]] <= size;
            closed += sides[ORDERS[i][dimension]] == size;
            node = node * size + point[ORDERS[i][dimension]];
        }
        best_node = fits && closed > max_closed ? node : best_node;
        max_closed = fits && closed > max_closed ? closed : max_closed;
    }
    return best_node;
}

int *network_map_ranks(const struct network *network, const int sides[3], int nodes)
{
    const int ranks = sides[0] * sides[1] * sides[2];
    int *const node_of_rank = allocate(ranks, sizeof *node_of_rank);
    const bool embeds = ranks == nodes && network_live_nodes(network) == network->nodes &&
                        network->topology->place != NULL &&
                        network->topology->place(network, sides, (const int[3]){0}) >= 0;
    for (int rank = 0; embeds && rank < ranks; rank++)
        node_of_rank[rank] =
            network->topology->place(network, sides,
                                     (const int[3]){rank % sides[0], rank / sides[0] % sides[1],
                                                    rank / sides[0] / sides[1]});
    for (int taken = 0, node = 0, rank = 0; !embeds && taken < nodes; node++) {
        taken += !network->failed[node];
        while (rank < part_start(ranks, nodes, taken))
            node_of_rank[rank++] = node;
    }
    return node_of_rank;
}
