#include "harness/records/summary.h"

#include "common/memory.h"
#include "common/text.h"
#include "harness/analysis/statistics.h"
#include "harness/api/parameter.h"
#include "harness/records/aggregate.h"
#include "harness/records/store.h"

#include <stdlib.h>
#include <string.h>

static bool check_run(const json_t *run, struct error *error)
{
    const json_t *const cases = json_object_get(run, "cases");
    if (entry_integer(run, "format") > RUN_FORMAT)
        return FAIL(error, "it has format %lld, and this headroom reads up to %d: use a newer one",
                    (long long)entry_integer(run, "format"), RUN_FORMAT);
    if (entry_integer(run, "format") < 1 || !json_is_array(cases))
        return FAIL(error, "it was not written by headroom");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        if (json_unpack(json_array_get(cases, i), "{s:s, s:s, s:s, s:{}}", "id", &(const char *){0},
                        "label", &(const char *){0}, "benchmark", &(const char *){0},
                        "params") != 0)
            return FAIL(error, "case %zu is damaged", i + 1);
    }
    return true;
}

static json_t *load_run(const char *folder, struct error *error)
{
    char *const path = text_format("%s/run.json", folder);
    json_error_t problem;
    json_t *run = json_load_file(path, 0, &problem);
    if (run == NULL && json_error_code(&problem) == json_error_cannot_open_file) {
        error_set(error, "%s holds no run: %s", folder, problem.text);
    } else if (run == NULL) {
        error_set(error, "%s:%d: %s", path, problem.line, problem.text);
    } else if (!check_run(run, error)) {
        error_set(error, "%s: %s", path, error->text);
        json_decref(run);
        run = NULL;
    }
    free(path);
    return run;
}

static bool has_figures(const json_t *record)
{
    const json_t *const samples = json_object_get(record, "samples");
    bool whole =
        json_array_size(samples) > 0 && entry_number(record, "amount") > 0 &&
        (entry_number(record, "peak.value") > 0 || json_is_null(entry_get(record, "peak"))) &&
        *entry_text(record, "unit") != '\0';
    for (size_t i = 0; i < json_array_size(samples); i++)
        whole &= json_number_value(json_array_get(samples, i)) > 0;
    return whole;
}

/* After --retry-failed, a launch's new record follows the failed one. The failure stays a warning.
 */
static void replace_retried(json_t *records, json_t *record)
{
    const size_t last = json_array_size(records) - 1;
    const json_t *const failed = json_array_get(records, last);
    if (!entry_is(failed, "status", "failed") ||
        entry_integer(failed, "launch") != entry_integer(record, "launch"))
        return;
    if (!json_is_array(entry_get(record, "warnings")))
        json_object_set_new(record, "warnings", json_array());
    texts_add_once(entry_get(record, "warnings"), "a launch failed and was tried again: %s",
                   entry_text(failed, "reason"));
    json_array_remove(records, last);
}

/* Files the record under its case, with its median in place of the raw samples. */
static bool take_record(json_t *record, const json_t *records_of_id, struct error *error)
{
    json_t *const records = json_object_get(records_of_id, entry_text(record, "id"));
    if (records == NULL)
        return FAIL(error, "its case is not in run.json");
    if (entry_is_ok(record)
            ? !has_figures(record)
            : !entry_is(record, "status", "failed") && !entry_is(record, "status", "skipped"))
        return FAIL(error, "the record is damaged");
    replace_retried(records, record);
    if (entry_integer(record, "launch") != (int64_t)json_array_size(records))
        return FAIL(error, "expected launch %zu of its case here: a line is missing or repeated",
                    json_array_size(records));
    json_object_set_new(record, "seconds",
                        json_real(spread_of_array(json_object_get(record, "samples")).median));
    json_object_del(record, "samples");
    json_object_del(record, "probes");
    return json_array_append(records, record) == 0;
}

static bool load_samples(const char *path, const json_t *records_of_id, struct error *error)
{
    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return FAIL_ERRNO(error, "cannot read %s", path);
    char *line = NULL;
    size_t capacity = 0;
    bool good = true;
    for (long number = 1; good && getline(&line, &capacity, file) > 0; number++) {
        json_error_t problem;
        json_t *const record = json_loads(line, 0, &problem);
        const bool blank = line[strspn(line, " \t\r\n")] == '\0' && *line != '\0';
        if (record != NULL)
            good = take_record(record, records_of_id, error);
        else if (!blank && !feof(file)) /* a kill can cut the last line short */
            good = FAIL(error, "%s", problem.text);
        if (!good)
            error_set(error, "%s:%ld: %s", path, number, error->text);
        json_decref(record);
    }
    good = good && (!ferror(file) || FAIL_ERRNO(error, "cannot read %s", path));
    free(line);
    fclose(file);
    return good;
}

bool summary_load(struct summary *summary, const char *folder, struct error *error)
{
    *summary = (struct summary){load_run(folder, error), NULL};
    if (summary->run == NULL)
        return false;
    const json_t *const cases = json_object_get(summary->run, "cases");
    json_t *const records_of_id = json_object();
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (cases, index, item)
        json_object_set_new(records_of_id, entry_text(item, "id"), json_array());
    char *const path = text_format("%s/samples.jsonl", folder);
    const bool good = load_samples(path, records_of_id, error);
    free(path);
    summary->cases = json_array();
    json_array_foreach (cases, index, item)
        json_array_append_new(
            summary->cases,
            aggregate_case(item, json_object_get(records_of_id, entry_text(item, "id"))));
    json_decref(records_of_id);
    if (!good)
        summary_release(summary);
    return good;
}

void summary_release(struct summary *summary)
{
    json_decref(summary->run);
    json_decref(summary->cases);
    *summary = (struct summary){0};
}

bool summary_passes(const struct summary *summary)
{
    bool measured = false;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (summary->cases, index, entry) {
        if (entry_is(entry, "status", "failed") ||
            json_array_size(entry_get(entry, "missed_floors")) > 0)
            return false;
        measured |= entry_is_ok(entry);
    }
    return measured;
}
