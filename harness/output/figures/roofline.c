/* Every case that counts flops, under the ceilings that were measured on the same cores. Each set
 * of cores, and each device, has a figure of its own. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"
#include "harness/output/wording.h"
#include "harness/records/stability.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum level { LEVEL_ONE, LEVEL_TWO, LEVEL_LAST, LEVEL_ANY_CACHE, LEVEL_MEMORY, LEVEL_COUNT };

static const struct {
    const char *name;
    int dashes;
} LEVELS[LEVEL_COUNT] = {
    {"L1 cache", 5}, {"L2 cache", 4}, {"last-level cache", 2}, {"cache", 2}, {"memory", 1}};

struct ceilings {
    double byte_rates[LEVEL_COUNT]; /* 0 where none was measured */
    double flop_rate;
    double min_intensity, max_intensity; /* of the cases, in flops per byte */
};

/* Such as "2 ranks of 1 thread on 1 node". The caller frees it. */
static char *hardware_of(const json_t *entry)
{
    const char *const device = entry_text(entry, "details.device.name");
    const double ranks = entry_number(entry, "params.ranks");
    const double threads = entry_number(entry, "params.threads");
    const double nodes = entry_number(entry, "params.nodes");
    return text_format("%.0f rank%s of %.0f thread%s on %.0f node%s%s%s", ranks,
                       ranks > 1 ? "s" : "", threads, threads > 1 ? "s" : "", nodes,
                       nodes > 1 ? "s" : "", *device != '\0' ? " with " : "", device);
}

/* The first level that holds a thread's part of the working set. */
static enum level level_of(const struct plot_context *plot, const json_t *entry, double bytes)
{
    const json_t *topology = NULL;
    for (size_t i = 0; i < json_array_size(plot->runs); i++) {
        if (entry_is(entry, "run", entry_text(json_array_get(plot->runs, i), "run")) || i == 0)
            topology = entry_get(json_array_get(plot->runs, i), "topology");
    }
    const double share =
        bytes / entry_number(entry, "params.ranks") / entry_number(entry, "params.threads");
    return entry_is(entry, "peak.limit", "memory")       ? LEVEL_MEMORY
           : share <= entry_number(topology, "l1_bytes") ? LEVEL_ONE
           : share <= entry_number(topology, "l2_bytes") ? LEVEL_TWO
                                                         : LEVEL_LAST;
}

/* From the cases of a benchmark that measures ceilings. Only these tell the caches apart. */
static void take_levels(struct ceilings *ceilings, const struct plot_context *plot,
                        const struct benchmark *benchmark, const char *hardware)
{
    json_t *const entries = entries_with(plot->entries, benchmark, "peak", NULL);
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        char *const own = hardware_of(entry);
        if (strcmp(own, hardware) == 0 && entry_is(entry, "rate.unit", "B/s") &&
            entry_is(entry, "basis", "measured")) {
            double *const rate = &ceilings->byte_rates[level_of(
                plot, entry, benchmark->size(entry_get(entry, "params")))];
            *rate = fmax(*rate, entry_number(entry, "rate.value"));
        }
        free(own);
    }
    json_decref(entries);
}

static struct ceilings ceilings_of(const struct plot_context *plot, const json_t *entries,
                                   const char *hardware)
{
    struct ceilings it = {.min_intensity = INFINITY};
    for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++) {
        if ((*each)->measures_ceilings)
            take_levels(&it, plot, *each, hardware);
    }
    const bool has_caches =
        it.byte_rates[LEVEL_ONE] + it.byte_rates[LEVEL_TWO] + it.byte_rates[LEVEL_LAST] > 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *const roofline = entry_get(json_array_get(entries, i), "details.roofline");
        const enum level level =
            json_is_true(entry_get(roofline, "in_cache")) ? LEVEL_ANY_CACHE : LEVEL_MEMORY;
        const double intensity = entry_number(roofline, "flops") / entry_number(roofline, "bytes");
        if (level == LEVEL_MEMORY || !has_caches)
            it.byte_rates[level] = fmax(it.byte_rates[level], entry_number(roofline, "copy_rate"));
        it.flop_rate = fmax(it.flop_rate, entry_number(roofline, "flop_rate"));
        it.min_intensity = fmin(it.min_intensity, intensity);
        it.max_intensity = fmax(it.max_intensity, intensity);
    }
    return it;
}

