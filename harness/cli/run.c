/* `headroom run SUITE|FILE|BENCHMARK [key=value ...]` */
#include "harness/cli/commands.h"

#include "common/memory.h"
#include "common/signals.h"
#include "common/text.h"
#include "harness/analysis/link_fit.h"
#include "harness/cli/against.h"
#include "harness/launch/launcher_command.h"
#include "harness/launch/resume.h"
#include "harness/launch/supervisor.h"
#include "harness/launch/survey.h"
#include "harness/output/derived.h"
#include "harness/output/table.h"
#include "harness/output/tuning.h"
#include "harness/output/verdict.h"
#include "harness/records/provenance.h"
#include "harness/records/summary.h"
#include "harness/user/program_case.h"

#include <stdlib.h>
#include <string.h>

/* The options from HOSTFILE up to GATE are passed on to both sides of --against. */
enum {
    OUT,
    DRY_RUN,
    RESUME,
    RETRY_FAILED,
    TAG,
    AGAINST,
    TURN,
    HOSTFILE,
    LAUNCHER_ARGUMENTS,
    FIT,
    GATE,
    OPTION_COUNT = GATE + GATE_OPTION_COUNT
};

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    {"out", required_argument, NULL, 0},
    {"dry-run", no_argument, NULL, 0},
    {"resume", no_argument, NULL, 0},
    {"retry-failed", no_argument, NULL, 0},
    {"tag", required_argument, NULL, OPTION_REPEATS},
    {"against", required_argument, NULL, 0},
    {"turn", required_argument, NULL, 0},
    {"hostfile", required_argument, NULL, 0},
    {"launcher-args", required_argument, NULL, 0},
    {"fit", required_argument, NULL, 0},
    GATE_OPTIONS};

#define DRY_START_SECONDS 120

static void print_commands(const struct launcher *launcher, const struct benchmark_case *item)
{
    const struct shape *const shape = &item->shape;
    for (int job = 0; job < shape_commands(shape); job++) {
        const struct job_start start = {.launcher = launcher,
                                        .shape = shape,
                                        .variables = entry_get(item->params, ENVIRONMENT_KEY),
                                        .job = job,
                                        .folder = "FOLDER",
                                        .start_seconds = DRY_START_SECONDS};
        struct command_line command;
        struct error error;
        if (!launcher_command(&start, &command, &error))
            fprintf(stderr, "  # skipped: %s\n", error.text);
        fputc(' ', stderr);
        for (char **word = command.words; *word != NULL; word++) {
            fputc(' ', stderr);
            text_print_for_shell(stderr, *word);
        }
        fputs(job + 1 < shape_commands(shape) ? " &\n" : "\n", stderr);
        launcher_command_release(&command);
    }
}

static void print_program(const struct benchmark_case *item)
{
    json_t *const words = program_case_command(item->params, &(struct error){0});
    fputs("    and then on each of those ranks:", stderr);
    for (size_t i = 0; i < json_array_size(words); i++) {
        fputc(' ', stderr);
        text_print_for_shell(stderr, json_string_value(json_array_get(words, i)));
    }
    fputc('\n', stderr);
    json_decref(words);
}

/* Standard output is itself a suite, a case a line. */
static int print_dry_run(const struct cases *cases, const struct launcher *launcher)
{
    for (const struct benchmark_case *item = cases->items; item < cases->items + cases->count;
         item++)
        printf("%s%s%s\n", item->id, item->refusal ? "  # skipped: " : "",
               item->refusal ? item->refusal : "");
    fflush(stdout);
    const struct benchmark_case **const sorted = cases_by_shape(cases);
    fprintf(stderr, "%lld case%s, and nothing was run.%s\n", (long long)cases->count,
            cases->count == 1 ? "" : "s", *sorted ? " Launches would start:" : "");
    for (const struct benchmark_case **item = sorted; *item != NULL; item++) {
        if (item == sorted || !same_shape(item[-1], *item))
            print_commands(launcher, *item);
        if (case_is_program(*item))
            print_program(*item);
    }
    free(sorted);
    if (launcher_reaches_other_hosts(launcher))
        fputs("A dry run does not ask the compute nodes, so default ranks and sizes are this "
              "host's.\n",
              stderr);
    return EXIT_FINE;
}

