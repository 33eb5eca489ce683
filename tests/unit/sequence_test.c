/* Simulates gates that look at their test after every pair. `sequence_test TRIALS` prints the
 * rates. */
#include "harness/analysis/design.h"
#include "harness/analysis/sequential_test.h"
#include "tests/unit/unit.h"

#define THRESHOLD 0.05
#define LEVEL design_level(DESIGN_SEQUENCE)

enum { MAX_PAIRS = 120 };
enum outcome { UNDECIDED, SAME, SLOWER };

static int trials = 2000;

static double uniform(uint64_t *seed)
{
    return ((double)(random_next(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    return sqrt(-2 * log(uniform(seed))) * cos(2 * M_PI * uniform(seed));
}

/* The logarithm of a launch's time on a shared host. The host's speed wanders and jumps, its noise
 * swells and fades, and one launch in ten is slowed by an amount that has no finite mean. */
struct host {
    uint64_t seed;
    double speed, noise;
};

static double launch(struct host *host)
{
    uint64_t *const seed = &host->seed;
    host->speed +=
        0.01 * normal(seed) + 0.001 + (random_below(seed, 40) == 0 ? 0.3 * normal(seed) : 0);
    host->noise = 0.9 * host->noise + 0.2 * normal(seed);
    return host->speed + 0.03 * exp(host->noise) * normal(seed) +
           (random_below(seed, 10) == 0 ? log1p(0.1 / uniform(seed)) : 0);
}

/* The whole test is worked out only where its evidence could decide. */
static enum outcome gate(struct host *host, double slowdown, int cases, int *pairs)
{
    double differences[MAX_PAIRS];
    for (*pairs = 1; *pairs <= MAX_PAIRS; ++*pairs) {
        const double first = launch(host);
        differences[*pairs - 1] = (launch(host) - first) * (*pairs % 2 ? 1 : -1) + log1p(slowdown);
        if (sequence_evidence(differences, *pairs, 0, 1) < 2 * cases / LEVEL &&
            sequence_evidence(differences, *pairs, log1p(THRESHOLD), -1) < SEQUENCE_END_FACTOR)
            continue;
        const struct shift shift = shift_of_sequence(differences, *pairs);
        if (shift.p * cases <= LEVEL && expm1(shift.estimate) >= THRESHOLD)
            return SLOWER;
        if (expm1(shift.high) < THRESHOLD)
            return SAME;
    }
    return UNDECIDED;
}

struct rates {
    double of[SLOWER + 1];
    double pairs;
};

/* Only the first case is slowed. A gate is as bad as its worst case. */
static struct rates simulate(double slowdown, int cases, int count)
{
    struct host host = {.seed = (uint64_t)cases};
    struct rates rates = {0};
    for (int trial = 0; trial < count; trial++) {
        int pairs = 0;
        enum outcome worst = gate(&host, slowdown, cases, &pairs);
        rates.pairs += (double)pairs / count;
        for (int other = 1; other < cases && slowdown == 0; other++) {
            const enum outcome outcome = gate(&host, 0, cases, &pairs);
            worst = outcome == SLOWER || (outcome == UNDECIDED && worst == SAME) ? outcome : worst;
        }
        rates.of[worst] += 1.0 / count;
    }
    print_message("# %2d cases, %2.0f%% slower: %.2f%% slower, %.2f%% same, %.0f pairs\n", cases,
                  100 * slowdown, 100 * rates.of[SLOWER], 100 * rates.of[SAME], rates.pairs);
    return rates;
}

TEST(an_unchanged_build_fails_less_than_once_in_a_hundred_gates)
{
    const struct rates one = simulate(0, 1, trials / 4);
    assert_true(one.of[SLOWER] <= 0.01 && one.of[SAME] > 0.95);
    assert_true(simulate(0, 20, trials / 20).of[SLOWER] <= 0.0101);
}

TEST(a_slowdown_at_the_threshold_passes_at_most_five_times_in_a_hundred)
{
    assert_true(simulate(THRESHOLD, 1, trials / 10).of[SAME] <= 0.05);
    assert_true(simulate(THRESHOLD, 20, trials / 10).of[SAME] <= 0.05);
}

TEST(a_slowdown_of_twice_the_threshold_fails)
{
    assert_true(simulate(2 * THRESHOLD, 1, trials / 10).of[SLOWER] > 0.95);
}

TEST(the_interval_agrees_with_the_test_and_the_pairs_that_the_manual_names_just_suffice)
{
    struct host host = {.seed = 7};
    double differences[MAX_PAIRS];
    for (int count = 1; count <= 60; count++) {
        differences[count - 1] = launch(&host) - launch(&host) + 0.03;
        const struct shift shift = shift_of_sequence(differences, count);
        assert_true(shift.low <= shift.estimate && shift.estimate <= shift.high);
        assert_int_equal(shift.p <= 0.05, shift.low >= 0 || shift.high <= 0);
    }
    for (int i = 0; i < MAX_PAIRS; i++)
        differences[i] = 1;
    for (int cases = 1; cases <= 20; cases += 19) {
        const int pairs = cases == 1 ? 11 : 16;
        assert_true(cases * shift_of_sequence(differences, pairs).p <= LEVEL);
        assert_true(cases * shift_of_sequence(differences, pairs - 1).p > LEVEL);
    }
}

int main(int count, char **words)
{
    trials = count > 1 ? (int)strtol(words[1], NULL, 10) : trials;
    return RUN_TESTS(
        CASE(an_unchanged_build_fails_less_than_once_in_a_hundred_gates),
        CASE(a_slowdown_at_the_threshold_passes_at_most_five_times_in_a_hundred),
        CASE(a_slowdown_of_twice_the_threshold_fails),
        CASE(the_interval_agrees_with_the_test_and_the_pairs_that_the_manual_names_just_suffice));
}
