/* A step takes one cache line of each array: the loads, and then the stores. What is loaded is
 * thrown away, so that no arithmetic can hold the traffic back. Mixes of a few arrays are compiled
 * one by one, since in the first cache a loop over the arrays would cost as much as the traffic. */
#include "kernels/stream/mix.h"

#include "common/vector.h"

#define AHEAD 256 /* doubles */
#define LINE 8

INLINE void step(double *const *arrays, struct mix mix, enum mix_method method, int64_t at)
{
    const int loaded = mix.reads + mix.updates;
    for (int k = 0; method == MIX_PREFETCHED && k < loaded + mix.writes; k++)
        __builtin_prefetch(arrays[k] + at + AHEAD);
    for (int k = 0; k < mix.reads; k++) {
        UNROLL
        for (int64_t i = at; i < at + LINE; i += LANES)
            (void)*(const volatile unaligned_words *)(arrays[k] + i);
    }
    for (int k = mix.reads; k < loaded; k++) {
        UNROLL
        for (int64_t i = at; i < at + LINE; i += LANES)
            store_words(arrays[k] + i, load_words(arrays[k] + i) + 1);
    }
    for (int k = loaded; k < loaded + mix.writes; k++) {
        UNROLL
        for (int64_t i = at; i < at + LINE; i += LANES) {
            if (method == MIX_NONTEMPORAL)
                stream_words(arrays[k] + i, (words){0} + MIX_PATTERN);
            else
                store_words(arrays[k] + i, (words){0} + MIX_PATTERN);
        }
    }
}

INLINE void sweep(double *const *given, struct mix mix, enum mix_method method, int64_t count,
                  int64_t passes)
{
    for (int64_t pass = 0; pass < passes; pass++) {
        double *arrays[MAX_MIX_ARRAYS]; /* a copy, which no store can change */
        for (int k = 0; k < mix.reads + mix.writes + mix.updates; k++)
            arrays[k] = given[k];
        for (int64_t block = 0; block < count; block += STREAM_BLOCK / 2) {
            UNROLL
            for (int64_t line = 0; line < STREAM_BLOCK / 2; line += LINE)
                step(arrays, mix, method, block + line);
            __asm__ volatile("" ::: "memory"); /* or the compiler calls memset, or merges passes */
        }
    }
    if (method == MIX_NONTEMPORAL)
        stream_fence();
}

#define COMPILED(r, w, u)                                                                          \
    if (mix.reads == (r) && mix.writes == (w) && mix.updates == (u)) {                             \
        sweep(arrays, (struct mix){r, w, u}, MIX_PLAIN, count, passes);                            \
        return;                                                                                    \
    }

static void run_plain(double *const *arrays, struct mix mix, int64_t count, int64_t passes)
{
    /* clang-format off */
    COMPILED(1, 0, 0) COMPILED(0, 1, 0) COMPILED(0, 0, 1) COMPILED(1, 1, 0) COMPILED(1, 0, 1)
    COMPILED(2, 1, 0) COMPILED(2, 0, 1) COMPILED(3, 1, 0) COMPILED(3, 0, 1) COMPILED(4, 0, 1)
    COMPILED(4, 0, 0) COMPILED(0, 0, 4) COMPILED(1, 1, 1) COMPILED(0, 1, 1)
        /* clang-format on */
        sweep(arrays, mix, MIX_PLAIN, count, passes);
}

static void run(double *const *arrays, struct mix mix, enum mix_method method, int64_t count,
                int64_t passes)
{
    if (method == MIX_PREFETCHED)
        sweep(arrays, mix, MIX_PREFETCHED, count, passes);
    else if (method == MIX_NONTEMPORAL)
        sweep(arrays, mix, MIX_NONTEMPORAL, count, passes);
    else
        run_plain(arrays, mix, count, passes);
}

const struct mix_loops SIMD_NAME(mix_loops) = {run};
