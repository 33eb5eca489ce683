#include "benchmarks/noise/noise.h"

#include "benchmarks/findings.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "harness/analysis/statistics.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LISTED_CORES 16

/* A noisy core passes its peers both by this factor and by one of the margins. */
#define FACTOR 4
#define STEADY_MARGIN 0.03        /* of the time */
#define RECURRING_MARGIN 250e-6   /* seconds; a timer's tick takes a tenth of this */
#define MIN_RECURRING_SHARE 0.001 /* of the time */

struct core_noise core_noise_of(const struct core_watch *watch, int node, int cpu)
{
    double parts[WATCH_PARTS];
    memcpy(parts, watch->lost_in_part, sizeof parts);
    spread_of(parts, WATCH_PARTS);
    double lost = 0;
    for (int part = 0; part < WATCH_PARTS; part++)
        lost += parts[part];
    return (struct core_noise){.node = node,
                               .cpu = cpu,
                               .lost_share = lost / watch->duration,
                               .steady_share = parts[1] * WATCH_PARTS / watch->duration,
                               .longest = watch->lengths.longest,
                               .p99 = histogram_quantile(&watch->lengths, 0.99),
                               .recurrence = recurrence_find(watch)};
}

/* The lower median of the member at `offset`, so that of two cores each is set against the quieter.
 */
static double typical(const struct core_noise *cores, int count, size_t offset)
{
    double *const values = allocate(count, sizeof *values);
    for (int i = 0; i < count; i++)
        memcpy(&values[i], (const char *)&cores[i] + offset, sizeof *values);
    spread_of(values, count);
    const double value = values[(count - 1) / 2];
    free(values);
    return value;
}

struct peers {
    double lost_share, recurring_length;
};

static bool exceeds(double value, double of_peers, double margin)
{
    return value > FACTOR * of_peers && value > of_peers + margin;
}

static bool has_own_recurrence(const struct core_noise *core, const struct peers *peers)
{
    const struct recurrence *const it = &core->recurrence;
    return exceeds(it->length, peers->recurring_length, RECURRING_MARGIN) &&
           it->length >= MIN_RECURRING_SHARE * it->period;
}

static bool is_noisy(const struct core_noise *core, const struct peers *peers)
{
    return has_own_recurrence(core, peers) ||
           exceeds(core->steady_share, peers->lost_share, STEADY_MARGIN);
}

static const char *accusation(struct arena *arena, const struct core_noise *core, const char *host,
                              const struct peers *peers)
{
    if (!has_own_recurrence(core, peers))
        return arena_format(arena,
                            "CPU %d of %s is noisy: it loses %s of its time to interruptions "
                            "of up to %s, and the median core %s",
                            core->cpu, host, format_percent(100 * core->lost_share, 2).text,
                            format_seconds(core->longest).text,
                            format_percent(100 * peers->lost_share, 2).text);
    return arena_format(
        arena,
        "CPU %d of %s is noisy: it is interrupted for %s every %s, and on the median core %s%s "
        "recurs. It loses %s of its time, and the median core %s",
        core->cpu, host, format_seconds(core->recurrence.length).text,
        format_seconds(core->recurrence.period).text,
        peers->recurring_length > 0 ? "an interruption of " : "nothing",
        peers->recurring_length > 0 ? format_seconds(peers->recurring_length).text : "",
        format_percent(100 * core->lost_share, 2).text,
        format_percent(100 * peers->lost_share, 2).text);
}

static json_t *core_json(const struct core_noise *core, const char *host)
{
    const struct recurrence *const it = &core->recurrence;
    return json_pack(
        "{s:s, s:i, s:f, s:f, s:f, s:o?}", "host", host, "cpu", core->cpu, "lost_share",
        core->lost_share, "longest", core->longest, "p99", core->p99, "recurring",
        it->period > 0 ? json_pack("{s:f, s:f}", "period", it->period, "length", it->length)
                       : NULL);
}

static int by_falling_loss(const void *left, const void *right)
{
    const struct core_noise *const a = left;
    const struct core_noise *const b = right;
    return (a->lost_share < b->lost_share) - (a->lost_share > b->lost_share);
}

int cores_judge(const struct core_noise *cores, int count, const struct node_name *names,
                struct findings *findings)
{
    const struct peers peers = {
        typical(cores, count, offsetof(struct core_noise, lost_share)),
        typical(cores, count, offsetof(struct core_noise, recurrence.length))};
    int noisy = 0;
    outliers_begin(findings);
    for (const struct core_noise *core = cores; core < cores + count; core++) {
        if (!is_noisy(core, &peers))
            continue;
        const char *const host = names[core->node].text;
        outliers_add(findings,
                     (struct fault){FAULT_NOISE, TEXTS(host),
                                    arena_format(findings->arena, "CPU %d", core->cpu),
                                    accusation(findings->arena, core, host, &peers)},
                     true);
        noisy++;
    }
    if (count == 1)
        findings_warn(findings, WARNING_NOT_JUDGED, "its core is not judged: it has no peer");
    return noisy;
}

/* Only the worst cores are listed, so that the record does not grow with their number. */
void cores_describe(const struct context *context, struct core_watch *watch, double slowdown,
                    struct findings *findings)
{
    const int count = team_size(context->team);
    const struct core_noise own = core_noise_of(watch, context->node, watch->cpu);
    struct histogram *const lengths = &watch->lengths;
    team_merge(context->team, lengths);
    struct core_noise *const cores = team_collect(context->team, &own, sizeof own);
    if (cores == NULL)
        return;
    qsort(cores, (size_t)count, sizeof *cores, by_falling_loss);
    json_t *const worst = json_array();
    double lost_shares = 0;
    for (int i = 0; i < count; i++) {
        lost_shares += cores[i].lost_share;
        if (i < MAX_LISTED_CORES)
            json_array_append_new(worst,
                                  core_json(&cores[i], context->node_names[cores[i].node].text));
    }
    const double p99 = histogram_quantile(lengths, 0.99);
    detail_set(findings, "noise",
               json_pack("{s:i, s:i, s:f, s:f, s:o, s:I, s:f, s:f, s:f}", "cores", count, "noisy",
                         cores_judge(cores, count, context->node_names, findings), "lost_share",
                         lost_shares / count, "median_lost_share",
                         typical(cores, count, offsetof(struct core_noise, lost_share)),
                         "worst_cores", worst, "interruptions",
                         (json_int_t)histogram_count(lengths), "longest", lengths->longest, "p99",
                         p99, "slowdown", slowdown));
    findings->details.remark =
        arena_format(findings->arena,
                     "the cores lose %s of their time; the longest interruption is %s, and the "
                     "99th percentile %s; a step takes %.3f times as long as undisturbed",
                     format_percent(100 * lost_shares / count, 2).text,
                     format_seconds(lengths->longest).text, format_seconds(p99).text, slowdown);
    free(cores);
}
