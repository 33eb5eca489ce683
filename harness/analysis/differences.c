#include "harness/analysis/differences.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/api/parameter.h"

#include <math.h>
#include <stdlib.h>

#define NOTABLE_PEAK_RATIO 1.1

static json_t *shown(const json_t *value)
{
    if (json_is_string(value))
        return json_incref((json_t *)value);
    char *const text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    json_t *const string = json_string(text != NULL && !json_is_null(value) ? text : "none");
    free(text);
    return string;
}

static void note(json_t *differences, const char *name, const json_t *base, const json_t *candidate)
{
    json_t *const texts =
        json_pack("{s:s, s:o, s:o}", "name", name, "base", shown(base), "new", shown(candidate));
    if (!json_equal(json_object_get(texts, "base"), json_object_get(texts, "new")))
        json_array_append(differences, texts);
    json_decref(texts);
}

/* As the workers themselves reported it. */
static const json_t *loaded_library(const json_t *run)
{
    return entry_get(json_array_get(entry_get(run, "bindings"), 0), "mpi_library");
}

static void note_peaks(json_t *differences, const json_t *base, const json_t *candidate)
{
    json_t *const peaks = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (base, index, entry)
        json_object_set(peaks, entry_text(entry, "id"), entry_get(entry, "peak.value"));
    json_array_foreach (candidate, index, entry) {
        const double before = entry_number(peaks, entry_text(entry, "id"));
        const double after = entry_number(entry, "peak.value");
        const char *const unit = entry_text(entry, "rate.unit");
        if (before > 0 && after > 0 && fabs(log(after / before)) >= log(NOTABLE_PEAK_RATIO))
            json_array_append_new(differences, json_pack("{s:s+, s:s, s:s}", "name", "peak of ",
                                                         entry_text(entry, "label"), "base",
                                                         format_rate(before, unit).text, "new",
                                                         format_rate(after, unit).text));
    }
    json_decref(peaks);
}

json_t *differences_of(const struct summary *base, const struct summary *candidate)
{
    static const char *const PATHS[] = {
        "completed",   "build.version", "build.commit", "build.modified", "build.compiler",
        "build.flags", "launcher",      "modules",      "host",           "hosts",
        "kernel",      "governor",      "huge_pages",   "topology.cpu",   "topology.cores"};
    json_t *const differences = json_array();
    note(differences, "MPI library", loaded_library(base->run), loaded_library(candidate->run));
    for (size_t i = 0; i < COUNT_OF(PATHS); i++)
        note(differences, PATHS[i], entry_get(base->run, PATHS[i]),
             entry_get(candidate->run, PATHS[i]));
    json_t *const settings[2] = {entry_get(base->run, "environment"),
                                 entry_get(candidate->run, "environment")};
    json_t *const names = json_object();
    json_object_update(names, settings[0]);
    json_object_update(names, settings[1]);
    const char *name = NULL;
    const json_t *unused = NULL;
    json_object_foreach (names, name, unused)
        note(differences, name, json_object_get(settings[0], name),
             json_object_get(settings[1], name));
    json_decref(names);
    note_peaks(differences, base->cases, candidate->cases);
    return differences;
}
