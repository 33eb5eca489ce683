#include "harness/analysis/rank_test.h"
#include "tests/unit/unit.h"

enum { MAX = 64 };

/* Pairs whose negative ranks add up to `sum`. */
static double p_of_signed_ranks(int count, int sum)
{
    double after[MAX];
    for (int rank = count; rank > 0; rank--) {
        after[rank - 1] = rank <= sum ? -rank : rank;
        sum -= rank <= sum ? rank : 0;
    }
    return shift_of_pairs(after, count).p;
}

/* Groups in which a value of the second lies below one of the first `u` times. */
static double p_of_u(int first, int second, int u)
{
    double before[MAX];
    double after[MAX];
    for (int i = 0; i < first; i++)
        before[i] = i;
    for (int i = 0; i < second; i++, u -= (int)smaller(u, first))
        after[i] = (double)(first - smaller(u, first)) - 0.5 + i * 1e-3;
    return shift_of_groups(before, first, after, second).p;
}

/* The two-sided 5% points, as in the usual tables of both tests. */
TEST(the_critical_values_are_the_published_ones)
{
    static const int SIGNED[][2] = {{6, 0},   {7, 2},   {8, 3},   {9, 5},    {10, 8},
                                    {12, 13}, {15, 25}, {20, 52}, {30, 137}, {50, 434}};
    static const int U[][3] = {{4, 4, 0},    {5, 5, 2},  {6, 6, 5},    {8, 8, 13},   {9, 9, 17},
                               {10, 10, 23}, {5, 10, 8}, {15, 15, 64}, {20, 20, 127}};
    for (size_t i = 0; i < COUNT_OF(SIGNED); i++) {
        assert_true(p_of_signed_ranks(SIGNED[i][0], SIGNED[i][1]) <= 0.05);
        assert_true(p_of_signed_ranks(SIGNED[i][0], SIGNED[i][1] + 1) > 0.05);
    }
    for (size_t i = 0; i < COUNT_OF(U); i++) {
        assert_true(p_of_u(U[i][0], U[i][1], U[i][2]) <= 0.05);
        assert_true(p_of_u(U[i][0], U[i][1], U[i][2] + 1) > 0.05);
    }
    assert_near(p_of_u(3, 3, 0), 0.1, 1e-15);
    assert_near(p_of_signed_ranks(10, 8), 0.0488, 5e-5);
    assert_near(p_of_signed_ranks(60, 648), 0.05, 1e-3); /* by the normal approximation */
}

TEST(equal_runs_are_never_significant)
{
    const double same[9] = {0};
    assert_near(shift_of_pairs(same, 9).p, 1, 0);
    assert_near(shift_of_groups(same, 9, same, 9).p, 1, 0);
}

TEST(the_interval_holds_the_true_shift_and_agrees_with_the_test)
{
    uint64_t seed = 3;
    int misses = 0;
    for (int trial = 0; trial < 2000; trial++) {
        const int count = 6 + (int)random_below(&seed, 12);
        double values[2][MAX];
        for (int i = 0; i < 2 * count; i++)
            values[i % 2][i / 2] = exp((double)random_below(&seed, GIBI) / GIBI) + 0.2 * (i % 2);
        double differences[MAX];
        for (int i = 0; i < count; i++)
            differences[i] = values[1][i] - values[0][i];
        const struct shift shift = trial % 2 ? shift_of_pairs(differences, count)
                                             : shift_of_groups(values[0], count, values[1], count);
        misses += shift.low > 0.2 || shift.high < 0.2;
        assert_true(shift.low <= shift.estimate && shift.estimate <= shift.high);
        assert_int_equal(shift.p <= 0.05, shift.low > 0 || shift.high < 0);
    }
    assert_in_range(misses, 40, 120);
}

TEST(holm_scales_each_p_by_the_tests_that_are_left)
{
    double p[] = {0.04, 0.01, 0.5, 0.011};
    holm_adjust(p, 4);
    const double expected[] = {0.08, 0.04, 0.5, 0.04};
    for (int i = 0; i < 4; i++)
        assert_near(p[i], expected[i], 1e-15);
}

TEST(the_launches_named_as_needed_just_suffice)
{
    for (int tests = 1; tests < 200; tests += 7) {
        const int pairs = values_needed(true, tests, 0.05);
        const int each = values_needed(false, tests, 0.05);
        assert_true(tests * p_of_signed_ranks(pairs, 0) <= 0.05);
        assert_true(tests * p_of_signed_ranks(pairs - 1, 0) > 0.05);
        assert_true(tests * p_of_u(each, each, 0) <= 0.05);
        assert_true(tests * p_of_u(each - 1, each - 1, 0) > 0.05);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(the_critical_values_are_the_published_ones),
                     CASE(equal_runs_are_never_significant),
                     CASE(the_interval_holds_the_true_shift_and_agrees_with_the_test),
                     CASE(holm_scales_each_p_by_the_tests_that_are_left),
                     CASE(the_launches_named_as_needed_just_suffice));
}
