/* `headroom run SUITE|FILE|BENCHMARK [key=value ...]` */
#include "harness/commands.h"

#include "harness/derived.h"
#include "harness/network/fit.h"
#include "harness/provenance.h"
#include "harness/signals.h"
#include "harness/summary.h"
#include "harness/supervisor.h"
#include "harness/table.h"
#include "harness/text.h"

#include <stdlib.h>
#include <string.h>

enum { OUT, DRY_RUN, HOSTFILE, LAUNCHER_ARGUMENTS, FIT, OPTION_COUNT };

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    [OUT] = {"out", required_argument, NULL, 0},
    [DRY_RUN] = {"dry-run", no_argument, NULL, 0},
    [HOSTFILE] = {"hostfile", required_argument, NULL, 0},
    [LAUNCHER_ARGUMENTS] = {"launcher-args", required_argument, NULL, 0},
    [FIT] = {"fit", required_argument, NULL, 0},
};

static void print_commands(const struct launcher *launcher, const struct shape *shape)
{
    for (int job = 0; job < shape_commands(shape); job++) {
        struct command_line command = launcher_command(launcher, shape, job, "FOLDER");
        fputc(' ', stderr);
        for (char **word = command.words; *word != NULL; word++) {
            fputc(' ', stderr);
            text_print_for_shell(stderr, *word);
        }
        fputs(job + 1 < shape_commands(shape) ? " &\n" : "\n", stderr);
        launcher_command_release(&command);
    }
}

/* Standard output is itself a suite, a case a line. */
static int print_dry_run(const struct cases *cases, const struct launcher *launcher)
{
    for (const struct bench_case *item = cases->items; item < cases->items + cases->count; item++)
        printf("%s%s%s\n", item->id, item->refusal ? "  # skipped: " : "",
               item->refusal ? item->refusal : "");
    fflush(stdout);
    const struct bench_case **const sorted = cases_by_shape(cases);
    fprintf(stderr, "%lld case%s, and nothing was run.%s\n", (long long)cases->count,
            cases->count == 1 ? "" : "s", *sorted ? " Launches would start:" : "");
    for (const struct bench_case **item = sorted; *item != NULL; item++) {
        if (item == sorted || !same_shape(item[-1], *item))
            print_commands(launcher, &(*item)->shape);
    }
    free(sorted);
    return EXIT_FINE;
}

static void draw(const struct catalog *catalog, const struct summary *summary, const char *folder)
{
    struct error error = {"the run was stopped"};
    if (signals_pending() == 0 && derived_write_figures(catalog, summary, folder, &error)) {
        fprintf(stderr, "Records, figures and report.html are in %s\n", folder);
        return;
    }
    complain(0, "no figures: %s", error.text);
    fputs("To draw them, here or on any machine with gnuplot: headroom plot ", stderr);
    text_print_for_shell(stderr, folder);
    fputc('\n', stderr);
}

/* The verdict comes from the stored records, as any later reader's would. */
static int conclude(const struct catalog *catalog, const char *folder, bool writable)
{
    struct error error;
    struct summary summary;
    if (!summary_load(&summary, folder, &error))
        return writable ? complain(EXIT_FAILED, "%s", error.text) : EXIT_FAILED;
    table_print(stdout, summary.cases);
    fflush(stdout);
    int status = writable && summary_passes(&summary) ? EXIT_FINE : EXIT_FAILED;
    if (writable && derived_write_tables(&summary, folder, &error))
        draw(catalog, &summary, folder);
    else if (writable)
        status = complain(EXIT_FAILED, "%s", error.text);
    summary_release(&summary);
    return status;
}

static int measure_all(const struct catalog *catalog, const struct cases *cases,
                       const struct launcher *launcher, const char *out, json_t *run)
{
    struct error error;
    struct store store;
    if (!store_create(&store, out, &error)) {
        store_close(&store);
        return complain(EXIT_USAGE, "%s", error.text);
    }
    const bool written = supervise(cases, launcher, &store, run, &error);
    int status = conclude(catalog, store.folder, written);
    if (!written)
        complain(0, "%s. The run is incomplete; its finished records are kept", error.text);
    const int signal = signals_pending();
    if (signal != 0)
        status = complain(EXIT_SIGNAL + signal,
                          "stopped by a signal (%s); the finished records are in %s",
                          strsignal(signal), store.folder);
    store_close(&store);
    return status;
}

int command_run(const struct catalog *catalog, int count, char **arguments)
{
    json_t *const typed = json_pack("[s]", "headroom"); /* before the options are moved */
    for (int i = 0; i < count; i++)
        json_array_append_new(typed, text_json(arguments[i]));
    const char *options[OPTION_COUNT] = {NULL};
    int first = 0;
    struct error error;
    struct sweeps sweeps = {0};
    struct launcher launcher = {0};
    struct cases cases = {0};
    enum simd simd;
    int status = EXIT_USAGE;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !(first < count ||
          FAIL(&error, "run needs a suite, a file or a benchmark: try `headroom run quick`")) ||
        !sweeps_from_arguments(catalog, arguments + first, count - first, &sweeps, &error) ||
        !(options[FIT] == NULL || fit_link(options[FIT], &sweeps, &error)) ||
        !(options[HOSTFILE] != NULL || simd_select(&simd, &error)) ||
        !launcher_open(&launcher, options[HOSTFILE], options[LAUNCHER_ARGUMENTS], &error) ||
        !cases_expand(&sweeps, &launcher.site, &cases, &error)) {
        complain(status, "%s", error.text);
    } else if (options[DRY_RUN] != NULL) {
        status = print_dry_run(&cases, &launcher);
    } else {
        json_t *const run = provenance_json(&launcher, &cases, typed);
        status = measure_all(catalog, &cases, &launcher, options[OUT], run);
        json_decref(run);
    }
    json_decref(typed);
    cases_release(&cases);
    launcher_close(&launcher);
    sweeps_release(&sweeps);
    return status;
}
