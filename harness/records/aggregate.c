#include "harness/records/aggregate.h"

#include "harness/records/faults.h"
#include "harness/user/leftovers.h"
#include "harness/user/source.h"

#include <math.h>
#include <string.h>

/* From six launches up, the two ends are those of the median's 95% interval. */
#define MAX_STABLE_RATIO 1.25
#define MAX_DOUBLE_SHARE 1.1 /* of the flop peak; more is no longer noise */

/* In the unit of the rate; 0 if none was given. */
static double stated_peak(const struct entry *entry, const struct record *record)
{
    return record->stated_peak > 0 ? record->stated_peak : entry->spec.params.stated_peak.value;
}

/* A peak that was stated as a bandwidth or a flop rate and then converted has that limit. */
static enum limit limit_of(const struct entry *entry, const struct record *record)
{
    const char *const unit = entry->spec.params.stated_peak.unit;
    if (record->stated_peak > 0)
        return unit != NULL && strcmp(unit, "flop/s") == 0 ? LIMIT_FLOPS : LIMIT_MEMORY;
    return record->peak != NULL ? record->peak->limit : LIMIT_STATED;
}

/* A user's code without declared work has no peak, and neither has an imported case. */
static void add_peak(struct arena *arena, struct entry *entry, const struct record *typical,
                     struct numbers measured_peaks)
{
    const double stated = stated_peak(entry, typical);
    if (stated == 0 && typical->peak == NULL)
        return;
    const struct spread peak = stated > 0 ? (struct spread){stated, stated, stated, false}
                                          : spread_of_list(measured_peaks);
    entry->peak = NEW(arena, struct entry_peak, peak.median, peak.low, peak.high,
                      limit_of(entry, typical), stated > 0 ? PEAK_STATED : typical->peak->source,
                      stated > 0 ? "stated"
                      : typical->peak->definition != NULL
                          ? arena_shared_text(arena, typical->peak->definition)
                          : FIRST_DEFINITION);
    entry->percent = spread_of_list(entry->launch_percents);
}

/* The launch nearest to the median gives what cannot be averaged. The first always has probes. */
static const struct record *nearest_launch(const struct entry *entry,
                                           struct launch_records launches, bool needs_probes)
{
    const double *const seconds = entry->launch_seconds.items;
    const double median = entry->seconds.median;
    int64_t nearest = 0;
    for (int64_t i = 1; i < launches.count; i++) {
        if (fabs(seconds[i] - median) < fabs(seconds[nearest] - median) &&
            !(needs_probes && launches.items[i]->skipped_probes))
            nearest = i;
    }
    return launches.items[nearest];
}

/* Returns the launch nearest to the median. Each launch has its own peak, and so its own
 * percentage.
 */
static const struct record *add_rates(struct arena *arena, struct arena *scratch,
                                      struct entry *entry, struct launch_records launches)
{
    struct numbers rates = {0};
    struct numbers peaks = {0};
    FOR_EACH_POINTER (const struct record, record, launches) {
        const double seconds = spread_of_list(record->samples.seconds).median;
        const double rate = record->amount / seconds;
        const double measured = record->peak != NULL ? record->peak->value : 0;
        const double peak = stated_peak(entry, record) > 0 ? stated_peak(entry, record) : measured;
        APPEND(arena, &entry->launch_seconds, seconds);
        APPEND(scratch, &rates, rate);
        struct numbers in_turns = {0};
        if (record->took_turns)
            codec_copy(&NUMBERS_CODEC, arena, &record->samples.seconds, &in_turns);
        while (record->took_turns && entry->samples_in_turns.count < entry->launch_seconds.count)
            APPEND(arena, &entry->samples_in_turns,
                   entry->samples_in_turns.count + 1 < entry->launch_seconds.count
                       ? (struct numbers){0}
                       : in_turns);
        if (measured > 0)
            APPEND(scratch, &peaks, measured);
        if (peak > 0)
            APPEND(arena, &entry->launch_percents, 100 * rate / peak);
    }
    entry->seconds = spread_of_list(entry->launch_seconds);
    const double median = entry->seconds.median;
    const struct record *const typical = nearest_launch(entry, launches, false);
    const struct spread spread = spread_of_list(rates);
    entry->rate = (struct rate){typical->amount / median, spread.low, spread.high,
                                arena_shared_text(arena, typical->unit)};
    add_peak(arena, entry, nearest_launch(entry, launches, true), peaks);
    return typical;
}

