/* Finds out what run.json says about a run that is about to start. */
#ifndef HARNESS_RECORDS_PROVENANCE_H
#define HARNESS_RECORDS_PROVENANCE_H

#include "harness/records/run.h"

/* A run that starts now, with only its format, that time, its command and this build. */
struct run provenance_begin(struct arena *arena, struct texts command);
/* The same with all that this process and the nodes tell, and a fresh seed for shuffling. The
 * caller adds the launcher, hosts, pairing, tags and cases. */
struct run provenance_describe(struct arena *arena, struct texts command, struct node_kinds kinds);
/* The settings of MPI, fabrics and threads among `environment`, and nothing else. */
struct named_texts provenance_environment(struct arena *arena, char *const *environment);
/* Flux begins an id with a hooked f or a plain one, as the locale allows, and reads both. This
 * makes it plain, in place, and returns the id's new start. */
char *provenance_plain_job_id(char *id);
/* The time now, in UTC, as ISO 8601. */
const char *provenance_time(struct arena *arena);
/* Appends the values of --tag, a NAME=VALUE on each line. `lines` may be NULL. */
bool provenance_tags(struct arena *arena, const char *lines, struct named_texts *tags,
                     struct error *error);

#endif
