/* A figure is a data file, and a script that draws it with gnuplot alone: some settings worked out
 * here, then the text of the scripts in plots/. Lengths are in points, at the figure's final size.
 */
#ifndef HARNESS_OUTPUT_FIGURES_FIGURE_H
#define HARNESS_OUTPUT_FIGURES_FIGURE_H

#include "common/files.h"
#include "harness/output/figures/view.h"
#include "harness/records/summary.h"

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

/* The texts around a figure. A style with headings draws the heading above the figure and the note
 * below it. Every style writes both to NAME.txt, as the caption for a paper. */
struct figure_texts {
    const char *name; /* of its files */
    const char *heading;
    const char *note;   /* whole sentences; may be NULL */
    bool shows_heading; /* in every style, because the user has set it */
    bool shows_nodes;   /* the report then puts it beside its table of nodes */
    bool shows_nothing; /* that a table or another figure does not; LaTeX leaves it out */
};
struct drawn_figures LIST(struct figure_texts);

/* figures/index.json, which tells the LaTeX export which figures there are, and how wide. Of each
 * figure it holds `name`, `heading`, `shows_nodes` and `shows_nothing`. */
struct figure_index {
    const char *style;
    struct drawn_figures figures;
};
extern const struct codec FIGURE_INDEX_CODEC;

struct history;

/* What to draw, how, and where. */
struct plot_context {
    struct arena *arena; /* for all that drawing works out, and for `drawn` */
    const struct catalog *catalog;
    struct summaries runs;         /* after summaries_adopt */
    struct entries entries;        /* those of the runs that are selected */
    const struct history *history; /* of the runs, under their labels; empty if they have none */
    struct view view;
    const struct style *style;
    const char *folder;
    struct drawn_figures *drawn; /* receives each figure, in order; may be NULL */
    bool *hung;                  /* is set if gnuplot had to be ended; may be NULL */
};

#define MAX_PAGES 6 /* of one kind of figure */

/* NAME, NAME-2, NAME-3 and so on. */
const char *page_name(struct arena *arena, const char *name, int page);

enum plot_kind { PLOT_LINES, PLOT_BARS, PLOT_GRID, PLOT_RANKS, PLOT_WIRING };

struct figure {
    const struct plot_context *plot;
    struct figure_texts texts;
    struct draft data;
    struct draft script;
    double top, foot; /* the heights of the heading and of the note */
};

/* The texts must last as long as the plot's arena. */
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

/* The round number that is next above `rough`, as the step between two ticks. */
double round_step(double rough);
/* Estimates the width of the text's longest line, erring on the wide side. */
double text_width(const struct style *style, const char *text);
/* The text, broken into lines that fit. */
const char *text_wrap(const struct plot_context *plot, const char *text, double width, int *lines);

#endif
