/* The model problem: u = X(x)X(y)X(z) with X = 2t^6 - 6t^5 + 5t^4 - t^2, plus 1/21 if periodic. */
#ifndef KERNELS_MULTIGRID_PROBLEM_H
#define KERNELS_MULTIGRID_PROBLEM_H

#include "kernels/multigrid/solver.h"

/* Collective. */
void problem_load(struct solver *solver);
double problem_profile(const struct solver *solver, double t);

#endif
