/* run.json: what was run, by which build, on what. */
#ifndef HARNESS_RECORDS_PROVENANCE_H
#define HARNESS_RECORDS_PROVENANCE_H

#include "harness/cases/cases.h"
#include "harness/launch/launcher.h"

/* Marked as not completed, and with a fresh seed for shuffling. */
json_t *provenance_json(const struct launcher *launcher, const struct cases *cases,
                        json_t *command);
/* The settings of MPI, fabrics and threads among `environment`, and nothing else. */
json_t *provenance_environment(char *const *environment);
/* The time now, in UTC, as ISO 8601. */
json_t *provenance_time(void);
/* governor and huge_pages, each null where the kernel has none. */
json_t *provenance_kernel_settings(void);

#endif
