/* How a benchmark that judges hosts tells the harness of them. It lists OUTLIERS_KEY among its
 * keys, and its records have:
 *
 * - checks.outliers, the hosts that it names;
 * - details.faults, objects with a `kind` (node, part, noise or path), `hosts`, for a part its name
 * as `part`, and a `text` that says what is wrong;
 * - optionally details.nodes, an object from each host to its rate;
 * - optionally details.parts, an object from each host to its parts' rates, and details.part_name;
 * - optionally details.cards, objects with a card's `name` and, as `nodes`, each host's rate.
 *
 * The harness accuses a host only of a fault that repeats; see harness/records/faults.h. */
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
