/* Sorts one benchmark's cases into curves: those that differ only along the x axis form one. */
#ifndef HARNESS_OUTPUT_FIGURES_CURVES_H
#define HARNESS_OUTPUT_FIGURES_CURVES_H

#include "harness/output/entries.h"
#include "harness/output/figures/chart.h"

/* The keys that only some ways to run on a network have, as a list for curves_group. */
#define BACKEND_KEYS                                                                               \
    "packet_payload,packet_header,eager_limit,rendezvous_trips,message_overhead,compute_rate"

struct curve_source {
    struct arena *arena; /* for all that the functions below return */
    const struct benchmark *benchmark;
    struct entries entries;   /* measured */
    const char *x;            /* a key, or `run`; NULL for the benchmark's size */
    bool as_typed;            /* titles have the keys as a user types them, and not in words */
    struct text_index places; /* see curves_place */
};

/* The plot's measured entries of the benchmark, along its size. */
struct curve_source curves_of(const struct plot_context *plot, const struct benchmark *benchmark);
/* Each curve's entries under its title. A title names the keys that vary, the run, and any basis
 * but `measured`. If `keys`, a comma list, is not NULL, only those keys tell curves apart; or, with
 * `others`, only the keys that are not listed. */
struct entry_groups curves_group(const struct curve_source *source, const char *keys, bool others);
/* Where x is `run`, or a key whose values are not numbers, call this before asking for points. Such
 * values stand in the order of their first appearance. */
void curves_place(struct curve_source *source, const struct plot_context *plot);
struct axis curves_x_axis(const struct curve_source *source);
/* An entry's point, with x, tick and id set. */
struct point curves_point(const struct curve_source *source, const struct entry *entry, double y);
/* The same for its rate, with the interval. */
struct point curves_rate_point(const struct curve_source *source, const struct entry *entry);
/* The same for a ratio times a factor. */
struct point curves_ratio_point(const struct curve_source *source, const struct entry *entry,
                                struct ratio ratio, double factor);
/* Whether a curve's entries stand at more than one x. */
bool curves_has_extent(const struct curve_source *source, struct entries entries);
/* The largest case of each curve, of all benchmarks, among the entries that pass the test. */
struct entries curves_largest_of_each(const struct plot_context *plot, entry_test *test);

#endif
