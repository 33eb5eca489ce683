/* Sorts one benchmark's cases into curves: those that differ only along the x axis form one. */
#ifndef HARNESS_OUTPUT_FIGURES_CURVES_H
#define HARNESS_OUTPUT_FIGURES_CURVES_H

#include "harness/output/entries.h"
#include "harness/output/figures/chart.h"

struct curve_source {
    const struct benchmark *benchmark;
    const json_t *entries; /* measured; where several runs are overlaid, each has its `run` */
    const char *x;         /* a key, or `run`; NULL for the benchmark's size */
    bool as_typed;         /* titles have the keys as a user types them, and not in words */
};

/* Returns an object that maps each curve's title to its entries. A title names the keys that vary,
 * the run, and any basis but `measured`. If `keys`, a comma list, is not NULL, only those keys tell
 * curves apart; or, with `others`, only the keys that are not listed. */
json_t *curves_group(const struct curve_source *source, const char *keys, bool others);
struct axis curves_x_axis(const struct curve_source *source);
/* An entry's point, with x, tick and id set. */
struct point curves_point(const struct curve_source *source, const json_t *entry, double y);
/* The same for its rate, with the interval. */
struct point curves_rate_point(const struct curve_source *source, const json_t *entry);
/* Whether a curve's entries stand at more than one x. */
bool curves_has_extent(const struct curve_source *source, const json_t *entries);
/* The keys that give an entry its size, such as "n=256". The caller frees the text. */
char *curves_size_text(const struct benchmark *benchmark, const json_t *entry);
/* A new array with the largest case of each curve, of all benchmarks, among the entries that have
 * the member `path`. */
json_t *curves_largest_of_each(const struct plot_context *plot, const char *path);

#endif
