/* The date of an imported run. A result is in UTC, as run.json spells it. */
#ifndef HARNESS_IMPORT_DATES_H
#define HARNESS_IMPORT_DATES_H

#include "common/arena.h"
#include "common/error.h"

/* Reads a date as people and programs write it. A time without a zone is local, and a day without
 * a time starts in UTC, so that it stays the same day. Returns NULL on failure. */
const char *date_parse(struct arena *arena, const char *text, struct error *error);
/* The date in a name such as osu_2026-03-14.txt, or NULL. Eight bare digits may number a job, so
 * they count only before a time. */
const char *date_in_name(struct arena *arena, const char *name);

#endif
