#include "harness/user/program_record.h"

#include "common/json_file.h"
#include "harness/user/program_case.h"

#include <math.h>
#include <string.h>

#define NOTABLE_PEAK_RATIO 1.25

/* An event has no sum if any rank could not count it. */
static void add_counter(struct arena *arena, struct wrapped_counters *sums,
                        const struct wrapped_counter *counter)
{
    FOR_EACH (struct wrapped_counter, sum, *sums) {
        if (strcmp(sum->name, counter->name) != 0)
            continue;
        if (counter->reason != NULL)
            *sum = *counter;
        else
            sum->value += counter->value;
        return;
    }
    APPEND(arena, sums, *counter);
}

/* The time that one rank's number stands for. */
static double printed_seconds(const struct params *params, double number)
{
    const struct program *const program = params->source->program;
    if (program->rate == NULL || number == 0)
        return number * (program->seconds_scale > 0 ? program->seconds_scale : 1);
    struct declared_work work;
    source_work(params, &work, &(struct error){0});
    return work.amount / number / (program->rate_scale > 0 ? program->rate_scale : 1);
}

bool program_totals_read(struct arena *arena, const char *folder, const struct params *params,
                         const struct wrapper_orders *orders, struct program_totals *totals,
                         struct error *error)
{
    for (int64_t rank = 0; rank < params->ranks; rank++) {
        struct wrapper_result result = {0};
        if (!json_file_read(folder, arena_format(arena, WRAPPER_RESULT_FILE, (long long)rank),
                            &WRAPPER_RESULT_CODEC, arena, &result, error))
            return FAIL(error, "rank %lld of the program left no result", (long long)rank);
        const double seconds =
            orders->number != NULL ? printed_seconds(params, result.number) : result.wall_seconds;
        totals->slowest_rank = seconds > totals->seconds ? rank : totals->slowest_rank;
        totals->seconds = fmax(totals->seconds, seconds);
        totals->wall_seconds = fmax(totals->wall_seconds, result.wall_seconds);
        totals->has_number |= result.has_number;
        totals->numbers_differ |= result.numbers_differ;
        texts_extend(arena, &totals->checks, result.checks);
        FOR_EACH (const struct wrapped_counter, counter, result.counters)
            add_counter(arena, &totals->counters, counter);
    }
    FOR_EACH_POINTER (const char, check, orders->checks) {
        if (texts_find(totals->checks, check) < 0)
            return FAIL(error, "the check failed: no line of the program's output matches '%.200s'",
                        check);
    }
    if (orders->number != NULL && !totals->has_number)
        return FAIL(error, "the program printed no time: no line of its output matches '%.200s'",
                    orders->number);
    return (totals->seconds > 1e-30 && totals->seconds < 1e30) ||
           FAIL(error,
                "the program printed a time or rate of 0: give it more work, or more digits");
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
    if (program->seconds != NULL && totals->seconds > totals->wall_seconds + 0.01)
        warnings_add(arena, &warnings, WARNING_LONGER_THAN_RUN,
                     "the program printed a longer time than it ran: if that is not in "
                     "seconds, set seconds_scale");
    if (params->ranks > 1 && !program_case_links_mpi(params))
        warnings_add(arena, &warnings, WARNING_SEPARATE_COPIES,
                     "the executable is not linked with MPI: unless it starts a program "
                     "that is, each rank ran a separate copy");
    return warnings;
}

/* The peak and its ceilings are the means of those before and after the program. */
static void add_peak(struct arena *arena, struct record *record, const struct record *before,
                     const struct record *after)
{
    struct details *const details = &record->details;
    details->peak_timing = "before and after the launch";
    details->peak_before = before->peak->value;
    details->peak_after = after->peak != NULL ? after->peak->value : 0;
    record->peak = NEW(arena, struct peak, (details->peak_before + details->peak_after) / 2,
                       before->peak->limit, before->peak->source);
    record->probes_after = after->probes;
    const struct roofline_details *const later = after->details.roofline;
    if (details->roofline != NULL && later != NULL) {
        details->roofline = arena_copy(arena, details->roofline, 1, sizeof *later);
        details->roofline->copy_rate = (details->roofline->copy_rate + later->copy_rate) / 2;
        details->roofline->flop_rate = (details->roofline->flop_rate + later->flop_rate) / 2;
    }
    if (fabs(log(details->peak_before / details->peak_after)) > log(NOTABLE_PEAK_RATIO))
        warnings_add(arena, &record->warnings, WARNING_PEAK_CHANGED,
                     "the peak changed by more than a quarter while the program ran");
}

struct record *program_record(struct arena *arena, const struct params *params,
                              const struct program_totals *totals, const struct record *before,
                              const struct record *after)
{
    struct record *const record = NEW(
        arena, struct record, .id = before->id, .status = STATUS_OK, .checks = before->checks,
        .details = {.roofline = before->details.roofline, .wall_seconds = totals->wall_seconds},
        .warnings = warnings_of(arena, params, totals), .conditions = before->conditions,
        .samples.iterations = 1, .amount = before->amount, .unit = before->unit,
        .probes = before->probes, .stated_peak = before->stated_peak, .min_rate = before->min_rate);
    APPEND(arena, &record->samples.seconds, totals->seconds);
    warnings_extend(arena, &record->warnings, before->warnings);
    FOR_EACH (const struct wrapped_counter, sum, totals->counters) {
        if (!sum->is_optional)
            APPEND(arena, &record->counters,
                   (struct event_count){sum->name, sum->value, sum->value / totals->wall_seconds,
                                        sum->domain, sum->reason});
    }
    if (before->peak != NULL)
        add_peak(arena, record, before, after);
    return record;
}
