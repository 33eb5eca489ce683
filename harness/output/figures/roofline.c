/* Cases that count flops, under the ceilings that their own launches measured. Each set of cores,
 * and each device, has a figure of its own. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"

#include <math.h>
#include <stdlib.h>

static double best_of(const json_t *entries, const char *path, int in_cache)
{
    double best = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *const roofline = entry_get(json_array_get(entries, i), "details.roofline");
        if (in_cache < 0 || json_is_true(entry_get(roofline, "in_cache")) == in_cache)
            best = fmax(best, entry_number(roofline, path));
    }
    return best;
}

static void add_ceilings(struct chart *chart, const json_t *entries)
{
    const double flops = best_of(entries, "flop_rate", -1);
    const double rates[2] = {best_of(entries, "copy_rate", false),
                             best_of(entries, "copy_rate", true)};
    const double right = 4 * flops / (rates[0] > 0 ? rates[0] : rates[1]);
    const double left = fmin(0.03, right / 100);
    for (int in_cache = 0; in_cache < 2; in_cache++) {
        if (rates[in_cache] == 0)
            continue;
        char *const title = text_format("%s %s, %s", in_cache ? "cache" : "memory",
                                        format_rate(rates[in_cache], "B/s").text,
                                        format_rate(flops, "flop/s").text);
        struct curve *const curve = chart_add(chart, title, STROKE_GUIDE, 1 + 3 * in_cache);
        curve_add(curve, point_at(left, fmin(flops, left * rates[in_cache])));
        curve_add(curve, point_at(fmin(fmax(left, flops / rates[in_cache]), right), flops));
        curve_add(curve, point_at(right, flops));
        free(title);
    }
}

/* Of each curve over sizes, the largest. Returns how many found no room. */
static int add_points(struct chart *chart, const struct benchmark *benchmark, const json_t *all,
                      int *series)
{
    json_t *const entries = entries_with(all, benchmark, "details.roofline", NULL);
    json_t *const curves =
        curves_group(&(struct curve_source){benchmark, entries, NULL}, NULL, false);
    int left_out = 0;
    const char *title = NULL;
    const json_t *curve = NULL;
    json_object_foreach (curves, title, curve) {
        left_out += *series == MAX_SERIES;
        if (*series == MAX_SERIES)
            continue;
        const json_t *const entry = curves_largest(benchmark, curve);
        const double flops = entry_number(entry, "details.roofline.flops");
        char *const name = entry_title(entry);
        curve_add(chart_add(chart, name, STROKE_MARKS, (*series)++),
                  (struct point){flops / entry_number(entry, "details.roofline.bytes"),
                                 flops / entry_number(entry, "seconds.median"),
                                 flops / entry_number(entry, "seconds.high"),
                                 flops / entry_number(entry, "seconds.low"),
                                 .id = entry_text(entry, "id")});
        free(name);
    }
    json_decref(curves);
    json_decref(entries);
    return left_out;
}

static bool draw(const struct plot_context *plot, const char *hardware, const json_t *entries,
                 int page, struct error *error)
{
    struct chart chart = {{"least flops per byte", NULL, SCALE_LOGARITHMIC},
                          .y = {"", "flop/s", SCALE_LOGARITHMIC}};
    add_ceilings(&chart, entries);
    int series = 0;
    int left_out = 0;
    for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++)
        left_out += add_points(&chart, *each, entries, &series);
    char *const note =
        text_format("%s. Ceilings: the best that were measured.%s", hardware,
                    left_out > 0 ? " Not drawn: more cases; select them with key=value." : "");
    char *const name = page_name("roofline", page);
    chart.note = note;
    const bool good = chart_draw(&chart, plot, name, "Roofline", error);
    free(name);
    free(note);
    return good;
}

bool figure_roofline(const struct plot_context *plot, struct error *error)
{
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (plot->entries, index, entry) {
        const char *const device = entry_text(entry, "details.device.name");
        char *const hardware =
            text_format("%s%sranks=%.0f threads=%.0f nodes=%.0f", device, *device ? ", " : "",
                        entry_number(entry, "params.ranks"), entry_number(entry, "params.threads"),
                        entry_number(entry, "params.nodes"));
        if (entry_is_ok(entry) && entry_number(entry, "details.roofline.flop_rate") > 0)
            group_add(groups, hardware, entry);
        free(hardware);
    }
    bool good = true;
    int page = 0;
    const char *hardware = NULL;
    json_object_foreach (groups, hardware, entry)
        good = good && (page == MAX_PAGES || draw(plot, hardware, entry, page++, error));
    json_decref(groups);
    return good;
}
