/* The solvers of the coarsest level, which is one box. */
#ifndef KERNELS_MULTIGRID_COARSEST_H
#define KERNELS_MULTIGRID_COARSEST_H

#include "kernels/multigrid/box.h"

/* Far below what a cycle achieves, so that the answer does not depend on the number of steps. */
#define COARSEST_TOLERANCE 1e-9

int64_t coarsest_scratch_doubles(const struct box *box);
/* Both overwrite u. The first is conjugate gradients; in a periodic domain it ignores f's mean, and
 * gives u none. */
void coarsest_solve(const struct box *box, double *scratch);
void fourth_coarsest_solve(const struct box *box, double *scratch);

#endif