/* The medians of an event that every launch has counted, and otherwise the reason. */
static struct event_count median_count(struct arena *scratch, const char *name,
                                       struct launch_records launches)
{
    struct event_count median = {.name = name, .value = NAN, .per_second = NAN};
    struct numbers values = {0};
    struct numbers rates = {0};
    FOR_EACH_POINTER (const struct record, record, launches) {
        const struct event_count *const count = event_count_named(record->counters, name);
        if (count != NULL && count->reason != NULL)
            median.reason = count->reason;
        if (count != NULL && isfinite(count->value))
            APPEND(scratch, &values, count->value);
        if (count != NULL && count->per_second > 0)
            APPEND(scratch, &rates, count->per_second);
    }
    if (values.count == launches.count)
        median.value = spread_of_list(values).median;
    if (rates.count == launches.count)
        median.per_second = spread_of_list(rates).median;
    return median;
}

static void add_counters(struct arena *arena, struct arena *scratch, struct entry *entry,
                         struct launch_records launches, const struct record *typical)
{
    const struct event_counts first = launches.items[0]->counters;
    entry->counters.items = arena_allocate(arena, first.count, sizeof *first.items);
    FOR_EACH (const struct event_count, event, first) {
        const struct event_count *const own = event_count_named(typical->counters, event->name);
        struct event_count count =
            median_count(scratch, arena_shared_text(arena, event->name), launches);
        count.reason = arena_shared_text(arena, count.reason);
        count.domain = own != NULL ? arena_shared_text(arena, own->domain) : NULL;
        entry->counters.items[entry->counters.count++] = count;
    }
    entry->derived = counter_ratios(arena, entry->counters, entry->seconds.median);
}

/* The share of the double-precision peak that a user's flops reach; 0 if their precision is known,
 * or the peak was stated. */
static double undeclared_flop_share(struct arena *scratch, const struct entry *entry,
                                    struct launch_records launches)
{
    const struct source *const source = entry->spec.params.source;
    if (source == NULL || source->work.of[WORK_PRECISION] != NULL || entry->peak == NULL ||
        entry->peak->source == PEAK_STATED)
        return 0;
    struct numbers shares = {0};
    FOR_EACH_POINTER (const struct record, record, launches) {
        if (record->skipped_probes)
            continue;
        const struct roofline_details *const work = record->details.roofline;
        const bool flops_bind = record->peak != NULL && record->peak->limit == LIMIT_FLOPS;
        const double min_seconds = flops_bind     ? record->amount / record->peak->value
                                   : work != NULL ? work->flops / work->flop_rate
                                                  : 0;
        APPEND(scratch, &shares, min_seconds / spread_of_list(record->samples.seconds).median);
    }
    return spread_of_list(shares).median;
}

static void withhold_peak(struct arena *arena, struct entry *entry, double flop_share)
{
    entry->peak = NULL;
    entry->percent = (struct spread){0};
    entry->launch_percents = (struct numbers){0};
    entry->details.roofline = NULL;
    warnings_add(arena, &entry->warnings, WARNING_PRECISION,
                 "it has no percentage, since its flops run at %.2g times the double-precision "
                 "peak: declare `precision = single`, or count fewer flops",
                 flop_share);
}

static void add_memory(struct arena *arena, struct entry *entry, struct launch_records launches)
{
    FOR_EACH_POINTER (const struct record, record, launches) {
        entry->peak_memory_bytes = fmax(entry->peak_memory_bytes, record->peak_memory_bytes);
        entry->runtime_memory_bytes =
            fmax(entry->runtime_memory_bytes, record->runtime_memory_bytes);
    }
    if (entry->peak_memory_bytes == 0)
        return;
    FOR_EACH_POINTER (const struct record, record, launches) {
        const double unmapped = record->profile != NULL ? record->profile->memory_bytes : 0;
        APPEND(arena, &entry->launch_memory_bytes,
               record->peak_memory_bytes > 0 ? record->peak_memory_bytes : NAN);
        APPEND(arena, &entry->launch_unmapped_bytes, unmapped > 0 ? unmapped : NAN);
    }
}

/* Each launch is a recording of its own, and so has its own time on a free network. */
static struct ratio loss_of(struct arena *scratch, const struct entry *entry,
                            struct launch_records launches)
{
    struct numbers losses = {0};
    for (int64_t i = 0; i < launches.count; i++) {
        const struct forecast_details *const forecast = launches.items[i]->details.forecast;
        if (forecast != NULL)
            APPEND(scratch, &losses, entry->launch_seconds.items[i] / forecast->free_seconds - 1);
    }
    const struct spread loss = losses.count > 0 ? spread_of_list(losses) : (struct spread){0};
    return (struct ratio){loss.median, loss.low, loss.high};
}

