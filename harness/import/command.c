#include "harness/import/imported_run.h"

#include "common/files.h"
#include "common/json_file.h"
#include "common/sha256.h"
#include "common/status.h"
#include "harness/api/options.h"
#include "harness/import/dates.h"
#include "harness/output/derived.h"
#include "harness/output/table.h"
#include "harness/records/provenance.h"
#include "harness/records/store.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OUT, DATE, TAG, OPTION_COUNT };
static const struct option OPTIONS[] = {{"out", required_argument, NULL, 0},
                                        {"date", required_argument, NULL, 0},
                                        {"tag", required_argument, NULL, OPTION_REPEATS},
                                        {NULL, 0, NULL, 0}};

struct import {
    struct arena arena;
    struct run run;
    struct texts paths;
    struct named_texts settings;
    struct rows rows;
};

/* A copy is no further launch, and would narrow every interval. */
static bool is_copy(const struct import *it, const char *path, const char *checksum)
{
    FOR_EACH (const struct imported_file, earlier, it->run.imported) {
        if (earlier->sha256 != NULL && strcmp(earlier->sha256, checksum) == 0) {
            complain(0, "%s is left out, since it is a copy of %s", path, earlier->file);
            return true;
        }
    }
    return false;
}

static bool read_file(struct import *it, const char *path, struct error *error)
{
    char *const text = text_read_file(path, error);
    char checksum[SHA256_TEXT_BYTES] = "";
    struct stat status;
    const bool is_pipe = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    struct tool_file file = {.name = path, .settings = it->settings};
    bool good = text != NULL && (is_pipe || sha256_of_file(path, checksum, error));
    if (good && !is_copy(it, path, checksum)) {
        good = rows_read(&it->arena, text, &file, &it->rows, error);
        APPEND(&it->arena, &it->run.imported,
               (struct imported_file){basename(path),
                                      is_pipe ? NULL : arena_text(&it->arena, checksum)});
    }
    free(text);
    if (good && file.left_out == 1)
        complain(0, "%s: 1 line looks like a row and is left out: line %d", path,
                 file.first_left_out);
    else if (good && file.left_out > 1)
        complain(0, "%s: %d lines look like rows and are left out; the first is line %d", path,
                 file.left_out, file.first_left_out);
    if (file.date != NULL && (it->run.started == NULL || strcmp(file.date, it->run.started) < 0))
        it->run.started = file.date;
    return good;
}

static bool read_argument(struct import *it, const char *word, struct error *error)
{
    if (strchr(word, '=') == NULL || stat(word, &(struct stat){0}) == 0) {
        APPEND(&it->arena, &it->paths, word);
        return true;
    }
    char *text = storable_text(&it->arena, word);
    char *const name = strsep(&text, "=");
    text_lower(name);
    named_text_set(&it->arena, &it->settings, name, text);
    return *text != '\0' || FAIL(error, "expected a file or key=value, not '%.80s='", name);
}

/* The time of the import says nothing about the measurements, so an undated run has no start. */
static bool read_files(struct import *it, const char *typed_date, struct error *error)
{
    const char *const date = typed_date != NULL ? date_parse(&it->arena, typed_date, error) : NULL;
    if (typed_date != NULL && date == NULL)
        return FAIL(error, "--date %s", error->text);
    it->run.started = NULL;
    FOR_EACH_POINTER (const char, path, it->paths) {
        if (!read_file(it, path, error))
            return false;
    }
    if (date != NULL)
        it->run.started = date;
    else if (it->run.started != NULL)
        fprintf(stderr, "The files date this run at %s; --date gives another date.\n",
                it->run.started);
    return it->paths.count > 0 || FAIL(error, "import needs another tool's output file");
}

