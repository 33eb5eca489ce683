/* Cases on networks: their rates beside the parts that each takes, their throughput per cost, how
 * far the model agrees with the other ways to run, and how far messages travel on each level. */
#include "harness/output/figures/figures.h"

#include "common/numbers.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/output/wording.h"

#include <math.h>

/* Groups the cases that do the same work on the same network, whichever backend ran them. */
static struct entry_groups group_by_work(struct curve_source source, const char *x)
{
    source.x = x;
    return curves_group(&source, BACKEND_KEYS ",nodes", true);
}

static const char *network_of(const struct entry *entry)
{
    return entry->spec.params.network != NULL ? entry->spec.params.network : "";
}

/* The kind of network chooses the colour. */
static struct bar *add_bar(struct arena *arena, struct bars *bars, const char *work,
                           const struct entry *entry, double value)
{
    static const char *const KINDS[] = {"threequads", "crossbar", "torus", "hypercube", "fattree"};
    struct bar *const bar = bars_add(
        arena, bars, arena_format(arena, "%s (%s)", work, BASIS_NAMES[entry->basis]), value);
    while (bar->series < (int)COUNT_OF(KINDS) &&
           strncmp(network_of(entry), KINDS[bar->series], strlen(KINDS[bar->series])) != 0)
        bar->series++;
    bar->basis = entry->basis;
    bar->is_unstable = entry->unstable;
    return bar;
}

static void describe_parts(struct arena *arena, struct texts *sentences, const struct entry *entry,
                           bool per_cost)
{
    const struct network_parts *const it = &entry->details.network->parts;
    const char *const name = network_of(entry);
    /* A run of release 0.1.0 has no count of all ports. */
    const bool are_alike =
        it->switch_ports == 0 || it->switch_ports == (int64_t)it->switches * it->ports_per_switch;
    if (per_cost)
        texts_add_once(arena, sentences, "%s costs %.6g.", name, entry->details.network->cost);
    else if (it->switches > 0)
        texts_add_once(arena, sentences, "%s has %d switch%s of %s%d ports, and %d port%s a node.",
                       name, it->switches, it->switches > 1 ? "es" : "", are_alike ? "" : "up to ",
                       it->ports_per_switch, it->ports_per_node, it->ports_per_node > 1 ? "s" : "");
    else
        texts_add_once(arena, sentences, "%s has no switch, and %d ports a node.", name,
                       it->ports_per_node);
}

/* One problem on several networks. */
static bool draw_rates(const struct plot_context *plot, const struct curve_source *source, int page,
                       bool per_cost, struct error *error)
{
    struct arena *const arena = plot->arena;
    const struct entry *const first = source->entries.items[0];
    /* People think of such a program's time, and not of its runs a second. */
    const bool as_time = !per_cost && strcmp(first->rate.unit, "runs/s") == 0;
    struct short_text unit;
    const double scale =
        as_time ? typeset_scale(2 * first->seconds.median, "s", &unit)
                : typeset_scale(2 * first->rate.value /
                                    (per_cost ? fmax(1, first->details.network->cost) : 1),
                                first->rate.unit, &unit);
    struct bars bars = {.axis_label = arena_format(arena, "%s%s (%s)", as_time ? "time" : "rate",
                                                   per_cost ? " per unit of cost" : "", unit.text)};
    struct texts sentences = {0};
    const struct entry_groups works = group_by_work(*source, NULL);
    FOR_EACH (const struct entry_group, work, works) {
        FOR_EACH_POINTER (const struct entry, entry, work->entries) {
            const double divisor = scale * (per_cost ? entry->details.network->cost : 1);
            if (divisor == 0)
                continue; /* no price was given */
            const struct ratio shown =
                as_time
                    ? (struct ratio){entry->seconds.median, entry->seconds.low, entry->seconds.high}
                    : (struct ratio){entry->rate.value, entry->rate.low, entry->rate.high};
            struct bar *const bar = add_bar(arena, &bars, entry_after_run(arena, entry, work->name),
                                            entry, shown.value / divisor);
            bar->low = shown.low / divisor;
            bar->high = shown.high / divisor;
            bar->note = arena_format(arena, "%.3g", bar->value);
            describe_parts(arena, &sentences, entry, per_cost);
        }
    }
    const struct named_texts sizes = wording_sizes(arena, source->benchmark, first);
    struct texts settings = {0};
    FOR_EACH (const struct named_text, size, sizes)
        texts_add(arena, &settings, "%s=%s", size->name, size->text);
    const struct figure_texts texts = {
        .name = arena_format(arena, "%s-%s-%c", source->benchmark->name,
                             per_cost ? "cost" : "networks", 'a' + page),
        .heading =
            arena_format(arena, "%s%s of %s%s%s on %lld nodes, by network",
                         as_time ? "Time" : "Rate", per_cost ? " for the cost" : "",
                         case_title(&first->spec), settings.count > 0 ? " with " : "",
                         texts_join(arena, settings, " "), (long long)first->spec.params.nodes),
        .note = texts_join(arena, sentences, " ")};
    return bars_draw(&bars, plot, texts, error);
}