static void add_figures(struct arena *arena, struct entry *entry, struct launch_records launches)
{
    struct arena scratch = {0};
    const struct record *const typical = add_rates(arena, &scratch, entry, launches);
    add_counters(arena, &scratch, entry, launches, typical);
    const double flop_share = undeclared_flop_share(&scratch, entry, launches);
    entry->loss = loss_of(&scratch, entry, launches);
    arena_release(&scratch);
    add_memory(arena, entry, launches);
    entry->launch_calls = launch_calls_of(arena, launches);
    entry->metrics = entry_metrics_of(arena, launches);
    entry->choice = arena_shared_text(arena, typical->samples.choice);
    entry->simd = arena_shared_text(arena, typical->simd);
    entry->slowest_host = arena_shared_text(arena, typical->slowest_host);
    entry->profile = profile_of(arena, launches, typical);
    if (entry->profile == NULL)
        entry->no_profile = arena_shared_text(arena, typical->no_profile);
    else
        entry->efficiencies = efficiencies_of(arena, entry->profile, launches);
    codec_copy(&LEVELS_CODEC, arena, &typical->breakdown, &entry->breakdown);
    codec_copy(&DETAILS_CODEC, arena, &nearest_launch(entry, launches, true)->details,
               &entry->details);
    if (typical->conditions != NULL) {
        entry->conditions = NEW(arena, struct conditions, 0);
        codec_copy(&CONDITIONS_CODEC, arena, typical->conditions, entry->conditions);
    }
    if (flop_share > MAX_DOUBLE_SHARE)
        withhold_peak(arena, entry, flop_share);
    entry->unstable = entry->seconds.high > MAX_STABLE_RATIO * entry->seconds.low;
    entry->time_split = time_split_of(arena, entry);

    if (entry->percent.median >= 100.05) /* what prints as more than 100.0 */
        warnings_add(
            arena, &entry->warnings, WARNING_ABOVE_PEAK,
            "over 100%% of the peak: the peak is too low for this case, or the machine is noisy");
    if (entry->launches < entry->spec.params.launches && !entry->spec.params.launches_are_auto)
        warnings_add(arena, &entry->warnings, WARNING_INCOMPLETE,
                     "the run is incomplete: %d of %lld launches", entry->launches,
                     (long long)entry->spec.params.launches);
}

/* These count from every launch, whether or not it succeeded. More is worse in every check. */
static void add_findings(struct arena *arena, struct entry *entry, const struct record *record)
{
    warnings_extend(arena, &entry->warnings, record->warnings);
    if (record->repeats > 0)
        warnings_add(arena, &entry->warnings, WARNING_REPEATED,
                     "a launch was repeated, because another process had disturbed it");
    entry->must_repeat |= record->must_repeat;
    FOR_EACH_POINTER (const char, path, record->kept)
        APPEND(arena, &entry->kept, arena_text(arena, path));
    FOR_EACH (const struct setting, check, record->checks.figures) {
        const struct value *const worst = settings_find(entry->checks.figures, check->name);
        struct value value = check->value;
        value.text = arena_shared_text(arena, value.text);
        if (worst == NULL || value.number > worst->number)
            settings_set(arena, &entry->checks.figures, arena_shared_text(arena, check->name),
                         value);
    }
    if (entry->checks.outliers == NULL && record->checks.outliers != NULL) {
        entry->checks.outliers = NEW(arena, struct texts, 0);
        codec_copy(&TEXTS_CODEC, arena, record->checks.outliers, entry->checks.outliers);
    }
}

struct entry aggregate_case(struct arena *arena, const struct case_spec *spec,
                            struct launch_records launches)
{
    struct entry entry = {.spec = *spec,
                          .status = STATUS_SKIPPED,
                          .reason = "not run: the run is incomplete",
                          .basis = (enum basis)spec->params.on,
                          .launches = (int)launches.count};
    const struct record *verdict = NULL; /* the first launch that did not succeed, or the last */
    FOR_EACH_POINTER (const struct record, record, launches) {
        if (verdict == NULL || verdict->status == STATUS_OK)
            verdict = record;
        add_findings(arena, &entry, record);
    }
    if (verdict == NULL)
        return entry;
    entry.status = verdict->status;
    entry.basis = verdict->basis;
    entry.reason = entry_is_ok(&entry)
                       ? NULL
                       : arena_shared_text(arena, verdict->reason != NULL ? verdict->reason : "");
    if (entry_is_ok(&entry)) {
        entry.reason = leftovers_objection(arena, launches);
        entry.status = entry.reason != NULL ? STATUS_FAILED : STATUS_OK;
    }
    if (entry_is_ok(&entry))
        add_figures(arena, &entry, launches);
    floors_check(arena, &entry, verdict);
    if (entry_is_ok(&entry))
        faults_settle(arena, &entry, launches);
    return entry;
}
