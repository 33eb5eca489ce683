#include "benchmarks/links/heat_figure.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/output/figures/curves.h"
#include "harness/output/wording.h"
#include "harness/records/faults.h"

#include <math.h>
#include <stdlib.h>

#define MAX_CELLS 64

struct heat {
    const json_t *hosts;
    int nodes, cells;
    double slowest[MAX_CELLS][MAX_CELLS]; /* 0 where nothing was measured */
};

static double number_at(const json_t *array, size_t index)
{
    return json_number_value(json_array_get(array, index));
}

static int cell_of(const struct heat *heat, double node)
{
    return (int)fmax(0, fmin(node * heat->cells / heat->nodes, heat->cells - 1));
}

/* Where a path was also measured alone, the better figure counts. */
static void fill(struct heat *heat, const json_t *links)
{
    const json_t *const alone = entry_get(links, "alone");
    size_t next = 0;
    for (size_t from = 0; from < (size_t)heat->nodes; from++) {
        const json_t *const partners = json_array_get(entry_get(links, "partners"), from);
        const json_t *const rates = json_array_get(entry_get(links, "rates"), from);
        for (size_t i = 0; i < json_array_size(partners); i++) {
            const json_t *const again = json_array_get(alone, next);
            const bool has_again = again != NULL && number_at(again, 0) == (double)from &&
                                   number_at(again, 1) == number_at(partners, i);
            const double rate = fmax(number_at(rates, i), has_again ? number_at(again, 2) : 0);
            double *const cell =
                &heat->slowest[cell_of(heat, (double)from)][cell_of(heat, number_at(partners, i))];
            *cell = *cell > 0 ? fmin(*cell, rate) : rate;
            next += has_again;
        }
    }
}

/* Each tick names its cell's first host. Returns the widest. */
static double write_ticks(const struct figure *figure, const struct heat *heat)
{
    const struct style *const style = figure->plot->style;
    const int stride = (int)divide_up(
        heat->cells, (int64_t)(0.5 * fmin(style->width, style->max_height) / line_height(style)));
    double widest = 0;
    for (int cell = 0; cell < heat->cells; cell += stride) {
        const char *const host = json_string_value(json_array_get(
            heat->hosts, (size_t)divide_up((int64_t)cell * heat->nodes, heat->cells)));
        for (int axis = 0; host != NULL && axis < 2; axis++) {
            fputs("set label ", figure->script.out);
            figure_quote(figure->script.out, host);
            fprintf(figure->script.out,
                    axis == 0 ? " at first %d, graph 0 right rotate by 90 offset 0, -0.3\n"
                              : " at graph 0, first %d right offset -0.5, 0\n",
                    cell);
            widest = fmax(widest, text_width(style, host));
        }
    }
    return widest;
}

static bool draw(const struct heat *heat, const json_t *entry, struct figure *figure,
                 struct error *error)
{
    const struct style *const style = figure->plot->style;
    const double median = entry_number(entry, "details.links.median_rate");
    fputs("# receiver's cell, sender's cell, percent of the median path\n", figure->data.out);
    for (int i = 0; i < heat->cells * heat->cells; i++) {
        const double rate = heat->slowest[i / heat->cells][i % heat->cells];
        if (rate > 0)
            fprintf(figure->data.out, "%d %d %.1f\n", i % heat->cells, i / heat->cells,
                    100 * rate / median);
    }
    const double left = fmin(style->width / 3, write_ticks(figure, heat) + style->font_size);
    const double side =
        fmin(style->width - left - 5.5 * style->font_size, figure_room(figure) - left);
    fprintf(figure->script.out, "cells = %d\nleft = %.1f\nside = %.1f\n", heat->cells, left, side);
    return figure_draw(figure, PLOT_GRID, side + left, error);
}

static char *note_of(const struct heat *heat, const json_t *entry)
{
    json_t *const alone = json_pack("[O]", entry);
    char *const hosts = faults_host_list(alone);
    char *const note =
        text_format("Outliers: %.200s. Rows send and columns receive. Colours give percent of the "
                    "median path's %s.%s",
                    *hosts != '\0' ? hosts : "none",
                    format_rate(entry_number(entry, "details.links.median_rate"), "B/s").text,
                    heat->nodes > heat->cells ? " Each cell shows the slowest of its paths." : "");
    free(hosts);
    json_decref(alone);
    return note;
}

bool heat_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error)
{
    json_t *const entries = entries_with(plot->entries, benchmark, "details.links", NULL);
    char *const stem = text_format("%s-map", benchmark->name);
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(entries) && i < MAX_PAGES; i++) {
        const json_t *const entry = json_array_get(entries, i);
        struct heat heat = {.hosts = entry_get(entry, "details.links.hosts")};
        heat.nodes = (int)json_array_size(heat.hosts);
        heat.cells = (int)smaller(heat.nodes, MAX_CELLS);
        fill(&heat, entry_get(entry, "details.links"));
        char *const name = page_name(stem, (int)i);
        char *const title = wording_of_entry(plot->catalog, entry);
        char *const heading = text_format("The bandwidth of every path: %s", title);
        char *const note = note_of(&heat, entry);
        struct figure figure;
        good =
            heat.nodes == 0 ||
            (figure_begin(&figure, plot,
                          (struct figure_texts){
                              .name = name, .heading = heading, .note = note, .shows_nodes = true},
                          error) &&
             draw(&heat, entry, &figure, error));
        free(note);
        free(heading);
        free(title);
        free(name);
    }
    free(stem);
    json_decref(entries);
    return good;
}
