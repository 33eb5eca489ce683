/* `headroom run ... --against BASE`: two builds take turns, so that each pair of launches meets the
 * same machine, and are then compared. */
#ifndef HARNESS_CLI_AGAINST_H
#define HARNESS_CLI_AGAINST_H

#include "harness/cases/cases.h"
#include "harness/cli/compare.h"
#include "harness/launch/launcher.h"

struct paired_run {
    const struct launcher *launcher; /* of this build, the new side */
    const char *base;            /* a folder, or a command for the shell that starts a headroom */
    struct texts options, words; /* of `run`, for both sides */
    const char *tags;            /* of the new side, a line each; may be NULL */
    const char *out;             /* may be NULL */
    bool resumes;
    double time_limit; /* in seconds; or 0 */
    struct gate_options gating;
};

/* Returns the exit status. */
int run_against(const struct catalog *catalog, struct cases cases,
                const struct paired_run *request);

#endif
