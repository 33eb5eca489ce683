/* headroom.h: lets `headroom run ./kernel.so` measure your own kernel, in C or C++.
 *
 *     mpicc -O3 -shared -fPIC $(pkg-config --cflags headroom) kernel.c -o kernel.so
 *
 * Fill in one `struct headroom_kernel` with HEADROOM_KERNEL. There is no library to link. MPI is
 * already running: do not call MPI_Init or MPI_Finalize. The manual's kernels.md has the details.
 */
#ifndef HEADROOM_H
#define HEADROOM_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

/* It changes whenever a structure here does. headroom refuses a kernel with another version. */
#define HEADROOM_VERSION 2

#if defined(OPEN_MPI)
#define HEADROOM_MPI "Open MPI"
#elif defined(MPICH_VERSION)
#define HEADROOM_MPI "MPICH"
#else
#define HEADROOM_MPI "another MPI"
#endif

enum headroom_phase { HEADROOM_COMPUTE, HEADROOM_EXCHANGE, HEADROOM_WAIT };

/* One case as one rank sees it. Call its functions from the rank's first thread only. */
struct headroom_case {
    MPI_Comm comm; /* the case's ranks; it is yours alone */
    int rank, ranks;
    int threads; /* the OpenMP threads of this rank, each already bound to a processor */
    void *state; /* yours: set it in `setup`. It starts as NULL */

    /* The value of a key. A key that you did not declare, or of another type, fails the case. */
    int64_t (*integer)(const struct headroom_case *self, const char *key);
    double (*real)(const struct headroom_case *self, const char *key);
    const char *(*text)(const struct headroom_case *self, const char *key);
    /* Zeroed, page-aligned memory that follows the key `pages`, and is freed after `release`. If
     * there is not enough, the case fails. You may use any other allocator instead. */
    void *(*allocate)(const struct headroom_case *self, size_t bytes);
    /* Optional, inside `run`: the time from here on belongs to this phase. `run` starts in
     * HEADROOM_COMPUTE. The marks are timed in one extra run, and not in the samples. */
    void (*phase)(const struct headroom_case *self, enum headroom_phase phase);
};

/* Every rank calls each function, so they may communicate. Only `run` and `check` are required. */
struct headroom_kernel {
    /* Your keys with their defaults, such as "n=128 omega=0.8 order=rows". The first key with a
     * whole number is the x axis of the figure. */
    const char *keys;

    /* Untimed, once. Returns NULL, or the reason why this case cannot run; it is then skipped. */
    const char *(*setup)(struct headroom_case *self);
    /* Untimed, before each sample. Overwrite the output here, so that `check` sees fresh results.
     */
    void (*reset)(struct headroom_case *self);
    /* Timed: one operation. A sample calls it one or more times in a row. */
    void (*run)(struct headroom_case *self);
    /* Untimed, after each sample. Returns NULL, or what is wrong on this rank; the case then fails.
     */
    const char *(*check)(struct headroom_case *self);
    /* Untimed, once, also after `setup` has refused. */
    void (*release)(struct headroom_case *self);

    /* The work in one operation, for all ranks together, as arithmetic on your keys and on `ranks`,
     * `threads` and `nodes`. Without bytes or flops, a case has no percent of peak. */
    const char *amount;        /* the rate is this over the time, such as "n^3" */
    const char *unit;          /* of the amount, such as "unknowns" */
    const char *bytes;         /* the least that must be read and written */
    const char *flops;         /* the least that must be computed */
    const char *memory;        /* the bytes that the data takes up */
    const char *messages;      /* the least number that must follow one another between nodes */
    const char *message_bytes; /* the least that the busiest node must send to other nodes */
    /* The mix of the traffic, which gives a closer peak than `bytes` alone, and replaces it. */
    const char *bytes_read;    /* and not written */
    const char *bytes_written; /* and not read */
    const char *bytes_updated; /* read and written back in place; they count twice in `bytes` */
    const char *precision;     /* of the flops: "double" or "single" */
    const char *scaling;       /* "strong" or "weak"; it follows from the amount, if there is one */
};

/* What headroom checks before it trusts the layout of anything else. This one never changes. */
struct headroom_build {
    int version;
    const char *mpi;
};

#ifdef __cplusplus
#define HEADROOM_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define HEADROOM_EXPORT __attribute__((visibility("default")))
#endif

/* Write `HEADROOM_KERNEL = {.keys = ..., .run = ...};` once, outside any function. In C++, give the
 * members in the order above. */
#define HEADROOM_KERNEL                                                                            \
    HEADROOM_EXPORT const struct headroom_build headroom_build = {HEADROOM_VERSION, HEADROOM_MPI}; \
    HEADROOM_EXPORT const struct headroom_kernel headroom_kernel

#endif
