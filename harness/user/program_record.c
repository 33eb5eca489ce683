#include "harness/user/program_record.h"

#include "common/json_file.h"
#include "common/quantity.h"
#include "harness/user/profiling.h"
#include "harness/user/program_case.h"
#include "harness/user/program_watch.h"

#include <math.h>
#include <string.h>

#define NOTABLE_PEAK_RATIO 1.25
/* By how much a printed time may pass the wall time, through rounding and coarse clocks. */
#define ROUNDING_RATIO 1.01
#define ROUNDING_SECONDS 0.02
#define MAX_OVERHEAD_SHARE 0.01
/* The library measures its cost with its code and tables in the cache, where they may not stay. */
#define COLD_CALL_RATIO 2

/* An event has no sum if any rank could not count it. */
static void add_counter(struct arena *arena, struct wrapped_counters *sums,
                        const struct wrapped_counter *counter)
{
    FOR_EACH (struct wrapped_counter, sum, *sums) {
        if (strcmp(sum->name, counter->name) != 0)
            continue;
        sum->value += counter->value;
        sum->per_second += counter->per_second;
        if (counter->reason != NULL)
            *sum = *counter;
        return;
    }
    APPEND(arena, sums, *counter);
}

struct params program_params_with(struct arena *arena, const struct params *params,
                                  struct settings printed)
{
    struct params changed = *params;
    changed.source = arena_copy(arena, params->source, 1, sizeof *params->source);
    changed.source->printed = (struct settings){0};
    FOR_EACH (const struct setting, usual, params->source->printed) {
        const struct value *const given = settings_find(printed, usual->name);
        settings_set(arena, &changed.source->printed, usual->name,
                     given != NULL ? *given : usual->value);
    }
    return changed;
}

/* The time that one rank's number stands for. A rate is that of one copy. */
static bool printed_seconds(struct arena *arena, const struct params *params,
                            struct settings printed, double number, double *seconds,
                            struct error *error)
{
    const struct program *const program = params->source->program;
    *seconds = number * (program->seconds_scale > 0 ? program->seconds_scale : 1);
    const struct params copy = program_params_with(arena, params, printed);
    struct declared_work work;
    if (!source_work(&copy, &work, error))
        return false;
    if (program->rate != NULL && number != 0)
        *seconds = work.amount / number / (program->rate_scale > 0 ? program->rate_scale : 1);
    return true;
}

static bool add_printed(struct arena *arena, struct settings *all, struct settings more,
                        struct error *error)
{
    FOR_EACH (const struct setting, fact, more) {
        const struct value *const known = settings_find(*all, fact->name);
        if (known != NULL && known->number != fact->value.number)
            return FAIL(error, "the ranks printed both %g and %g for %s", known->number,
                        fact->value.number, fact->name);
        settings_set(arena, all, fact->name, fact->value);
    }
    return true;
}

static bool time_is_possible(const struct program *program, const struct program_totals *totals,
                             struct error *error)
{
    if (!(totals->seconds > 1e-30 && totals->seconds < 1e30))
        return FAIL(error,
                    "the program printed a time or rate of 0: give it more work, or more digits");
    return program->runs_for == RUNS_FOR_TIME ||
           totals->seconds <= ROUNDING_RATIO * totals->wall_seconds + ROUNDING_SECONDS ||
           FAIL(error, "the program printed %s %s, which is longer than the %s that it ran: %s",
                program->rate != NULL ? "a rate at which its amount takes" : "a time of",
                format_seconds(totals->seconds).text, format_seconds(totals->wall_seconds).text,
                program->rate != NULL ? "check amount and rate_scale, or say `runs_for = time`"
                                      : "if that is not in seconds, set seconds_scale");
}

static void add_place(struct arena *arena, struct program_totals *totals, struct rank_binding rank,
                      const struct moved_rank *moved)
{
    if (moved != NULL) {
        if (totals->first_move == NULL)
            totals->first_move =
                arena_format(arena, "rank %d was given the processors %s, and ran on %s", rank.rank,
                             rank.cpus, moved->cpus);
        rank.cpus = moved->cpus;
        rank.package = moved->package;
        rank.numa = moved->numa;
        rank.memory = NULL; /* it was read back on the processors that the rank left */
    }
    APPEND(arena, &totals->ranks, rank);
}

