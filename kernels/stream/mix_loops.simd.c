/* A step takes a few cache lines of each array: the loads, and then the stores. What is loaded is
 * thrown away, so that no arithmetic can hold the traffic back. Mixes of a few arrays are compiled
 * one by one, and take one line at a time. The others take several, since in a cache the loop over
 * the arrays would otherwise cost more than the traffic. */
#include "kernels/stream/mix.h"

#include "common/numbers.h"
#include "common/vector.h"

#define AHEAD 256 /* doubles */
#define LINE 8

INLINE void fetch_ahead(const double *array, enum mix_method method, int64_t at)
{
    if (method == MIX_PREFETCHED && at % LINE == 0)
        __builtin_prefetch(array + at + AHEAD);
}

/* The sum is hidden in a long step, or the compiler keeps each vector's offset in a register. */
INLINE double *start_of(double *array, int64_t at, int64_t length)
{
    double *start = array + at;
    if (length > LINE)
        __asm__("" : "+r"(start));
    return start;
}

/* `length` doubles of each array, from `at` on. */
INLINE void step(double *const *arrays, struct mix mix, enum mix_method method, int64_t at,
                 int64_t length)
{
    const int loaded = mix.reads + mix.updates;
    const words pattern = (words){0} + MIX_PATTERN;
    for (int k = 0; k < mix.reads; k++) {
        const double *const from = start_of(arrays[k], at, length);
        UNROLL
        for (int64_t i = 0; i < length; i += LANES) {
            fetch_ahead(from, method, i);
            (void)*(const volatile unaligned_words *)(from + i);
        }
    }
    for (int k = mix.reads; k < loaded; k++) {
        double *const both = start_of(arrays[k], at, length);
        UNROLL
        for (int64_t i = 0; i < length; i += LANES) {
            fetch_ahead(both, method, i);
            store_words(both + i, load_words(both + i) + 1);
        }
    }
    for (int k = loaded; k < loaded + mix.writes; k++) {
        double *const to = start_of(arrays[k], at, length);
        UNROLL
        for (int64_t i = 0; i < length; i += LANES) {
            fetch_ahead(to, method, i);
            if (method != MIX_NONTEMPORAL)
                store_words(to + i, pattern);
            else if (i / LANES % STREAMED == 0)
                stream_words(to + i, pattern, pattern);
        }
    }
}

INLINE void sweep(double *const *given, struct mix mix, enum mix_method method, int64_t count,
                  int64_t passes, int64_t length)
{
    double *arrays[MAX_MIX_ARRAYS] = {0}; /* a copy, which no store can change */
    for (int k = 0; k < mix.reads + mix.writes + mix.updates; k++)
        arrays[k] = given[k];
    for (int64_t pass = 0; pass < passes; pass++) {
        for (int64_t block = 0; block < count; block += larger(length, STREAM_BLOCK / 2)) {
            UNROLL
            for (int64_t at = 0; at < STREAM_BLOCK / 2; at += length)
                step(arrays, mix, method, block + at, length);
            __asm__ volatile("" ::: "memory"); /* or the compiler calls memset, or merges passes */
        }
    }
    if (method == MIX_NONTEMPORAL)
        stream_fence();
}

#define COMPILED(r, w, u)                                                                          \
    if (mix.reads == (r) && mix.writes == (w) && mix.updates == (u)) {                             \
        sweep(arrays, (struct mix){r, w, u}, MIX_PLAIN, count, passes, LINE);                      \
        return;                                                                                    \
    }

static void run_plain(double *const *arrays, struct mix mix, int64_t count, int64_t passes)
{
    /* clang-format off */
    COMPILED(1, 0, 0) COMPILED(0, 1, 0) COMPILED(0, 0, 1) COMPILED(1, 1, 0) COMPILED(1, 0, 1)
    COMPILED(2, 1, 0) COMPILED(2, 0, 1) COMPILED(3, 1, 0) COMPILED(3, 0, 1) COMPILED(4, 0, 1)
    COMPILED(4, 0, 0) COMPILED(0, 0, 4) COMPILED(1, 1, 1) COMPILED(0, 1, 1) COMPILED(2, 0, 0)
    COMPILED(0, 0, 2) COMPILED(0, 2, 0) COMPILED(2, 2, 0) COMPILED(2, 0, 2)
        /* clang-format on */
        sweep(arrays, mix, MIX_PLAIN, count, passes, STREAM_BLOCK);
}

static void run(double *const *arrays, struct mix mix, enum mix_method method, int64_t count,
                int64_t passes)
{
    if (method == MIX_PREFETCHED)
        sweep(arrays, mix, MIX_PREFETCHED, count, passes, STREAM_BLOCK / 2);
    else if (method == MIX_NONTEMPORAL)
        sweep(arrays, mix, MIX_NONTEMPORAL, count, passes, STREAM_BLOCK / 2);
    else
        run_plain(arrays, mix, count, passes);
}

const struct mix_loops SIMD_NAME(mix_loops) = {run};
