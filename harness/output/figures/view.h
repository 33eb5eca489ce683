/* What the user chose for the figures of curves. A member that is zero leaves it to the figure. */
#ifndef HARNESS_OUTPUT_FIGURES_VIEW_H
#define HARNESS_OUTPUT_FIGURES_VIEW_H

#include "common/list.h"

#include <string.h>

enum spacing { SPACING_AUTOMATIC, SPACING_LINEAR, SPACING_LOGARITHMIC };

struct axis_choice {
    enum spacing spacing;
    double min, max; /* in the quantity's base unit; both count only if `max` is above zero */
};

enum y_quantity { Y_DEFAULT, Y_RATE, Y_SECONDS, Y_PERCENT, Y_SPEEDUP, Y_EFFICIENCY, Y_METRIC };

struct rename {
    const char *text; /* OLD=NEW */
    bool is_used;     /* is set once a curve or bar has been renamed */
};

struct view {
    const char *x; /* a key, or `run` */
    enum y_quantity y;
    const char *metric; /* its name, with Y_METRIC */
    const char *series; /* the keys that tell curves apart; all others tell figures apart */
    /* These three apply to each benchmark's main figure. */
    const char *title;
    struct axis_choice x_axis, y_axis;
    struct renames LIST(struct rename) renames;
};

static inline bool view_sets_axes(const struct view *view)
{
    return view->x_axis.max > 0 || view->y_axis.max > 0 ||
           view->x_axis.spacing != SPACING_AUTOMATIC || view->y_axis.spacing != SPACING_AUTOMATIC;
}

static inline bool view_shows_scaling(const struct view *view)
{
    return view->y == Y_SPEEDUP || view->y == Y_EFFICIENCY;
}

static inline bool view_has_x(const struct view *view, const char *name)
{
    return view->x != NULL && strcmp(view->x, name) == 0;
}

/* The user's name for the curve or bar with this title, or else the title itself. */
const char *view_name(const struct view *view, const char *title);

#endif
