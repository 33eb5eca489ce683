/* Cases on networks: their rates beside the parts that each takes, their throughput per cost, how
 * far the model agrees with the other ways to run, and how far messages travel on each level. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"
#include "harness/output/wording.h"
#include "harness/records/stability.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Groups the cases that do the same work on the same network, whichever backend ran them. */
static json_t *group_by_work(const struct curve_source *source)
{
    return curves_group(
        source, "link_latency,packet_payload,packet_header,message_overhead,compute_rate,nodes",
        true);
}

static int series_of_network(const json_t *entry)
{
    static const char *const KINDS[] = {"threequads", "crossbar", "torus", "hypercube", "fattree"};
    int series = 0;
    while (series < (int)COUNT_OF(KINDS) &&
           strncmp(entry_text(entry, "params.network"), KINDS[series], strlen(KINDS[series])) != 0)
        series++;
    return series;
}

static void add_rate(struct bars *bars, const char *title, const json_t *entry, double scale,
                     bool per_cost)
{
    const json_t *const parts = entry_get(entry, "details.network");
    const double divisor = scale * (per_cost ? entry_number(parts, "cost") : 1);
    struct bar *const bar =
        bars_add(bars, text_format("%s", title), entry_number(entry, "rate.value") / divisor);
    bar->low = entry_number(entry, "rate.low") / divisor;
    bar->high = entry_number(entry, "rate.high") / divisor;
    bar->series = series_of_network(entry);
    bar->basis = basis_named(entry_text(entry, "basis"));
    bar->is_unstable = entry_is_unstable(entry);
    snprintf(bar->note, sizeof bar->note, "%.3g", bar->value);
}

static void describe_parts(json_t *sentences, const json_t *entry, bool per_cost)
{
    const json_t *const parts = entry_get(entry, "details.network");
    const char *const name = entry_text(entry, "params.network");
    const double switches = entry_number(parts, "switches");
    const double ports = entry_number(parts, "ports_per_node");
    const bool are_alike =
        !entry_is_set(parts, "switch_ports") ||
        entry_number(parts, "switch_ports") == switches * entry_number(parts, "ports_per_switch");
    if (per_cost)
        texts_add_once(sentences, "%s costs %.6g.", name, entry_number(parts, "cost"));
    else if (switches > 0)
        texts_add_once(sentences, "%s has %.0f switch%s of %s%.0f ports, and %.0f port%s a node.",
                       name, switches, switches > 1 ? "es" : "", are_alike ? "" : "up to ",
                       entry_number(parts, "ports_per_switch"), ports, ports > 1 ? "s" : "");
    else
        texts_add_once(sentences, "%s has no switch, and %.0f ports a node.", name, ports);
}

/* One problem on several networks. */
static bool draw_rates(const struct plot_context *plot, const struct benchmark *benchmark,
                       const json_t *entries, int page, bool per_cost, struct error *error)
{
    const json_t *const first = json_array_get(entries, 0);
    struct short_text unit;
    const double scale =
        typeset_scale(2 * entry_number(first, "rate.value") /
                          (per_cost ? fmax(1, entry_number(first, "details.network.cost")) : 1),
                      entry_text(first, "rate.unit"), &unit);
    char *const label = text_format("rate%s (%s)", per_cost ? " per unit of cost" : "", unit.text);
    struct bars bars = {.axis_label = label};
    json_t *const sentences = json_array();
    json_t *const groups =
        group_by_work(&(struct curve_source){.benchmark = benchmark, .entries = entries});
    const char *work = NULL;
    const json_t *group = NULL;
    json_object_foreach (groups, work, group) {
        size_t index = 0;
        const json_t *entry = NULL;
        json_array_foreach (group, index, entry) {
            if (per_cost && entry_number(entry, "details.network.cost") == 0)
                continue; /* no price was given */
            const char *const run = entry_text(entry, "run");
            char *const title = text_format("%s%s%s (%s)", run, *run != '\0' ? ": " : "", work,
                                            entry_text(entry, "basis"));
            add_rate(&bars, title, entry, scale, per_cost);
            describe_parts(sentences, entry, per_cost);
            free(title);
        }
    }
    char *const size = curves_size_text(benchmark, first);
    char *const name =
        text_format("%s-%s-%c", benchmark->name, per_cost ? "cost" : "networks", 'a' + page);
    char *const heading = text_format("Rate%s of %s with %s on %.0f nodes, by network",
                                      per_cost ? " for the cost" : "", benchmark->name, size,
                                      entry_number(first, "params.nodes"));
    char *const note = text_join(sentences, " ");
    const bool good = bars_draw(
        &bars, plot, (struct figure_texts){.name = name, .heading = heading, .note = note}, error);
    free(note);
    free(heading);
    free(name);
    free(size);
    free(label);
    json_decref(sentences);
    json_decref(groups);
    return good;
}

