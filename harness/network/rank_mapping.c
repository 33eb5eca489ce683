#include "harness/network/rank_mapping.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/topology.h"

#include <stddef.h>

/* Of the ways that fit, the one in which most axes close into rings. */
int place_in_box(const struct network *network, const int sides[3], const int point[3])
{
    static const int ORDERS[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    int best_node = -1;
    int most_closed = -1;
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
        best_node = fits && closed > most_closed ? node : best_node;
        most_closed = fits && closed > most_closed ? closed : most_closed;
    }
    return best_node;
}

int *network_seats(const struct network *network, const int sides[3], int nodes)
{
    const int ranks = sides[0] * sides[1] * sides[2];
    int *const seats = allocate(ranks, sizeof *seats);
    const bool embeds = ranks == nodes && network_live_nodes(network) == network->nodes &&
                        network->topology->place != NULL &&
                        network->topology->place(network, sides, (const int[3]){0}) >= 0;
    for (int rank = 0; embeds && rank < ranks; rank++)
        seats[rank] =
            network->topology->place(network, sides,
                                     (const int[3]){rank % sides[0], rank / sides[0] % sides[1],
                                                    rank / sides[0] / sides[1]});
    for (int taken = 0, node = 0, rank = 0; !embeds && taken < nodes; node++) {
        taken += !network->failed[node];
        while (rank < part_start(ranks, nodes, taken))
            seats[rank++] = node;
    }
    return seats;
}
