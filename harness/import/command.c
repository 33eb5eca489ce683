#include "harness/import/imported_run.h"

#include "common/files.h"
#include "common/json_file.h"
#include "common/sha256.h"
#include "common/status.h"
#include "harness/api/options.h"
#include "harness/output/derived.h"
#include "harness/output/table.h"
#include "harness/records/provenance.h"
#include "harness/records/store.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct import {
    struct arena arena;
    struct run run;
    struct named_texts settings;
    struct rows rows;
};

static bool read_file(struct import *it, const char *path, struct error *error)
{
    char *const text = text_read_file(path, error);
    char checksum[SHA256_TEXT_BYTES] = "";
    struct stat status;
    const bool is_pipe = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    const bool good = text != NULL && rows_read(&it->arena, text, path, &it->rows, error) &&
                      (is_pipe || sha256_of_file(path, checksum, error));
    free(text);
    FOR_EACH (const struct imported_file, earlier, it->run.imported) {
        if (good && earlier->sha256 != NULL && strcmp(earlier->sha256, checksum) == 0) {
            complain(0, "%s is a copy of %s, and still counts as another launch", path,
                     earlier->file);
            break;
        }
    }
    APPEND(
        &it->arena, &it->run.imported,
        (struct imported_file){basename(path), is_pipe ? NULL : arena_text(&it->arena, checksum)});
    return good;
}

static bool read_argument(struct import *it, char *word, struct error *error)
{
    if (strchr(word, '=') == NULL || stat(word, &(struct stat){0}) == 0)
        return read_file(it, word, error);
    char *text = storable_text(&it->arena, word);
    char *const name = strsep(&text, "=");
    text_lower(name);
    named_text_set(&it->arena, &it->settings, name, text);
    return *text != '\0' || FAIL(error, "expected a file or key=value, not '%.80s='", name);
}

static bool write_run(struct import *it, const char *folder, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, folder, "samples.jsonl", error))
        return false;
    FOR_EACH_POINTER (struct row, row, it->rows) {
        struct arena scratch = {0};
        const struct record record = imported_record(row);
        fprintf(draft.out, "%s\n", json_line(&scratch, &RECORD_CODEC, &record));
        arena_release(&scratch);
    }
    it->run.completed = true;
    it->run.finished = provenance_time(&it->arena);
    return draft_commit(&draft, error) &&
           json_file_write(folder, "run.json", &RUN_CODEC, &it->run, error);
}

static int conclude(const struct catalog *catalog, const char *folder)
{
    struct summary summary;
    struct error error;
    if (!summary_load(&summary, folder, &error))
        return complain(EXIT_FAILED, "%s", error.text);
    malloc_trim(0); /* the figures' large lists could not reuse the records' small blocks */
    table_print(stdout, summary.entries);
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
    struct import it = {0};
    struct texts command = TEXTS("headroom"); /* before the options are moved */
    for (int i = 0; i < count; i++)
        APPEND(&it.arena, &command, arguments[i]);
    it.run = provenance_begin(&it.arena, command);
    const char *out = NULL;
    struct error error;
    int first = 0;
    bool good = options_parse(count, arguments, OPTIONS, &out, &first, &error);
    for (int i = first; good && i < count; i++)
        good = read_argument(&it, arguments[i], &error);
    struct store store = {.samples = -1, .log = -1};
    good = good &&
           (it.run.imported.count > 0 || FAIL(&error, "import needs another tool's output file")) &&
           imported_run_build(&it.arena, catalog, it.rows, it.settings, &it.run.cases, &error) &&
           store_open(&store, out, false, &error);
    const bool written = good && write_run(&it, store.folder, &error);
    arena_release(&it.arena); /* before the run is read back, which needs as much memory again */
    const int status = written ? conclude(catalog, store.folder)
                               : complain(good ? EXIT_FAILED : EXIT_USAGE, "%s", error.text);
    store_close(&store);
    return status;
}
