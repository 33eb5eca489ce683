/* Adds the benchmarks that sources describe (see cases/source.h) to the catalog, while headroom
 * runs. */
#ifndef HARNESS_USER_USER_BENCHMARKS_H
#define HARNESS_USER_USER_BENCHMARKS_H

#include "harness/api/benchmark.h"

#define MAX_USER_BENCHMARKS 256
#define MAX_NAME_BYTES 60

/* A name that is safe in an id and as part of a file's name. The caller frees it. */
char *source_name_for(const char *text);

/* A copy of the built-in catalog with room for more. Closing it releases what was added. */
struct catalog catalog_open(const struct catalog *built_in);
void catalog_close(struct catalog *catalog);

/* Takes over the source. NULL if its name is taken by something else, or there is no room. */
const struct benchmark *catalog_add(const struct catalog *catalog, json_t *source,
                                    struct error *error);
/* Adds the benchmarks of stored cases or of a worker's orders. Leaves out a damaged source. */
void catalog_adopt(const struct catalog *catalog, const json_t *cases);

#endif
