/* Cases on networks: their rates beside the parts that each takes, their throughput per cost, how
 * far the model agrees with the other ways to run, and how far messages travel on each level. */
#include "harness/output/figures/kinds.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/output/figures/lines.h"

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
    static const char *const KINDS[] = {"threequads", "crossbar", "torus"};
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
    if (divisor == 0)
        return;
    const char *const run = entry_text(entry, "run");
    struct bar *const bar = bars_add(
        bars, text_format("%s%s%s (%s)", run, *run ? ": " : "", title, entry_text(entry, "basis")),
        entry_number(entry, "rate.value") / divisor);
    bar->low = entry_number(entry, "rate.low") / divisor;
    bar->high = entry_number(entry, "rate.high") / divisor;
    bar->series = series_of_network(entry);
    bar->basis = basis_named(entry_text(entry, "basis"));
    if (per_cost)
        snprintf(bar->note, sizeof bar->note, "costs %.6g", entry_number(parts, "cost"));
    else if (entry_number(parts, "switches") > 0)
        snprintf(bar->note, sizeof bar->note, "%.0f×%.0f-port; %.0f a node",
                 entry_number(parts, "switches"), entry_number(parts, "ports_per_switch"),
                 entry_number(parts, "ports_per_node"));
    else
        snprintf(bar->note, sizeof bar->note, "no switch; %.0f a node",
                 entry_number(parts, "ports_per_node"));
}

/* One problem on several networks. */
static bool draw_rates(const struct plot_context *plot, const struct benchmark *benchmark,
                       const json_t *entries, int page, bool per_cost, struct error *error)
{
    const json_t *const first = json_array_get(entries, 0);
    const double usual = entry_number(first, "rate.value") /
                         (per_cost ? fmax(1, entry_number(first, "details.network.cost")) : 1);
    const double scale = pow(1000, fmax(0, floor(log10(usual) / 3)));
    const struct short_text size = format_bytes(benchmark->size(entry_get(first, "params")));
    char *const size_keys = curves_size_text(benchmark, first);
    char *const label =
        text_format("%s%s, for %s%s%s on %.0f nodes%s",
                    strchr(format_rate(scale, entry_text(first, "rate.unit")).text, ' ') + 1,
                    per_cost ? " per unit of cost" : "", benchmark->size_in_bytes ? size.text : "",
                    benchmark->size_in_bytes ? " and " : "", size_keys,
                    entry_number(first, "params.nodes"), per_cost ? "" : " (switches; ports)");
    struct bars bars = {.axis_label = label};
    json_t *const groups = group_by_work(&(struct curve_source){benchmark, entries, NULL});
    const char *title = NULL;
    const json_t *group = NULL;
    json_object_foreach (groups, title, group) {
        for (size_t i = 0; i < json_array_size(group); i++)
            add_rate(&bars, title, json_array_get(group, i), scale, per_cost);
    }
    char *const name =
        text_format("%s-%s-%c", benchmark->name, per_cost ? "cost" : "networks", 'a' + page);
    const bool good =
        bars_draw(&bars, plot, name,
                  per_cost ? "Throughput per cost" : "One problem on several networks", error);
    free(name);
    free(label);
    free(size_keys);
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
        json_t *const networks = curves_group(&(struct curve_source){benchmark, entry, "on"},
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
    struct bars bars = {"the model's time, in percent of the simulation's or the testbed's",
                        .threshold = 100};
    json_t *const groups = group_by_work(&(struct curve_source){benchmark, entries, "on"});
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
                bars_add(&bars, text_format("%s", *title ? title : benchmark->name),
                         100 * entry_number(model, "seconds.median") /
                             entry_number(other, "seconds.median"));
            bar->series = series_of_network(other);
            bar->basis = basis_named(entry_text(other, "basis"));
            snprintf(bar->note, sizeof bar->note, "%.0f%% of %s", bar->value,
                     entry_text(other, "basis"));
        }
    }
    json_decref(groups);
    char *const name = text_format("%s-agreement", benchmark->name);
    const bool good =
        bars_draw(&bars, plot, name, "The model against the simulation and the testbed", error);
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
    struct chart chart = {{"level (0 is the finest)", NULL, SCALE_STEPS},
                          {"links on a route", NULL, SCALE_AUTOMATIC},
                          .note = entry_text(largest, "label")};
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
    const bool good = chart_draw(&chart, plot, name, "How far messages travel", error);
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