/* An import that was killed has left only empty files, which this one takes over. */
static bool claim_folder(struct store *store, const char *folder, struct error *error)
{
    struct arena scratch = {0};
    const bool takes_over =
        folder != NULL && access(arena_format(&scratch, "%s/run.json", folder), F_OK) != 0;
    arena_release(&scratch);
    return store_open(store, folder, takes_over, error) &&
           (!store->is_begun || FAIL(error, "%s already holds a run", store->folder));
}

/* Removes what a failed import has written, and the folder if that is all that it holds. */
static void abandon_folder(const char *folder)
{
    struct arena scratch = {0};
    const struct texts names =
        TEXTS("run.json", "samples.jsonl", "summary.json", "summary.csv", "launch.log");
    FOR_EACH_POINTER (const char, name, names)
        unlink(arena_format(&scratch, "%s/%s", folder, name));
    rmdir(folder);
    arena_release(&scratch);
}

/* Both files are written before either is put in place. */
static bool write_run(struct import *it, const char *folder, struct error *error)
{
    struct draft samples;
    struct draft run;
    if (!draft_open(&samples, folder, "samples.jsonl", error))
        return false;
    FOR_EACH_POINTER (struct row, row, it->rows) {
        struct arena scratch = {0};
        const struct record record = imported_record(row);
        fprintf(samples.out, "%s\n", json_line(&scratch, &RECORD_CODEC, &record));
        arena_release(&scratch);
    }
    it->run.completed = true;
    const bool is_open = draft_open(&run, folder, "run.json", error);
    if (is_open)
        json_file_print(run.out, &RUN_CODEC, &it->run);
    const bool has_samples = draft_commit(&samples, error);
    return is_open && draft_commit(&run, error) && has_samples;
}

static int conclude(const struct catalog *catalog, const char *folder)
{
    struct summary summary;
    struct error error;
    if (!summary_load(&summary, folder, &error))
        return complain(EXIT_FAILED, "%s", error.text);
    malloc_trim(0); /* the figures' large lists could not reuse the records' small blocks */
    summaries_adopt(catalog, &summary, 1);
    table_print(stdout, summary.entries);
    fflush(stdout);
    const bool written = derived_write_tables(&summary, folder, &error);
    if (!written)
        complain(0, "%s", error.text);
    else if (derived_write_figures((struct plot_context){.catalog = catalog, .folder = folder},
                                   &summary, &error))
        fprintf(stderr, "Records, figures and report.html are in %s\n", folder);
    else
        complain(0, "the records are in %s, but no figures: %s", folder, error.text);
    summary_release(&summary);
    return written ? EXIT_FINE : EXIT_FAILED;
}

int command_import(const struct catalog *catalog, int count, char **arguments)
{
    struct import it = {0};
    struct texts command = TEXTS("headroom"); /* before the options are moved */
    for (int i = 0; i < count; i++)
        APPEND(&it.arena, &command, arguments[i]);
    it.run = provenance_begin(&it.arena, command);
    const char *options[OPTION_COUNT] = {0};
    struct error error;
    int first = 0;
    bool good = options_parse(count, arguments, OPTIONS, options, &first, &error) &&
                provenance_tags(&it.arena, options[TAG], &it.run.tags, &error);
    free((char *)options[TAG]);
    for (int i = first; good && i < count; i++)
        good = read_argument(&it, arguments[i], &error);
    struct store store = {.samples = -1, .log = -1};
    good = good && read_files(&it, options[DATE], &error) &&
           imported_run_build(&it.arena, catalog, it.rows, it.settings, &it.run.cases, &error) &&
           claim_folder(&store, options[OUT], &error);
    const bool written = good && write_run(&it, store.folder, &error);
    arena_release(&it.arena); /* before the run is read back, which needs as much memory again */
    const int status = written ? conclude(catalog, store.folder)
                               : complain(good ? EXIT_FAILED : EXIT_USAGE, "%s", error.text);
    if (good && status != EXIT_FINE)
        abandon_folder(store.folder);
    store_close(&store);
    return status;
}
