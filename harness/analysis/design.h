/* How the launches of two runs belong together, which decides the test of a shift between them. */
#ifndef HARNESS_ANALYSIS_DESIGN_H
#define HARNESS_ANALYSIS_DESIGN_H

#include "harness/analysis/sequential_test.h"
#include "harness/records/summary.h"

enum design { DESIGN_GROUPS, DESIGN_PAIRS, DESIGN_SEQUENCE };

/* One case in both runs. Either side may be NULL. */
struct pair {
    const struct entry *base, *candidate;
};
struct pairs LIST(struct pair);

static inline enum design design_of(const struct run *base, const struct run *candidate)
{
    const bool paired = base->pairing != NULL && candidate->pairing != NULL &&
                        strcmp(base->pairing, candidate->pairing) == 0;
    return !paired ? DESIGN_GROUPS : run_is_open_ended(candidate) ? DESIGN_SEQUENCE : DESIGN_PAIRS;
}

/* Of both sides, so that in a sequence a false failure has a chance of 1 in 500. */
static inline double design_level(enum design design)
{
    return design == DESIGN_SEQUENCE ? 0.004 : 0.05;
}

/* The values are logarithms, and `within` has the difference of each pair. */
static inline struct shift design_shift(enum design design, struct numbers before,
                                        struct numbers after, struct numbers within)
{
    return design == DESIGN_SEQUENCE ? shift_of_sequence(within.items, (int)within.count)
           : design == DESIGN_PAIRS
               ? shift_of_pairs(within.items, (int)within.count)
               : shift_of_groups(before.items, (int)before.count, after.items, (int)after.count);
}

#endif
