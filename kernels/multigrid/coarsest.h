/* Conjugate gradients on the coarsest level, which is one box. */
#ifndef KERNELS_MULTIGRID_COARSEST_H
#define KERNELS_MULTIGRID_COARSEST_H

#include "kernels/multigrid/box.h"

int64_t coarsest_scratch_doubles(const struct box *box);
/* Overwrites u. In a periodic domain it ignores f's mean, and gives u none. */
void coarsest_solve(const struct box *box, double *scratch);

#endif
