#include "tests/unit/plans.h"

#include "kernels/transpose/matrix.h"
#include "kernels/transpose/tiles.h"

static const struct tiles *const BUILDS[SIMD_COUNT] = {SIMD_BUILDS(tiles)};

/* Into two buffers that start out alike, so that a stray write shows too. */
static void compare_with_reference(const struct tiles *tiles, uint64_t *seed, int64_t max_cols)
{
    const int64_t size = INT64_C(4) << random_below(seed, 3);
    struct block block = {.rows = random_below(seed, 140),
                          .cols = max_cols - random_below(seed, 70),
                          .element_bytes = size,
                          .bypass = random_below(seed, 4) > 0};
    const bool aligned = random_below(seed, 3) == 0;
    const int64_t offset = aligned ? 0 : size * random_below(seed, 16);
    block.from_stride = (block.cols + random_below(seed, 9)) * size;
    block.to_stride =
        round_up((block.rows + random_below(seed, 9)) * size, aligned ? LINE_BYTES : size);
    const size_t bytes = (size_t)round_up(offset + block.cols * block.to_stride + 1, LINE_BYTES);
    char *const source = allocate(block.rows * block.from_stride, 1);
    char *const results = aligned_alloc(LINE_BYTES, 2 * bytes);
    memset(results, 0x5a, 2 * bytes);
    for (int64_t i = 0; i < block.rows * block.from_stride; i++)
        source[i] = (char)random_next(seed);
    block.from = source;
    block.to = results + offset;
    transpose_plainly(&block);
    block.to += bytes;
    tiles->transpose(&block);
    assert_true(memcmp(results, results + bytes, bytes) == 0);
    free(source);
    free(results);
}

TEST(tiles_match_the_reference_for_any_shape_type_and_alignment)
{
    uint64_t seed = 8;
    for (int simd = 0; simd < SIMD_COUNT; simd++) {
        for (int i = 0; i < 400 && can_test_simd(simd); i++)
            compare_with_reference(BUILDS[simd], &seed, i % 100 == 0 ? 4200 : 70);
    }
}

static void add_bytes(void *owner, int from, int to, int64_t bytes)
{
    *(int64_t *)owner += from == 1 && to == 0 ? bytes : 0;
}

TEST(plans_count_right_past_two_gibibytes_and_two_to_the_31_elements)
{
    const struct matrix matrix = {100001, 70001, 8, 2, MEBI, false};
    int64_t bytes = 0;
    const struct plan_reader reader = messages_reader(add_bytes, &bytes);
    transpose_plan(&matrix, ALGORITHM_PAIRWISE, NULL, &reader);
    assert_int_equal(bytes, INT64_C(50001) * 35000 * 8);
    assert_int_equal(matrix_padded_bytes(&matrix), INT64_C(50001) * 35001 * 8);
}

TEST(stages_are_as_near_a_cube_as_the_ranks_allow)
{
    static const int GRIDS[][5] = {
        {1, 0, 1, 1, 1}, {7, 1, 7, 1, 1}, {4, 2, 2, 2, 1}, {12, 3, 3, 2, 2}, {64, 3, 4, 4, 4}};
    for (size_t i = 0; i < COUNT_OF(GRIDS); i++) {
        int sides[MAX_STAGES];
        assert_int_equal(matrix_stages(GRIDS[i][0], sides), GRIDS[i][1]);
        assert_memory_equal(sides, &GRIDS[i][2], sizeof sides);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(tiles_match_the_reference_for_any_shape_type_and_alignment),
                     CASE(plans_count_right_past_two_gibibytes_and_two_to_the_31_elements),
                     CASE(stages_are_as_near_a_cube_as_the_ranks_allow));
}
