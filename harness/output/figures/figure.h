/* A figure is a data file, and a script that draws it with gnuplot alone: some settings worked out
 * here, then the text of the scripts in plots/. Lengths are in points, at the figure's final size.
 */
#ifndef HARNESS_OUTPUT_FIGURES_FIGURE_H
#define HARNESS_OUTPUT_FIGURES_FIGURE_H

#include "common/files.h"
#include "harness/api/benchmark.h"
#include "harness/output/figures/view.h"

struct style {
    const char *name;
    double width, max_height;
    double aspect; /* of a chart's frame: height over width */
    double font_size;
    double dots_per_inch; /* of the PNG */
    bool headings;        /* whether a figure shows its caption; a paper sets its own */
};

#define MAX_STYLES 6

/* The first is the default, and the list ends with a NULL name. */
extern const struct style STYLES[MAX_STYLES + 1];

/* What to draw, how, and where. */
struct plot_context {
    const struct catalog *catalog;
    const json_t *entries; /* of a summary; where several runs are overlaid, each has its `run` */
    struct view view;
    const struct style *style;
    const char *folder;
    const json_t *runs; /* the run.json of each run, with its summary's entries as `cases` */
    json_t *drawn;      /* receives the name and heading of each figure, in order; may be NULL */
    bool *hung;         /* is set if gnuplot had to be ended; may be NULL */
};

#define MAX_PAGES 6 /* of one kind of figure */

/* NAME, NAME-2, NAME-3 and so on, for the caller to free. */
char *page_name(const char *name, int page);

enum plot_kind { PLOT_LINES, PLOT_BARS, PLOT_GRID, PLOT_WIRING };

/* How a value was obtained. Each basis is drawn with its own kind of mark. */
enum basis { BASIS_MEASURED, BASIS_EMULATED, BASIS_SIMULATED, BASIS_MODELLED, BASIS_IMPORTED };

enum basis basis_named(const char *name);

/* The texts around a figure. A style with headings draws the heading above the figure and the note
 * below it. Every style writes both to NAME.txt, as the caption for a paper. */
struct figure_texts {
    const char *name; /* of its files */
    const char *heading;
    const char *note;   /* whole sentences; may be NULL */
    bool shows_heading; /* in every style, because the user has set it */
    bool shows_nodes;   /* the report then puts it beside its table of nodes */
};

struct figure {
    const struct plot_context *plot;
    struct figure_texts texts;
    struct draft data;
    struct draft script;
    double top, foot; /* the heights of the heading and of the note */
};

bool figure_begin(struct figure *figure, const struct plot_context *plot, struct figure_texts texts,
                  struct error *error);
/* Writes NAME.dat, NAME.gp and NAME.txt, and has gnuplot make NAME.svg, NAME.pdf and NAME.png.
 * `height` is that between the heading and the note. */
bool figure_draw(struct figure *figure, enum plot_kind kind, double height, struct error *error);

/* The most that the style leaves between the heading and the note. */
static inline double figure_room(const struct figure *figure)
{
    return figure->plot->style->max_height - figure->top - figure->foot;
}

/* Writes a text in double quotes, escaped so that gnuplot shows it unchanged and runs nothing. */
void figure_quote(FILE *out, const char *text);
/* Sets a text variable in the script. */
void figure_set(const struct figure *figure, const char *variable, const char *text);

static inline double line_height(const struct style *style)
{
    return 1.25 * style->font_size;
}

/* Estimates the width of the text's longest line, erring on the wide side. */
double text_width(const struct style *style, const char *text);
/* A copy for the caller to free, broken into lines that fit. */
char *text_wrap(const struct style *style, const char *text, double width, int *lines);

#endif
