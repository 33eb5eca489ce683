#include "harness/import/imported_run.h"

#include "common/build.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/sha256.h"
#include "common/status.h"
#include "harness/api/options.h"
#include "harness/import/rows.h"
#include "harness/output/derived.h"
#include "harness/output/table.h"
#include "harness/records/provenance.h"
#include "harness/records/store.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct import {
    json_t *files; /* each one's name and checksum */
    json_t *settings, *rows, *cases, *records;
};

static bool read_file(const struct import *it, const char *path, struct error *error)
{
    char *const text = text_read_file(path, error);
    char checksum[SHA256_TEXT_BYTES] = "";
    struct stat status;
    const bool is_pipe = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    const bool good = text != NULL && rows_read(text, path, it->rows, error) &&
                      (is_pipe || sha256_of_file(path, checksum, error));
    free(text);
    for (size_t i = 0; good && !is_pipe && i < json_array_size(it->files); i++) {
        if (entry_is(json_array_get(it->files, i), "sha256", checksum)) {
            complain(0, "%s is a copy of %s, and still counts as another launch", path,
                     entry_text(json_array_get(it->files, i), "file"));
            break;
        }
    }
    json_array_append_new(it->files, json_pack("{s:o, s:s?}", "file", text_json(basename(path)),
                                               "sha256", is_pipe ? NULL : checksum));
    return good;
}

static bool read_argument(const struct import *it, char *word, struct error *error)
{
    if (strchr(word, '=') == NULL || stat(word, &(struct stat){0}) == 0)
        return read_file(it, word, error);
    char *const name = strsep(&word, "=");
    text_lower(name);
    return (*word != '\0' && json_object_set_new(it->settings, name, text_json(word)) == 0) ||
           FAIL(error, "expected a file or key=value, not '%.80s='", name);
}

static bool write_run(const struct import *it, json_t *command, const char *folder,
                      struct error *error)
{
    json_t *const run =
        json_pack("{s:i, s:b, s:o, s:o, s:O, s:o, s:O, s:O}", "format", RUN_FORMAT, "completed",
                  true, "started", provenance_time(), "finished", provenance_time(), "command",
                  command, "build", build_json(), "imported", it->files, "cases", it->cases);
    struct draft draft;
    bool good = draft_open(&draft, folder, "samples.jsonl", error);
    for (size_t i = 0; good && i < json_array_size(it->records); i++) {
        json_dumpf(json_array_get(it->records, i), draft.out,
                   JSON_COMPACT | JSON_REAL_PRECISION(12));
        fputc('\n', draft.out);
    }
    good = good && draft_commit(&draft, error) && file_write_json(folder, "run.json", run, error);
    json_decref(run);
    return good;
}

static int conclude(const struct catalog *catalog, const char *folder)
{
    struct summary summary;
    struct error error;
    if (!summary_load(&summary, folder, &error))
        return complain(EXIT_FAILED, "%s", error.text);
    table_print(stdout, summary.cases);
    fflush(stdout);
    const bool written = derived_write_tables(&summary, folder, &error);
    if (written &&
        derived_write_figures((struct plot_context){.catalog = catalog, .folder = folder}, &summary,
                              &error))
        fprintf(stderr, "Records, figures and report.html are in %s\n", folder);
    else
        complain(0, "the records are in %s, but no figures: %s", folder, error.text);
    summary_release(&summary);
    return written ? EXIT_FINE : EXIT_FAILED;
}

int command_import(const struct catalog *catalog, int count, char **arguments)
{
    static const struct option OPTIONS[] = {{"out", required_argument, NULL, 0},
                                            {NULL, 0, NULL, 0}};
    json_t *const command = json_pack("[s]", "headroom");
    for (int i = 0; i < count; i++)
        json_array_append_new(command, text_json(arguments[i]));
    const struct import it = {json_array(), json_object(), json_array(), json_array(),
                              json_array()};
    const char *out = NULL;
    struct error error;
    int first = 0;
    bool good = options_parse(count, arguments, OPTIONS, &out, &first, &error);
    for (int i = first; good && i < count; i++)
        good = read_argument(&it, arguments[i], &error);
    good = good &&
           (json_array_size(it.files) > 0 ||
            FAIL(&error, "import needs another tool's output file")) &&
           imported_run_build(catalog, it.rows, it.settings, it.cases, it.records, &error);
    struct store store = {.samples = -1, .log = -1};
    const int status =
        !good || !store_open(&store, out, false, &error) ? complain(EXIT_USAGE, "%s", error.text)
        : write_run(&it, command, store.folder, &error)  ? conclude(catalog, store.folder)
                                                         : complain(EXIT_FAILED, "%s", error.text);
    store_close(&store);
    json_decref(it.files);
    json_decref(it.settings);
    json_decref(it.rows);
    json_decref(it.cases);
    json_decref(it.records);
    json_decref(command);
    return status;
}
