/* `headroom run ... --against COMMAND`: two builds take turns, one launch of one case at a time, so
 * that each pair of launches meets the same machine. A turn is `run --turn PAIRING:CASE ...`. */
#ifndef HARNESS_CLI_AGAINST_H
#define HARNESS_CLI_AGAINST_H

#include "harness/cases/cases.h"
#include "harness/cli/compare.h"

struct paired_run {
    const char *program;      /* this build, the new side */
    const char *base_command; /* for the shell; it starts the other build */
    struct texts arguments;   /* of `run`, for both sides */
    const char *tags;         /* of the new side, a line each; may be NULL */
    const char *out;          /* may be NULL */
    bool resumes;
    struct gate_options gating;
};

/* Returns the exit status. */
int run_against(const struct catalog *catalog, struct cases cases,
                const struct paired_run *request);

#endif
