/* Ends OpenMP's idle threads. The runtime of gcc 8 lacks the call. It can do without, since the
 * call is all that a forked child of ours asks of OpenMP. */
#ifndef COMMON_OPENMP_H
#define COMMON_OPENMP_H

#include <stddef.h>

enum openmp_pause { OPENMP_PAUSE_SOFT = 1, OPENMP_PAUSE_HARD = 2 }; /* as in the standard */

int openmp_pause_if_linked(enum openmp_pause kind) __asm__("omp_pause_resource_all")
    __attribute__((weak));

static inline void openmp_pause(enum openmp_pause kind)
{
    if (openmp_pause_if_linked != NULL)
        openmp_pause_if_linked(kind);
}

#endif
