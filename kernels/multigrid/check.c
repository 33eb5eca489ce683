#include "kernels/multigrid/check.h"

#include "common/numbers.h"
#include "kernels/multigrid/problem.h"
#include "kernels/multigrid/stencil.h"

#include <math.h>
#include <stdlib.h>

#define CONVERGED 1e-8 /* well above rounding at every size that fits a machine */
#define WORST_FACTOR 0.15

double check_error(const struct solver *solver)
{
    solver_fetch_u(solver);
    double *const profile = allocate(solver->n, sizeof *profile);
    for (int64_t i = 0; i < solver->n; i++)
        profile[i] = problem_profile(solver, ((double)i + 0.5) / (double)solver->n);
    double worst = 0;
#pragma omp parallel for schedule(static) num_threads(solver->execution.threads)                   \
    reduction(max                                                                                  \
              : worst)
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        const struct box *const box = &solver->hierarchy.levels[0].boxes[thread];
        if (!box->exists)
            continue;
        FOR_EACH_CELL (box->own, x, y, z) {
            const double distance = fabs(box->fields[FIELD_U][box_index(box, x, y, z)] -
                                         profile[x] * profile[y] * profile[z]);
            if (!(distance <= worst))
                worst = isnan(distance) ? INFINITY : distance;
        }
    }
    free(profile);
    group_reduce(&solver->execution.group, &worst, 1, MPI_MAX);
    return worst;
}

/* The squared residuals of cells x, x + 2 and so on, short of the row's last cell. They lie side by
 * side, as do their neighbours, and touch no wall along x. So the compiler can use vectors. */
static inline __attribute__((always_inline)) double
inner_squares(const struct box *box, bool variable, int64_t x, int64_t y, int64_t z)
{
    const double *const u = box->fields[FIELD_U];
    const int64_t first = box_index(box, x, y, z);
    const int64_t end = first + (box->own.high[X] - x) / 2;
    const int64_t left = box_index(box, x - 1, y, z) - first;
    const int64_t below[AXES] = {left, -box->row, -box->plane};
    const int64_t above[AXES] = {left + 1, box->row, box->plane};
    const double walls = variable ? 0 : box_walls(box, y) + box_walls(box, z);
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int64_t cell = first; cell < end; cell++) {
        double neighbours = 0;
        double diagonal = walls;
        for (int axis = X; axis < AXES; axis++) {
            const double *const faces = box->fields[FIELD_FACE_X + axis];
            const double low = variable ? faces[cell] : 1;
            const double high = variable ? faces[cell + above[axis]] : 1;
            neighbours += low * u[cell + below[axis]] + high * u[cell + above[axis]];
            diagonal += low + high;
        }
        const double residual = box->fields[FIELD_F][cell] + neighbours - diagonal * u[cell];
        squares += residual * residual;
    }
    return squares;
}

static double row_squares(const struct box *box, int64_t y, int64_t z)
{
    const int64_t first = box->own.low[X];
    const int64_t last = box->own.high[X] - 1;
    double squares = pow(residual_at(box, first, y, z), 2) +
                     (last > first ? pow(residual_at(box, last, y, z), 2) : 0);
    for (int64_t x = first + 1; x <= first + 2; x++)
        squares += box->fields[FIELD_FACE_X] != NULL ? inner_squares(box, true, x, y, z)
                                                     : inner_squares(box, false, x, y, z);
    return squares;
}

double check_residual(struct solver *solver)
{
    solver_fetch_u(solver);
    solver_exchange(solver, EXCHANGE_U_HALO);
    double squares = 0;
#pragma omp parallel for schedule(static) num_threads(solver->execution.threads) reduction(+ : squares)
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        const struct box box = solver->hierarchy.levels[0].boxes[thread];
        if (!box.exists)
            continue;
        for (int64_t z = box.own.low[Z]; z < box.own.high[Z]; z++) {
            for (int64_t y = box.own.low[Y]; y < box.own.high[Y]; y++)
                squares += row_squares(&box, y, z);
        }
    }
    group_reduce(&solver->execution.group, &squares, 1, MPI_SUM);
    return sqrt(squares);
}

