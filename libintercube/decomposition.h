/* How each of two programs divides one array into boxes. Every rank gathers and checks both
 * decompositions. */
#ifndef LIBINTERCUBE_DECOMPOSITION_H
#define LIBINTERCUBE_DECOMPOSITION_H

#include "libintercube/boxes.h"
#include "libintercube/state.h"

struct owned_box {
    int64_t rank;
    intercube_box box;
};

/* One program's view, as it is sent to the other. */
struct decomposition {
    int64_t dimensions, element_bytes;
    intercube_box whole;
    int64_t count;
    struct owned_box owned_boxes[]; /* by rank, and then as that rank listed them */
};

struct declaration {
    int dimensions;
    const int64_t *shape;
    size_t element_bytes;
    const intercube_box *boxes;
    int box_count;
};

/* Collective over both programs. Whatever it returns, give both to collective_free. */
int decomposition_gather(intercube_partner *partner, const struct declaration *declaration,
                         struct decomposition **ours, struct decomposition **theirs);

#endif
