/* Calibration, on a clock that only the operation moves. */
#include "tests/unit/unit.h"

#include "harness/measure/timing.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Thread_local bool is_clock_stopped;
static _Thread_local int64_t stopped_nanoseconds;

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (!is_clock_stopped)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    *tp = (struct timespec){stopped_nanoseconds / 1000000000, stopped_nanoseconds % 1000000000};
    return 0;
}

/* A team of one has nothing to exchange. */
int MPI_Barrier(MPI_Comm comm)
{
    (void)comm;
    return MPI_SUCCESS;
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    (void)sendbuf, (void)recvbuf, (void)count, (void)datatype, (void)op, (void)comm;
    return MPI_SUCCESS;
}

/* The first `cold_iterations` of each run take `extra_seconds` longer. */
struct cost {
    double seconds, extra_seconds;
    int64_t cold_iterations;
    double counted;
    bool keeps_samples_short;
};

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct cost *const it = state;
    (void)error;
    it->counted = (double)iterations * it->seconds +
                  (double)smaller(iterations, it->cold_iterations) * it->extra_seconds;
    stopped_nanoseconds += (int64_t)(1e9 * it->counted);
    return true;
}

static double counted_seconds(const void *state)
{
    return ((const struct cost *)state)->counted;
}

struct outcome {
    double of_iteration, of_sample;
};

static struct outcome sample_of(struct cost cost, double target_seconds, bool counts_itself)
{
    struct arena arena = {0};
    struct team team = {.group = {.size = 1}, .jobs = 1, .firsts = {0, 1}};
    team.keeps_samples_short = cost.keeps_samples_short;
    const struct operation operation = {
        .state = &cost, .run = run, .counted_seconds = counts_itself ? counted_seconds : NULL};
    is_clock_stopped = true;
    struct series series = series_calibrate(&arena, &team, &operation, target_seconds);
    series_sample(&series, &team, NULL);
    is_clock_stopped = false;
    const struct outcome outcome = {series.samples.seconds.items[0], cost.counted};
    arena_release(&arena);
    return outcome;
}

TEST(a_short_target_gives_the_rate_of_the_longest)
{
    uint64_t seed = 28;
    for (int trial = 0; trial < 500; trial++) {
        const double seconds = 1e-6 * (double)(1 + random_below(&seed, 2 << trial % 11));
        const struct cost cost = {seconds, 1e-6 * (double)random_below(&seed, 1000),
                                  .cold_iterations = 1 + random_below(&seed, 3)};
        const struct outcome longest = sample_of(cost, LONGEST_SAMPLE_SECONDS, trial % 2);
        const struct outcome shortest = sample_of(cost, 1e-3, trial % 2);
        assert_true(shortest.of_iteration <= 1.07 * longest.of_iteration);
        assert_true(shortest.of_sample <= 1.001 * LONGEST_SAMPLE_SECONDS);
    }
}

TEST(a_sample_without_a_slow_start_keeps_its_length)
{
    assert_true(sample_of((struct cost){.seconds = 1e-5}, 1e-3, false).of_sample < 1.1e-3);
    assert_true(sample_of((struct cost){.seconds = 3e-3}, 1e-3, false).of_sample < 3.1e-3);
}

TEST(a_slow_start_lengthens_a_sample_unless_samples_are_kept_short)
{
    struct cost cost = {1e-5, 5e-4, .cold_iterations = 1};
    assert_true(sample_of(cost, 1e-3, false).of_sample > 5e-3);
    cost.keeps_samples_short = true;
    assert_true(sample_of(cost, 1e-3, false).of_sample < 1.1e-3);
}

int main(void)
{
    return RUN_TESTS(CASE(a_short_target_gives_the_rate_of_the_longest),
                     CASE(a_sample_without_a_slow_start_keeps_its_length),
                     CASE(a_slow_start_lengthens_a_sample_unless_samples_are_kept_short));
}
