/* `headroom export DIR ... --format FORMAT` */
#include "harness/output/export/export.h"

#include "harness/cli/commands.h"
#include "harness/cli/run_labels.h"
#include "harness/output/csv.h"
#include "harness/output/derived.h"

#include <stdlib.h>

static bool export_csv(const struct export *export, struct error *error)
{
    (void)error;
    csv_print(stdout, export->summary->entries);
    return true;
}

static bool export_json(const struct export *export, struct error *error)
{
    (void)error;
    derived_print_summary(stdout, export->summary);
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

static bool load_runs(struct export *export, char **folders, const char *labels,
                      struct error *error)
{
    struct aliases *const aliases = export->aliases;
    /* A folder's name may give away as much as a host's, so anonymous runs are numbered. */
    struct texts names = {0};
    for (int i = 0; i < export->run_count; i++)
        APPEND(export->arena, &names,
               aliases != NULL ? arena_format(export->arena, "run %d", i + 1) : folders[i]);
    if (!run_labels(export->arena, names, labels, &export->labels, error))
        return false;
    for (int i = 0; i < export->run_count; i++) {
        struct summary *const summary = &export->summary[i];
        if (!summary_load(summary, folders[i], error))
            return false;
        if (!summary->run.completed)
            complain(0, "the run in %s is incomplete", folders[i]);
        if (aliases != NULL && !anonymous_summary(export->catalog, summary, aliases, error))
            return false;
    }
    summaries_adopt(export->catalog, export->summary, export->run_count);
    return true;
}

static int export_runs(const struct catalog *catalog, const char *const *options, int format,
                       char **folders, int count)
{
    struct error error;
    struct arena arena = {0};
    struct summary summaries[MAX_EXPORTED_RUNS] = {0};
    struct aliases aliases = {0};
    struct export export = {.arena = &arena,
                            .catalog = catalog,
                            .summary = summaries,
                            .run_count = count,
                            .folder = folders[0],
                            .figures = options[FIGURES],
                            .out = options[OUT] != NULL ? options[OUT] : "artifact",
                            .aliases = options[ANONYMOUS] != NULL ? &aliases : NULL};
    const int status = !load_runs(&export, folders, options[LABEL], &error)
                           ? complain(EXIT_USAGE, "%s", error.text)
                       : WRITERS[format](&export, &error) ? EXIT_FINE
                                                          : complain(EXIT_FAILED, "%s", error.text);
    for (int i = 0; i < count; i++)
        summary_release(&summaries[i]);
    arena_release(&arena);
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
