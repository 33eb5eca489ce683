/* The parts of the benchmark `peak`. */
#ifndef BENCHMARKS_PEAK_PEAK_H
#define BENCHMARKS_PEAK_PEAK_H

#include "harness/api/benchmark.h"
#include "kernels/stream/chase.h"
#include "kernels/stream/stream.h"

/* loop.c: one rank's timed loop, which is a stream or a pointer chase, with its memory. */

extern const char *const PEAK_KINDS[]; /* all but the last in the order of enum stream_kind */
extern const char *const PEAK_STORES[];

struct peak_loop {
    bool is_chase;
    struct stream stream;
    struct chase chase;
    struct pages pages;
    int domain; /* that its memory is taken from, or -1 where the first touch decides */
};

struct peak_loop peak_loop_plan(const struct context *context);
int64_t peak_loop_bytes(const struct peak_loop *loop);
bool peak_loop_map(struct peak_loop *loop, const struct context *context, int domain,
                   struct error *error);
/* Fills the memory. One operation is a pass of the stream, or one load by each thread. */
struct operation peak_loop_operation(struct peak_loop *loop, const char *name);
int64_t peak_loop_wrong_elements(const struct peak_loop *loop);

/* domain_loops.c gives a rank its loops, each in the right memory domain. */

enum { MAX_CORELESS = 8 };

struct peak_loops {
    struct peak_loop subject;
    /* With scope=numa, the same loop in each domain without cores that is near the rank. They are
     * timed in turns with the subject, as the probes from `first_probe` on. */
    struct peak_loop coreless[MAX_CORELESS];
    int coreless_count, first_probe;
};

double peak_loops_bytes(const struct context *context);
bool peak_loops_prepare(struct peak_loops *loops, const struct context *context,
                        struct error *error);
/* Collective, after the subject and any other probes are listed. */
void peak_loops_add_probes(struct peak_loops *loops, const struct context *context,
                           struct operations *operations);
int64_t peak_loops_wrong_elements(const struct peak_loops *loops);
void peak_loops_release(struct peak_loops *loops);

/* parts.c judges each node, memory domain or core against its peers. */

extern const char *const SCOPES[];

/* Refuses a rank that lies in several of the case's parts. */
bool parts_hold_rank(const struct context *context, struct error *error);
/* Collective: keeps each part's rate, from each rank's amount and times, and judges them. */
void parts_judge(const struct context *context, const struct peak_loops *loops,
                 const struct work *work, const struct timings *timings, struct findings *findings);

#endif
