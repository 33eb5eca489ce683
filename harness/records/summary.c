#include "harness/records/summary.h"

#include "common/json_file.h"
#include "common/numbers.h"
#include "common/openmp.h"
#include "harness/records/aggregate.h"
#include "harness/records/study.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_LOADING_THREADS 16

const char *const VERDICT_NAMES[] = {"fail", "undecided", "pass", "measured", NULL};
const struct codec VERDICT_CODEC = ENUM_CODEC(VERDICT_NAMES);

static const struct codec_field OUTCOME_FIELDS[] = {
    {FIELD_AS(struct comparison_outcome, verdict, &VERDICT_CODEC), .is_required = true},
    {FIELD(struct comparison_outcome, conclusion), .is_required = true},
    {OTHER_FIELDS(struct comparison_outcome, other)},
    {0}};
static const struct codec OUTCOME_CODEC =
    POINTER_CODEC(CODEC(STRUCT_CODEC(struct comparison_outcome, OUTCOME_FIELDS)));

/* The records of one run, by case. */
struct filing {
    struct arena arena;
    struct text_index ids;
    struct launch_records *launches;
};

static bool has_figures(const struct record *record)
{
    bool whole = record->samples.seconds.count > 0 && record->amount > 0 &&
                 (record->peak == NULL || record->peak->value > 0) && record->unit != NULL &&
                 *record->unit != '\0' &&
                 (record->details.forecast == NULL || record->details.forecast->free_seconds > 0);
    FOR_EACH (const double, seconds, record->samples.seconds)
        whole &= *seconds > 0;
    return whole;
}

/* After --retry-failed, a launch's new record follows the failed one. The failure stays a warning.
 */
static void replace_retried(struct arena *arena, struct launch_records *launches,
                            struct record *record)
{
    const struct record *const last =
        launches->count > 0 ? launches->items[launches->count - 1] : NULL;
    if (last == NULL || last->status != STATUS_FAILED || last->launch != record->launch)
        return;
    warnings_add(arena, &record->warnings, WARNING_RETRIED,
                 "a launch failed and was tried again: %s",
                 last->reason != NULL ? last->reason : "");
    launches->count--;
}

static bool file_record(struct filing *filing, const json_t *json, struct error *error)
{
    struct record *const record = NEW(&filing->arena, struct record, 0);
    if (!codec_read(&RECORD_CODEC, &filing->arena, json, record, error))
        return FAIL(error, "the record is damaged: %s", error->text);
    const int64_t place = index_find(&filing->ids, record->id);
    if (place < 0)
        return FAIL(error, "its case is not in run.json");
    if (record->status == STATUS_OK && !has_figures(record))
        return FAIL(error, "the record is damaged");
    struct launch_records *const launches = &filing->launches[place];
    replace_retried(&filing->arena, launches, record);
    if (record->launch != launches->count)
        return FAIL(error, "expected launch %lld of its case here: a line is missing or repeated",
                    (long long)launches->count);
    APPEND(&filing->arena, launches, record);
    return true;
}

static bool load_samples(struct filing *filing, const char *folder, struct error *error)
{
    const char *const path = arena_format(&filing->arena, "%s/samples.jsonl", folder);
    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return FAIL_ERRNO(error, "cannot read %s", path);
    char *line = NULL;
    size_t capacity = 0;
    bool good = true;
    for (long number = 1; good && getline(&line, &capacity, file) > 0; number++) {
        json_error_t problem;
        json_t *const json = json_loads(line, 0, &problem);
        const bool blank = line[strspn(line, " \t\r\n")] == '\0' && *line != '\0';
        if (json != NULL)
            good = file_record(filing, json, error);
        else if (!blank && !feof(file)) /* a kill can cut the last line short */
            good = FAIL(error, "%s", problem.text);
        if (!good)
            error_set(error, "%s:%ld: %s", path, number, error->text);
        json_decref(json);
    }
    good = good && (!ferror(file) || FAIL_ERRNO(error, "cannot read %s", path));
    free(line);
    fclose(file);
    return good;
}

