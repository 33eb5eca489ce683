#include "harness/output/overall.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/node_differences.h"
#include "harness/analysis/verdict.h"

#include <string.h>

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static const char *first_few(struct arena *arena, struct texts all, int64_t max)
{
    struct texts shown = {.items = all.items, .count = smaller(all.count, max)};
    if (all.count > max)
        texts_add(arena, &shown, "and %lld more", (long long)(all.count - max));
    return texts_join(arena, shown, "; ");
}

/* A run that has something unjudged, or names a host with a warning, claims nothing. */
static const char *diagnosis_sentence(struct arena *arena, struct entries entries,
                                      enum verdict verdict)
{
    const struct diagnosis diagnosis = diagnosis_of(arena, entries);
    if (diagnosis.count > 0 && diagnosis.items[0].severity == SEVERITY_FAULT)
        return arena_format(arena, " A fault holds the figures back: %s.",
                            CAUSE_NAMES[diagnosis.items[0].cause]);
    bool has_conditions = false;
    bool only_forecasts = true; /* which say nothing of this machine */
    bool is_clear = verdict == VERDICT_PASS || verdict == VERDICT_MEASURED;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        has_conditions |= entry->conditions != NULL;
        only_forecasts &= !entry_is_ok(entry) || entry_is_forecast(entry);
        is_clear &= entry->unjudged == NULL && entry->faults.count == 0;
    }
    return !is_clear || only_forecasts ? ""
           : has_conditions            ? " No fault was found."
                            : " It has no record of the conditions in which faults show.";
}

const char *overall_outcome(struct arena *arena, const struct summary *summary)
{
    int with[STATUS_OK + 1] = {0};
    int below_floor = 0;
    FOR_EACH_POINTER (const struct entry, entry, summary->entries) {
        with[entry->status]++;
        below_floor += entry->missed_floors.count > 0;
    }
    struct texts counts = {0};
    texts_add(arena, &counts, "%d case%s with figures", with[STATUS_OK], plural(with[STATUS_OK]));
    if (with[STATUS_FAILED] > 0)
        texts_add(arena, &counts, "%d failed", with[STATUS_FAILED]);
    if (with[STATUS_SKIPPED] > 0)
        texts_add(arena, &counts, "%d skipped", with[STATUS_SKIPPED]);
    if (below_floor > 0)
        texts_add(arena, &counts, "%d short of a floor", below_floor);
    static const char *const WORDS[] = {[VERDICT_FAIL] = "fails",
                                        [VERDICT_UNDECIDED] = "is undecided",
                                        [VERDICT_PASS] = "passes",
                                        [VERDICT_MEASURED] = "is measured, not judged"};
    const enum verdict verdict = verdict_of(arena, summary).verdict;
    return arena_format(arena, "The run %s: %s.%s", WORDS[verdict], texts_join(arena, counts, ", "),
                        diagnosis_sentence(arena, summary->entries, verdict));
}

const char *overall_reasons(struct arena *arena, const struct summary *summary, int64_t max)
{
    return first_few(arena, verdict_of(arena, summary).reasons, max);
}

const char *overall_machine(struct arena *arena, const struct run *run)
{
    const struct node_topology topology = run_topology(run);
    const int nodes = run_node_count(run);
    if (topology.cores == 0)
        return "";
    return arena_format(arena, "%d node%s with %d core%s (%s) and %s of last-level cache", nodes,
                        nodes > 1 ? "s, each" : "", topology.cores, plural(topology.cores),
                        text_or_empty(topology.cpu),
                        format_bytes((double)topology.last_cache_bytes).text);
}

const char *overall_node_differences(struct arena *arena, const struct run *run, int64_t max)
{
    const struct node_differences differences = node_differences_of(arena, run->node_kinds);
    struct texts texts = {0};
    FOR_EACH (const struct node_difference, difference, differences)
        APPEND(arena, &texts, difference->text);
    return first_few(arena, texts, max);
}

/* The limits are listed in the order in which they first got a rate. */
struct peaks {
    struct rate highest[LIMIT_STATED + 1];
    enum limit order[LIMIT_STATED + 1];
    int count;
};

