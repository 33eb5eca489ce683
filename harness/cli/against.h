/* `headroom run ... --against COMMAND`: two builds take turns, one launch of one case at a time, so
 * that each pair of launches meets the same machine. A turn is `run ... --turn PAIRING:CASE`. */
#ifndef HARNESS_CLI_AGAINST_H
#define HARNESS_CLI_AGAINST_H

#include "harness/cases/cases.h"
#include "harness/cli/compare.h"

struct duel {
    const char *program, *command; /* this build, and the shell command that starts the other */
    const json_t *arguments;       /* of `run`, for both */
    const char *out;               /* may be NULL */
    bool resumes;
    struct gate_wishes wishes;
};

/* Returns the exit status. */
int run_against(const struct catalog *catalog, const struct cases *cases, const struct duel *duel);

#endif
