/* The tables of the LaTeX export. */
#ifndef HARNESS_OUTPUT_EXPORT_LATEX_TABLES_H
#define HARNESS_OUTPUT_EXPORT_LATEX_TABLES_H

#include "harness/output/export/export.h"

/* Prints a table for each benchmark and unit: of all figures for one run, or of the times and their
 * ratios for several. */
void latex_print_tables(const struct export *export);

#endif
