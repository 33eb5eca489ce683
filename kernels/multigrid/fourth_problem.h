/* HPGMG's ranked problem: with S = sin(2 pi x) sin(2 pi y) sin(2 pi z), beta = 1 + S/4 and f = S^7.
 * Every call but the last is collective. */
#ifndef KERNELS_MULTIGRID_FOURTH_PROBLEM_H
#define KERNELS_MULTIGRID_FOURTH_PROBLEM_H

#include "kernels/multigrid/solver.h"

#define FOURTH_ORDER_SWEEPS 3

struct fourth_checks {
    double residual_max;   /* worked out anew, by the plain operator */
    double error_estimate; /* the largest distance from the solution at n/2 */
    double observed_order; /* from that, and the same distance between n/2 and n/4 */
};

void fourth_problem_load(struct solver *solver);
/* After a full cycle. It solves at n/2 and n/4 too, and leaves the finest level as it is. */
struct fourth_checks fourth_check(struct solver *solver);
/* Also compares the norms that the last full cycle took. */
bool fourth_judge(const struct solver *solver, const struct fourth_checks *checks,
                  struct error *error);

#endif
