/* examples/stencil.c, whose every call then spins for PERCENT of the time that it took. */
#include <headroom.h>

#ifndef PERCENT
#define PERCENT 0
#endif

/* The macro renames the example's function, but not the bare name in its table. */
static void run(struct headroom_case *self);
#define run(parameter) sweep(parameter)
#include "examples/stencil.c" /* NOLINT(bugprone-suspicious-include) */
#undef run

/* It is data, so that every percentage has the same instructions at the same addresses. */
static volatile double stretch = 1 + PERCENT / 100.0;

static void run(struct headroom_case *self)
{
    const double start = MPI_Wtime();
    sweep(self);
    const double end = start + stretch * (MPI_Wtime() - start);
    while (MPI_Wtime() < end)
        continue;
}