static bool draw_problems(const struct plot_context *plot, struct curve_source source,
                          struct error *error)
{
    struct entry_groups problems = {0};
    FOR_EACH_POINTER (const struct entry, entry, source.entries) {
        char name[64];
        snprintf(name, sizeof name, "%.17g %lld",
                 benchmark_size(source.benchmark, &entry->spec.params),
                 (long long)entry->spec.params.nodes);
        entry_groups_add(plot->arena, &problems, name, entry);
    }
    source.x = "on";
    int page = 0;
    FOR_EACH (const struct entry_group, problem, problems) {
        source.entries = problem->entries;
        if (page == MAX_PAGES || curves_group(&source, "network,failed,link_rate", false).count < 2)
            continue;
        if (!draw_rates(plot, &source, page, false, error) ||
            !draw_rates(plot, &source, page, true, error))
            return false;
        page++;
    }
    return true;
}

static bool draw_agreement(const struct plot_context *plot, struct curve_source source,
                           struct error *error)
{
    const char *const name = source.benchmark->name;
    struct bars bars = {.axis_label = "modelled time (percent of the other)", .threshold = 100};
    const struct entry_groups works = group_by_work(source, "on");
    FOR_EACH (const struct entry_group, work, works) {
        const struct entry *model = NULL;
        FOR_EACH_POINTER (const struct entry, entry, work->entries)
            model = entry->basis == BASIS_MODELLED ? entry : model;
        FOR_EACH_POINTER (const struct entry, other, work->entries) {
            if (model == NULL || other->basis == BASIS_MODELLED)
                continue;
            struct bar *const bar =
                add_bar(plot->arena, &bars, *work->name != '\0' ? work->name : name, other,
                        100 * model->seconds.median / other->seconds.median);
            bar->note = arena_text(plot->arena, format_percent(bar->value, 0).text);
        }
    }
    const struct figure_texts texts = {
        .name = arena_format(plot->arena, "%s-agreement", name),
        .heading = arena_format(
            plot->arena, "The model's time for %s, in percent of the simulated or emulated time",
            name)};
    return bars_draw(&bars, plot, texts, error);
}

static bool draw_hops(const struct plot_context *plot, struct entries entries, struct error *error)
{
    struct arena *const arena = plot->arena;
    const struct entry *largest = NULL;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->details.network->hops.count > 1 &&
            entry->spec.params.nodes > (largest != NULL ? largest->spec.params.nodes : 0))
            largest = entry;
    }
    if (largest == NULL)
        return true;
    const struct hops hops = largest->details.network->hops;
    struct chart chart = {.x = {.label = "level (0 is the finest)", .scale = SCALE_STEPS},
                          .y = {.label = "links on a route"}};
    for (int most = 0; most < 2; most++) {
        struct curve *const curve =
            chart_add(arena, &chart, most ? "longest" : "mean", STROKE_DATA, most);
        curve->basis = BASIS_MODELLED;
        FOR_EACH (const struct level_hops, level, hops) {
            if (level->most > 0)
                curve_add(arena, curve,
                          point_at((double)(level - hops.items), most ? level->most : level->mean));
        }
    }
    const struct figure_texts texts = {
        .name = arena_format(arena, "%s-hops", largest->spec.benchmark),
        .heading = arena_format(arena, "How far messages travel: %s",
                                wording_of_entry(arena, plot->catalog, largest))};
    return chart_draw(&chart, plot, texts, error);
}

static bool is_on_network(const struct entry *entry)
{
    return entry->details.network != NULL;
}

bool figure_networks(const struct plot_context *plot, const struct benchmark *benchmark,
                     struct error *error)
{
    struct curve_source source = curves_of(plot, benchmark);
    source.entries = entries_where(plot->arena, source.entries, is_on_network);
    return draw_problems(plot, source, error) && draw_agreement(plot, source, error) &&
           draw_hops(plot, source.entries, error);
}
