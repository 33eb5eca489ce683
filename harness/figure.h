/* A figure is a data file, and a script that draws it with gnuplot alone: some settings worked out
 * here, then the text of a script in plots/. */
#ifndef HARNESS_FIGURE_H
#define HARNESS_FIGURE_H

#include "harness/benchmark.h"
#include "harness/files.h"

struct gallery {
    const char *folder;
    json_t *drawn; /* names, in order */
};

enum plot { PLOT_OVERVIEW, PLOT_THROUGHPUT, PLOT_LEVELS };

struct figure {
    const struct gallery *gallery;
    const char *name;
    struct draft data;
    struct draft script;
};

bool figure_begin(struct figure *figure, const struct gallery *gallery, const char *name,
                  int height_pixels, struct error *error);
/* Writes NAME.dat and NAME.gp, and has gnuplot make NAME.svg and NAME.png. */
bool figure_draw(struct figure *figure, enum plot plot, struct error *error);

/* In double quotes, for a script or a data file. Only plain characters pass; others become '?'. */
void figure_quote(FILE *out, const char *text);
/* Sets a text variable in the script. */
void figure_set(const struct figure *figure, const char *variable, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The figures of a run. Each draws nothing where it has nothing to show. */
bool figure_overview(const struct gallery *gallery, const struct catalog *catalog,
                     const json_t *entries, struct error *error);
bool figure_throughput(const struct gallery *gallery, const struct benchmark *benchmark,
                       const json_t *entries, struct error *error);
bool figure_levels(const struct gallery *gallery, const struct benchmark *benchmark,
                   const json_t *entries, struct error *error);

#endif
