/* No one loop is fastest everywhere. Non-temporal stores win in memory and lose in cache, and a
 * prefetch helps only where the hardware's own stops short. The harness tries them all. */
#include "kernels/stream/loops.h"

#include "common/vector.h"

#include <stddef.h>

#define AHEAD 256 /* doubles */
#define LINE 8

INLINE doubles result_at(enum stream_kind kind, const double *a, const double *b, const double *c,
                         int64_t i)
{
    return kind == STREAM_UPDATE ? load_doubles(a + i) + 1.0
           : kind == STREAM_COPY ? load_doubles(b + i)
                                 : load_doubles(b + i) + TRIAD_FACTOR * load_doubles(c + i);
}

INLINE void sweep(enum stream_kind kind, bool bypass, bool prefetch, double *a, const double *b,
                  const double *c, int64_t count)
{
    for (int64_t block = 0; block < count; block += STREAM_BLOCK) {
        UNROLL
        for (int64_t i = block; i < block + STREAM_BLOCK; i += LANES) {
            if (prefetch && (i - block) % LINE == 0) {
                __builtin_prefetch((kind == STREAM_UPDATE ? a : b) + i + AHEAD);
                if (kind == STREAM_TRIAD)
                    __builtin_prefetch(c + i + AHEAD);
            }
            if (!bypass)
                store_doubles(a + i, result_at(kind, a, b, c, i));
            else if ((i - block) / LANES % STREAMED == 0)
                stream_words(a + i, (words)result_at(kind, a, b, c, i),
                             (words)result_at(kind, a, b, c, i + (STREAMED - 1) * LANES));
        }
        __asm__ volatile("" ::: "memory"); /* or the compiler turns a copy into memcpy */
    }
    if (bypass)
        stream_fence();
}

#define SWEEP(name, kind, bypass, prefetch)                                                        \
    static uint64_t name(double *a, const double *b, const double *c, int64_t count)               \
    {                                                                                              \
        sweep(kind, bypass, prefetch, a, b, c, count);                                             \
        return 0;                                                                                  \
    }

SWEEP(copy, STREAM_COPY, false, false)
SWEEP(copy_ahead, STREAM_COPY, false, true)
SWEEP(copy_bypass, STREAM_COPY, true, false)
SWEEP(copy_bypass_ahead, STREAM_COPY, true, true)
SWEEP(triad, STREAM_TRIAD, false, false)
SWEEP(triad_ahead, STREAM_TRIAD, false, true)
SWEEP(triad_bypass, STREAM_TRIAD, true, false)
SWEEP(triad_bypass_ahead, STREAM_TRIAD, true, true)
SWEEP(update, STREAM_UPDATE, false, false)
SWEEP(update_ahead, STREAM_UPDATE, false, true)

static uint64_t copy_library(double *a, const double *b, const double *c, int64_t count)
{
    (void)c;
    memcpy(a, b, (size_t)count * sizeof *a);
    return 0;
}

enum fetch { FETCH_NONE, FETCH_AHEAD, FETCH_NONTEMPORAL };

/* Reads the array as `runs` parts side by side. */
INLINE uint64_t add_up(const double *a, int64_t count, int64_t runs, enum fetch fetch)
{
    words sums[4] = {{0}};
    for (int64_t block = 0; block < count / runs; block += STREAM_BLOCK / runs) {
        UNROLL
        for (int64_t k = 0; k < STREAM_BLOCK / LANES; k++) {
            const double *const at = a + k % runs * (count / runs) + block + k / runs * LANES;
            if (fetch == FETCH_AHEAD && k / runs * LANES % LINE == 0)
                __builtin_prefetch(at + AHEAD);
            if (fetch == FETCH_NONTEMPORAL && k / runs * LANES % LINE == 0)
                __builtin_prefetch(at + AHEAD, 0, 0);
            sums[k % 4] += load_words(at);
        }
    }
    uint64_t sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += (sums[0] + sums[1] + sums[2] + sums[3])[lane];
    return sum;
}

#define LOAD(name, runs, fetch)                                                                    \
    static uint64_t name(double *a, const double *b, const double *c, int64_t count)               \
    {                                                                                              \
        (void)b, (void)c;                                                                          \
        return add_up(a, count, runs, fetch);                                                      \
    }

