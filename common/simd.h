/* Chooses the build of the vector code at run time, since login and compute nodes may differ. */
#ifndef COMMON_SIMD_H
#define COMMON_SIMD_H

#include "common/error.h"

/* The wide sets go by their bits: AVX2 and AVX-512 on x86, and SVE of that length on Arm. */
enum simd { SIMD_PORTABLE, SIMD_256, SIMD_512, SIMD_COUNT };

bool simd_runs_here(enum simd simd);
enum simd simd_widest(void);
/* The widest set, or a narrower one that HEADROOM_SIMD names. */
bool simd_select(enum simd *simd, struct error *error);
const char *simd_name(enum simd simd);
/* The length of this processor's SVE vectors; 0 if it has none. */
int sve_bytes(void);

/* A *.simd.c file defines SIMD_NAME(name) once per set. These declare and list the three. */
#define SIMD_DECLARE(type, name) extern const type name##_portable, name##_256, name##_512
#define SIMD_BUILDS(name) &name##_portable, &name##_256, &name##_512

#endif
