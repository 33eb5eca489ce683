/* Sorts one benchmark's cases into curves: those that differ only along the x axis form one. */
#ifndef HARNESS_OUTPUT_FIGURES_CURVES_H
#define HARNESS_OUTPUT_FIGURES_CURVES_H

#include "harness/api/benchmark.h"
#include "harness/output/figures/chart.h"

#define MAX_PAGES 6 /* of one kind of figure */

struct plotted {
    const struct benchmark *benchmark;
    const json_t *entries; /* measured; where several runs are overlaid, each has its `run` */
    const char *x;         /* a key, or `run`; NULL for the benchmark's size */
};

/* An object of title to entries. A title has the keys that vary, the run, and any basis but
 * `measured`. With `keys`, a comma list, curves are told apart by those alone; with `others`, by
 * all but those. */
json_t *curves_group(const struct plotted *plotted, const char *keys, bool others);
struct axis curves_x_axis(const struct plotted *plotted);
/* An entry's point, with x, tick and id set. */
struct point curves_point(const struct plotted *plotted, const json_t *entry, double y);
/* The same for its rate, with the interval. */
struct point curves_rate_point(const struct plotted *plotted, const json_t *entry);
/* Whether a curve's entries stand at more than one x. */
bool curves_has_extent(const struct plotted *plotted, const json_t *entries);
const json_t *curves_largest(const struct benchmark *benchmark, const json_t *entries);

/* Appends to the array under `name`, which it makes if need be. */
void file_under(json_t *groups, const char *name, const json_t *entry);
/* The measured entries of a benchmark that have the member `path`. Counts those that failed or were
 * skipped, where `left_out` is not NULL. */
json_t *entries_with(const json_t *entries, const struct benchmark *benchmark, const char *path,
                     int *left_out);

#endif
