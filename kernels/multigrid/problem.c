#include "kernels/multigrid/problem.h"

#include <math.h>

double problem_profile(const struct solver *solver, double t)
{
    return t * t * (t * t * (5 + t * (2 * t - 6)) - 1) + (solver->periodic ? 1.0 / 21 : 0);
}

static double profile_slope(double t)
{
    return t * (t * t * (20 + t * (12 * t - 30)) - 2);
}

static double profile_curvature(double t)
{
    return t * t * (60 + t * (60 * t - 120)) - 2;
}

static double radius(const double point[AXES])
{
    double square = 0;
    for (int axis = X; axis < AXES; axis++)
        square += (point[axis] - 0.5) * (point[axis] - 0.5);
    return sqrt(square);
}

/* tanh(10(r - 0.25)), through exp, which is several times as fast. */
static double step_at(double r)
{
    return 1 - 2 / (exp(20 * (r - 0.25)) + 1);
}

static double beta(const void *owner, const double point[AXES], int level)
{
    (void)owner, (void)level;
    return 5.5 + 4.5 * step_at(radius(point));
}

static double f(const void *owner, const double point[AXES], int level)
{
    const struct solver *const solver = owner;
    double profile[AXES];
    (void)level;
    for (int axis = X; axis < AXES; axis++)
        profile[axis] = problem_profile(solver, point[axis]);
    double laplacian = 0;
    double outward = 0; /* the gradient of u times the way from the centre */
    for (int axis = X; axis < AXES; axis++) {
        const double others = profile[(axis + 1) % AXES] * profile[(axis + 2) % AXES];
        laplacian += profile_curvature(point[axis]) * others;
        outward += profile_slope(point[axis]) * others * (point[axis] - 0.5);
    }
    if (!solver->variable)
        return -laplacian;
    const double r = radius(point);
    const double step = step_at(r);
    return -(5.5 + 4.5 * step) * laplacian - (r > 0 ? 45 * (1 - step * step) * outward / r : 0);
}

void problem_load(struct solver *solver)
{
    solver_load(solver, beta, f, solver);
}