LOAD(load, 1, FETCH_NONE)
LOAD(load_ahead, 1, FETCH_AHEAD)
LOAD(load_bypass, 1, FETCH_NONTEMPORAL)
LOAD(load_two_runs, 2, FETCH_NONE)
LOAD(load_four_runs, 4, FETCH_NONE)

#ifndef __aarch64__ /* which has flops_arm.c */
/* Enough independent chains to cover the latency of two fused units, in the registers there are. */
#ifdef __AVX512F__
#define CHAINS 24
#else
#define CHAINS 12
#endif

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));

/* Each lane counts its own multiply-adds, with a one that the compiler cannot see through. */
#define FLOPS(name, scalar, vector)                                                                \
    static uint64_t name(double *a, const double *b, const double *c, int64_t count)               \
    {                                                                                              \
        (void)a, (void)b, (void)c;                                                                 \
        const volatile scalar hidden = 1;                                                          \
        const vector one = (vector){0} + hidden;                                                   \
        vector chains[CHAINS];                                                                     \
        _Pragma("GCC unroll 24")                                                                   \
        for (int k = 0; k < CHAINS; k++)                                                           \
            chains[k] = one * (scalar)k;                                                           \
        for (int64_t i = 0; i < count * (FLOPS_PER_STEP / (2 * LANES * CHAINS)); i++) {            \
            _Pragma("GCC unroll 24")                                                               \
            for (int k = 0; k < CHAINS; k++)                                                       \
                chains[k] = chains[k] * one + one;                                                 \
        }                                                                                          \
        vector done = {0};                                                                         \
        _Pragma("GCC unroll 24")                                                                   \
        for (int k = 0; k < CHAINS; k++)                                                           \
            done += chains[k] - (scalar)k;                                                         \
        uint64_t total = 0;                                                                        \
        for (size_t lane = 0; lane < sizeof done / sizeof hidden; lane++)                          \
            total += 2 * (uint64_t)done[lane];                                                     \
        return total;                                                                              \
    }

FLOPS(flops, double, doubles)
FLOPS(single_flops, float, floats)
#endif

static const struct stream_loop TABLE[] = {
    {"ordinary", STREAM_COPY, STORES_ORDINARY, copy},
    {"ordinary, prefetched", STREAM_COPY, STORES_ORDINARY, copy_ahead},
    {"nontemporal", STREAM_COPY, STORES_NONTEMPORAL, copy_bypass},
    {"nontemporal, prefetched", STREAM_COPY, STORES_NONTEMPORAL, copy_bypass_ahead},
    {"memcpy", STREAM_COPY, STORES_BEST, copy_library},
    {"ordinary", STREAM_TRIAD, STORES_ORDINARY, triad},
    {"ordinary, prefetched", STREAM_TRIAD, STORES_ORDINARY, triad_ahead},
    {"nontemporal", STREAM_TRIAD, STORES_NONTEMPORAL, triad_bypass},
    {"nontemporal, prefetched", STREAM_TRIAD, STORES_NONTEMPORAL, triad_bypass_ahead},
    {"ordinary", STREAM_UPDATE, STORES_ORDINARY, update},
    {"ordinary, prefetched", STREAM_UPDATE, STORES_ORDINARY, update_ahead},
    {"one run", STREAM_LOAD, STORES_BEST, load},
    {"one run, prefetched", STREAM_LOAD, STORES_BEST, load_ahead},
    {"two runs", STREAM_LOAD, STORES_BEST, load_two_runs},
    {"four runs", STREAM_LOAD, STORES_BEST, load_four_runs},
    {"one run, prefetched past the cache", STREAM_LOAD, STORES_BEST, load_bypass},
#ifndef __aarch64__
    {"multiply-add", STREAM_FLOPS, STORES_BEST, flops},
    {"multiply-add, single", STREAM_SINGLE_FLOPS, STORES_BEST, single_flops},
#endif
    {NULL, STREAM_COPY, STORES_BEST, NULL},
};

const struct stream_loops SIMD_NAME(stream_loops) = {TABLE};
