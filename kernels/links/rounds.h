/* A round-robin tournament: in each round the pairs are disjoint, and over all rounds every two
 * nodes meet once. */
#ifndef KERNELS_LINKS_ROUNDS_H
#define KERNELS_LINKS_ROUNDS_H

static inline int rounds_of(int nodes)
{
    return nodes - 1 + nodes % 2;
}

/* -1 for the node that sits this round out. */
static inline int partner_in_round(int nodes, int round, int node)
{
    const int circle = rounds_of(nodes);
    if (node == circle)
        return round;
    if (node == round)
        return circle < nodes ? circle : -1;
    return ((2 * round - node) % circle + circle) % circle;
}

#endif