void check_study(struct solver *solver, struct study *study)
{
    solver_set_u(solver, 0);
    *study = (struct study){.residuals = {check_residual(solver)}};
    double fall = 1;
    while (fall > CONVERGED && fall < 1e3 && study->cycles < MAX_STUDY_CYCLES) {
        solver_v_cycle(solver);
        study->residuals[++study->cycles] = check_residual(solver);
        fall = study->residuals[study->cycles] / study->residuals[0];
    }
    study->converged = fall <= CONVERGED;
    study->factor = pow(fall, 1.0 / study->cycles);
    /* Runs half as many cycles again, so that what is left is the discretisation's error alone. */
    for (int i = 0; study->converged && i < study->cycles / 2; i++)
        solver_v_cycle(solver);
    study->error_converged = check_error(solver);
}

static bool is_standard(const struct solver *solver)
{
    return solver->smoothing.pre == 2 && solver->smoothing.post == 2;
}

/* The error of the Dirichlet problem, as conjugate gradients solve it. 0 if it is not known. */
static double known_error(const struct solver *solver)
{
    static const struct {
        int64_t n;
        double error[2];
    } KNOWN[] = {{32, {1.984227e-06, 2.001966e-06}},
                 {64, {5.168541e-07, 5.191033e-07}},
                 {128, {1.317051e-07, 1.319873e-07}}};
    for (size_t i = 0; !solver->periodic && i < COUNT_OF(KNOWN); i++) {
        if (KNOWN[i].n == solver->n)
            return KNOWN[i].error[solver->variable];
    }
    return 0;
}

/* A second-order scheme's error times n^2 tends to a constant. This is a little above it. */
static double largest_error(const struct solver *solver)
{
    return (solver->periodic ? 4.1e-4 : 2.25e-3) / (double)(solver->n * solver->n);
}

bool judge_study(const struct solver *solver, const struct study *study, struct error *warning,
                 struct error *error)
{
    warning->text[0] = '\0';
    if (!study->converged)
        return FAIL(error, "V-cycles do not converge: the residual changes by %.3g a cycle",
                    study->factor);
    const double known = known_error(solver);
    if (known > 0 && !(fabs(study->error_converged - known) <= 1e-4 * known))
        return FAIL(error, "the converged error is %.6e, and should be %.6e",
                    study->error_converged, known);
    if (!(study->error_converged <= largest_error(solver)))
        return FAIL(error,
                    "the converged error is %.6e, and a second-order scheme stays below %.6e",
                    study->error_converged, largest_error(solver));
    if (study->factor <= WORST_FACTOR)
        return true;
    error_set(is_standard(solver) ? error : warning,
              "the residual falls by only %.2g a cycle, where V(2,2) must reach %g", study->factor,
              WORST_FACTOR);
    return !is_standard(solver);
}

bool judge_full_cycle(const struct solver *solver, const struct study *study, double error_max,
                      struct error *warning, struct error *error)
{
    const double allowed = solver->periodic ? 2.5 : 1.3;
    const double ratio = error_max / study->error_converged;
    warning->text[0] = '\0';
    if (ratio <= allowed)
        return true;
    /* With any smoothing it must at least come nearer than u = 0 does. */
    const double peak = fmax(fabs(problem_profile(solver, 0)), fabs(problem_profile(solver, 0.5)));
    const bool excused = !is_standard(solver) && error_max < peak * peak * peak;
    error_set(excused ? warning : error,
              "full multigrid ends at %.3g times the converged error, where V(2,2) must reach %g",
              ratio, allowed);
    return excused;
}

bool judge_v_cycles(const struct study *study, int64_t cycles, double residual, struct error *error)
{
    const double expected = fmax(study->residuals[smaller(cycles, study->cycles)],
                                 1e-4 * CONVERGED * study->residuals[0]);
    return residual <= 1.01 * expected ||
           FAIL(error, "the timed cycles left a residual of %.3e, and should leave %.3e", residual,
                expected);
}
