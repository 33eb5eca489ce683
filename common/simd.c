#include "common/simd.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/auxv.h>

const char *simd_name(enum simd simd)
{
#ifdef __aarch64__
    static const char *const names[SIMD_COUNT] = {"portable", "sve256", "sve512"};
#else
    static const char *const names[SIMD_COUNT] = {"portable", "avx2", "avx512"};
#endif
    return names[simd];
}

int sve_bytes(void)
{
    long bytes = 0;
#ifdef __aarch64__
    if (getauxval(AT_HWCAP) & HWCAP_SVE)
        __asm__ volatile(".arch_extension sve\nrdvl %0, #1" : "=r"(bytes));
#endif
    return (int)bytes;
}

bool simd_runs_here(enum simd simd)
{
    if (simd == SIMD_PORTABLE)
        return true;
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           (simd == SIMD_256 || __builtin_cpu_supports("avx512f"));
#elif defined(HAS_SVE_SETS)
    return sve_bytes() == (simd == SIMD_256 ? 32 : 64);
#else
    return false;
#endif
}

enum simd simd_widest(void)
{
    return simd_runs_here(SIMD_512)   ? SIMD_512
           : simd_runs_here(SIMD_256) ? SIMD_256
                                      : SIMD_PORTABLE;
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
        if (!simd_runs_here(set))
            return FAIL(error, "HEADROOM_SIMD=%s, but this processor %s %s", wanted,
                        set > *simd ? "stops at" : "runs only portable and", simd_name(*simd));
        *simd = set;
        return true;
    }
    return FAIL(error, "HEADROOM_SIMD=%s is unknown: use portable, %s or %s", wanted,
                simd_name(SIMD_256), simd_name(SIMD_512));
}
