#include "tests/unit/ranks.h"

#include "kernels/transpose/pattern.h"

static void build(struct transpose *it, struct matrix matrix, int threads)
{
    *it = (struct transpose){.execution = ranks_execution(MPI_COMM_WORLD, threads),
                             .matrix = matrix,
                             .collectives = true};
    it->matrix.ranks = it->execution.group.size;
    assert_true(transpose_allocate(it, &(struct error){0}));
}

static void run_as_planned(struct transpose *it, enum algorithm algorithm, const int *node_of)
{
    uint64_t sent = 0;
    struct planned planned = {.rank = it->execution.group.rank};
    const struct plan_reader reader = planned_reader(&planned);
    const struct phase_hook hook = {ignore_phase, log_sent, &sent};
    it->execution.hook = &hook;
    pattern_poison_result(it);
    transpose_run(it, algorithm);
    it->execution.hook = NULL;
    transpose_plan(&it->matrix, algorithm, node_of, &reader);
    assert_int_equal(ranks_sum(pattern_wrong_elements(it)), 0);
    assert_int_equal(ranks_sum(sent != planned.log), 0);
}

TEST(every_algorithm_transposes_any_shape_and_sends_its_plan)
{
    uint64_t seed = 9;
    for (int grouping = 2; grouping <= 64; grouping *= 32) {
        for (int i = 0; i < 6; i++) {
            const int64_t rows = 1 + random_below(&seed, i == 0 ? 2 : 700);
            const int64_t cols = 1 + random_below(&seed, i == 1 ? 2 : 700);
            struct transpose it;
            build(&it,
                  (struct matrix){rows, cols, INT64_C(4) << i % 3, 0,
                                  (INT64_C(16) << 2 * (i % 3)) * KIBI, i >= 3},
                  1 + i / 2);
            it.bypass = i % 2;
            int node_of[64];
            for (int rank = 0; rank < 64; rank++)
                node_of[rank] = rank / grouping;
            transpose_share(&it, node_of[it.execution.group.rank]);
            pattern_fill_source(&it);
            for (int algorithm = 0; algorithm <= ALGORITHM_DIRECT; algorithm++)
                run_as_planned(&it, (enum algorithm)algorithm, node_of);
            transpose_release(&it);
        }
    }
}

TEST(the_result_is_the_transpose_by_a_check_that_shares_no_code)
{
    struct transpose it;
    build(&it, (struct matrix){53, 101, 8, 0, KIBI, false}, 1);
    const int64_t rank = it.execution.group.rank;
    const int64_t ranks = it.execution.group.size;
    int64_t *const source = (int64_t *)it.source;
    for (int64_t index = 53 * rank / ranks * 101, i = 0; index < 53 * (rank + 1) / ranks * 101;
         index++)
        source[i++] = index;
    transpose_run(&it, ALGORITHM_PAIRWISE);
    const int64_t *result = (const int64_t *)it.result;
    int64_t wrong = 0;
    for (int64_t col = 101 * rank / ranks; col < 101 * (rank + 1) / ranks; col++) {
        for (int64_t row = 0; row < 53; row++)
            wrong += *result++ != row * 101 + col;
    }
    assert_int_equal(ranks_sum(wrong), 0);
    transpose_release(&it);
}

TEST(the_check_sees_poison_and_one_changed_bit)
{
    for (int64_t size = 4; size <= 16; size *= 2) {
        struct transpose it;
        build(&it, (struct matrix){40, 50, size, 0, KIBI, false}, 1);
        pattern_fill_source(&it);
        pattern_poison_result(&it);
        assert_int_equal(ranks_sum(pattern_wrong_elements(&it)), 2000);
        transpose_run(&it, ALGORITHM_STAGED);
        it.result[2 * size - 1] ^= 1;
        assert_int_equal(ranks_sum(pattern_wrong_elements(&it)), it.execution.group.size);
        transpose_release(&it);
    }
}

int main(void)
{
    ranks_start();
    const int failed = RUN_TESTS(CASE(every_algorithm_transposes_any_shape_and_sends_its_plan),
                                 CASE(the_result_is_the_transpose_by_a_check_that_shares_no_code),
                                 CASE(the_check_sees_poison_and_one_changed_bit));
    MPI_Finalize();
    return failed;
}