static bool draw_problems(const struct plot_context *plot, const struct benchmark *benchmark,
                          const json_t *entries, struct error *error)
{
    json_t *const problems = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        char key[64];
        snprintf(key, sizeof key, "%.17g %.0f", benchmark->size(entry_get(entry, "params")),
                 entry_number(entry, "params.nodes"));
        group_add(problems, key, entry);
    }
    bool good = true;
    int page = 0;
    const char *key = NULL;
    json_object_foreach (problems, key, entry) {
        json_t *const networks = curves_group(
            &(struct curve_source){.benchmark = benchmark, .entries = entry, .x = "on"},
            "network,failed,link_rate", false);
        if (good && page < MAX_PAGES && json_object_size(networks) > 1) {
            good = draw_rates(plot, benchmark, entry, page, false, error) &&
                   draw_rates(plot, benchmark, entry, page, true, error);
            page++;
        }
        json_decref(networks);
    }
    json_decref(problems);
    return good;
}

static bool draw_agreement(const struct plot_context *plot, const struct benchmark *benchmark,
                           const json_t *entries, struct error *error)
{
    struct bars bars = {.axis_label = "modelled time (percent of the other)", .threshold = 100};
    json_t *const groups = group_by_work(
        &(struct curve_source){.benchmark = benchmark, .entries = entries, .x = "on"});
    const char *title = NULL;
    const json_t *group = NULL;
    json_object_foreach (groups, title, group) {
        const json_t *model = NULL;
        for (size_t i = 0; i < json_array_size(group); i++)
            model = entry_is(json_array_get(group, i), "basis", "modelled")
                        ? json_array_get(group, i)
                        : model;
        for (size_t i = 0; model != NULL && i < json_array_size(group); i++) {
            const json_t *const other = json_array_get(group, i);
            if (entry_is(other, "basis", "modelled"))
                continue;
            struct bar *const bar =
                bars_add(&bars,
                         text_format("%s (%s)", *title ? title : benchmark->name,
                                     entry_text(other, "basis")),
                         100 * entry_number(model, "seconds.median") /
                             entry_number(other, "seconds.median"));
            bar->series = series_of_network(other);
            bar->basis = basis_named(entry_text(other, "basis"));
            snprintf(bar->note, sizeof bar->note, "%.0f%%", bar->value);
            bar->is_unstable = entry_is_unstable(other);
        }
    }
    json_decref(groups);
    char *const name = text_format("%s-agreement", benchmark->name);
    char *const heading = text_format(
        "The model's time for %s, in percent of the simulated or emulated time", benchmark->name);
    const bool good =
        bars_draw(&bars, plot, (struct figure_texts){.name = name, .heading = heading}, error);
    free(heading);
    free(name);
    return good;
}

static bool draw_hops(const struct plot_context *plot, const struct benchmark *benchmark,
                      const json_t *entries, struct error *error)
{
    const json_t *largest = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *const entry = json_array_get(entries, i);
        if (json_array_size(entry_get(entry, "details.network.hops")) > 1 &&
            entry_number(entry, "params.nodes") > entry_number(largest, "params.nodes"))
            largest = entry;
    }
    struct chart chart = {.x = {.label = "level (0 is the finest)", .scale = SCALE_STEPS},
                          .y = {.label = "links on a route"}};
    for (int max = 0; max < 2; max++) {
        struct curve *const curve = chart_add(&chart, max ? "longest" : "mean", STROKE_DATA, max);
        size_t level = 0;
        const json_t *hops = NULL;
        curve->basis = BASIS_MODELLED;
        json_array_foreach (entry_get(largest, "details.network.hops"), level, hops) {
            if (entry_number(hops, "most") > 0)
                curve_add(curve,
                          point_at((double)level, entry_number(hops, max ? "most" : "mean")));
        }
    }
    char *const name = text_format("%s-hops", benchmark->name);
    char *const title = wording_of_entry(plot->catalog, largest);
    char *const heading = text_format("How far messages travel: %s", title);
    const bool good =
        chart_draw(&chart, plot, (struct figure_texts){.name = name, .heading = heading}, error);
    free(heading);
    free(title);
    free(name);
    return good;
}

bool figure_networks(const struct plot_context *plot, const struct benchmark *benchmark,
                     struct error *error)
{
    json_t *const entries = entries_with(plot->entries, benchmark, "details.network", NULL);
    const bool good =
        json_array_size(entries) == 0 || (draw_problems(plot, benchmark, entries, error) &&
                                          draw_agreement(plot, benchmark, entries, error) &&
                                          draw_hops(plot, benchmark, entries, error));
    json_decref(entries);
    return good;
}
