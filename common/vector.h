/* Vectors of VECTOR_BYTES for *.simd.c files, in the compiler's own vector notation. Only stores
 * that bypass the cache need an intrinsic. */
#ifndef COMMON_VECTOR_H
#define COMMON_VECTOR_H

#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif
/* Such a build runs only where the processor's vectors have exactly its width. */
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS == 8 * VECTOR_BYTES &&               \
    VECTOR_BYTES > 16
#define VECTORS_ARE_SVE
#include <arm_sve.h>
#endif

#define SIMD_JOIN(name, set) name##_##set
#define SIMD_EXPAND(name, set) SIMD_JOIN(name, set)
#define SIMD_NAME(name) SIMD_EXPAND(name, SIMD_SET)

#define LANES ((int64_t)VECTOR_BYTES / 8)
#define INLINE static inline __attribute__((always_inline))
#if VECTOR_BYTES == 16 /* the longest loops take 512 bytes */
#define UNROLL _Pragma("GCC unroll 32")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef double unaligned_doubles __attribute__((vector_size(VECTOR_BYTES), aligned(8)));
typedef uint64_t unaligned_words __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

/* Lanes of a, then of b, by constant index; `mask` is the integer vector of the same shape. */
#ifdef __clang__
#define SHUFFLE(mask, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(mask, a, b, ...) __builtin_shuffle(a, b, (mask){__VA_ARGS__})
#endif

/* Lane lists: the first and second halves of a and b in turn, and their even and odd lanes. */
#if VECTOR_BYTES == 16
#define ZIP_LOW 0, 2
#define ZIP_HIGH 1, 3
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#elif VECTOR_BYTES == 32
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#else
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#endif

INLINE doubles load_doubles(const double *from)
{
    return *(const unaligned_doubles *)from;
}

INLINE void store_doubles(double *to, doubles value)
{
    *(unaligned_doubles *)to = value;
}

INLINE words load_words(const void *from)
{
    return *(const unaligned_words *)from;
}

INLINE void store_words(void *to, words value)
{
    *(unaligned_words *)to = value;
}

/* The vectors that one non-temporal store takes. NEON has such a store only for a pair. */
#if defined(__aarch64__) && VECTOR_BYTES == 16
#define STREAMED INT64_C(2)
#else
#define STREAMED INT64_C(1)
#endif

/* Stores STREAMED vectors past the cache, at an aligned address: a line written whole is never read
 * first. `last` is the second of a pair, and is otherwise unused. */
INLINE void stream_words(void *to, words first, words last)
{
    (void)last;
#if VECTOR_BYTES == 64 && defined(__AVX512F__)
    _mm512_stream_si512(to, (__m512i)first);
#elif VECTOR_BYTES == 32 && defined(__AVX2__)
    _mm256_stream_si256(to, (__m256i)first);
#elif VECTOR_BYTES == 16 && defined(__x86_64__)
    _mm_stream_si128(to, (__m128i)first);
#elif VECTOR_BYTES == 16 && defined(__aarch64__)
    __asm__("stnp %q1, %q2, %0" : "=Q"(*(char(*)[32])to) : "w"(first), "w"(last));
#elif defined(VECTORS_ARE_SVE)
    svstnt1_u8(svptrue_b8(), to, svreinterpret_u8_u64(first));
#else
    *(words *)to = first;
#endif
}

/* Orders the non-temporal stores so far before any later store. Arm needs nothing for that. */
INLINE void stream_fence(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}

#endif
