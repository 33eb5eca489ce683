/* The files of a run's folder that can always be made again from its records. */
#ifndef HARNESS_OUTPUT_DERIVED_H
#define HARNESS_OUTPUT_DERIVED_H

#include "harness/output/figures/figure.h"
#include "harness/records/summary.h"

/* summary.json and summary.csv */
bool derived_write_tables(const struct summary *summary, const char *folder, struct error *error);
/* figures/ and report.html. The report is written without gnuplot too. `drawn` may be NULL, and
 * otherwise gets each figure's name and caption. */
bool derived_write_figures(const struct catalog *catalog, const struct summary *summary,
                           const char *folder, json_t *drawn, struct error *error);
/* The same for any entries of the given runs, written into plot->folder. */
bool derived_write_plot(const struct plot_context *plot, const json_t *runs, struct error *error);

#endif
