/* `headroom export DIR ... --format FORMAT` */
#include "harness/output/export/export.h"

#include "harness/cli/artifact.h"
#include "harness/cli/commands.h"
#include "harness/cli/run_labels.h"
#include "harness/output/csv.h"
#include "harness/output/derived.h"
#include "harness/output/export/anonymous.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>

static bool export_csv(const struct export *export, struct error *error)
{
    (void)error;
    csv_print(stdout, export->summary->cases);
    return true;
}

static bool export_json(const struct export *export, struct error *error)
{
    (void)error;
    json_print_new(derived_summary_json(export->summary));
    return true;
}

static const char *const FORMATS[] = {"csv",    "json",  "osu",      "bencher",
                                      "github", "latex", "artifact", NULL};
static bool (*const WRITERS[])(const struct export *, struct error *) = {
    export_csv,    export_json,  export_osu,     export_bencher,
    export_github, export_latex, export_artifact};

enum { FORMAT, OUT, ANONYMOUS, LABEL, FIGURES, OPTION_COUNT };

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    [FORMAT] = {"format", required_argument, NULL, 0},
    [OUT] = {"out", required_argument, NULL, 0},
    [ANONYMOUS] = {"anonymous", no_argument, NULL, 0},
    [LABEL] = {"label", required_argument, NULL, OPTION_REPEATS},
    [FIGURES] = {"figures", required_argument, NULL, 0},
};

static bool options_suit(const char *const *options, int format, int runs, struct error *error)
{
    if (options[OUT] != NULL && WRITERS[format] != export_artifact)
        return FAIL(error, "--out is for an artifact: the other formats go to standard output");
    if (WRITERS[format] != export_latex && (options[LABEL] != NULL || options[FIGURES] != NULL))
        return FAIL(error, "--label and --figures are for --format latex");
    if (runs < 1 || runs > (WRITERS[format] == export_latex ? MAX_EXPORTED_RUNS : 1))
        return FAIL(error, "export needs the folder of one run, or of up to %d for --format latex",
                    MAX_EXPORTED_RUNS);
    return runs > 1 || options[LABEL] == NULL ||
           FAIL(error, "--label names the columns of several runs, and there is only one");
}

/* A folder's name may give away as much as a host's, so anonymous runs are numbered. */
static json_t *labels_for(const char *const *options, char **folders, int count,
                          struct error *error)
{
    json_t *const names = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(names, options[ANONYMOUS] != NULL ? json_sprintf("run %d", i + 1)
                                                                : text_json(folders[i]));
    json_t *const labels = run_labels(names, options[LABEL], error);
    json_decref(names);
    return labels;
}

static int export_runs(const struct catalog *catalog, const char *const *options, int format,
                       char **folders, int count)
{
    struct error error;
    struct summary summaries[MAX_EXPORTED_RUNS] = {0};
    json_t *aliases = NULL;
    json_t *const labels = labels_for(options, folders, count, &error);
    bool loaded = labels != NULL;
    for (int i = 0; loaded && i < count; i++) {
        loaded = summary_load(&summaries[i], folders[i], &error);
        if (loaded && !json_is_true(entry_get(summaries[i].run, "completed")))
            complain(0, "the run in %s is incomplete", folders[i]);
        if (loaded && options[ANONYMOUS] != NULL) {
            json_decref(aliases);
            aliases = anonymous_summary(catalog, &summaries[i]);
        }
    }
    json_t *const all = json_array();
    for (int i = 0; loaded && i < count; i++)
        json_array_extend(all, summaries[i].cases);
    catalog_adopt(catalog, all);
    json_decref(all);
    const struct export export = {.catalog = catalog,
                                  .summary = summaries,
                                  .run_count = count,
                                  .labels = labels,
                                  .folder = folders[0],
                                  .figures = options[FIGURES],
                                  .out = options[OUT] != NULL ? options[OUT] : "artifact",
                                  .aliases = aliases};
    const int status = !loaded                            ? complain(EXIT_USAGE, "%s", error.text)
                       : WRITERS[format](&export, &error) ? EXIT_FINE
                                                          : complain(EXIT_FAILED, "%s", error.text);
    json_decref(aliases);
    json_decref(labels);
    for (int i = 0; i < count; i++)
        summary_release(&summaries[i]);
    return status;
}

int command_export(const struct catalog *catalog, int count, char **arguments)
{
    const char *options[OPTION_COUNT] = {NULL};
    struct error error;
    int first = 0;
    int format = 0;
    const bool good = options_parse(count, arguments, OPTIONS, options, &first, &error) &&
                      option_choice("format", options[FORMAT], FORMATS, &format, &error) &&
                      options_suit(options, format, count - first, &error);
    const int status = good
                           ? export_runs(catalog, options, format, arguments + first, count - first)
                           : complain(EXIT_USAGE, "%s", error.text);
    free((char *)options[LABEL]);
    return status;
}
