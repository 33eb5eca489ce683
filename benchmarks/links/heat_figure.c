/* The bandwidth of every path, as a heat map. Past 64 nodes a cell stands for several paths and
 * shows the slowest of them, so that one bad path stays visible. */
#include "benchmarks/links/links.h"

#include "benchmarks/findings.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/output/entries.h"
#include "harness/output/figures/figure.h"
#include "harness/output/wording.h"
#include "harness/records/faults.h"

#include <math.h>

#define MAX_CELLS 64

/* What the figure needs of details.links. */
struct stored_map {
    struct texts hosts;
    struct rows LIST(struct numbers) partners, rates; /* by sender */
    struct rows alone; /* sender, receiver, rate and latency, in the order of the others */
    double median_rate;
};

static const struct codec ROWS_CODEC = LIST_CODEC(&NUMBERS_CODEC);
static const struct codec_field MAP_FIELDS[] = {
    {FIELD(struct stored_map, hosts)},
    {FIELD_AS(struct stored_map, partners, &ROWS_CODEC)},
    {FIELD_AS(struct stored_map, rates, &ROWS_CODEC)},
    {FIELD_AS(struct stored_map, alone, &ROWS_CODEC)},
    {FIELD(struct stored_map, median_rate)},
    {0}};
static const struct codec STORED_MAP_CODEC = STRUCT_CODEC(struct stored_map, MAP_FIELDS);

struct heat {
    struct stored_map map;
    int nodes, cells;
    double slowest[MAX_CELLS][MAX_CELLS]; /* 0 where nothing was measured */
};

/* These two accept a damaged record. */
static struct numbers row_at(struct rows rows, int64_t index)
{
    return index < rows.count ? rows.items[index] : (struct numbers){0};
}

static double number_at(struct numbers row, int64_t index)
{
    return index < row.count ? row.items[index] : 0;
}

static int cell_of(const struct heat *heat, double node)
{
    return (int)fmax(0, fmin(node * heat->cells / heat->nodes, heat->cells - 1));
}

/* Where a path was also measured alone, the better figure counts. */
static void fill(struct heat *heat)
{
    int64_t next = 0;
    for (int from = 0; from < heat->nodes; from++) {
        const struct numbers partners = row_at(heat->map.partners, from);
        const struct numbers rates = row_at(heat->map.rates, from);
        for (int64_t i = 0; i < partners.count; i++) {
            const struct numbers again = row_at(heat->map.alone, next);
            const bool has_again = again.count > 0 && number_at(again, 0) == from &&
                                   number_at(again, 1) == number_at(partners, i);
            const double rate = fmax(number_at(rates, i), has_again ? number_at(again, 2) : 0);
            double *const cell =
                &heat->slowest[cell_of(heat, from)][cell_of(heat, number_at(partners, i))];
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
        const char *const host =
            heat->map.hosts.items[divide_up((int64_t)cell * heat->nodes, heat->cells)];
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

static bool draw(const struct heat *heat, struct figure *figure, struct error *error)
{
    const struct style *const style = figure->plot->style;
    fputs("# receiver's cell, sender's cell, percent of the median path\n", figure->data.out);
    for (int i = 0; i < heat->cells * heat->cells; i++) {
        const double rate = heat->slowest[i / heat->cells][i % heat->cells];
        if (rate > 0)
            fprintf(figure->data.out, "%d %d %.1f\n", i % heat->cells, i / heat->cells,
                    100 * rate / heat->map.median_rate);
    }
    const double left = fmin(style->width / 3, write_ticks(figure, heat) + style->font_size);
    const double side =
        fmin(style->width - left - 5.5 * style->font_size, figure_room(figure) - left);
    fprintf(figure->script.out,
            "cells = %d\nleft = %.1f\nbottom = left\nside = %.1f\nmax_amount = 0\n", heat->cells,
            left, side);
    return figure_draw(figure, PLOT_GRID, side + left, error);
}

static struct figure_texts texts_of(const struct plot_context *plot, const struct heat *heat,
                                    const struct entry *entry, int page)
{
    struct arena *const arena = plot->arena;
    const char *const hosts =
        faults_host_list(arena, (struct entries){.items = &entry, .count = 1});
    return (struct figure_texts){
        .name = page_name(arena, "links-map", page),
        .heading = arena_format(arena, "The bandwidth of every path: %s",
                                wording_of_entry(arena, plot->catalog, entry)),
        .note = arena_format(
            arena,
            "Outliers: %.200s. Rows send and columns receive. Colours give percent of the "
            "median path's %s.%s",
            *hosts != '\0' ? hosts : "none", format_rate(heat->map.median_rate, "B/s").text,
            heat->nodes > heat->cells ? " Each cell shows the slowest of its paths." : ""),
        .shows_nodes = true};
}

bool heat_figure_draw(const struct plot_context *plot, const struct benchmark *benchmark,
                      struct error *error)
{
    const struct entries entries = entries_measured(plot->arena, plot->entries, benchmark);
    int page = 0;
    for (int64_t i = 0; i < entries.count && page < MAX_PAGES; i++) {
        struct heat heat = {0};
        if (!detail_read(plot->arena, entries.items[i], "links", &STORED_MAP_CODEC, &heat.map) ||
            heat.map.hosts.count == 0)
            continue;
        heat.nodes = (int)heat.map.hosts.count;
        heat.cells = (int)smaller(heat.nodes, MAX_CELLS);
        fill(&heat);
        struct figure figure;
        if (!figure_begin(&figure, plot, texts_of(plot, &heat, entries.items[i], page++), error) ||
            !draw(&heat, &figure, error))
            return false;
    }
    return true;
}
