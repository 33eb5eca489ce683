#include "harness/user/program_record.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "harness/user/program_case.h"
#include "harness/user/source.h"

#include <math.h>
#include <stdlib.h>

#define NOTABLE_PEAK_RATIO 1.25

struct totals {
    double wall_seconds, seconds;
    int64_t slowest_rank;
    bool has_number, numbers_differ;
    json_t *checks, *counters;
};

/* An event is null if any rank could not count it. */
static void add_counters(json_t *sums, json_t *counters)
{
    const char *name = NULL;
    json_t *counter = NULL;
    json_object_foreach (counters, name, counter) {
        json_t *const sum = json_object_get(sums, name);
        if (sum == NULL || entry_is_set(counter, "reason"))
            json_object_set(sums, name, counter);
        else if (!entry_is_set(sum, "reason"))
            json_object_set_new(
                sum, "value",
                json_real(entry_number(sum, "value") + entry_number(counter, "value")));
    }
}

static void add_rank(struct totals *totals, const json_t *result, int64_t rank,
                     const json_t *params)
{
    const json_t *const source = entry_get(params, "source");
    const bool is_timed_by_us = !entry_is_set(source, "seconds") && !entry_is_set(source, "rate");
    double seconds = entry_number(result, is_timed_by_us ? "wall_seconds" : "number");
    if (entry_is_set(source, "seconds_scale"))
        seconds *= entry_number(source, "seconds_scale");
    if (entry_is_set(source, "rate") && seconds > 0) {
        struct declared_work work;
        source_work(params, &work, &(struct error){0});
        seconds = work.amount / seconds /
                  (entry_is_set(source, "rate_scale") ? entry_number(source, "rate_scale") : 1);
    }
    totals->slowest_rank = seconds > totals->seconds ? rank : totals->slowest_rank;
    totals->seconds = fmax(totals->seconds, seconds);
    totals->wall_seconds = fmax(totals->wall_seconds, entry_number(result, "wall_seconds"));
    totals->has_number |= is_timed_by_us || entry_is_set(result, "number");
    totals->numbers_differ |=
        entry_is_set(result, "numbers_differ") && !entry_is_set(source, "match");
    json_object_update(totals->checks, entry_get(result, "checks"));
    add_counters(totals->counters, entry_get(result, "counters"));
}

static bool is_complete(const struct totals *totals, const json_t *orders, struct error *error)
{
    for (size_t i = 0; i < json_array_size(entry_get(orders, "check")); i++) {
        const char *const check = json_string_value(json_array_get(entry_get(orders, "check"), i));
        if (json_object_get(totals->checks, check) == NULL)
            return FAIL(error, "the check failed: no line of the program's output matches '%.200s'",
                        check);
    }
    if (!totals->has_number)
        return FAIL(error, "the program printed no time: no line of its output matches '%.200s'",
                    entry_text(orders, "number"));
    return (totals->seconds > 1e-30 && totals->seconds < 1e30) ||
           FAIL(error,
                "the program printed a time or rate of 0: give it more work, or more digits");
}

static json_t *record_of(const struct totals *totals, const json_t *params)
{
    json_t *const record = json_pack(
        "{s:[f], s:i, s:n, s:n, s:I, s:{s:f}, s:[], s:{}, s:{}, s:{}, s:{}}", "samples",
        totals->seconds, "iterations", 1, "choice", "simd", "slowest_rank",
        (json_int_t)totals->slowest_rank, "details", "wall_seconds", totals->wall_seconds,
        "warnings", "counters", "counters_per_second", "counter_domains", "counter_reasons");
    const char *name = NULL;
    const json_t *counter = NULL;
    json_object_foreach (totals->counters, name, counter) {
        const json_t *const value = entry_get(counter, "value");
        if (json_is_true(entry_get(counter, "is_optional")))
            continue;
        json_object_set(entry_get(record, "counters"), name, value ? (json_t *)value : json_null());
        json_object_set(entry_get(record, "counter_reasons"), name, entry_get(counter, "reason"));
        json_object_set(entry_get(record, "counter_domains"), name, entry_get(counter, "domain"));
        if (value != NULL)
            json_object_set_new(entry_get(record, "counters_per_second"), name,
                                json_real(json_number_value(value) / totals->wall_seconds));
    }
    json_t *const warnings = entry_get(record, "warnings");
    if (totals->numbers_differ)
        texts_add_once(warnings, "the program printed several times, and the last was taken: say "
                                 "`match = first` or `match = last` in its file");
    if (entry_is_set(params, "source.seconds") && totals->seconds > totals->wall_seconds + 0.01)
        texts_add_once(warnings, "the program printed a longer time than it ran: if that is not in "
                                 "seconds, set seconds_scale");
    if (param_integer(params, "ranks") > 1 && !program_case_links_mpi(params))
        texts_add_once(warnings,
                       "the executable is not linked with MPI: unless it starts a program "
                       "that is, each rank ran a separate copy");
    return record;
}