bool program_totals_read(struct arena *arena, const char *folder, const struct params *params,
                         const struct wrapper_orders *orders, struct rank_bindings ranks,
                         struct program_totals *totals, struct error *error)
{
    const bool is_rate = params->source->program->rate != NULL;
    double worst = 0; /* the longest time, or the lowest rate */
    struct metric_tallies metrics = {0};
    struct metric_tallies filed_metrics = {0};
    for (int64_t rank = 0; rank < ranks.count; rank++) {
        struct wrapper_result result = {0};
        if (!json_file_read(folder, arena_format(arena, WRAPPER_RESULT_FILE, (long long)rank),
                            &WRAPPER_RESULT_CODEC, arena, &result, error))
            return FAIL(error,
                        "rank %lld of the program left no result: a launcher ends all ranks once "
                        "one exits without MPI_Finalize",
                        (long long)rank);
        const double number = orders->number != NULL ? result.number : result.wall_seconds;
        if ((result.has_number || orders->number == NULL) &&
            (totals->numbers++ == 0 || (is_rate ? number < worst : number > worst))) {
            worst = number;
            totals->slowest_rank = rank;
        }
        totals->wall_seconds = fmax(totals->wall_seconds, result.wall_seconds);
        if (result.memory.peak_bytes > totals->peak_memory_bytes)
            totals->runtime_memory_bytes =
                fmax(0, result.memory.peak_bytes - result.memory.data_bytes);
        totals->peak_memory_bytes = fmax(totals->peak_memory_bytes, result.memory.peak_bytes);
        totals->unmapped_bytes =
            fmax(totals->unmapped_bytes, result.start_file_bytes > 0
                                             ? result.memory.peak_bytes - result.start_file_bytes
                                             : INFINITY);
        totals->data_bytes += result.memory.data_bytes;
        totals->start_seconds = fmax(totals->start_seconds, result.start_seconds);
        totals->is_one_world |= result.start_seconds > 0;
        if (rank == 0) {
            totals->profile = result.profile;
            totals->no_profile = result.no_profile;
            totals->gather_seconds = result.gather_seconds;
        }
        if (result.emulated != NULL)
            APPEND(arena, &totals->emulated, *result.emulated);
        totals->numbers_differ |= result.numbers_differ;
        texts_extend(arena, &totals->checks, result.checks);
        metric_tallies_add_rank(arena, orders->metrics, &metrics, result.metrics);
        filed_metrics = rank == 0 ? result.filed_metrics : filed_metrics;
        add_place(arena, totals, ranks.items[rank], result.moved);
        conditions_take_worst(&totals->conditions, result.conditions, ranks.items[rank].host);
        FOR_EACH (const struct wrapped_counter, counter, result.counters)
            add_counter(arena, &totals->counters, counter);
        if (!add_printed(arena, &totals->printed, result.printed, error))
            return false;
    }
    totals->metrics = metrics_of_launch(arena, orders->metrics, metrics, filed_metrics);
    FOR_EACH_POINTER (const char, check, orders->checks) {
        if (texts_find(totals->checks, check) < 0)
            return FAIL(error, "the check failed: no line of the program's output matches '%.200s'",
                        check);
    }
    if (totals->numbers == 0)
        return FAIL(error, "the program printed no time: no line of its output matches '%.200s'",
                    orders->number);
    if (!printed_seconds(arena, params, totals->printed, worst, &totals->seconds, error))
        return false;
    if (named_text(orders->printed, COPIES_VARIABLE) == NULL)
        settings_set(arena, &totals->printed, COPIES_VARIABLE, real_value((double)totals->numbers));
    return time_is_possible(params->source->program, totals, error);
}

static bool counts_copies(const struct source *source)
{
    bool counts = false;
    for (enum work_field field = 0; field < WORK_UNIT; field++)
        counts |= source->work.of[field] != NULL &&
                  strcasestr(source->work.of[field], COPIES_VARIABLE) != NULL;
    return counts;
}

static struct warnings warnings_of(struct arena *arena, const struct params *params,
                                   const struct program_totals *totals)
{
    const struct program *const program = params->source->program;
    struct warnings warnings = {0};
    if (totals->numbers_differ && program->match == MATCH_UNSAID)
        warnings_add(arena, &warnings, WARNING_SEVERAL_TIMES,
                     "the program printed several times, and the last was taken: say "
                     "`match = first` or `match = last` in its file");
    if (params->ranks > 1 && !program_case_links_mpi(params) && !totals->is_one_world &&
        !counts_copies(params->source))
        warnings_add(arena, &warnings, WARNING_SEPARATE_COPIES,
                     "the executable is not linked with MPI: unless it starts a program "
                     "that is, each rank ran a separate copy, which the declared work can count as "
                     "`copies`");
    if (totals->first_move != NULL)
        warnings_add(arena, &warnings, WARNING_BINDING,
                     "the program or one of its libraries changed the binding: %s",
                     totals->first_move);
    return warnings;
}

/* The mean of a ceiling before and after the program. Of two that are far apart, the lower was
 * disturbed, and is no ceiling. */
static double ceiling_of(double before, double after)
{
    return fmax(before, after) > NOTABLE_PEAK_RATIO * fmin(before, after) ? fmax(before, after)
                                                                          : (before + after) / 2;
}

