#include "harness/network/network.h"

#include "common/memory.h"

#include <stdlib.h>

void network_add_cable(struct network *network, int from, int to, double rate)
{
    network->cables = grow(network->cables, network->cable_count, sizeof *network->cables);
    network->cables[network->cable_count++] = (struct cable){{from, to}, rate, false};
}

void network_index(struct network *network)
{
    const int vertices = network_vertices(network);
    const int links = 2 * network->cable_count;
    network->first_port = allocate(vertices + 2, sizeof(int));
    network->ports = allocate(links + 1, sizeof(int));
    network->failed = allocate(vertices, sizeof(bool));
    network->cards = 1;
    for (int link = 0; link < links; link++)
        network->first_port[link_start(network, link) + 2]++;
    for (int vertex = 0; vertex < vertices; vertex++)
        network->first_port[vertex + 2] += network->first_port[vertex + 1];
    for (int link = 0; link < links; link++)
        network->ports[network->first_port[link_start(network, link) + 1]++] = link;
}

int network_live_nodes(const struct network *network)
{
    int live = 0;
    for (int node = 0; node < network->nodes; node++)
        live += !network->failed[node];
    return live;
}

int network_next(const struct network *network, int vertex, int destination)
{
    return network->table == NULL
               ? network->topology->next(network, vertex, destination)
               : network->table[(int64_t)destination * network_vertices(network) + vertex];
}

void network_release(struct network *network)
{
    free(network->coordinates);
    free(network->steps);
    free(network->cables);
    free(network->card_rates);
    free(network->first_port);
    free(network->ports);
    free(network->failed);
    free(network->table);
    *network = (struct network){0};
}
