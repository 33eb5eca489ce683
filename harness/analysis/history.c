#include "harness/analysis/history.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/analysis/steps.h"
#include "harness/analysis/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_JUDGED_TIMES 2

static const struct codec_field RUN_FIELDS[] = {{FIELD(struct history_run, number)},
                                                {FIELD(struct history_run, folder)},
                                                {FIELD(struct history_run, started)},
                                                {FIELD(struct history_run, tags)},
                                                {0}};

static json_t *write_direction(const struct codec *codec, const void *ratio)
{
    (void)codec;
    return json_string(*(const double *)ratio > 1 ? "slower" : "faster");
}

static const struct codec_field STEP_FIELDS[] = {
    {FIELD_NAMED("direction", struct step, ratio,
                 CODEC({sizeof(double), .write = write_direction}))},
    {FIELD(struct step, ratio)},
    {FIELD(struct step, seconds_before)},
    {FIELD(struct step, seconds_after)},
    {OPTIONAL_STRUCT(struct step, last_before, RUN_FIELDS)},
    {OPTIONAL_STRUCT(struct step, first_after, RUN_FIELDS)},
    {FIELD_AS(struct step, differences, &DIFFERENCES_CODEC)},
    {0}};

static const struct codec_field FAILURE_FIELDS[] = {
    {FIELD(struct lasting_failure, reason)},
    {OPTIONAL_STRUCT(struct lasting_failure, last_good, RUN_FIELDS)},
    {OPTIONAL_STRUCT(struct lasting_failure, first_bad, RUN_FIELDS)},
    {0}};

static const struct codec_field CASE_FIELDS[] = {
    {FIELD(struct case_history, id)},
    {FIELD(struct case_history, label)},
    {FIELD(struct case_history, still_slower)},
    {OPTIONAL_STRUCT(struct case_history, failure, FAILURE_FIELDS)},
    {STRUCT_LIST(struct case_history, steps, STEP_FIELDS)},
    {FIELD(struct case_history, seconds)},
    {0}};

static const struct codec_field HISTORY_FIELDS[] = {
    {FIELD_AS(struct history, verdict, &VERDICT_CODEC)},
    {FIELD(struct history, reason)},
    {FIELD(struct history, still_slower)},
    {FIELD(struct history, now_failing)},
    {STRUCT_LIST(struct history, runs, RUN_FIELDS)},
    {STRUCT_LIST(struct history, cases, CASE_FIELDS)},
    {0}};
const struct codec HISTORY_CODEC = STRUCT_CODEC(struct history, HISTORY_FIELDS);

/* The standard error of the logarithm of a case's median, from the spread of its launches. */
static double launch_noise(const struct entry *entry)
{
    const double count = (double)entry->launch_seconds.count;
    double squares = 0;
    FOR_EACH (const double, seconds, entry->launch_seconds)
        squares += pow(log(*seconds / entry->seconds.median), 2);
    return count > 1 ? sqrt(squares / (count - 1) / count) : 0;
}

void history_add(struct arena *arena, struct history *history, const struct summary *summary,
                 const char *folder)
{
    struct history_run run = {.number = (int)history->runs.count + 1,
                              .folder = arena_text(arena, folder),
                              .started = arena_text(arena, text_or_empty(summary->run.started)),
                              .facts = run_facts(arena, &summary->run)};
    codec_copy(&NAMED_TEXTS_CODEC, arena, &summary->run.tags, &run.tags);
    run.times.items = arena_allocate(arena, summary->entries.count, sizeof *run.times.items);
    FOR_EACH_POINTER (const struct entry, entry, summary->entries) {
        const int64_t number = index_add(arena, &history->ids, entry->spec.id);
        if (number == history->cases.count)
            APPEND(arena, &history->cases,
                   (struct case_history){.id = arena_text(arena, entry->spec.id)});
        const char *const failure = entry->missed_floors.count > 0 && !entry_is_excused(entry)
                                        ? entry->missed_floors.items[0]
                                        : entry->reason;
        run.times.items[run.times.count++] = (struct history_time){
            .number = number,
            .label = arena_shared_text(arena, entry->spec.label),
            .failure = arena_shared_text(arena, failure),
            .is_skipped = entry->status == STATUS_SKIPPED && entry->missed_floors.count == 0,
            .seconds = entry_is_ok(entry) ? entry->seconds.median : NAN,
            .noise = launch_noise(entry)};
    }
    APPEND(arena, &history->runs, run);
}

static int oldest_first(const void *left, const void *right)
{
    const struct history_run *const a = left;
    const struct history_run *const b = right;
    const int order = strcmp(a->started, b->started);
    return order != 0 ? order : a->number - b->number;
}