/* A run does not fail for want of figures, but it does if gnuplot hangs. Returns false then. */
static bool draw(const struct catalog *catalog, const struct summary *summary, const char *folder)
{
    struct error error = {"the run was stopped"};
    bool hung = false;
    if (signals_pending() == 0 &&
        derived_write_figures(
            (struct plot_context){.catalog = catalog, .folder = folder, .hung = &hung}, summary,
            &error)) {
        fprintf(stderr, "Records, figures and report.html are in %s\n", folder);
        return true;
    }
    complain(0, "no figures: %s", error.text);
    fputs("To draw them, here or on any machine with gnuplot: headroom plot ", stderr);
    text_print_for_shell(stderr, folder);
    fputc('\n', stderr);
    return !hung;
}

/* The verdict comes from the stored records, as any later reader's would. */
static int conclude(const struct catalog *catalog, const char *folder, bool writable)
{
    struct error error;
    struct summary summary;
    if (!summary_load(&summary, folder, &error))
        return writable ? complain(EXIT_FAILED, "%s", error.text) : EXIT_FAILED;
    table_print(stdout, summary.cases);
    putchar('\n');
    tuning_print(stdout, summary.cases);
    verdict_print(stdout, catalog, &summary);
    fflush(stdout);
    int status = writable && summary_passes(&summary) ? EXIT_FINE : EXIT_FAILED;
    if (writable && derived_write_tables(&summary, folder, &error))
        status = draw(catalog, &summary, folder) ? status : EXIT_FAILED;
    else if (writable)
        status = complain(EXIT_FAILED, "%s", error.text);
    summary_release(&summary);
    return status;
}

/* A turn is one launch of one side of --against. It prints no table and draws nothing, since its
 * caller reads the records. */
static int finish(const struct catalog *catalog, const char *folder, bool is_turn, bool written,
                  const struct error *error)
{
    int status = is_turn ? !written : conclude(catalog, folder, written);
    if (!written)
        complain(0, "%s. The run is incomplete; its finished records are kept", error->text);
    const int signal = signals_pending();
    if (signal != 0)
        status = complain(
            EXIT_SIGNAL + signal,
            "stopped by a signal (%s); the finished records are in %s, and --resume goes on",
            strsignal(signal), folder);
    return status;
}

static int measure_all(const struct catalog *catalog, const struct cases *cases,
                       const struct launcher *launcher, const char *const *options, json_t *typed)
{
    const char *const turn = options[TURN];
    const size_t length = turn != NULL ? strcspn(turn, ":") : 0;
    struct launch_count *const launched = allocate(cases->count, sizeof *launched);
    struct error error;
    struct store store;
    json_t *run = NULL;
    bool ready = store_open(&store, options[OUT], options[RESUME] != NULL || turn != NULL, &error);
    if (ready) {
        run = provenance_json(&(struct run_request){.cases = cases,
                                                    .command = typed,
                                                    .launcher = launcher->words,
                                                    .hosts = launcher->allocation.hosts,
                                                    .node_kinds = launcher->node_kinds});
        json_object_set_new(run, "pairing",
                            turn != NULL ? json_stringn(turn, length) : json_null());
        json_object_set_new(run, "tags", provenance_tags(options[TAG], &error));
        ready = resume_run(&store, run, options[RETRY_FAILED] != NULL, launched, &error);
    }
    const int64_t only =
        turn != NULL && turn[length] == ':' ? strtoll(turn + length + 1, NULL, 10) : -1;
    const int status =
        ready ? finish(catalog, store.folder, turn != NULL,
                       supervise(cases, launcher, &store, run, launched, only, &error), &error)
              : complain(EXIT_USAGE, "%s", error.text);
    store_close(&store);
    json_decref(run);
    free(launched);
    return status;
}

