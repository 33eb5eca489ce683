#include "harness/network/route_tree.h"

#include "common/memory.h"

#include <stdlib.h>

struct route_tree route_tree_of(const struct network *network)
{
    const int vertices = network_vertices(network);
    const struct route_tree tree = {.network = network,
                                    .branches = allocate(vertices, sizeof *tree.branches),
                                    .order = allocate(vertices, sizeof *tree.order),
                                    .path = allocate(vertices, sizeof *tree.path)};
    for (int vertex = 1; vertex < vertices; vertex++)
        tree.branches[vertex].hops = -1;
    return tree;
}

void route_tree_aim(struct route_tree *tree, int destination)
{
    tree->branches[tree->destination].hops = -1;
    tree->branches[destination] = (struct branch){0};
    tree->destination = destination;
}

int route_tree_add(struct route_tree *tree, int vertex, double weight)
{
    struct branch *const branches = tree->branches;
    int length = 0;
    int at = vertex;
    for (; branches[at].hops < 0; at = branches[at].next) {
        const int link = network_next(tree->network, at, tree->destination);
        branches[at] = (struct branch){link, link_end(tree->network, link), -1, 0};
        tree->path[length++] = at;
    }
    for (int hops = branches[at].hops; length > 0;) {
        at = tree->order[tree->count++] = tree->path[--length];
        branches[at].hops = ++hops;
    }
    branches[vertex].weight += weight;
    return branches[vertex].hops;
}

void route_tree_drain(struct route_tree *tree, double *loads)
{
    while (tree->count > 0) {
        struct branch *const branch = &tree->branches[tree->order[--tree->count]];
        tree->branches[branch->next].weight += branch->weight;
        branch->hops = -1;
        if (loads != NULL)
            loads[branch->link] += branch->weight;
    }
}

void route_tree_release(struct route_tree *tree)
{
    free(tree->branches);
    free(tree->order);
    free(tree->path);
}
