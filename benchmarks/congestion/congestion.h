/* The parts of the benchmark `congestion`. */
#ifndef BENCHMARKS_CONGESTION_CONGESTION_H
#define BENCHMARKS_CONGESTION_CONGESTION_H

#include "harness/api/benchmark.h"
#include "kernels/congestion/congestor.h"

/* Runs a congestor as the timing loop's background load. Starts zeroed, but for the congestor. */
struct congestor_load {
    struct congestor congestor;
    int64_t doublings;   /* a burst has two to this power rounds */
    double last_seconds; /* of the last burst */
    double seconds;      /* of all bursts */
};

/* The `burst` of a struct background_load. */
bool congestor_load_burst(void *state, bool may_stop);

struct test_times {
    double mean, p99;
    int64_t count;
};

/* One member of details.congestion.tests. */
struct test_result {
    struct test_times isolated, loaded;
    struct test_times impact; /* loaded over isolated; it has no count */
    int64_t bytes;            /* of one step of the bandwidth test; otherwise 0 */
};
extern const struct codec TEST_RESULT_CODEC;

/* Draws congestion-impact for each case: a bar for the mean and for the tail of each test. */
bool impact_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                        struct error *error);

#endif
