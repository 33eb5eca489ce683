/* What a user's kernel and a user's program share: the roofline of the work that they declare. */
#ifndef HARNESS_USER_DECLARED_H
#define HARNESS_USER_DECLARED_H

#include "harness/bounds/roofline.h"
#include "harness/user/source.h"

/* It must be the first member of the benchmark's state. */
struct declared {
    const struct context *context;
    struct declared_work work;
    double working_bytes; /* of all ranks: `memory`, or else the best estimate so far */
    bool has_peak;        /* bytes or flops were declared */
    struct roofline roofline;
};

struct declared declared_of(const struct context *context);
/* Takes the probes' memory, so the working set must be settled. */
bool declared_prepare(struct declared *it, struct error *error);

/* Each of these fits the member of struct workload with its name. */
double declared_memory_bytes(const struct context *context);
struct work declared_work(void *state, const struct timings *timings, struct findings *findings);
void declared_release(void *state);
/* Collective: adds the probes. */
void declared_connect(struct declared *it, struct operations *operations);

/* The templates from which the catalog makes a benchmark for each kernel and program. The second
 * is the workers' part in measuring a program: they run the probes of its peak just before and just
 * after it, and harness/user/program_launch.c starts the program itself in between. */
extern const struct benchmark kernel_adapter, program_probes;

#endif
