/* Every case that counts flops, under the ceilings that were measured on the same cores. Each set
 * of cores, and each device, has a figure of its own. */
#include "harness/output/figures/figures.h"

#include "common/quantity.h"
#include "harness/output/figures/curves.h"

#include <math.h>

#define ROOF_REACH 1.25
#define ROOF_DASHES 3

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

/* Such as "2 ranks of 1 thread on 1 node". */
static const char *hardware_of(struct arena *arena, const struct entry *entry)
{
    const struct params *const it = &entry->spec.params;
    const struct device_details *const device = entry->details.device;
    const char *const name = device != NULL && device->name != NULL ? device->name : "";
    return arena_format(arena, "%lld rank%s of %lld thread%s on %lld node%s%s%s%s",
                        (long long)it->ranks, it->ranks > 1 ? "s" : "", (long long)it->threads,
                        it->threads > 1 ? "s" : "", (long long)it->nodes, it->nodes > 1 ? "s" : "",
                        *name != '\0' ? " with " : "", name,
                        entry->details.roofline != NULL && entry->details.roofline->single_precision
                            ? ", in single precision"
                            : "");
}

/* The first level that holds a thread's part of the working set. */
static enum level level_of(const struct plot_context *plot, const struct entry *entry, double bytes)
{
    const struct node_topology *topology = NULL;
    FOR_EACH (const struct summary, summary, plot->runs)
        topology = summary->label == entry->run ? summary->run.topology : topology;
    const double share =
        bytes / (double)entry->spec.params.ranks / (double)entry->spec.params.threads;
    return entry->peak->limit == LIMIT_MEMORY    ? LEVEL_MEMORY
           : topology == NULL                    ? LEVEL_LAST
           : share <= (double)topology->l1_bytes ? LEVEL_ONE
           : share <= (double)topology->l2_bytes ? LEVEL_TWO
                                                 : LEVEL_LAST;
}

/* From the cases of a benchmark that measures ceilings. Only these tell the caches apart. */
static void take_levels(struct ceilings *ceilings, const struct plot_context *plot,
                        const struct benchmark *benchmark, const char *hardware)
{
    struct arena scratch = {0};
    const struct entries entries = entries_measured(&scratch, plot->entries, benchmark);
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->peak != NULL && entry->peak->source != PEAK_STATED &&
            entry->basis == BASIS_MEASURED && strcmp(entry->rate.unit, "B/s") == 0 &&
            strcmp(hardware_of(&scratch, entry), hardware) == 0) {
            const enum level level =
                level_of(plot, entry, benchmark_size(benchmark, &entry->spec.params));
            ceilings->byte_rates[level] = fmax(ceilings->byte_rates[level], entry->peak->value);
        }
    }
    arena_release(&scratch);
}

static struct ceilings ceilings_of(const struct plot_context *plot, const struct entry_group *group)
{
    struct ceilings it = {.min_intensity = INFINITY};
    for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++) {
        if ((*each)->presentation.measures_ceilings)
            take_levels(&it, plot, *each, group->name);
    }
    const bool has_caches =
        it.byte_rates[LEVEL_ONE] + it.byte_rates[LEVEL_TWO] + it.byte_rates[LEVEL_LAST] > 0;
    FOR_EACH_POINTER (const struct entry, entry, group->entries) {
        const struct roofline_details *const roofline = entry->details.roofline;
        const enum level level = roofline->in_cache ? LEVEL_ANY_CACHE : LEVEL_MEMORY;
        if (level == LEVEL_MEMORY || !has_caches)
            it.byte_rates[level] = fmax(it.byte_rates[level], roofline->copy_rate);
        it.flop_rate = fmax(it.flop_rate, roofline->flop_rate);
        it.min_intensity = fmin(it.min_intensity, roofline->flops / roofline->bytes);
        it.max_intensity = fmax(it.max_intensity, roofline->flops / roofline->bytes);
    }
    return it;
}

/* The axis reaches from below the first ceiling's ridge to past the last one's. */
static void add_ceilings(struct arena *arena, struct chart *chart, const struct ceilings *it)
{
    double left = it->min_intensity / 2;
    double right = it->max_intensity * 2;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        if (it->byte_rates[level] > 0) {
            left = fmin(left, it->flop_rate / it->byte_rates[level] / 2);
            right = fmax(right, it->flop_rate / it->byte_rates[level] * 2);
        }
    }
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const double rate = it->byte_rates[level];
        if (rate == 0)
            continue;
        const char *const title = arena_format(arena, "%s, at best %s", LEVELS[level].name,
                                               format_rate(rate, "B/s").text);
        struct curve *const curve =
            chart_add(arena, chart, title, STROKE_GUIDE, LEVELS[level].dashes);
        curve_add(arena, curve, point_at(left, left * rate));
        curve_add(arena, curve, point_at(it->flop_rate / rate, it->flop_rate));
        curve_add(arena, curve, point_at(right, it->flop_rate));
    }
}

