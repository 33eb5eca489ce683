/* `headroom export DIR --format FORMAT` */
#include "harness/output/export/export.h"

#include "harness/cli/artifact.h"
#include "harness/cli/commands.h"
#include "harness/output/csv.h"
#include "harness/output/derived.h"
#include "harness/output/export/anonymous.h"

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

int command_export(const struct catalog *catalog, int count, char **arguments)
{
    enum { FORMAT, OUT, ANONYMOUS, OPTION_COUNT };
    static const struct option OPTIONS[OPTION_COUNT + 1] = {{"format", required_argument, NULL, 0},
                                                            {"out", required_argument, NULL, 0},
                                                            {"anonymous", no_argument, NULL, 0}};
    const char *options[OPTION_COUNT] = {NULL};
    struct error error;
    struct summary summary;
    int first = 0;
    int format = 0;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !option_choice("format", options[FORMAT], FORMATS, &format, &error) ||
        !(options[OUT] == NULL || WRITERS[format] == export_artifact ||
          FAIL(&error, "--out is for an artifact: the other formats go to standard output")) ||
        !(count - first == 1 || FAIL(&error, "export needs the folder of one run")) ||
        !summary_load(&summary, arguments[first], &error))
        return complain(EXIT_USAGE, "%s", error.text);
    if (!json_is_true(entry_get(summary.run, "completed")))
        complain(0, "the run in %s is incomplete", arguments[first]);
    json_t *const aliases =
        options[ANONYMOUS] != NULL ? anonymous_summary(catalog, &summary) : NULL;
    const struct export export = {.catalog = catalog,
                                  .summary = &summary,
                                  .folder = arguments[first],
                                  .out = options[OUT] != NULL ? options[OUT] : "artifact",
                                  .aliases = aliases};
    const int status =
        WRITERS[format](&export, &error) ? EXIT_FINE : complain(EXIT_FAILED, "%s", error.text);
    json_decref(aliases);
    summary_release(&summary);
    return status;
}
