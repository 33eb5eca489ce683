/* A rank's OpenCL device: which one it gets, whether the work fits, its peaks and its record. */
#ifndef BENCHMARKS_MULTIGRID_ACCELERATOR_H
#define BENCHMARKS_MULTIGRID_ACCELERATOR_H

#include "harness/bounds/roofline.h"
#include "kernels/offload/ceilings.h"

struct accelerator {
    const struct context *context;
    double working_bytes; /* of all ranks */
    struct device_facts facts;
    int ranks_on_device; /* ranks on this device */
    struct device_ceilings ceilings;
    struct device *device;
    double crossed_bytes; /* in one operation; the caller sets it */
};

/* These three do not communicate. The first allocates nothing, and the second opens the device if
 * it has room for the probes and `bytes` more. */
bool accelerator_choose(struct accelerator *it, const struct context *context, double working_bytes,
                        struct error *error);
bool accelerator_open(struct accelerator *it, int64_t bytes, struct error *error);
/* If the kernels did not build, the compiler's whole log goes to standard error. */
bool accelerator_is_sound(const struct accelerator *it, struct error *error);

/* Collective. */
struct ceilings accelerator_ceilings(struct accelerator *it);
void accelerator_describe(const struct accelerator *it, struct findings *findings);
/* Accepts a zeroed accelerator. */
void accelerator_release(struct accelerator *it);

#endif
