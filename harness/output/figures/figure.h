/* A figure is a data file, and a script that draws it with gnuplot alone: some settings worked out
 * here, then the text of the scripts in plots/. Lengths are in points, at the figure's final size.
 */
#ifndef HARNESS_OUTPUT_FIGURES_FIGURE_H
#define HARNESS_OUTPUT_FIGURES_FIGURE_H

#include "common/files.h"

struct style {
    const char *name;
    double width, tallest;
    double aspect; /* of a chart's frame: height over width */
    double font_size;
    double dots_per_inch; /* of the PNG */
    bool headings;        /* a paper has captions instead */
};

#define MAX_STYLES 6

/* The first is the default, and the list ends with a NULL name. */
extern const struct style STYLES[MAX_STYLES + 1];

struct gallery {
    const char *folder;
    const struct style *style;
    json_t *drawn; /* of each figure, in order: its name and caption */
};

enum plot { PLOT_LINES, PLOT_BARS, PLOT_GRID, PLOT_WIRING };

/* How a figure's values came about. Each has marks of its own. */
enum basis { BASIS_MEASURED, BASIS_EMULATED, BASIS_SIMULATED, BASIS_MODELLED };

enum basis basis_named(const char *name);

struct figure {
    const struct gallery *gallery;
    const char *name, *caption;
    struct draft data;
    struct draft script;
    double top; /* the height that the heading takes */
};

bool figure_begin(struct figure *figure, const struct gallery *gallery, const char *name,
                  const char *caption, struct error *error);
/* Writes NAME.dat and NAME.gp, and has gnuplot make NAME.svg, NAME.pdf and NAME.png. */
bool figure_draw(struct figure *figure, enum plot plot, double height, struct error *error);

/* In double quotes, for a script or a data file, so that it appears as it is and runs nothing. */
void figure_quote(FILE *out, const char *text);
/* Sets a text variable in the script. */
void figure_set(const struct figure *figure, const char *variable, const char *text);

static inline double line_height(const struct style *style)
{
    return 1.25 * style->font_size;
}

/* A generous guess at the width of its longest line. */
double text_width(const struct style *style, const char *text);
/* A copy for the caller to free, broken into lines that fit. */
char *text_wrap(const struct style *style, const char *text, double width, int *lines);

#endif
