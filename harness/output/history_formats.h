/* Prints and draws the result of history_of. */
#ifndef HARNESS_OUTPUT_HISTORY_FORMATS_H
#define HARNESS_OUTPUT_HISTORY_FORMATS_H

#include "harness/output/figures/figure.h"

void history_print_table(FILE *out, const json_t *history);
void history_print_markdown(FILE *out, const json_t *history);
/* Draws the cases that stepped, or all if none did. `plot` needs only a style and a folder. */
bool history_draw(const struct plot_context *plot, const json_t *history, struct error *error);

#endif
