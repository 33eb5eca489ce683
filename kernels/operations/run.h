/* Runs an operation in any mode. All of these calls are collective. */
#ifndef KERNELS_OPERATIONS_RUN_H
#define KERNELS_OPERATIONS_RUN_H

#include "kernels/operations/call.h"

void call_open(struct mpi_call *call);
/* Accepts a call that was never opened. */
void call_close(struct mpi_call *call);

/* One operation. A non-blocking one can be under way between the start and the finish. */
void call_start(struct mpi_call *call);
void call_finish(struct mpi_call *call);
/* Both of those; `call` is a struct mpi_call. */
void call_run(void *call);

/* Makes this rank's own loads and stores agree with its window, if it has one. */
void call_sync_window(const struct mpi_call *call);

/* Something that moves a call's data from `out`: the operation itself, or a probe in its place. */
struct call_runner {
    void (*run)(void *state);
    void *state;
    unsigned char *out;
    double *seconds_of_each; /* optional: gets the time of each repetition */
};

/* Whether barriers keep the repetitions apart. Collectives would otherwise overlap, and fresh data
 * must be written between them. */
bool call_runs_apart(const struct mpi_call *call);
/* Repeats the runner with the data in the call's state. Returns the time of the repetitions,
 * without any barriers and writing between them. */
double call_repeat(struct mpi_call *call, const struct call_runner *runner, int64_t iterations);

#endif