static bool load_entries(struct summary *summary, const char *folder, struct error *error)
{
    const struct case_specs cases = summary->run.cases;
    struct filing filing = {0};
    filing.launches = arena_allocate(&filing.arena, cases.count, sizeof *filing.launches);
    summary->storage = arena_allocate(&summary->arena, cases.count, sizeof *summary->storage);
    for (int64_t i = 0; i < cases.count; i++) {
        summary->storage[i].spec = cases.items[i];
        index_add(&filing.arena, &filing.ids, cases.items[i].id);
    }
    arena_drop(&summary->arena, cases.items);
    summary->run.cases = (struct case_specs){0};
    const bool good = load_samples(&filing, folder, error);
    const bool is_open_ended = run_is_open_ended(&summary->run);
    summary->run.completed |= is_open_ended;
    for (int64_t i = 0; good && i < cases.count; i++) {
        struct case_spec spec = summary->storage[i].spec;
        spec.params.launches_are_auto = is_open_ended;
        summary->storage[i] = aggregate_case(&summary->arena, &spec,
                                             filing.launches[index_find(&filing.ids, spec.id)]);
        summary->run.completed &= !is_open_ended || summary->storage[i].launches > 0;
        APPEND(&summary->arena, &summary->entries, &summary->storage[i]);
    }
    arena_release(&filing.arena);
    return good;
}

static bool load_comparison(struct summary *summary, const char *folder, struct error *error)
{
    return access(arena_format(&summary->arena, "%s/" COMPARISON_FILE, folder), F_OK) != 0 ||
           json_file_read(folder, COMPARISON_FILE, &OUTCOME_CODEC, &summary->arena,
                          &summary->comparison, error);
}

bool summary_load(struct summary *summary, const char *folder, struct error *error)
{
    *summary = (struct summary){0};
    const char *const path = arena_format(&summary->arena, "%s/run.json", folder);
    const bool good =
        (access(path, R_OK) == 0 ||
         FAIL_ERRNO(error, "%s holds no run: unable to open %s", folder, path)) &&
        json_file_read(folder, "run.json", &RUN_CODEC, &summary->arena, &summary->run, error) &&
        load_entries(summary, folder, error) && load_comparison(summary, folder, error);
    if (!good)
        summary_release(summary);
    return good;
}

void summary_release(struct summary *summary)
{
    arena_release(&summary->arena);
    *summary = (struct summary){0};
}

static int loading_threads(int64_t runs)
{
    return (int)larger(1, smaller(smaller(runs, MAX_LOADING_THREADS), omp_get_num_procs()));
}

bool summaries_load_each(struct texts folders,
                         void (*take)(void *owner, int64_t index, struct summary *summary),
                         void *owner, struct error *error)
{
    _Atomic bool good = true;
    json_object_seed(0); /* before several threads would race to do it */
#pragma omp parallel for ordered schedule(dynamic) num_threads(loading_threads(folders.count))
    for (int64_t i = 0; i < folders.count; i++) {
        struct summary summary = {0};
        struct error own = {""};
        const bool is_loaded = good && summary_load(&summary, folders.items[i], &own);
#pragma omp ordered
        if (!good) {
            summary_release(&summary);
        } else if (is_loaded) {
            take(owner, i, &summary);
        } else if (error == NULL) {
            fprintf(stderr, "headroom: %s is left out: %s\n", folders.items[i], own.text);
        } else {
            *error = own;
            good = false;
        }
    }
    openmp_pause(OPENMP_PAUSE_SOFT); /* a forked child would wait for the idle threads */
    return good;
}

void summaries_join_studies(const struct catalog *catalog, struct summary *summaries, int64_t count)
{
    struct arena arena = {0};
    struct changing_entries entries = {0};
    for (const struct summary *summary = summaries; summary < summaries + count; summary++) {
        for (int64_t i = 0; i < summary->entries.count; i++)
            APPEND(&arena, &entries, &summary->storage[i]);
    }
    studies_find(&summaries->arena, catalog, entries);
    arena_release(&arena);
}

void summaries_adopt(const struct catalog *catalog, struct summary *summaries, int64_t count)
{
    struct arena arena = {0};
    struct case_pointers cases = {0};
    for (const struct summary *summary = summaries; summary < summaries + count; summary++) {
        for (int64_t i = 0; i < summary->entries.count; i++)
            APPEND(&arena, &cases, &summary->storage[i].spec);
    }
    cases_adopt(catalog, cases);
    arena_release(&arena);
    for (int64_t i = 0; i < count; i++)
        summaries_join_studies(catalog, &summaries[i], 1);
}

void summary_set_label(struct summary *summary, const char *label)
{
    summary->label = label;
    for (int64_t i = 0; i < summary->entries.count; i++)
        summary->storage[i].run = label;
}

struct run summary_run(struct arena *arena, const struct summary *summary)
{
    struct run run = summary->run;
    FOR_EACH_POINTER (const struct entry, entry, summary->entries)
        APPEND(arena, &run.cases, entry->spec);
    return run;
}
