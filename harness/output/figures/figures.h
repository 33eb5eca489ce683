/* The figures of a run. Each draws nothing where it has nothing to show. */
#ifndef HARNESS_OUTPUT_FIGURES_FIGURES_H
#define HARNESS_OUTPUT_FIGURES_FIGURES_H

#include "harness/api/benchmark.h"
#include "harness/output/figures/figure.h"

/* The user's wishes for the figures of curves. NULL leaves each to the figure. */
struct view {
    const char *x;      /* a key, or `run` */
    const char *y;      /* rate, seconds or percent_of_peak */
    const char *series; /* keys that tell curves apart; all others tell figures apart */
};

struct exhibit {
    const struct gallery *gallery;
    const struct catalog *catalog;
    const json_t *entries;
    struct view view;
};

bool figures_draw(const struct exhibit *exhibit, struct error *error);

bool figure_overview(const struct exhibit *exhibit, struct error *error);
bool figure_roofline(const struct exhibit *exhibit, struct error *error);
bool figure_counters(const struct exhibit *exhibit, struct error *error);
bool figure_history(const struct exhibit *exhibit, const struct benchmark *benchmark,
                    struct error *error);
bool figure_heat(const struct exhibit *exhibit, const struct benchmark *benchmark,
                 struct error *error);
bool figure_scaling(const struct exhibit *exhibit, const struct benchmark *benchmark,
                    struct error *error);
bool figure_throughput(const struct exhibit *exhibit, const struct benchmark *benchmark,
                       struct error *error);
bool figure_levels(const struct exhibit *exhibit, const struct benchmark *benchmark,
                   struct error *error);
bool figure_legs(const struct exhibit *exhibit, const struct benchmark *benchmark,
                 struct error *error);
bool figure_networks(const struct exhibit *exhibit, const struct benchmark *benchmark,
                     struct error *error);

/* An entry's label, after its run's where several are overlaid. The caller frees it. */
char *entry_title(const json_t *entry);
/* The place of an entry's benchmark in the catalog. */
int entry_series(const struct catalog *catalog, const json_t *entry);

#endif
