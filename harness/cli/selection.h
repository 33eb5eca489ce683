/* What `plot` is asked to show: the one grammar, read as a filter, and the keys x, y and series. */
#ifndef HARNESS_CLI_SELECTION_H
#define HARNESS_CLI_SELECTION_H

#include "harness/output/figures/figure.h"

/* `words` are benchmarks' names and key=value. Leaves the plot only the entries that they select,
 * and sets those three keys in its view. */
bool selection_apply(struct plot_context *plot, struct texts words, struct error *error);

#endif
