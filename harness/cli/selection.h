/* What `plot` is asked to show: the one grammar, read as a filter, and the keys x, y and series. */
#ifndef HARNESS_CLI_SELECTION_H
#define HARNESS_CLI_SELECTION_H

#include "harness/output/figures/figure.h"

/* `words` are benchmarks' names and key=value. Returns the entries that they select, or NULL. The
 * view's texts are kept in `texts`. */
json_t *selection_apply(const struct catalog *catalog, const json_t *entries, const json_t *words,
                        struct view *view, json_t *texts, struct error *error);

#endif
