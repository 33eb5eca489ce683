/* Adds the benchmarks that sources describe to the catalog, while headroom runs. For those of
 * stored cases, see cases_adopt. */
#ifndef HARNESS_USER_USER_BENCHMARKS_H
#define HARNESS_USER_USER_BENCHMARKS_H

#include "harness/api/catalog.h"
#include "harness/user/source.h"

#define MAX_USER_BENCHMARKS 256

/* A copy of the built-in catalog with room for more. Closing it releases its arena. */
struct catalog catalog_open(const struct catalog *built_in);
void catalog_close(struct catalog *catalog);

/* The source must be in the catalog's arena. NULL if its name is taken by something else, or there
 * is no room. */
const struct benchmark *catalog_add(const struct catalog *catalog, struct source *source,
                                    struct error *error);

#endif
