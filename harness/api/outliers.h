/* How a benchmark that judges hosts tells the harness of them. It lists OUTLIERS_KEY among its
 * keys, and its records have: checks.outliers  the hosts that it names details.faults   objects
 * with `hosts` and a `text` that says what is wrong with them details.nodes    optionally, an
 * object from each host to its rate */
#ifndef HARNESS_API_OUTLIERS_H
#define HARNESS_API_OUTLIERS_H

#include "harness/api/parameter.h"

/* The choices are "fail" and "warn", with the default first. */
#define OUTLIERS_KEY(usual, other)                                                                 \
    {                                                                                              \
        "outliers", KIND_CHOICE, ROLE_CONTROL,                                                     \
            .choices = (const char *const[]){usual, other, NULL},                                  \
            .help = "whether a named node fails the run or only warns"                             \
    }

static inline bool outliers_fail_run(const json_t *params)
{
    return entry_is(params, "outliers", "fail");
}

#endif