static void keep_highest(struct peaks *peaks, enum limit limit, struct rate rate)
{
    if (!(rate.value > peaks->highest[limit].value))
        return;
    if (peaks->highest[limit].value == 0)
        peaks->order[peaks->count++] = limit;
    peaks->highest[limit] = rate;
}

/* A triad that arithmetic holds back has a rate in B/s, which is no peak of flops. */
static bool is_rate_of(enum limit limit, struct rate rate)
{
    return limit != LIMIT_LATENCY && limit != LIMIT_STATED &&
           strcmp(text_or_empty(rate.unit), limit == LIMIT_FLOPS ? "flop/s" : "B/s") == 0;
}

const char *overall_peaks(struct arena *arena, const struct catalog *catalog,
                          struct entries entries)
{
    struct peaks peaks = {0};
    const struct roofline_details *largest = NULL; /* a smaller case may partly fit a cache */
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (!entry_is_ok(entry) || entry->basis != BASIS_MEASURED || entry->details.device != NULL)
            continue;
        const struct benchmark *const benchmark = catalog_benchmark(catalog, entry->spec.benchmark);
        if (benchmark != NULL && benchmark->presentation.measures_ceilings && entry->peak != NULL &&
            is_rate_of(entry->peak->limit, entry->rate))
            keep_highest(&peaks, entry->peak->limit, entry->rate);
        const struct roofline_details *const roofline = entry->details.roofline;
        if (roofline == NULL)
            continue;
        if (roofline->in_cache)
            keep_highest(&peaks, LIMIT_CACHE,
                         (struct rate){.value = roofline->copy_rate, .unit = "B/s"});
        else if (largest == NULL || roofline->bytes > largest->bytes)
            largest = roofline;
        if (!roofline->single_precision)
            keep_highest(&peaks, LIMIT_FLOPS,
                         (struct rate){.value = roofline->flop_rate, .unit = "flop/s"});
    }
    if (largest != NULL)
        keep_highest(&peaks, LIMIT_MEMORY,
                     (struct rate){.value = largest->copy_rate, .unit = "B/s"});
    struct texts parts = {0};
    for (int i = 0; i < peaks.count; i++) {
        const struct rate rate = peaks.highest[peaks.order[i]];
        texts_add(arena, &parts, "%s %s", LIMIT_NAMES[peaks.order[i]],
                  format_rate(rate.value, rate.unit).text);
    }
    return texts_join(arena, parts, ", ");
}

static const char *path_text(struct arena *arena, const struct mpi_path *path, bool leaves_node)
{
    const bool is_tcp = mpi_path_is_tcp(path);
    const bool has_port = path->port != NULL && (is_tcp || leaves_node);
    return arena_format(arena, "%s %s%s%s: %s, %s", leaves_node ? "between nodes" : "within a node",
                        is_tcp                ? "over TCP"
                        : path->shares_memory ? "by shared memory"
                        : path->uses_psm3     ? "over psm3"
                                              : "without TCP",
                        has_port ? " on " : "", has_port ? path->port->name : "",
                        format_seconds(path->latency).text, format_rate(path->rate, "B/s").text);
}

const char *overall_mpi_paths(struct arena *arena, const struct mpi_paths *paths)
{
    struct texts parts = {0};
    if (paths != NULL && paths->within_node != NULL)
        APPEND(arena, &parts, path_text(arena, paths->within_node, false));
    if (paths != NULL && paths->between_nodes != NULL)
        APPEND(arena, &parts, path_text(arena, paths->between_nodes, true));
    return texts_join(arena, parts, "; ");
}

const char *overall_mpi(struct arena *arena, struct entries entries)
{
    struct mpi_paths first = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->conditions == NULL || entry->conditions->mpi == NULL)
            continue;
        if (first.within_node == NULL)
            first.within_node = entry->conditions->mpi->within_node;
        if (first.between_nodes == NULL)
            first.between_nodes = entry->conditions->mpi->between_nodes;
    }
    return overall_mpi_paths(arena, &first);
}