/* Runs in which the case has no time are passed over. */
static void find_steps(struct arena *arena, const struct history *history,
                       struct case_history *item, struct numbers noises)
{
    struct arena scratch = {0};
    struct numbers values = {0};
    struct LIST(const struct history_run *) runs = {0};
    for (int64_t i = 0; i < item->seconds.count; i++) {
        if (isnan(item->seconds.items[i]))
            continue;
        APPEND(&scratch, &values, log(item->seconds.items[i]));
        APPEND(&scratch, &runs, &history->runs.items[i]);
    }
    const struct step_levels levels =
        values.count == 0 ? (struct step_levels){0}
                          : steps_find(values.items, (int)values.count,
                                       spread_of_list(noises).median, (int)history->cases.count);
    for (int i = 1; i < levels.count && runs.items != NULL; i++) {
        const struct level *const level = &levels.items[i];
        const struct history_run *const before = runs.items[level->first - 1];
        const struct history_run *const after = runs.items[level->first];
        APPEND(arena, &item->steps,
               (struct step){exp(level->mean - level[-1].mean), exp(level[-1].mean),
                             exp(level->mean), before, after,
                             differences_of_facts(arena, before->facts, after->facts)});
    }
    item->still_slower = levels.ends_slower;
    free(levels.items);
    arena_release(&scratch);
}

/* What a case has shown up to some run. */
struct course {
    struct numbers noises; /* of the runs in which it has a time */
    const struct history_run *last_good, *last_seen;
};

/* A skip counts as a failure once the case has been measured, as in a comparison. */
static void follow(struct arena *arena, struct case_history *item, struct course *course,
                   const struct history_run *run, const struct history_time *time)
{
    item->label = time->label;
    course->last_seen = run;
    item->seconds.items[run->number - 1] = time->seconds;
    if (time->failure == NULL) {
        course->last_good = run;
        item->failure = NULL;
    } else if (item->failure == NULL && (!time->is_skipped || course->last_good != NULL)) {
        item->failure = NEW(arena, struct lasting_failure, time->failure, course->last_good, run);
    }
}

/* A job that crashes between two rows of its table leaves no failed case, only missing ones.
 * NULL if the latest run has every case that was ever measured. */
static const char *missing_cases(struct arena *arena, const struct history *history,
                                 const struct course *courses)
{
    int missing = 0;
    int64_t first = 0;
    for (int64_t i = 0; i < history->cases.count; i++) {
        if (courses[i].last_good != NULL && courses[i].last_seen->number < history->runs.count &&
            missing++ == 0)
            first = i;
    }
    return missing == 0
               ? NULL
               : arena_format(
                     arena,
                     "the latest run lacks %d of the cases, such as %s, which was last in %s",
                     missing, history->cases.items[first].label, courses[first].last_seen->folder);
}

static void conclude(struct arena *arena, struct history *history, const struct course *courses)
{
    int64_t most_times = 0;
    for (int64_t i = 0; i < history->cases.count; i++) {
        history->still_slower += history->cases.items[i].still_slower;
        history->now_failing += history->cases.items[i].failure != NULL;
        most_times = larger(most_times, courses[i].noises.count);
    }
    const bool has_bad_case = history->still_slower + history->now_failing > 0;
    history->reason = most_times == 0                 ? "no run has a figure"
                      : most_times < MIN_JUDGED_TIMES ? "no case has figures in two runs"
                      : has_bad_case                  ? NULL
                                                      : missing_cases(arena, history, courses);
    history->verdict = has_bad_case || most_times == 0 ? VERDICT_FAIL
                       : history->reason != NULL       ? VERDICT_UNDECIDED
                                                       : VERDICT_PASS;
}

void history_find_steps(struct arena *arena, struct history *history)
{
    const int64_t runs = history->runs.count;
    bool all_have_dates = runs > 0;
    FOR_EACH (const struct history_run, run, history->runs)
        all_have_dates &= *run->started != '\0';
    if (all_have_dates)
        qsort(history->runs.items, (size_t)runs, sizeof *history->runs.items, oldest_first);
    FOR_EACH (struct case_history, item, history->cases) {
        item->seconds = (struct numbers){arena_allocate(arena, runs, sizeof(double)), runs, runs};
        FOR_EACH (double, seconds, item->seconds)
            *seconds = NAN;
    }
    struct arena scratch = {0};
    struct course *const courses = arena_allocate(&scratch, history->cases.count, sizeof *courses);
    FOR_EACH (struct history_run, run, history->runs) {
        run->number = (int)(run - history->runs.items) + 1;
        FOR_EACH (const struct history_time, time, run->times) {
            follow(arena, &history->cases.items[time->number], &courses[time->number], run, time);
            if (!isnan(time->seconds))
                APPEND(&scratch, &courses[time->number].noises, time->noise);
        }
    }
    for (int64_t i = 0; i < history->cases.count; i++)
        find_steps(arena, history, &history->cases.items[i], courses[i].noises);
    conclude(arena, history, courses);
    arena_release(&scratch);
}

int64_t history_stepped(const struct history *history)
{
    int64_t stepped = 0;
    FOR_EACH (const struct case_history, item, history->cases)
        stepped += item->steps.count > 0;
    return stepped;
}