json_t *program_record_gather(const char *folder, const json_t *params, const json_t *orders,
                              struct error *error)
{
    struct totals totals = {.checks = json_object(), .counters = json_object()};
    bool good = true;
    for (int64_t rank = 0; good && rank < param_integer(params, "ranks"); rank++) {
        char *const path = text_format("%s/result-%lld.json", folder, (long long)rank);
        json_t *const result = json_load_file(path, 0, NULL);
        good = result != NULL ||
               FAIL(error, "rank %lld of the program left no result", (long long)rank);
        add_rank(&totals, result, rank, params);
        json_decref(result);
        free(path);
    }
    json_t *const record =
        good && is_complete(&totals, orders, error) ? record_of(&totals, params) : NULL;
    json_decref(totals.checks);
    json_decref(totals.counters);
    return record;
}

static void set_mean(json_t *object, const char *name, const json_t *other)
{
    if (entry_is_set(object, name))
        json_object_set_new(
            object, name, json_real((entry_number(object, name) + entry_number(other, name)) / 2));
}

static void join_peaks(json_t *record, const json_t *after)
{
    const double peaks[2] = {entry_number(record, "peak.value"), entry_number(after, "peak.value")};
    json_object_update_new(entry_get(record, "details"),
                           json_pack("{s:s, s:f, s:f}", "peak_timing",
                                     "before and after the launch", "peak_before", peaks[0],
                                     "peak_after", peaks[1]));
    set_mean(entry_get(record, "peak"), "value", entry_get(after, "peak"));
    set_mean(entry_get(record, "details.roofline"), "copy_rate",
             entry_get(after, "details.roofline"));
    set_mean(entry_get(record, "details.roofline"), "flop_rate",
             entry_get(after, "details.roofline"));
    json_object_set(record, "probes_after", entry_get(after, "probes"));
    if (fabs(log(peaks[0] / peaks[1])) > log(NOTABLE_PEAK_RATIO))
        texts_add_once(entry_get(record, "warnings"),
                       "the peak changed by more than a quarter while the program ran");
}

json_t *program_record_join(const json_t *before, const json_t *program, const json_t *after,
                            const json_t *slowest_rank)
{
    /* The rest of a worker's record describes its own samples, which were not the program's. */
    static const char *const KEPT[] = {"id",         "status",      "reason",   "checks",
                                       "amount",     "unit",        "peak",     "probes",
                                       "conditions", "stated_peak", "min_rate", NULL};
    json_t *const record = json_deep_copy(program);
    for (const char *const *name = KEPT; *name != NULL; name++)
        json_object_set_new(record, *name, json_deep_copy(entry_get(before, *name)));
    json_object_set_new(entry_get(record, "details"), "roofline",
                        json_deep_copy(entry_get(before, "details.roofline")));
    json_array_extend(entry_get(record, "warnings"), entry_get(before, "warnings"));
    json_object_del(record, "slowest_rank");
    json_object_set(record, "slowest_host", entry_get(slowest_rank, "host"));
    if (entry_is_set(record, "peak"))
        join_peaks(record, after);
    return record;
}
