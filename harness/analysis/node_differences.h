/* Where some nodes of a run differ from the majority. */
#ifndef HARNESS_ANALYSIS_NODE_DIFFERENCES_H
#define HARNESS_ANALYSIS_NODE_DIFFERENCES_H

#include "harness/machine/node.h"

struct node_difference {
    const char *name;          /* of the property */
    const char *usual, *value; /* what most nodes have, and what `hosts` have */
    struct texts hosts;
    const char *shown; /* the value, with the first host's names for its ports */
    const char *text;  /* says so */
    double amount;     /* of cores, memory or bandwidth; 0 for other properties */
    bool falls_short;  /* that is less than the usual */
};
struct node_differences LIST(struct node_difference);

extern const struct codec NODE_DIFFERENCES_CODEC;

struct node_differences node_differences_of(struct arena *arena, struct node_kinds kinds);

#endif