static int measure_in_turns(const struct catalog *catalog, const struct cases *cases,
                            const char *program, const char *const *options, char *const *words)
{
    json_t *const arguments = json_array();
    for (int i = HOSTFILE; i < GATE; i++) {
        char *const option = text_format("--%s=%s", OPTIONS[i].name, options[i] ? options[i] : "");
        if (options[i] != NULL)
            json_array_append_new(arguments, json_string_nocheck(option));
        free(option);
    }
    for (; *words != NULL; words++)
        json_array_append_new(arguments, json_string_nocheck(*words));
    struct paired_run request = {.program = program,
                                 .base_command = options[AGAINST],
                                 .arguments = arguments,
                                 .tags = options[TAG],
                                 .out = options[OUT],
                                 .resumes = options[RESUME] != NULL};
    struct error error;
    const int status = gate_options_parse(options + GATE, &request.gating, &error)
                           ? run_against(catalog, cases, &request)
                           : complain(EXIT_USAGE, "%s", error.text);
    json_decref(arguments);
    return status;
}

static bool options_agree(const char *const *options, struct error *error)
{
    for (int i = GATE; i < OPTION_COUNT; i++) {
        if (options[i] != NULL && options[AGAINST] == NULL)
            return FAIL(error, "--%s belongs to a comparison, and so needs --against",
                        OPTIONS[i].name);
    }
    if (options[RETRY_FAILED] != NULL && (options[RESUME] == NULL || options[AGAINST] != NULL))
        return FAIL(error, "--retry-failed needs --resume, and does not go with --against");
    json_t *const tags = provenance_tags(options[TAG], error);
    json_decref(tags);
    return tags != NULL;
}

/* The cases were first expanded as if every node were like this host, which finds mistakes before
 * anything starts. This expands them again for the compute nodes, and returns an exit status. */
static int fit_cases_to_nodes(const struct sweeps *sweeps, struct launcher *launcher,
                              const char *out, struct cases *cases)
{
    bool has_native = false;
    for (int64_t i = 0; i < cases->count; i++)
        has_native |= param_is(cases->items[i].params, "on", "native");
    if (!has_native || !launcher_reaches_other_hosts(launcher))
        return EXIT_FINE;
    struct error error;
    if (out != NULL && !folder_make(out, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    if (!survey_nodes(launcher, out != NULL ? out : ".", NULL, &error)) {
        if (signals_pending() != 0)
            return complain(EXIT_SIGNAL + signals_pending(),
                            "stopped by a signal before any case ran");
        return complain(launcher->may_choose ? EXIT_USAGE : EXIT_FAILED, "%s", error.text);
    }
    cases_release(cases);
    return cases_expand(sweeps, &launcher->site, cases, &error)
               ? EXIT_FINE
               : complain(EXIT_USAGE, "%s", error.text);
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
    if (!options_parse(options_end(count, arguments), arguments, OPTIONS, options, &first,
                       &error) ||
        !options_agree(options, &error) ||
        !(first < count ||
          FAIL(&error, "run needs a suite, a file or a benchmark: try `headroom run quick`")) ||
        !sweeps_from_arguments(catalog, arguments + first, count - first, &sweeps, &error) ||
        !(options[FIT] == NULL || fit_link(catalog, options[FIT], &sweeps, &error)) ||
        !(options[HOSTFILE] != NULL || simd_select(&simd, &error)) ||
        !launcher_open(&launcher, options[HOSTFILE], options[LAUNCHER_ARGUMENTS], &error) ||
        !cases_expand(&sweeps, &launcher.site, &cases, &error)) {
        complain(status, "%s", error.text);
    } else if (options[DRY_RUN] != NULL) {
        status = print_dry_run(&cases, &launcher);
    } else {
        status = fit_cases_to_nodes(&sweeps, &launcher, options[OUT], &cases);
        if (status == EXIT_FINE)
            status = options[AGAINST] != NULL
                         ? measure_in_turns(catalog, &cases, launcher.program, options,
                                            arguments + first)
                         : measure_all(catalog, &cases, &launcher, options, typed);
    }
    free((char *)options[TAG]);
    json_decref(typed);
    cases_release(&cases);
    launcher_close(&launcher);
    sweeps_release(&sweeps);
    return status;
}
