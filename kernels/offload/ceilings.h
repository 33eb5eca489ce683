/* A device's copy and flop peaks. */
#ifndef KERNELS_OFFLOAD_CEILINGS_H
#define KERNELS_OFFLOAD_CEILINGS_H

#include "common/device.h"

/* Each peak has a kernel for each of these widths, and the copy also has the driver's own. */
enum { CEILING_WIDTHS = 3, COPY_METHODS = CEILING_WIDTHS + 1 };

struct device_ceilings {
    struct device *device;
    int64_t copy_bytes; /* read and written by one copy, from the first half to the second */
    int64_t flop_lanes;
    int items;
    struct device_buffer *halves, *sums;
    struct device_kernel *copies[CEILING_WIDTHS], *flops[CEILING_WIDTHS];
    int copy_method, flop_method;
};

/* For a working set of about so many bytes. It allocates nothing. */
struct device_ceilings ceilings_plan(const struct device_facts *facts, double working_bytes);
int64_t ceilings_memory_bytes(const struct device_ceilings *it);
double ceilings_flop_count(const struct device_ceilings *it);
const char *ceilings_method_name(int method);

void ceilings_build(struct device_ceilings *it, struct device *device);
void ceilings_copy(const struct device_ceilings *it, int64_t times);
/* Each lane writes the number of multiply-adds that it made at the end of `sums`. */
void ceilings_flops(const struct device_ceilings *it, int64_t times);

#endif
