/* A record is what came of one case in one launch: a line of samples.jsonl. docs/format.md
 * describes its fields. */
#ifndef HARNESS_API_RECORD_H
#define HARNESS_API_RECORD_H

#include "harness/api/conditions.h"
#include "harness/api/findings.h"
#include "harness/api/metric.h"
#include "harness/api/profile.h"

#define RUN_FORMAT 1

enum status { STATUS_SKIPPED, STATUS_FAILED, STATUS_OK };
/* How a figure was obtained. The first four are in the order of enum backend. */
enum basis { BASIS_MEASURED, BASIS_EMULATED, BASIS_SIMULATED, BASIS_MODELLED, BASIS_IMPORTED };
enum limit { LIMIT_MEMORY, LIMIT_CACHE, LIMIT_FLOPS, LIMIT_NETWORK, LIMIT_LATENCY, LIMIT_STATED };
/* PEAK_SELF is for a peak that our own code sets. */
enum peak_source { PEAK_MEASURED, PEAK_SELF, PEAK_STATED, PEAK_MODELLED };

/* By value, as the files spell them. */
extern const char *const STATUS_NAMES[], *const BASIS_NAMES[], *const LIMIT_NAMES[],
                                                                   *const PEAK_SOURCE_NAMES[];

struct peak {
    double value; /* in the unit of the rate */
    enum limit limit;
    enum peak_source source;
    const char *definition; /* two percentages compare only if their peaks have the same one */
};
/* That of a stored peak which names none. Whoever changes what a probe measures gives a new one. */
#define FIRST_DEFINITION "v1"

/* The samples of the workload, or of one probe. */
struct samples {
    const char *name;       /* of a probe */
    int64_t iterations;     /* in one sample */
    const char *choice;     /* the candidate that won the trial, or NULL */
    struct numbers seconds; /* for one operation */
};
struct probes LIST(struct samples);

/* An event's count for one operation, summed over all threads. */
struct event_count {
    const char *name;
    double value, per_second; /* NaN where it could not be counted */
    const char *domain;
    const char *reason; /* why it could not; or NULL */
};
struct event_counts LIST(struct event_count);

/* One level of one operation. The times are means over the ranks, and the counts are sums. */
struct level_times {
    int level;
    double compute_seconds, exchange_seconds, wait_seconds;
    double busiest_compute_seconds; /* NaN in a model, and in a run of release 0.1.0 */
    int64_t messages, bytes;
};
struct levels LIST(struct level_times);

struct record {
    /* The supervisor sets these, but for the id. */
    int format;
    const char *id;
    int launch;
    const char *time;
    enum basis basis;
    int repeats;      /* earlier tries at this launch that were disturbed, and so not kept */
    bool must_repeat; /* it is a first launch that suspects a host */

    enum status status;
    const char *reason; /* NULL if it is ok */
    struct checks checks;
    struct details details;
    struct warnings warnings;
    struct texts kept;             /* the copies of a program's files, within the run's folder */
    struct conditions *conditions; /* NULL in a model, a simulation or an import */

    /* The rest counts only if it is ok. */
    struct samples samples;
    bool took_turns;     /* with the other side of --against, sample by sample */
    bool skipped_probes; /* as a later launch of --against does, which then has no peak */
    double amount;       /* of one operation, in `unit` times a second */
    const char *unit;
    struct peak *peak; /* NULL if the case has none */
    struct probes probes, probes_after;
    const char *simd, *slowest_host;
    double peak_memory_bytes;    /* of the largest rank of a user's code; else 0 */
    double runtime_memory_bytes; /* the part of it that MPI and the libraries hold */
    struct profile *profile;     /* of a user's code; or NULL */
    const char *no_profile;      /* why a user's code has none, though it was wanted; or NULL */
    struct metrics metrics;
    struct event_counts counters;
    struct levels breakdown;
    double stated_peak, min_rate; /* those keys in `unit`, where they were given in another; or 0 */
};

/* A case's record of each launch, in order. */
struct launch_records LIST(const struct record *);

extern const struct codec RECORD_CODEC, STATUS_CODEC, BASIS_CODEC, LIMIT_CODEC, PEAK_SOURCE_CODEC,
    LEVELS_CODEC, COUNTER_VALUES_CODEC, COUNTER_DOMAINS_CODEC, COUNTER_REASONS_CODEC;

/* NULL if the event is not there. */
const struct event_count *event_count_named(struct event_counts counts, const char *name);

#endif