/* The axis reaches from below the first ceiling's ridge to past the last one's. */
static void add_ceilings(struct chart *chart, const struct ceilings *it)
{
    double left = it->min_intensity / 2;
    double right = it->max_intensity * 2;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        left = it->byte_rates[level] > 0 ? fmin(left, it->flop_rate / it->byte_rates[level] / 2)
                                         : left;
        right = it->byte_rates[level] > 0 ? fmax(right, it->flop_rate / it->byte_rates[level] * 2)
                                          : right;
    }
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const double rate = it->byte_rates[level];
        if (rate == 0)
            continue;
        char *const title =
            text_format("%s, %s", LEVELS[level].name, format_rate(rate, "B/s").text);
        struct curve *const curve = chart_add(chart, title, STROKE_GUIDE, LEVELS[level].dashes);
        curve_add(curve, point_at(left, left * rate));
        curve_add(curve, point_at(it->flop_rate / rate, it->flop_rate));
        curve_add(curve, point_at(right, it->flop_rate));
        free(title);
    }
}

/* A mark grows with the number of smaller sizes in its curve. */
static void add_sizes(struct curve *curve, const struct benchmark *benchmark, const json_t *entries)
{
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const double count = (double)json_array_size(entries);
        double smaller_ones = 0;
        for (size_t i = 0; i < json_array_size(entries); i++)
            smaller_ones += benchmark->size(entry_get(json_array_get(entries, i), "params")) <
                            benchmark->size(entry_get(entry, "params"));
        const double flops = entry_number(entry, "details.roofline.flops");
        struct point point = point_at(flops / entry_number(entry, "details.roofline.bytes"),
                                      flops / entry_number(entry, "seconds.median"));
        point.id = entry_text(entry, "id");
        point.is_unstable = entry_is_unstable(entry);
        point.mark_scale = count > 1 ? 0.55 + 0.75 * smaller_ones / (count - 1) : 1;
        curve_add(curve, point);
    }
}

/* Returns the number of curves that found no room. */
static int add_cases(struct chart *chart, const struct benchmark *benchmark, const json_t *all,
                     int *series)
{
    json_t *const entries = entries_with(all, benchmark, "details.roofline", NULL);
    json_t *const curves = curves_group(
        &(struct curve_source){.benchmark = benchmark, .entries = entries}, NULL, false);
    int left_out = 0;
    const char *title = NULL;
    const json_t *curve = NULL;
    json_object_foreach (curves, title, curve) {
        left_out += *series == MAX_SERIES;
        if (*series == MAX_SERIES)
            continue;
        char *const name =
            text_format("%s%s%s", benchmark->name, *title != '\0' ? ", " : "", title);
        add_sizes(chart_add(chart, name, STROKE_MARKS, (*series)++), benchmark, curve);
        free(name);
    }
    json_decref(curves);
    json_decref(entries);
    return left_out;
}

static bool draw(const struct plot_context *plot, const char *hardware, const json_t *entries,
                 int page, struct error *error)
{
    struct chart chart = {
        .x = {.label = "arithmetic intensity (flop/B)", .scale = SCALE_LOGARITHMIC},
        .y = {.label = "rate", .unit = "flop/s", .scale = SCALE_LOGARITHMIC}};
    const struct ceilings ceilings = ceilings_of(plot, entries, hardware);
    add_ceilings(&chart, &ceilings);
    int series = 0;
    int left_out = 0;
    for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++)
        left_out += add_cases(&chart, *each, entries, &series);
    char *const heading = text_format("Roofline of %s", hardware);
    char *const note =
        text_format("Each mark is one size, and larger marks are larger sizes. The intensity "
                    "counts the fewest bytes that the work needs. The ceilings are the best that "
                    "were measured, and meet at %s.%s",
                    format_rate(ceilings.flop_rate, "flop/s").text,
                    left_out > 0 ? " More cases found no room; select them with key=value." : "");
    char *const name = page_name("roofline", page);
    const bool good = chart_draw(
        &chart, plot, (struct figure_texts){.name = name, .heading = heading, .note = note}, error);
    free(name);
    free(note);
    free(heading);
    return good;
}

bool figure_roofline(const struct plot_context *plot, struct error *error)
{
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (plot->entries, index, entry) {
        char *const hardware = hardware_of(entry);
        if (entry_is_ok(entry) && entry_number(entry, "details.roofline.flop_rate") > 0)
            group_add(groups, hardware, entry);
        free(hardware);
    }
    bool good = true;
    int page = 0;
    const char *hardware = NULL;
    size_t fewest = 2; /* a mere pair, often one dot, is drawn only if there is nothing fuller */
    json_object_foreach (groups, hardware, entry)
        fewest = json_array_size(entry) > 2 ? 3 : fewest;
    json_object_foreach (groups, hardware, entry)
        good = good && (page == MAX_PAGES || json_array_size(entry) < fewest ||
                        draw(plot, hardware, entry, page++, error));
    json_decref(groups);
    return good;
}