static void add_peak(struct arena *arena, struct record *record, const struct record *before,
                     const struct record *after)
{
    struct details *const details = &record->details;
    details->peak_timing = "before and after the launch";
    details->peak_before = before->peak->value;
    details->peak_after = after->peak != NULL ? after->peak->value : 0;
    record->peak = NEW(arena, struct peak, ceiling_of(details->peak_before, details->peak_after),
                       before->peak->limit, before->peak->source, before->peak->definition);
    record->probes_after = after->probes;
    const struct roofline_details *const later = after->details.roofline;
    if (details->roofline != NULL && later != NULL) {
        details->roofline = arena_copy(arena, details->roofline, 1, sizeof *later);
        details->roofline->copy_rate = ceiling_of(details->roofline->copy_rate, later->copy_rate);
        details->roofline->flop_rate = ceiling_of(details->roofline->flop_rate, later->flop_rate);
    }
    if (fabs(log(details->peak_before / details->peak_after)) > log(NOTABLE_PEAK_RATIO))
        warnings_add(arena, &record->warnings, WARNING_PEAK_CHANGED,
                     "the peak changed by more than a quarter while the program ran, and the "
                     "higher one counts");
}

static const char *why_no_profile(const struct params *params, const struct program_totals *totals)
{
    return totals->no_profile != NULL ? totals->no_profile
           : program_case_is_static(params)
               ? "it is linked statically, so no library can be preloaded"
           : program_case_links_mpi(params)
               ? "it called no MPI_Init that a preloaded library could see"
           : params->ranks > 1 ? NO_SHARED_MPI
               ", or its command replaces LD_PRELOAD (use the key env.LD_PRELOAD)"
                               : NO_SHARED_MPI
               " (a script that starts an MPI program is profiled from two ranks up)";
}

/* A printed time does not hold the gathering in MPI_Finalize. */
static void add_profile(struct arena *arena, struct record *record, const struct params *params,
                        const struct program_totals *totals)
{
    const bool is_wanted = profile_is_wanted(params) || params_ask_for_forecast(params);
    if (totals->profile == NULL || !is_wanted) {
        record->no_profile = is_wanted ? why_no_profile(params, totals) : NULL;
        return;
    }
    const struct program *const program = params->source->program;
    struct profile *const profile = arena_copy(arena, totals->profile, 1, sizeof *profile);
    const bool is_wall_time = program->seconds == NULL && program->rate == NULL;
    const double timed_seconds =
        program->runs_for == RUNS_FOR_TIME ? profile->seconds : totals->seconds;
    profile->start_seconds = totals->start_seconds;
    profile->memory_bytes = isfinite(totals->unmapped_bytes) ? totals->unmapped_bytes : 0;
    profile->wall_seconds = totals->wall_seconds;
    /* Ranks that share cores are faster with the library, whose waits yield. */
    profile->has_own_launch =
        params->on != BACKEND_TESTBED &&
        warnings_find(record->warnings, WARNING_OVERSUBSCRIBED) == NULL &&
        COLD_CALL_RATIO * profile->overhead_seconds + (is_wall_time ? totals->gather_seconds : 0) >
            MAX_OVERHEAD_SHARE * timed_seconds;
    profile->overhead_seconds += is_wall_time ? totals->gather_seconds : 0;
    record->profile = profile;
}

struct record *program_record(struct arena *arena, const struct params *params,
                              const struct program_totals *totals, const struct record *before,
                              const struct record *after)
{
    struct record *const record =
        NEW(arena, struct record, .id = before->id, .status = STATUS_OK, .checks = before->checks,
            .details = {.roofline = before->details.roofline,
                        .working_bytes = after->details.working_bytes,
                        .wall_seconds = totals->wall_seconds,
                        .files_written = totals->files_written},
            .warnings = warnings_of(arena, params, totals),
            .conditions = arena_copy(arena, &totals->conditions, 1, sizeof totals->conditions),
            .peak_memory_bytes = totals->peak_memory_bytes,
            .runtime_memory_bytes = totals->runtime_memory_bytes, .samples.iterations = 1,
            .amount = before->amount, .unit = before->unit, .probes = before->probes,
            .stated_peak = before->stated_peak, .min_rate = before->min_rate);
    if (before->conditions != NULL) { /* these belong to the placement, which the program shares */
        record->conditions->widest_simd = before->conditions->widest_simd;
        record->conditions->mpi = before->conditions->mpi;
        record->conditions->binding =
            totals->first_move == NULL ? before->conditions->binding : NULL;
    }
    APPEND(arena, &record->samples.seconds, totals->seconds);
    record->metrics = totals->metrics;
    warnings_extend(arena, &record->warnings, before->warnings);
    FOR_EACH (const struct wrapped_counter, sum, totals->counters) {
        if (!sum->is_optional)
            APPEND(arena, &record->counters,
                   (struct event_count){sum->name, sum->value,
                                        sum->reason == NULL ? sum->per_second : NAN, sum->domain,
                                        sum->reason});
    }
    add_profile(arena, record, params, totals);
    if (before->peak != NULL)
        add_peak(arena, record, before, after);
    return record;
}
