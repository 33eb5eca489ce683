/* Chooses the build of the vector code at run time, since login and compute nodes may differ. */
#ifndef COMMON_SIMD_H
#define COMMON_SIMD_H

#include "common/error.h"

enum simd { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512, SIMD_COUNT };

enum simd simd_widest(void);
/* The widest set, or a narrower one that HEADROOM_SIMD names. */
bool simd_select(enum simd *simd, struct error *error);
const char *simd_name(enum simd simd);

/* A *.simd.c file defines SIMD_NAME(name) once per set. These declare and list the three. */
#define SIMD_DECLARE(type, name) extern const type name##_portable, name##_avx2, name##_avx512
#define SIMD_BUILDS(name) &name##_portable, &name##_avx2, &name##_avx512

#endif
