/* The options with which `plot` adjusts a figure. */
#ifndef HARNESS_CLI_VIEW_OPTIONS_H
#define HARNESS_CLI_VIEW_OPTIONS_H

#include "harness/output/figures/figure.h"

enum {
    VIEW_RENAME,
    VIEW_TITLE,
    VIEW_XRANGE,
    VIEW_YRANGE,
    VIEW_XSCALE,
    VIEW_YSCALE,
    VIEW_OPTION_COUNT
};

/* Completes the plot's view, whose `y` is already set. */
bool view_options_parse(const char *const options[VIEW_OPTION_COUNT], struct plot_context *plot,
                        struct error *error);
/* After drawing: fails if a --rename has named nothing. */
bool view_options_all_used(const struct view *view, struct error *error);

#endif
