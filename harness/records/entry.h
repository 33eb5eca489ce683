/* An entry is what a case's records come to: one item of summary.json. docs/format.md describes its
 * fields. */
#ifndef HARNESS_RECORDS_ENTRY_H
#define HARNESS_RECORDS_ENTRY_H

#include "harness/analysis/statistics.h"
#include "harness/cases/case.h"
#include "harness/records/entry_metrics.h"

struct rate {
    double value, low, high;
    const char *unit;
};

struct ratio {
    double value, low, high;
};

/* In the unit of the rate. */
struct entry_peak {
    double value, low, high;
    enum limit limit;
    enum peak_source source;
    const char *definition;
};

struct floor {
    const char *key;
    const char *expected, *measured; /* the second is NULL if nothing was measured */
    bool met;
    double share; /* of the floor that was reached; 0 if nothing was measured */
};
struct floors LIST(struct floor);

enum { SPLIT_BOUND, SPLIT_COMPUTING, SPLIT_EXCHANGING, SPLIT_WAITING, TIME_SPLIT_PARTS };

/* Seconds that add up to the median time: the bound, computing and exchanging beyond the bound, and
 * waiting for slower ranks. */
struct time_split {
    double seconds[TIME_SPLIT_PARTS];
};
extern const char *const TIME_SPLIT_NAMES[TIME_SPLIT_PARTS];

/* A scaling study; see study.h. */
enum study_axis { ALONG_RANKS, ALONG_THREADS };

struct study {
    enum study_axis axis;
    enum scaling kind;        /* where it is unsaid, the cases have no speed-up and no efficiency */
    const char *reason;       /* why it is unsaid, and what would settle it; else NULL */
    const struct entry *base; /* has the fewest ranks or threads; it may be in another study too */
    bool counts_work;         /* the rates count the whole work, and not runs */
    bool changes_keys;        /* the cases differ in a size or in their commands too */
};

struct entry {
    struct case_spec spec;
    const char *run; /* the name of its run where several are shown together; else NULL */
    enum status status;
    const char *reason; /* NULL if it is ok */
    enum basis basis;
    int launches;
    bool must_repeat;
    struct warnings warnings;
    struct floors floors;
    struct texts missed_floors; /* and any fault that fails the run */
    struct checks checks;       /* the worst of all launches, and the hosts whose faults repeated */
    struct faults faults;       /* those that repeated */
    const char *unjudged;       /* why it cannot clear the hosts that it does not name; or NULL */
    struct event_counts counters;
    struct texts kept; /* of all launches */

    /* The rest is zero unless it is ok. */
    struct spread seconds;
    struct rate rate;
    struct entry_peak *peak; /* NULL if the case has none, and then it has no percentages either */
    struct spread percent;
    struct numbers launch_seconds, launch_percents;
    struct launch_samples LIST(struct numbers) samples_in_turns; /* see entry_samples_in_turns */
    struct entry_metrics metrics;
    struct named_numbers derived;  /* ratios of counters */
    bool unstable;                 /* its launches differ too much for its figures to be quoted */
    struct time_split *time_split; /* NULL without a breakdown or a peak */
    double peak_memory_bytes;      /* of the largest rank of a user's code in any launch; or 0 */
    struct numbers launch_memory_bytes;   /* the same in each launch; NaN where one has none */
    struct numbers launch_unmapped_bytes; /* each launch's profile's `memory_bytes`, or NaN */
    double runtime_memory_bytes; /* the part of the peak that is not the code's own data; or 0 */
    const struct study *study;   /* NULL if it is in none, and before summaries_adopt */
    struct ratio speedup, efficiency; /* zero unless the study's kind is known */
    struct ratio loss; /* of a forecast: each launch's time over that on a free network, less 1 */
    /* From the launch whose time is nearest to the median. */
    const char *choice, *simd, *slowest_host;
    struct levels breakdown;
    struct profile *profile; /* or NULL; from another launch if that one has none */
    /* Of each launch that has a profile, without their sizes. */
    struct launch_calls LIST(struct profiled_functions) launch_calls;
    struct entry_metrics efficiencies; /* the profile's, in percent, with the launches' range */
    const char *no_profile; /* why a user's code has none, though it was wanted; or NULL */
    struct details details;
    struct conditions *conditions; /* may be NULL */
};
struct entries LIST(const struct entry *);

/* For writing only: an entry is always derived from the records again. */
extern const struct codec ENTRIES_CODEC;
/* Writes a pointer to an entry as its id. */
extern const struct codec ENTRY_ID_CODEC;

static inline bool entry_is_ok(const struct entry *entry)
{
    return entry->status == STATUS_OK;
}

static inline bool entry_is_forecast(const struct entry *entry)
{
    return entry->details.forecast != NULL;
}

/* A forecast's time on a network that costs nothing. */
static inline double entry_free_seconds(const struct entry *entry)
{
    return entry->seconds.median / (1 + entry->loss.value);
}

static inline bool entry_has_speedup(const struct entry *entry)
{
    return entry->speedup.value > 0;
}

/* The launch's samples, if it took turns with another run's after each of them; or else none. */
static inline struct numbers entry_samples_in_turns(const struct entry *entry, int64_t launch)
{
    return launch < entry->samples_in_turns.count ? entry->samples_in_turns.items[launch]
                                                  : (struct numbers){0};
}

/* A run of release 0.1.0 cannot tell waiting for a rank from waiting for a message. */
bool entry_counts_transit_as_waiting(const struct entry *entry);

/* Entries sorted under names, in the order in which the names first came. It starts zeroed. */
struct entry_group {
    const char *name;
    struct entries entries;
};
struct entry_groups {
    struct entry_group *items;
    int64_t count, capacity;
    struct text_index index;
};
/* The name is copied. */
void entry_groups_add(struct arena *arena, struct entry_groups *groups, const char *name,
                      const struct entry *entry);

#endif
