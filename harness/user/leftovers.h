/* A launch may leave something behind, such as a checkpoint, that changes the work of the later
 * launches. Their times are then not samples of one thing. */
#ifndef HARNESS_USER_LEFTOVERS_H
#define HARNESS_USER_LEFTOVERS_H

#include "harness/api/record.h"

/* The name and the time of each entry of the working folder. */
struct text_index leftovers_note(struct arena *arena);
/* The first few entries that are new or changed since then, as a list for people; or NULL. The
 * run's own folder is left out. */
const char *leftovers_since(struct arena *arena, const struct text_index *before,
                            const char *run_folder);
/* A copy of as much of a record as leftovers_objection reads. */
const struct record *leftovers_keep(struct arena *arena, const struct record *record);
/* Why these launches, which all succeeded, cannot be pooled; or NULL. */
const char *leftovers_objection(struct arena *arena, struct launch_records launches);
/* A case's reason, less the files that an objection names in it. The caller frees it. */
char *leftovers_without_names(const char *reason);

#endif
