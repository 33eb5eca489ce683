/* Judges the solver against the model problem. Every call is collective. */
#ifndef KERNELS_MULTIGRID_CHECK_H
#define KERNELS_MULTIGRID_CHECK_H

#include "kernels/multigrid/solver.h"

#define MAX_STUDY_CYCLES 200

/* What V-cycles do from u = 0. */
struct study {
    double residuals[MAX_STUDY_CYCLES + 1]; /* after each number of cycles */
    int cycles;
    bool converged;
    double factor; /* the mean fall of the residual in a cycle */
    double error_converged;
};

/* The largest distance of u from the exact solution; infinite if u holds a NaN. */
double check_error(const struct solver *solver);
/* The residual's 2-norm. */
double check_residual(struct solver *solver);
/* Overwrites u. */
void check_study(struct solver *solver, struct study *study);

/* These three do not communicate. They fail on a wrong result, and set `warning` to a text where
 * the result is right but weaker than V(2,2)'s, else to an empty one. */
bool judge_study(const struct solver *solver, const struct study *study, struct error *warning,
                 struct error *error);
bool judge_full_cycle(const struct solver *solver, const struct study *study, double error_max,
                      struct error *warning, struct error *error);
bool judge_v_cycles(const struct study *study, int64_t cycles, double residual,
                    struct error *error);

#endif
