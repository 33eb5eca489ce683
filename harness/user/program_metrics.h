/* The `metric.NAME` fields of a program: how they are declared, and how the lines and ranks that
 * print one come to a single figure. */
#ifndef HARNESS_USER_PROGRAM_METRICS_H
#define HARNESS_USER_PROGRAM_METRICS_H

#include "harness/api/metric.h"

enum combination {
    COMBINE_UNSAID,
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_SUM,
    COMBINE_MEAN,
    COMBINE_FIRST,
    COMBINE_LAST
};

struct metric_rule {
    const char *name, *pattern;
    const char *unit; /* or NULL */
    enum direction better;
    bool has_direction; /* it was given; known only until the rules are settled */
    enum combination lines, ranks;
};
struct metric_rules LIST(struct metric_rule);

/* Some numbers of one metric, combined as they come. */
struct metric_tally {
    const char *name;
    int64_t count;
    double value;       /* for a mean, the sum */
    const char *reason; /* why one of them could not be read; or NULL */
};
struct metric_tallies LIST(struct metric_tally);

extern const struct codec METRIC_RULES_CODEC, METRIC_TALLIES_CODEC;

/* `field` is what follows "metric.", in lower case: NAME, or NAME.unit and its like. */
bool metric_rules_set(struct arena *arena, struct metric_rules *rules, const char *field,
                      const char *text, struct error *error);
/* Fills in the defaults. Returns a rule that has no pattern, or NULL. */
const struct metric_rule *metric_rules_settle(struct metric_rules rules, enum combination lines);

/* The tally of that name, which is appended if it is new. */
struct metric_tally *metric_tally_of(struct arena *arena, struct metric_tallies *tallies,
                                     const char *name);
void metric_tally_add(struct metric_tally *tally, enum combination combination, double number);
/* Adds the tallies of one rank's lines to those of the ranks. */
void metric_tallies_add_rank(struct arena *arena, struct metric_rules rules,
                             struct metric_tallies *ranks, struct metric_tallies lines);
/* One for each rule. What the result files hold counts in place of what the ranks printed, since
 * many programs write the same line to both. */
struct metrics metrics_of_launch(struct arena *arena, struct metric_rules rules,
                                 struct metric_tallies ranks, struct metric_tallies files);

#endif
