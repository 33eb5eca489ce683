/* One pass over a box: start, smooth, restrict. It works on the halo too, less of it at each stage,
 * so it needs no message on the way. */
#ifndef KERNELS_MULTIGRID_PASS_H
#define KERNELS_MULTIGRID_PASS_H

#include "common/simd.h"
#include "kernels/multigrid/box.h"

enum start { START_KEEP, START_ZERO, START_INTERPOLATE, START_CORRECT };
/* OUTPUT_F and OUTPUT_U have a pass to themselves. */
enum output { OUTPUT_NONE, OUTPUT_RESIDUAL, OUTPUT_F, OUTPUT_U };

struct pass {
    enum start start;   /* what happens to u first */
    int sweeps;         /* of red-black Gauss-Seidel; red is x + y + z even */
    enum output output; /* the coarse box's f gets four times the mean of this */
    bool red_is_dead;   /* a second-order sweep comes next, which reads only the black cells */
    bool takes_norm;    /* fourth order: returns the maximum of |f| with OUTPUT_F, or of the
                           residual with OUTPUT_NONE */
};

/* How a tuned pass cuts its box so that its work stays in cache. It never changes the result. */
struct tile {
    int64_t rows;      /* along y; even, from 4 to MAX_TILE_ROWS */
    int in_place_from; /* the first level of the second order that is not tiled, but passed in place
                        */
    bool bypass;       /* the level does not fit the cache, so u is written past it */
};

struct smoother {
    /* It may move the fine box's u. */
    double (*pass)(struct box *fine, const struct box *coarse, struct pass pass, struct tile tile);
};

extern const struct smoother reference_smoother, fourth_reference_smoother;
SIMD_DECLARE(struct smoother, wavefront);
SIMD_DECLARE(struct smoother, in_place); /* only for passes that have a sweep */
SIMD_DECLARE(struct smoother, fourth_blocked);

static inline bool pass_reads_u(struct pass pass)
{
    return pass.start == START_KEEP || pass.start == START_CORRECT;
}

static inline bool pass_interpolates(struct pass pass)
{
    return pass.start == START_INTERPOLATE || pass.start == START_CORRECT;
}

static inline bool pass_takes_residual(struct pass pass)
{
    return pass.output == OUTPUT_RESIDUAL || (pass.output == OUTPUT_NONE && pass.takes_norm);
}

/* Layers of halo that must be right after the start of a second-order pass. */
static inline int pass_depth(struct pass pass)
{
    return 2 * pass.sweeps + (pass.output == OUTPUT_RESIDUAL);
}

/* The same for the fourth order, after so many of its half sweeps. A cell reads the other colour
 * only next to it, so each half sweep but the first needs just one more layer. */
static inline int fourth_pass_depth(struct pass pass, int halves)
{
    const int left = 2 * pass.sweeps - halves;
    return left + (halves == 0 && left > 0) + FOURTH_ORDER_REACH * pass_takes_residual(pass);
}

#endif
