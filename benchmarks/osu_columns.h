/* The columns that benchmarks of messages give to `export --format osu`. */
#ifndef BENCHMARKS_OSU_COLUMNS_H
#define BENCHMARKS_OSU_COLUMNS_H

#include "harness/api/benchmark.h"

/* As osu_latency for a ping-pong, and otherwise as osu_bw. */
json_t *osu_columns_of_link(const json_t *entry);
/* An object with only the column of the message size, if the case has one. */
json_t *osu_size_column(const json_t *entry);

#endif
