#include "harness/launch/resume.h"

#include "common/memory.h"
#include "harness/api/parameter.h"
#include "harness/records/summary.h"

#include <stdlib.h>
#include <string.h>

/* Compares two values as run.json would store them, with its number of digits. */
static bool are_alike(const json_t *stored, const json_t *fresh)
{
    const size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(12);
    char *const texts[2] = {json_dumps(stored, flags), json_dumps(fresh, flags)};
    const bool alike = texts[0] != NULL && texts[1] != NULL && strcmp(texts[0], texts[1]) == 0;
    free(texts[0]);
    free(texts[1]);
    return alike;
}

static bool has_same_files(const json_t *stored, const json_t *fresh, struct error *error)
{
    const char *path = NULL;
    const json_t *checksum = NULL;
    json_object_foreach (entry_get(stored, "params.source.checksums"), path, checksum) {
        const json_t *const now =
            json_object_get(entry_get(fresh, "params.source.checksums"), path);
        if (now != NULL && !json_equal(checksum, now))
            return FAIL(error, "%s has changed since the run began: its checksum differs", path);
    }
    return true;
}

static bool is_same_run(const json_t *stored, const json_t *fresh, struct error *error)
{
    const json_t *const cases[2] = {entry_get(stored, "cases"), entry_get(fresh, "cases")};
    if (!are_alike(entry_get(stored, "build"), entry_get(fresh, "build")))
        return FAIL(error, "it was begun by another build of headroom");
    if (!are_alike(entry_get(stored, "mpi_library"), entry_get(fresh, "mpi_library")))
        return FAIL(error, "it was begun on another MPI library, %s",
                    entry_text(stored, "mpi_library"));
    if (json_array_size(cases[0]) != json_array_size(cases[1]))
        return FAIL(error, "it is of another suite, with %zu cases and not %zu",
                    json_array_size(cases[0]), json_array_size(cases[1]));
    for (size_t i = 0; i < json_array_size(cases[0]); i++) {
        if (!has_same_files(json_array_get(cases[0], i), json_array_get(cases[1], i), error))
            return false;
        if (!are_alike(json_array_get(cases[0], i), json_array_get(cases[1], i)))
            return FAIL(error, "it is of another suite or other settings, from the case '%s' on",
                        entry_text(json_array_get(cases[0], i), "id"));
    }
    return true;
}

bool resume_run(const struct store *store, json_t *run, bool retries_failed,
                struct launch_count *launched, struct error *error)
{
    struct summary summary;
    if (!store->is_begun)
        return true;
    if (!summary_load(&summary, store->folder, error))
        return false;
    const bool same = is_same_run(summary.run, run, error) ||
                      FAIL(error, "cannot resume the run in %s: %s", store->folder, error->text);
    for (size_t i = 0; same && i < json_array_size(summary.cases); i++) {
        const json_t *const entry = json_array_get(summary.cases, i);
        const int count = (int)entry_integer(entry, "launches");
        launched[i].accused = json_is_true(entry_get(entry, "must_repeat"));
        if (retries_failed && entry_is(entry, "status", "failed"))
            launched[i].done = count - 1;
        else
            launched[i].done = count > 0 && !entry_is_ok(entry) ? -1 : count;
    }
    if (same && !entry_is_set(run, "pairing"))
        json_array_append_new(
            json_object_get(summary.run, "resumed"),
            json_pack("{s:O, s:O, s:O, s:O, s:O}", "time", entry_get(run, "started"), "host",
                      entry_get(run, "host"), "hosts", entry_get(run, "hosts"), "job_id",
                      entry_get(run, "job_id"), "environment", entry_get(run, "environment")));
    json_object_update(run, summary.run);
    summary_release(&summary);
    return same && store_mend(store, error);
}
