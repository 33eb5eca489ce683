/* From a program's source and one case's keys to the command that runs. What these functions find
 * out about files is added to the source. */
#ifndef HARNESS_USER_PROGRAM_CASE_H
#define HARNESS_USER_PROGRAM_CASE_H

#include "harness/user/source.h"

/* Call it before the ranks are settled. Finds the executable and records its checksum. A program
 * that is not linked with MPI gets one rank a node unless the case says otherwise. */
bool program_case_locate(struct params *params, struct error *error);
/* The paths of the shared libraries that a file loads; or the name of one that is not found. */
struct texts program_libraries(struct arena *arena, const char *path);
bool program_case_links_mpi(const struct params *params);
bool program_case_is_static(const struct params *params);
/* Appends the words to run, the first as an absolute path. */
bool program_case_command(struct arena *arena, const struct params *params, struct texts *words,
                          struct error *error);
/* Sets *path to the file that rank 0 reads as its input, or to NULL. It is absolute, unless it is
 * the program's `input_file`. */
bool program_case_input(struct arena *arena, const struct params *params, const char **path,
                        struct error *error);
/* Fails if a file among those words no longer has the checksum that was recorded for it. */
bool program_case_is_unchanged(const struct params *params, struct texts words,
                               struct error *error);

#endif
