/* The files of a run's folder that can always be made again from its records. */
#ifndef HARNESS_OUTPUT_DERIVED_H
#define HARNESS_OUTPUT_DERIVED_H

#include "harness/output/figures/figure.h"

/* Prints the content of summary.json. */
void derived_print_summary(FILE *out, const struct summary *summary);
/* Writes summary.json and summary.csv. */
bool derived_write_tables(const struct summary *summary, const char *folder, struct error *error);
/* Writes figures/ and report.html into plot->folder. The report is written without gnuplot too. */
bool derived_write_plot(const struct plot_context *plot, struct error *error);
/* The same for one whole run in the default style, after summaries_adopt. `plot`
 * needs only `catalog` and `folder`, and an `arena` if it has `drawn`. */
bool derived_write_figures(struct plot_context plot, struct summary *summary, struct error *error);

#endif
