#include "kernels/multigrid/fourth_problem.h"

#include "common/numbers.h"
#include "kernels/multigrid/stencil.h"

#include <math.h>
#include <stdlib.h>

#define WAVE (2 * M_PI)

/* The problem is a product of one function of each coordinate, so its sines are worked out once. */
struct tables {
    int64_t n;
    double *sines;        /* at every multiple of h/2 */
    double *face_factors; /* by the log of how many finest faces a face is wide */
};

static double sine_at(const struct tables *tables, double coordinate)
{
    return tables->sines[(int64_t)(coordinate * 2 * (double)tables->n + 0.5)];
}

/* The mean of a sine over m points that are h apart is its value in the middle, times
 * sin(m a) / (m sin a) with a = pi h. So a coarse face gets the mean of the finest faces in it. */
static double face_factor(int64_t n, int64_t m)
{
    const double h = 1 / (double)n;
    const double mean = sin((double)m * M_PI * h) / ((double)m * sin(M_PI * h));
    return mean * mean * (1 - 2 * WAVE * WAVE * h * h / 24);
}

static double beta(const void *owner, const double point[AXES], int level)
{
    const struct tables *const it = owner;
    return 1 + 0.25 * it->face_factors[level] * sine_at(it, point[X]) * sine_at(it, point[Y]) *
                   sine_at(it, point[Z]);
}

static double f(const void *owner, const double point[AXES], int level)
{
    const struct tables *const it = owner;
    const double h = 1 / (double)it->n;
    double value[AXES];
    double curvature[AXES];
    (void)level;
    for (int axis = X; axis < AXES; axis++) {
        const double s = sine_at(it, point[axis]);
        const double fifth = s * s * s * s * s;
        value[axis] = fifth * s * s;
        curvature[axis] = WAVE * WAVE * (42 * fifth - 49 * value[axis]);
    }
    double sum = value[X] * value[Y] * value[Z];
    for (int axis = X; axis < AXES; axis++)
        sum += h * h / 24 * curvature[axis] * value[(axis + 1) % AXES] * value[(axis + 2) % AXES];
    return sum;
}

void fourth_problem_load(struct solver *solver)
{
    const int64_t n = solver->n;
    double face_factors[MAX_LEVELS];
    const struct tables tables = {n, allocate(2 * n + 1, sizeof(double)), face_factors};
    for (int64_t i = 0; i <= 2 * n; i++)
        tables.sines[i] = sin(M_PI * (double)i / (double)n);
    for (int level = 0; level < solver->hierarchy.count; level++)
        face_factors[level] = face_factor(n, INT64_C(1) << level);
    solver_load(solver, beta, f, &tables);
    free(tables.sines);
}

/* Restricts a level's u into the next level's f, and compares it with the u there. */
static double distance_to_coarser(struct solver *solver, int level)
{
    double max = 0;
    solver_restrict(solver, level, OUTPUT_U);
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        const struct box *const box = &solver->hierarchy.levels[level + 1].boxes[thread];
        if (!box->exists)
            continue;
        FOR_EACH_CELL (box->own, x, y, z) {
            const int64_t cell = box_index(box, x, y, z);
            const double distance =
                fabs(box->fields[FIELD_U][cell] - box->fields[FIELD_F][cell] / 4);
            if (!(distance <= max))
                max = isnan(distance) ? INFINITY : distance;
        }
    }
    group_reduce(&solver->execution.group, &max, 1, MPI_MAX);
    return max;
}

struct fourth_checks fourth_check(struct solver *solver)
{
    struct fourth_checks checks = {.residual_max = solver_plain_residual_max(solver)};
    for (int level = 0; level < 2; level++) {
        solver_restrict(solver, level, OUTPUT_F);
        solver_full_cycle_from(solver, level + 1);
    }
    const double coarser_error = distance_to_coarser(solver, 1);
    checks.error_estimate = distance_to_coarser(solver, 0);
    checks.observed_order = log2(coarser_error / checks.error_estimate);
    return checks;
}

static bool agrees(const char *name, double value, double known, double tolerance,
                   struct error *error)
{
    return fabs(value - known) <= tolerance ||
           FAIL(error, "%s is %.6g, and should be %.6g", name, value, known);
}

static bool is_below(const char *name, double value, double limit, struct error *error)
{
    return value <= limit ||
           FAIL(error, "%s is %.6g, and a fourth-order solve stays below %.6g", name, value, limit);
}

bool fourth_judge(const struct solver *solver, const struct fourth_checks *checks,
                  struct error *error)
{
    /* As HPGMG-FV prints them. */
    static const struct {
        int64_t n;
        struct fourth_checks checks;
    } KNOWN[] = {{16, {2.44583e-03, 1.0723e-04, 1.027}},
                 {32, {8.41295e-04, 2.7415e-05, 1.966}},
                 {64, {6.93404e-05, 2.8898e-06, 3.247}},
                 {128, {7.45482e-06, 2.3424e-07, 3.625}},
                 {256, {5.14423e-07, 1.4864e-08, 3.978}}};
    const double n = (double)solver->n;
    const double rounding = 1e-16 * n * n; /* of the residual */
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        const struct fourth_checks *const known = &KNOWN[i].checks;
        if (KNOWN[i].n == solver->n &&
            !(agrees("residual_max", checks->residual_max, known->residual_max,
                     1e-4 * known->residual_max, error) &&
              agrees("error_estimate", checks->error_estimate, known->error_estimate,
                     1e-4 * known->error_estimate, error) &&
              agrees("observed_order", checks->observed_order, known->observed_order, 1e-3, error)))
            return false;
    }
    if (!(fabs(solver->residual_max - checks->residual_max) <= rounding))
        return FAIL(error, "the solve gave the residual's norm as %.6g, but it is %.6g",
                    solver->residual_max, checks->residual_max);
    /* Times n^3 and n^4, these two reach 28 and 64. */
    return is_below("residual_max", checks->residual_max, 35 / (n * n * n) + rounding, error) &&
           is_below("error_estimate", checks->error_estimate, 80 / (n * n * n * n) + 1e-15, error);
}
