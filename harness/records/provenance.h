/* run.json: what was run, by which build, on what. */
#ifndef HARNESS_RECORDS_PROVENANCE_H
#define HARNESS_RECORDS_PROVENANCE_H

#include "harness/cases/cases.h"

/* What a run was asked to do, and where. */
struct run_request {
    const struct cases *cases;
    json_t *command;    /* as it was typed */
    json_t *launcher;   /* its words */
    json_t *hosts;      /* their names */
    json_t *node_kinds; /* see harness/machine/node.h */
};

/* The result is marked as not completed, and has a fresh seed for shuffling. */
json_t *provenance_json(const struct run_request *request);
/* The settings of MPI, fabrics and threads among `environment`, and nothing else. */
json_t *provenance_environment(char *const *environment);
/* The time now, in UTC, as ISO 8601. */
json_t *provenance_time(void);
/* Parses the values of --tag, a NAME=VALUE on each line, into an object. `lines` may be NULL.
 * Returns NULL on failure. */
json_t *provenance_tags(const char *lines, struct error *error);

#endif
