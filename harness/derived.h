/* The files of a run's folder that can always be made again from its records. */
#ifndef HARNESS_DERIVED_H
#define HARNESS_DERIVED_H

#include "harness/benchmark.h"
#include "harness/summary.h"

/* summary.json and summary.csv */
bool derived_write_tables(const struct summary *summary, const char *folder, struct error *error);
/* figures/ and report.html. The report is written without gnuplot too. */
bool derived_write_figures(const struct catalog *catalog, const struct summary *summary,
                           const char *folder, struct error *error);

#endif
