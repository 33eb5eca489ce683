/* One pass over a box: start, smooth, restrict. It works on the halo too, one layer less at each
 * stage, so it needs no message on the way. */
#ifndef KERNELS_MULTIGRID_PASS_H
#define KERNELS_MULTIGRID_PASS_H

#include "common/simd.h"
#include "kernels/multigrid/box.h"

#define MAX_PASS_SWEEPS 2

enum start { START_KEEP, START_ZERO, START_INTERPOLATE, START_CORRECT };
enum output { OUTPUT_NONE, OUTPUT_RESIDUAL, OUTPUT_F };

struct pass {
    enum start start;   /* what happens to u first */
    int sweeps;         /* of red-black Gauss-Seidel; red is x + y + z even */
    enum output output; /* what is averaged into the coarse box's f; OUTPUT_F comes alone */
};

struct smoother {
    void (*pass)(const struct box *fine, const struct box *coarse, struct pass pass,
                 int64_t cache_bytes);
};

extern const struct smoother reference_smoother;
SIMD_DECLARE(struct smoother, wavefront);

static inline bool pass_reads_u(struct pass pass)
{
    return pass.start == START_KEEP || pass.start == START_CORRECT;
}

/* Layers of halo that must be right after the start. */
static inline int pass_depth(struct pass pass)
{
    return 2 * pass.sweeps + (pass.output == OUTPUT_RESIDUAL);
}

#endif
