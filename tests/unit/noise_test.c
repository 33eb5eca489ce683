#include "tests/unit/unit.h"

#include "benchmarks/noise/noise.h"

#define DURATION 2.0

static double uniform(uint64_t *seed)
{
    return (double)(1 + random_below(seed, 1000000)) / 1e6;
}

/* Random interruptions of 6 to 60 us, at `rate` a second, and one of `length` in every `period`. */
static struct core_watch *watch_of(double rate, double period, double length, uint64_t *seed)
{
    struct core_watch *const watch = allocate(1, sizeof *watch);
    watch->duration = DURATION;
    watch->threshold = 5e-6;
    double random = -log(uniform(seed)) / rate;
    double planted = period > 0 ? period * uniform(seed) : INFINITY;
    while (fmin(random, planted) < DURATION) {
        if (random < planted) {
            watch_add(watch, (struct interruption){random, 6e-6 * pow(10, uniform(seed))});
            random -= log(uniform(seed)) / rate;
        } else {
            watch_add(watch, (struct interruption){planted, length * (0.9 + 0.2 * uniform(seed))});
            planted += period * (0.999 + 0.002 * uniform(seed));
        }
    }
    return watch;
}

TEST(a_planted_period_is_found_among_random_interruptions_and_none_is_made_up)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 40; trial++) {
        const double period = trial % 2 == 0 ? 0 : 0.01 + 0.19 * uniform(&seed);
        struct core_watch *const watch = watch_of(1000 * uniform(&seed), period, 1e-3, &seed);
        const struct recurrence found = recurrence_find(watch);
        assert_near(found.period, period, 0.01 * period);
        assert_near(found.length, period > 0 ? 1e-3 : 0, 1e-4);
        free(watch);
    }
}

TEST(only_the_core_with_its_own_interruption_is_named)
{
    enum { CORES = 4 };
    const struct node_name names[] = {{"a"}, {"b"}};
    for (int all_tick = 0; all_tick < 2; all_tick++) {
        struct core_noise cores[CORES];
        uint64_t seed = 2;
        for (int i = 0; i < CORES; i++) {
            struct core_watch *const watch =
                watch_of(100, i == 3 || all_tick ? 0.1 : 0, 1e-3, &seed);
            cores[i] = core_noise_of(watch, i / 2, i % 2);
            free(watch);
        }
        assert_near(cores[3].lost_share, 0.01 + 100 * 23.5e-6, 0.002);
        struct arena arena = {0};
        struct findings findings = {.arena = &arena};
        cores_judge(cores, CORES, names, &findings);
        const struct faults faults = findings.details.faults;
        assert_int_equal(faults.count, !all_tick);
        if (!all_tick)
            assert_non_null(strstr(faults.items[0].text, "CPU 1 of b is noisy"));
        arena_release(&arena);
    }
}

TEST(a_histogram_gives_quantiles_within_two_percent)
{
    struct histogram histogram = {0};
    assert_near(histogram_quantile(&histogram, 0.99), 0, 0);
    for (int i = 1; i <= 1000; i++)
        histogram_add(&histogram, i * 1e-6);
    assert_near(histogram_quantile(&histogram, 0.5), 500e-6, 10e-6);
    assert_near(histogram_quantile(&histogram, 0.99), 990e-6, 20e-6);
    assert_near(histogram.total / histogram_count(&histogram), 500.5e-6, 1e-12);
}

int main(void)
{
    return RUN_TESTS(CASE(a_planted_period_is_found_among_random_interruptions_and_none_is_made_up),
                     CASE(only_the_core_with_its_own_interruption_is_named),
                     CASE(a_histogram_gives_quantiles_within_two_percent));
}
