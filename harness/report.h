#ifndef HARNESS_REPORT_H
#define HARNESS_REPORT_H

#include "harness/figures/figure.h"
#include "harness/summary.h"

/* report.html: the machine, the table and the figures drawn so far. */
bool report_write(const struct summary *summary, const struct gallery *gallery, const char *folder,
                  struct error *error);

#endif
