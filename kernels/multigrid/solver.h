/* One rank's part of a geometric multigrid solver for -div(beta grad u) = f on the unit cube. It
 * is given beta and f, and knows nothing else of the problem. */
#ifndef KERNELS_MULTIGRID_SOLVER_H
#define KERNELS_MULTIGRID_SOLVER_H

#include "kernels/multigrid/cycle.h"
#include "kernels/multigrid/hierarchy.h"
#include "kernels/multigrid/tiles.h"

/* Runs the cycles on a device, on a copy of the hierarchy. The solver frees `owner`. */
struct offload_hooks {
    void *owner;
    void (*run_cycle)(void *owner, void (*order)(const struct cycle *));
    void (*set_u)(void *owner, double value);
    void (*fetch_u)(void *owner);
};

/* The caller sets the members up to `fourth_order`, and leaves the rest zero. */
struct solver {
    struct execution_context execution;
    int64_t n;
    bool periodic;
    bool variable;
    struct smoothing smoothing;
    bool reference;
    bool fourth_order; /* needs `variable`, walls, and sweeps both before and after */

    /* The caller may change these between cycles. They change no result. */
    struct tile tile;    /* of the finest level; solver_plan sets the first candidate */
    int uncached_levels; /* how many of the finest levels do not fit the cache */

    double f_max, residual_max; /* the norms that the last fourth-order full cycle took */

    struct hierarchy hierarchy;
    struct offload_hooks offload; /* optional */
};

/* The value for the cell or face of a level whose centre is `point`. */
typedef double scalar_field(const void *owner, const double point[AXES], int level);

/* These two do not communicate. The first gives the hierarchy its shape, and so its size. */
void solver_plan(struct solver *solver);
bool solver_allocate(struct solver *solver, struct error *error);
/* The same on every rank. */
int solver_tile_candidates(const struct solver *solver,
                           struct tile candidates[MAX_TILE_CANDIDATES]);
/* Accepts a half-built solver. */
void solver_release(struct solver *solver);

/* The rest are collective. In a periodic domain, loading takes f's mean out. */
void solver_load(struct solver *solver, scalar_field *beta, scalar_field *f, const void *owner);
/* Sets every unknown, and clears whatever else the finest u holds. */
void solver_set_u(struct solver *solver, double value);
void solver_v_cycle(struct solver *solver);
void solver_full_cycle(struct solver *solver);
/* Copies the finest u back from the device, if the cycles ran on one. */
void solver_fetch_u(const struct solver *solver);
void solver_exchange(struct solver *solver, enum exchange_kind exchange); /* on the finest level */
void solver_remove_mean(struct solver *solver, enum field field);

/* For the fourth order's checks: see cycle_restrict and cycle_full_from. */
void solver_restrict(struct solver *solver, int level, enum output output);
void solver_full_cycle_from(struct solver *solver, int top);
/* By the reference pass, whatever the solver uses. Infinite if the residual holds a NaN. */
double solver_plain_residual_max(struct solver *solver);

#endif
