/* The multigrid solver on a device. Every level lives in its memory; the host starts kernels and
 * passes halos. The order of the steps, the boxes and the halo patterns are the solver's own. */
#ifndef KERNELS_OFFLOAD_OFFLOAD_H
#define KERNELS_OFFLOAD_OFFLOAD_H

#include "common/device.h"
#include "kernels/multigrid/solver.h"

/* Of the device's memory, for a planned solver with one thread. */
int64_t offload_bytes(const struct solver *solver);
/* Whether a device's work-groups are large enough. */
bool offload_suits(const struct device_facts *facts, struct error *error);
/* Builds the kernels and copies a loaded solver to the device. From then on the solver's cycles run
 * there. Ask the device whether all went well. The device must outlive the solver. */
void offload_attach(struct solver *solver, struct device *device, const struct device_facts *facts);

#endif
