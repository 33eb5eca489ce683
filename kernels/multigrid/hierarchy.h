/* One rank's boxes and halo exchanges for every level, in one block of memory. */
#ifndef KERNELS_MULTIGRID_HIERARCHY_H
#define KERNELS_MULTIGRID_HIERARCHY_H

#include "common/memory.h"
#include "kernels/multigrid/halo_exchange.h"

struct level {
    struct box *boxes; /* one for each thread */
    struct box
        *coarsened; /* these boxes at half the size: the next level's own, if it is cut alike */
    bool owns_coarsened;
    struct halo_exchange exchanges[EXCHANGE_COUNT];
};

struct hierarchy {
    int count;
    int threads;
    struct level levels[MAX_LEVELS];
    double *scratch, *inverse; /* for the coarsest solve */
    /* On the finest level, the runs over all threads that start at u and at f. The second holds
     * only what the solver is given. */
    int64_t u_doubles, given_doubles;
    int64_t doubles;
    struct pages pages;
};

/* Works out the boxes and halo patterns. It allocates no memory for the cells. */
void hierarchy_plan(struct hierarchy *hierarchy, const struct decomposition *decomposition,
                    bool variable, int rank);
bool hierarchy_allocate(struct hierarchy *hierarchy, bool variable, int rank, struct error *error);
/* Accepts a zeroed hierarchy. */
void hierarchy_release(struct hierarchy *hierarchy);

#endif
