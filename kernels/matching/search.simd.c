/* A block of 64 entries is compared without a branch, and looked into only if one of them agrees.
 */
#include "kernels/matching/search.h"

#include "common/vector.h"

#define WIDTH (VECTOR_BYTES / 4)

typedef uint32_t cells __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* A bit for each lane that is zero under the mask. */
INLINE uint64_t zero_lanes(cells value, cells mask)
{
#if VECTOR_BYTES == 64 && defined(__AVX512F__)
    return _mm512_testn_epi32_mask((__m512i)value, (__m512i)mask);
#elif VECTOR_BYTES == 32 && defined(__AVX2__)
    return (uint64_t)_mm256_movemask_ps((__m256)((value & mask) == 0));
#else
    uint64_t lanes = 0;
    for (int lane = 0; lane < WIDTH; lane++)
        lanes |= (uint64_t)((value[lane] & mask[lane]) == 0) << lane;
    return lanes;
#endif
}

INLINE bool any_agrees(const cells *bits, const cells *masks, uint32_t key, uint32_t key_mask)
{
#if VECTOR_BYTES == 64 && defined(__AVX512F__)
    __m512i min = (__m512i)((bits[0] ^ key) & masks[0] & key_mask);
    UNROLL
    for (int i = 1; i < SEARCH_BLOCK / WIDTH; i++)
        min = _mm512_min_epu32(min, (__m512i)((bits[i] ^ key) & masks[i] & key_mask));
    return _mm512_testn_epi32_mask(min, min) != 0;
#else
    words agreeing = {0};
    UNROLL
    for (int i = 0; i < SEARCH_BLOCK / WIDTH; i++)
        agreeing |= (words)(((bits[i] ^ key) & masks[i] & key_mask) == 0);
    uint64_t any = 0;
    for (int lane = 0; lane < LANES; lane++)
        any |= agreeing[lane];
    return any != 0;
#endif
}

static int search(const uint32_t *bits, const uint32_t *masks, int start, int end, uint32_t key,
                  uint32_t key_mask)
{
    for (int block = start - start % SEARCH_BLOCK; block < end; block += SEARCH_BLOCK) {
        const cells *const its_bits = (const cells *)(bits + block);
        const cells *const its_masks = (const cells *)(masks + block);
        if (!any_agrees(its_bits, its_masks, key, key_mask))
            continue;
        uint64_t agreeing = 0;
        UNROLL
        for (int i = 0; i < SEARCH_BLOCK / WIDTH; i++)
            agreeing |= zero_lanes(its_bits[i] ^ key, its_masks[i] & key_mask) << i * WIDTH;
        agreeing &= block < start ? UINT64_MAX << (start - block) : UINT64_MAX;
        if (agreeing != 0)
            return block + __builtin_ctzll(agreeing);
    }
    return end;
}

const struct searcher SIMD_NAME(searcher) = {search};
