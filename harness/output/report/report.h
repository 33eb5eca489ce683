/* report.html, which needs no other file. */
#ifndef HARNESS_OUTPUT_REPORT_REPORT_H
#define HARNESS_OUTPUT_REPORT_REPORT_H

#include "harness/output/figures/figure.h"

/* The report embeds the figures in plot->drawn. */
bool report_write(const struct plot_context *plot, const char *folder, struct error *error);

#endif
