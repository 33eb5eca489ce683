/* From a program's source and one case's keys to the command that runs. */
#ifndef HARNESS_USER_PROGRAM_CASE_H
#define HARNESS_USER_PROGRAM_CASE_H

#include "common/error.h"

#include <jansson.h>

/* Call it before the ranks are settled. Finds the executable and records its checksum. A program
 * that is not linked with MPI gets one rank a node unless the case says otherwise. */
bool program_case_locate(json_t *params, struct error *error);
bool program_case_links_mpi(const json_t *params);
/* The words to run, the first as an absolute path; or NULL. */
json_t *program_case_command(const json_t *params, struct error *error);
/* Fails if a file among those words no longer has the checksum that was recorded for it. */
bool program_case_is_unchanged(const json_t *params, const json_t *words, struct error *error);

#endif
