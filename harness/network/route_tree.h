/* The routes to one destination form a tree. Following them together visits each vertex once, where
 * following them one by one would visit it for every route that crosses it. */
#ifndef HARNESS_NETWORK_ROUTE_TREE_H
#define HARNESS_NETWORK_ROUTE_TREE_H

#include "harness/network/network.h"

struct branch {
    int link, next; /* towards the destination, and the vertex at its end */
    int hops;       /* to the destination; -1 for a vertex outside the tree */
    double weight;  /* of the traffic that starts here, until route_tree_drain */
};

struct route_tree {
    const struct network *network;
    int destination;
    struct branch *branches; /* by vertex */
    int *order; /* the tree's vertices but the destination, each after the one that it sends to */
    int count;
    int *path;
};

/* The tree starts empty, with node 0 as its destination. */
struct route_tree route_tree_of(const struct network *network);
/* Gives an empty tree another destination. */
void route_tree_aim(struct route_tree *tree, int destination);
/* Adds traffic from a vertex that has a route, and returns the route's length in links. */
int route_tree_add(struct route_tree *tree, int vertex, double weight);
/* Adds the traffic to `loads`, which is by link and may be NULL, and empties the tree. */
void route_tree_drain(struct route_tree *tree, double *loads);
void route_tree_release(struct route_tree *tree);

#endif
