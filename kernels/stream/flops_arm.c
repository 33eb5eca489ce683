/* Arm's multiply-add overwrites its addend, so a compiler copies registers around the portable
 * loop, and hoists the product out of any loop that needs no copies. These loops are therefore
 * assembly: 24 independent chains, where four pipes with a latency of four cycles need 16, and
 * A64FX needs 18. Each lane counts its own multiply-adds. */
#include "kernels/stream/loops.h"

#include <stddef.h>

#ifdef __aarch64__
#define CHAINS 24
#define LANE_STEPS                                                                                 \
    (FLOPS_PER_STEP / (2 * CHAINS)) /* of each chain in a step, in double precision */

/* clang-format off */
#define EACH_CHAIN(instruction) \
    ".irp k,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23\n" instruction "\n.endr\n"
#define CHANGED \
    "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", \
    "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "cc"

#define NEON_FLOPS(name, scalar, shape) \
    static uint64_t name(double *a, const double *b, const double *c, int64_t count) \
    { \
        (void)a, (void)b, (void)c; \
        int64_t rounds = count * LANE_STEPS / 2; \
        scalar done __attribute__((vector_size(16))); \
        __asm__ volatile( \
            "fmov v24." shape ", #1.0\n" \
            EACH_CHAIN("movi v\\k\\().2d, #0") \
            "1:\n" \
            EACH_CHAIN("fmla v\\k\\()." shape ", v24." shape ", v24." shape) \
            "subs %[rounds], %[rounds], #1\n" \
            "b.gt 1b\n" \
            "movi %[done].2d, #0\n" \
            EACH_CHAIN("fadd %[done]." shape ", %[done]." shape ", v\\k\\()." shape) \
            : [rounds] "+r"(rounds), [done] "=w"(done) : : CHANGED); \
        uint64_t total = 0; \
        for (size_t lane = 0; lane < sizeof done / sizeof(scalar); lane++) \
            total += 2 * (uint64_t)done[lane]; \
        return total; \
    }

/* The work is the same at every length, so a last round in only some lanes does what is left. */
#define SVE_FLOPS(name, scalar, size) \
    static uint64_t name(double *a, const double *b, const double *c, int64_t count) \
    { \
        (void)a, (void)b, (void)c; \
        const int64_t steps = count * LANE_STEPS * (int64_t)(8 / sizeof(scalar)); \
        const int64_t lanes = sve_bytes() / (int64_t)sizeof(scalar); \
        int64_t rounds = steps / lanes; \
        scalar done; \
        __asm__ volatile( \
            ".arch_extension sve\n" \
            "ptrue p0." size "\n" \
            "whilelt p1." size ", xzr, %[rest]\n" \
            "fmov z24." size ", #1.0\n" \
            EACH_CHAIN("mov z\\k\\()." size ", #0") \
            "cbz %[rounds], 2f\n" \
            "1:\n" \
            EACH_CHAIN("fmla z\\k\\()." size ", p0/m, z24." size ", z24." size) \
            "subs %[rounds], %[rounds], #1\n" \
            "b.gt 1b\n" \
            "2:\n" \
            "mov z25." size ", #0\n" \
            EACH_CHAIN("fmla z\\k\\()." size ", p1/m, z24." size ", z24." size "\n" \
                       "fadd z25." size ", z25." size ", z\\k\\()." size) \
            "faddv %" size "[done], p0, z25." size "\n" \
            : [rounds] "+r"(rounds), [done] "=w"(done) \
            : [rest] "r"(steps % lanes) : CHANGED, "p0", "p1"); \
        return 2 * (uint64_t)done; \
    }
/* clang-format on */

NEON_FLOPS(neon_flops, double, "2d")
NEON_FLOPS(neon_single_flops, float, "4s")
SVE_FLOPS(sve_flops, double, "d")
SVE_FLOPS(sve_single_flops, float, "s")
#define SVE_LOOPS 2
#else
#define SVE_LOOPS 0
#endif

const struct stream_loop *arm_flops_loops(void)
{
    static const struct stream_loop TABLE[] = {
#ifdef __aarch64__
        {"multiply-add, SVE", STREAM_FLOPS, STORES_BEST, sve_flops},
        {"multiply-add, SVE, single", STREAM_SINGLE_FLOPS, STORES_BEST, sve_single_flops},
        {"multiply-add", STREAM_FLOPS, STORES_BEST, neon_flops},
        {"multiply-add, single", STREAM_SINGLE_FLOPS, STORES_BEST, neon_single_flops},
#endif
        {NULL, STREAM_COPY, STORES_BEST, NULL},
    };
    return &TABLE[(size_t)SVE_LOOPS * (sve_bytes() == 0)];
}
