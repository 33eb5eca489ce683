#include "common/simd.h"

#include <stdlib.h>
#include <strings.h>

const char *simd_name(enum simd simd)
{
    static const char *const names[SIMD_COUNT] = {"portable", "avx2", "avx512"};
    return names[simd];
}

enum simd simd_widest(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? SIMD_AVX512 : SIMD_AVX2;
#endif
    return SIMD_PORTABLE;
}

bool simd_select(enum simd *simd, struct error *error)
{
    const char *const wanted = getenv("HEADROOM_SIMD");
    *simd = simd_widest();
    if (wanted == NULL || *wanted == '\0')
        return true;
    for (enum simd set = SIMD_PORTABLE; set < SIMD_COUNT; set++) {
        if (strcasecmp(wanted, simd_name(set)) != 0)
            continue;
        if (set > *simd)
            return FAIL(error, "HEADROOM_SIMD=%s, but this processor stops at %s", wanted,
                        simd_name(*simd));
        *simd = set;
        return true;
    }
    return FAIL(error, "HEADROOM_SIMD=%s is unknown: use portable, avx2 or avx512", wanted);
}
