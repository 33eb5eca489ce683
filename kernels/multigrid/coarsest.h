/* The solvers of the coarsest level, which is one box. */
#ifndef KERNELS_MULTIGRID_COARSEST_H
#define KERNELS_MULTIGRID_COARSEST_H

#include "kernels/multigrid/box.h"

/* Far below what a cycle achieves, so that the answer does not depend on the number of steps. */
#define COARSEST_TOLERANCE 1e-9

int64_t coarsest_scratch_doubles(const struct box *box);
/* Whether a level of this side is solved with its inverse, and the size of that; else 0. */
bool coarsest_is_inverted(int64_t n);
int64_t coarsest_inverse_doubles(const struct box *box);
/* Once the operator is loaded. It overwrites u and f. */
void coarsest_invert(const struct box *box, double *inverse, double *scratch);
/* Overwrites u. In a periodic domain it ignores f's mean, and gives u none. */
void coarsest_solve(const struct box *box, const double *inverse, double *scratch);

/* The iterative solvers of the two orders. */
void coarsest_iterate(const struct box *box, double *scratch);
void fourth_coarsest_iterate(const struct box *box, double *scratch);

#endif
