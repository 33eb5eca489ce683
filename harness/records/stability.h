/* Whether the launches of a case agree well enough for its figures to be quoted. */
#ifndef HARNESS_RECORDS_STABILITY_H
#define HARNESS_RECORDS_STABILITY_H

#include "common/entry.h"

/* From six launches up, the two ends are those of the median's 95% interval. */
static inline bool entry_is_unstable(const json_t *entry)
{
    return entry_number(entry, "seconds.high") > 1.25 * entry_number(entry, "seconds.low");
}

#endif
