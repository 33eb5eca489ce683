/* A network is nodes, switches, cables and a routing function. The model, the testbed and the
 * simulation all derive from it. Routes depend on the destination alone, as in a kernel's table. */
#ifndef HARNESS_NETWORK_NETWORK_H
#define HARNESS_NETWORK_NETWORK_H

#include "common/error.h"

#include <stdint.h>

#define MAX_DIMENSIONS 20

/* A cable is two links: link 2c leads from ends[0] to ends[1], and link 2c + 1 back. */
struct cable {
    int ends[2];
    double rate; /* bytes a second, each way */
    bool failed;
};

struct network;

/* A kind of network: its wiring, and its routes while nothing has failed.
 * A node's number is made of its coordinates, the first running fastest. */
struct topology {
    const char *name;
    const char *form;             /* how it is written */
    int min_numbers, max_numbers; /* after the colon */
    /* Sets the dimensions and their sizes from those numbers. Returns the number of cables between
     * switches. */
    int64_t (*measure)(struct network *network, const int64_t *numbers, int count);
    void (*wire)(struct network *network, double rate);
    int (*next)(const struct network *network, int vertex, int destination);
    /* What counting all routes would give, which takes too long on a large network. */
    int64_t (*alltoall_load)(const struct network *network);
    /* Optional, where the longest route to node 0 may not be the longest of all. */
    int (*diameter)(const struct network *network);
    /* Optional: the node of a point of a process grid, or -1 if this grid has no place of its own.
     */
    int (*place)(const struct network *network, const int sides[3], const int point[3]);
};

/* Vertices are the nodes, then the switches. */
struct network {
    const struct topology *topology; /* NULL for one that is wired cable by cable */
    int dimensions, sizes[MAX_DIMENSIONS];
    int nodes, switches;
    int width;        /* a fat tree's spines, or the cables between two groups of a dragonfly */
    int *coordinates; /* by node and dimension */
    int *steps;       /* links that the topology has noted for its routing function */
    bool nodes_relay;
    struct cable *cables;
    int cable_count;

    /* From slowdown_apply. A testbed lays each cable once for each of a node's cards. The cable's
     * own rate is that of the first card, which carries all but the cards' own test. */
    int cards;
    double *card_rates; /* by cable and card; NULL unless something is slow */

    /* From network_index. Vertex v's links, in the order of their cables, are its ports. */
    int *first_port, *ports;
    bool *failed; /* by vertex */
    bool has_failures;
    int *table; /* from network_find_routes: the next link, by destination and vertex */
};

static inline int network_vertices(const struct network *network)
{
    return network->nodes + network->switches;
}

static inline int link_start(const struct network *network, int link)
{
    return network->cables[link / 2].ends[link % 2];
}

static inline int link_end(const struct network *network, int link)
{
    return network->cables[link / 2].ends[1 - link % 2];
}

static inline int network_port_count(const struct network *network, int vertex)
{
    return network->first_port[vertex + 1] - network->first_port[vertex];
}

void network_add_cable(struct network *network, int from, int to, double rate);
/* Call once, after the last cable. */
void network_index(struct network *network);
int network_live_nodes(const struct network *network);

/* The link on which a vertex sends towards another node; -1 if it has no route. */
int network_next(const struct network *network, int vertex, int destination);
/* Accepts a zeroed struct. */
void network_release(struct network *network);

/* The shortest routes from a node, in links, by vertex; -1 where there is none. The caller frees
 * the list. */
int *network_distances(const struct network *network, int node);
/* Replaces the routes that a failure has broken by shortest ones, over the least loaded links. It
 * also serves a network that has no routing function of its own. */
void network_find_routes(struct network *network);

/* Spreads a process grid, whose first axis runs fastest, over `nodes` live nodes, and returns each
 * rank's node. With a rank a node and no failed node, neighbours in the grid become neighbours in
 * the network wherever the grid fits. Otherwise ranks fill the nodes in order. The caller frees the
 * list. */
int *network_map_ranks(const struct network *network, const int sides[3], int nodes);

enum cut_side { SIDE_NONE, SIDE_FROM, SIDE_TO };

/* How many cables must be cut to part two sets of nodes, which is also how many routes between them
 * share no cable. `sides` says for each vertex on which side of the cut it must lie. */
int network_min_cut(const struct network *network, const char *sides);
/* The fewest cables whose loss parts any two live nodes. */
int network_connectivity(const struct network *network);

#endif
