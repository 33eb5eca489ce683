#include "harness/output/overall.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/node_differences.h"
#include "harness/measure/mpi_paths.h"

#include <stdlib.h>

/* Releases the parts. */
static char *joined(json_t *parts, const char *between)
{
    char *const text = text_join(parts, between);
    json_decref(parts);
    return text;
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static const char *diagnosis_sentence(const json_t *entries)
{
    bool has_conditions = false;
    for (size_t i = 0; i < json_array_size(entries); i++)
        has_conditions |= entry_is_set(json_array_get(entries, i), "conditions");
    json_t *const diagnosis = diagnosis_of(entries);
    const bool has_fault = entry_is(json_array_get(diagnosis, 0), "severity", "fault");
    json_decref(diagnosis);
    return has_fault        ? "A fault holds the figures back."
           : has_conditions ? "No fault was found."
                            : "It has no record of the conditions in which faults show.";
}

char *overall_outcome(const struct summary *summary)
{
    size_t with_figures = 0;
    size_t failed = 0;
    size_t below_floor = 0;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (summary->cases, index, entry) {
        with_figures += entry_is_ok(entry);
        failed += entry_is(entry, "status", "failed");
        below_floor += json_array_size(entry_get(entry, "missed_floors")) > 0;
    }
    const size_t skipped = json_array_size(summary->cases) - with_figures - failed;
    json_t *const counts = json_array();
    texts_add_once(counts, "%zu case%s with figures", with_figures, plural((double)with_figures));
    if (failed > 0)
        texts_add_once(counts, "%zu failed", failed);
    if (skipped > 0)
        texts_add_once(counts, "%zu skipped", skipped);
    if (below_floor > 0)
        texts_add_once(counts, "%zu short of a floor", below_floor);
    char *const list = joined(counts, ", ");
    char *const text =
        text_format("The run %s: %s. %s",
                    !json_is_true(entry_get(summary->run, "completed")) ? "is incomplete"
                    : summary_passes(summary)                           ? "passes"
                                                                        : "fails",
                    list, with_figures > 0 ? diagnosis_sentence(summary->cases) : "");
    free(list);
    return text;
}

char *overall_machine(const json_t *run)
{
    const json_t *const topology = entry_get(run, "topology");
    const double nodes = (double)larger(1, (int64_t)json_array_size(entry_get(run, "hosts")));
    const double cores = entry_number(topology, "cores");
    if (cores == 0)
        return text_format("%s", "");
    return text_format("%.0f node%s with %.0f core%s (%s) and %s of last-level cache", nodes,
                       nodes > 1 ? "s, each" : "", cores, plural(cores),
                       entry_text(topology, "cpu"),
                       format_bytes(entry_number(topology, "last_cache_bytes")).text);
}

char *overall_node_differences(const json_t *run, size_t max)
{
    json_t *const differences = node_differences_of(run);
    json_t *const texts = json_array();
    for (size_t i = 0; i < json_array_size(differences) && i < max; i++)
        json_array_append(texts, entry_get(json_array_get(differences, i), "text"));
    if (json_array_size(differences) > max)
        texts_add_once(texts, "and %zu more", json_array_size(differences) - max);
    json_decref(differences);
    return joined(texts, "; ");
}

static void keep_highest(json_t *peaks, const char *limit, double value, const char *unit)
{
    if (value > entry_number(json_object_get(peaks, limit), "value"))
        json_object_set_new(peaks, limit, json_pack("{s:f, s:s}", "value", value, "unit", unit));
}

char *overall_peaks(const struct catalog *catalog, const json_t *entries)
{
    json_t *const peaks = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const struct benchmark *const benchmark =
            catalog_benchmark(catalog, entry_text(entry, "benchmark"));
        const json_t *const roofline = entry_get(entry, "details.roofline");
        if (!entry_is_ok(entry) || !entry_is(entry, "basis", "measured") ||
            entry_is_set(entry, "details.device"))
            continue;
        if (benchmark != NULL && benchmark->measures_ceilings &&
            !entry_is(entry, "peak.limit", "latency"))
            keep_highest(peaks, entry_text(entry, "peak.limit"), entry_number(entry, "rate.value"),
                         entry_text(entry, "rate.unit"));
        keep_highest(peaks, json_is_true(entry_get(roofline, "in_cache")) ? "cache" : "memory",
                     entry_number(roofline, "copy_rate"), "B/s");
        keep_highest(peaks, "flops", entry_number(roofline, "flop_rate"), "flop/s");
    }
    json_t *const parts = json_array();
    const char *limit = NULL;
    json_object_foreach (peaks, limit, entry)
        texts_add_once(parts, "%s %s", limit,
                       format_rate(entry_number(entry, "value"), entry_text(entry, "unit")).text);
    json_decref(peaks);
    return joined(parts, ", ");
}

static void add_path(json_t *parts, const json_t *path, const char *where, bool leaves_node)
{
    if (path == NULL)
        return;
    const bool is_tcp = mpi_path_is_tcp(path);
    const bool has_port = entry_is_set(path, "port") && (is_tcp || leaves_node);
    texts_add_once(parts, "%s %s%s%s: %s, %s", where,
                   is_tcp                                           ? "over TCP"
                   : json_is_true(entry_get(path, "shares_memory")) ? "by shared memory"
                                                                    : "without TCP",
                   has_port ? " on " : "", has_port ? entry_text(path, "port.name") : "",
                   format_seconds(entry_number(path, "latency")).text,
                   format_rate(entry_number(path, "rate"), "B/s").text);
}

char *overall_mpi_paths(const json_t *paths)
{
    json_t *const parts = json_array();
    add_path(parts, entry_get(paths, "within_node"), "within a node", false);
    add_path(parts, entry_get(paths, "between_nodes"), "between nodes", true);
    return joined(parts, "; ");
}

char *overall_mpi(const json_t *entries)
{
    json_t *const paths = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_object_update_missing(paths, entry_get(json_array_get(entries, i), "conditions.mpi"));
    char *const text = overall_mpi_paths(paths);
    json_decref(paths);
    return text;
}