/* A mark grows with the number of smaller sizes in its curve. */
static void add_sizes(struct curve *curve, const struct curve_source *source,
                      struct entries entries)
{
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const double size = benchmark_size(source->benchmark, &entry->spec.params);
        double smaller_ones = 0;
        FOR_EACH_POINTER (const struct entry, other, entries)
            smaller_ones += benchmark_size(source->benchmark, &other->spec.params) < size;
        const struct roofline_details *const work = entry->details.roofline;
        struct point point =
            point_at(work->flops / work->bytes, work->flops / entry->seconds.median);
        point.id = entry->spec.id;
        point.is_unstable = entry->unstable;
        point.mark_scale =
            entries.count > 1 ? 0.55 + 0.75 * smaller_ones / (double)(entries.count - 1) : 1;
        curve_add(source->arena, curve, point);
    }
}

/* A case's own roof follows from its peak, with its own mix, working set and waits. It is a short
 * stretch over the mark, which slopes where memory is the limit, and a stem leads up to it. */
static void add_roofs(struct arena *arena, struct chart *chart, struct entries entries)
{
    const char *title = "a case's own roof";
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const struct roofline_details *const work = entry->details.roofline;
        const double x = work->flops / work->bytes;
        const double y = work->flops / entry->seconds.median;
        const double roof = y * 100 / entry->percent.median;
        const bool slopes = entry->peak->limit == LIMIT_MEMORY || entry->peak->limit == LIMIT_CACHE;
        struct curve *const stem = chart_add(arena, chart, "", STROKE_GUIDE, ROOF_DASHES);
        curve_add(arena, stem, point_at(x, y));
        curve_add(arena, stem, point_at(x, roof));
        struct curve *const top = chart_add(arena, chart, title, STROKE_GUIDE, ROOF_DASHES);
        curve_add(arena, top, point_at(x / ROOF_REACH, slopes ? roof / ROOF_REACH : roof));
        curve_add(arena, top, point_at(x * ROOF_REACH, slopes ? roof * ROOF_REACH : roof));
        title = "";
    }
}

/* Returns whether all curves found room. */
static bool add_cases(const struct plot_context *plot, struct chart *chart, struct entries entries,
                      struct entries *drawn)
{
    struct arena *const arena = plot->arena;
    int series = 0;
    for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++) {
        const struct curve_source source = {
            .arena = arena, .benchmark = *each, .entries = entries_measured(arena, entries, *each)};
        const struct entry_groups curves = curves_group(&source, NULL, false);
        FOR_EACH (const struct entry_group, curve, curves) {
            if (series == MAX_SERIES)
                return false;
            const char *const title =
                arena_format(arena, *curve->name != '\0' ? "%s, %s" : "%s",
                             case_title(&curve->entries.items[0]->spec), curve->name);
            add_sizes(chart_add(arena, chart, title, STROKE_MARKS, series++), &source,
                      curve->entries);
            FOR_EACH_POINTER (const struct entry, entry, curve->entries)
                APPEND(arena, drawn, entry);
        }
    }
    return true;
}

static bool draw(const struct plot_context *plot, const struct entry_group *group, int page,
                 struct error *error)
{
    struct chart chart = {
        .x = {.label = "arithmetic intensity (flop/B)", .scale = SCALE_LOGARITHMIC},
        .y = {.label = "rate", .unit = "flop/s", .scale = SCALE_LOGARITHMIC}};
    const struct ceilings ceilings = ceilings_of(plot, group);
    add_ceilings(plot->arena, &chart, &ceilings);
    struct entries drawn = {0};
    const bool all_fit = add_cases(plot, &chart, group->entries, &drawn);
    add_roofs(plot->arena, &chart, drawn);
    const struct figure_texts texts = {
        .name = page_name(plot->arena, "roofline", page),
        .heading = arena_format(plot->arena, "Roofline of %s", group->name),
        .note = arena_format(
            plot->arena,
            "Each mark is one size, and larger marks are larger sizes. The intensity "
            "counts the fewest bytes that the work needs. A mark's share of its own roof is its "
            "percent of peak. The long lines are the best ceilings that any case measured, and "
            "meet at %s.%s",
            format_rate(ceilings.flop_rate, "flop/s").text,
            all_fit ? "" : " More cases found no room; select them with key=value.")};
    return chart_draw(&chart, plot, texts, error);
}

bool figure_roofline(const struct plot_context *plot, struct error *error)
{
    struct entry_groups groups = {0};
    FOR_EACH_POINTER (const struct entry, entry, plot->entries) {
        if (entry->details.roofline != NULL && entry->details.roofline->flop_rate > 0 &&
            entry->peak != NULL)
            entry_groups_add(plot->arena, &groups, hardware_of(plot->arena, entry), entry);
    }
    int fewest = 2; /* a mere pair, often one dot, is drawn only if there is nothing fuller */
    FOR_EACH (const struct entry_group, group, groups)
        fewest = group->entries.count > 2 ? 3 : fewest;
    int page = 0;
    FOR_EACH (const struct entry_group, group, groups) {
        if (page < MAX_PAGES && group->entries.count >= fewest && !draw(plot, group, page++, error))
            return false;
    }
    return true;
}
