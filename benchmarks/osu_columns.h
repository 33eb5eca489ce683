/* The columns that benchmarks of messages give to `export --format osu`. */
#ifndef BENCHMARKS_OSU_COLUMNS_H
#define BENCHMARKS_OSU_COLUMNS_H

#include <jansson.h>

/* As osu_latency for a ping-pong, and otherwise as osu_bw. */
json_t *osu_columns_of_link(const json_t *entry);
/* For a benchmark that follows one of OSU's, and records that one's figures in details.osu. */
json_t *osu_columns_as_recorded(const json_t *entry);

#endif
