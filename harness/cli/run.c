/* `headroom run SUITE|FILE|BENCHMARK [key=value ...]` */
#include "harness/cli/commands.h"

#include "common/quantity.h"
#include "common/signals.h"
#include "common/simd.h"
#include "common/text.h"
#include "harness/analysis/link_fit.h"
#include "harness/analysis/verdict.h"
#include "harness/cli/against.h"
#include "harness/launch/launch.h"
#include "harness/launch/supervisor.h"
#include "harness/output/derived.h"
#include "harness/output/last_screen.h"
#include "harness/output/metrics.h"
#include "harness/output/table.h"
#include "harness/output/tuning.h"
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
    TIME_LIMIT,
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
    {"time-limit", required_argument, NULL, 0},
    {"turn", required_argument, NULL, 0},
    {"hostfile", required_argument, NULL, 0},
    {"launcher-args", required_argument, NULL, 0},
    {"fit", required_argument, NULL, 0},
    GATE_OPTIONS};

#define DRY_START_SECONDS 120

struct request {
    struct arena *arena;
    const struct catalog *catalog;
    const char *options[OPTION_COUNT];
    struct texts typed; /* the whole command */
    struct texts words; /* the arguments that are not options */
    struct named_texts tags;
    struct sweeps sweeps;
    struct launcher launcher;
    struct cases cases;
};

static void print_words(char *const *words, const char *end)
{
    for (; *words != NULL; words++) {
        fputc(' ', stderr);
        text_print_for_shell(stderr, *words);
    }
    fputs(end, stderr);
}

static void print_commands(const struct request *it, const struct planned_case *item)
{
    const struct shape *const shape = &item->plan.shape;
    for (int job = 0; job < shape_commands(shape); job++) {
        const struct job_start start = {.launcher = &it->launcher,
                                        .shape = shape,
                                        .variables = item->spec.params.env,
                                        .job = job,
                                        .folder = "FOLDER",
                                        .start_seconds = DRY_START_SECONDS};
        struct command_line command;
        struct error error;
        if (!launcher_command(it->arena, &start, &command, &error))
            fprintf(stderr, "  # skipped: %s\n", error.text);
        fputc(' ', stderr);
        print_words(command.words, job + 1 < shape_commands(shape) ? " &\n" : "\n");
    }
}

static void print_program(struct arena *arena, const struct planned_case *item)
{
    struct texts words = {0};
    const bool found = program_case_command(arena, &item->spec.params, &words, &(struct error){0});
    fputs("    and then on each of those ranks:", stderr);
    print_words(process_words(arena, found ? words : (struct texts){0}), "\n");
}

/* Standard output is itself a suite, a case a line. */
static int print_dry_run(const struct request *it)
{
    FOR_EACH (const struct planned_case, item, it->cases)
        printf("%s%s%s\n", item->spec.id, item->refusal ? "  # skipped: " : "",
               text_or_empty(item->refusal));
    fflush(stdout);
    const struct planned_case **const sorted = cases_by_shape(it->arena, it->cases);
    fprintf(stderr, "%lld case%s, and nothing was run.%s\n", (long long)it->cases.count,
            it->cases.count == 1 ? "" : "s", *sorted ? " Launches would start:" : "");
    for (const struct planned_case **item = sorted; *item != NULL; item++) {
        if (item == sorted || !same_shape(item[-1], *item))
            print_commands(it, *item);
        if (case_is_program(*item))
            print_program(it->arena, *item);
    }
    if (launcher_reaches_other_hosts(&it->launcher))
        fputs("A dry run does not ask the compute nodes, so default ranks and sizes are this "
              "host's.\n",
              stderr);
    return EXIT_FINE;
}

/* A run does not fail for want of figures, but it does if gnuplot hangs. Returns false then. */
static bool draw(const struct catalog *catalog, struct summary *summary, const char *folder)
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
    summaries_adopt(catalog, &summary, 1);
    table_print(stdout, summary.entries);
    putchar('\n');
    metrics_print(stdout, summary.entries);
    tuning_print(stdout, summary.entries);
    last_screen_print(stdout, catalog, &summary);
    fflush(stdout);
    int status =
        writable ? verdict_exit_status(verdict_of(&summary.arena, &summary).verdict) : EXIT_FAILED;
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

static struct run describe_run(const struct request *it)
{
    const char *const turn = it->options[TURN];
    struct run run = provenance_describe(it->arena, it->typed, it->launcher.node_kinds);
    run.launcher = it->launcher.words;
    run.tags = it->tags;
    if (turn != NULL)
        run.pairing = arena_format(it->arena, "%.*s", (int)strcspn(turn, ":"), turn);
    FOR_EACH (const struct host, host, it->launcher.allocation.hosts)
        APPEND(it->arena, &run.hosts, host->name);
    FOR_EACH (const struct planned_case, item, it->cases)
        APPEND(it->arena, &run.cases, item->spec);
    return run;
}

static int measure_all(const struct request *it)
{
    const char *const *const options = it->options;
    const bool is_turn = options[TURN] != NULL;
    const char *const colon = is_turn ? strchr(options[TURN], ':') : NULL;
    struct error error;
    struct store store;
    struct supervision task = {.arena = it->arena,
                               .cases = it->cases,
                               .launcher = &it->launcher,
                               .store = &store,
                               .run = describe_run(it),
                               .only = colon != NULL ? strtoll(colon + 1, NULL, 10) : -1};
    task.launched = arena_allocate(it->arena, it->cases.count, sizeof *task.launched);
    const bool ready =
        store_open(&store, options[OUT], options[RESUME] != NULL || is_turn, &error) &&
        (!is_turn ||
         turn_take(it->arena, store.folder, it->launcher.program, &task.turn, &error)) &&
        resume_run(&task, options[RETRY_FAILED] != NULL, &error);
    const int status =
        ready ? finish(it->catalog, store.folder, is_turn, supervise(&task, &error), &error)
              : complain(EXIT_USAGE, "%s", error.text);
    store_close(&store);
    return status;
}

static int measure_in_turns(const struct request *it)
{
    const char *const *const options = it->options;
    struct paired_run paired = {.launcher = &it->launcher,
                                .base = options[AGAINST],
                                .words = it->words,
                                .tags = options[TAG],
                                .out = options[OUT],
                                .resumes = options[RESUME] != NULL};
    for (int i = HOSTFILE; i < GATE; i++) {
        /* Both sides get the same file, whatever their working folders. */
        const char *const path = options[i] != NULL && i != LAUNCHER_ARGUMENTS
                                     ? arena_adopt(it->arena, realpath(options[i], NULL))
                                     : NULL;
        if (options[i] != NULL)
            texts_add(it->arena, &paired.options, "--%s=%s", OPTIONS[i].name,
                      path != NULL ? path : options[i]);
    }
    struct error error;
    if (options[TIME_LIMIT] != NULL &&
        !parse_seconds(options[TIME_LIMIT], &paired.time_limit, &error))
        return complain(EXIT_USAGE, "--time-limit is a time such as 90s or 10m: %s", error.text);
    return gate_options_parse(options + GATE, &paired.gating, &error)
               ? run_against(it->catalog, it->cases, &paired)
               : complain(EXIT_USAGE, "%s", error.text);
}

static bool options_agree(const char *const *options, struct error *error)
{
    for (int i = 0; i < OPTION_COUNT; i++) {
        if ((i >= GATE || i == TIME_LIMIT) && options[i] != NULL && options[AGAINST] == NULL)
            return FAIL(error, "--%s belongs to a comparison, and so needs --against",
                        OPTIONS[i].name);
    }
    if (options[RETRY_FAILED] != NULL && (options[RESUME] == NULL || options[AGAINST] != NULL))
        return FAIL(error, "--retry-failed needs --resume, and does not go with --against");
    return true;
}

/* The cases were first expanded as if every node were like this host, which finds mistakes before
 * anything starts. This expands them again for the compute nodes, and returns an exit status. */
static int fit_cases_to_nodes(struct request *it)
{
    struct launcher *const launcher = &it->launcher;
    const char *const out = it->options[OUT];
    if (!sweeps_have_native_case(it->sweeps) || !launcher_reaches_other_hosts(launcher))
        return EXIT_FINE;
    struct error error;
    if (out != NULL && !folder_make(out, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    if (survey_nodes(it->arena, launcher, out != NULL ? out : ".", &error) == NULL) {
        if (signals_pending() != 0)
            return complain(EXIT_SIGNAL + signals_pending(),
                            "stopped by a signal before any case ran");
        return complain(launcher->may_choose ? EXIT_USAGE : EXIT_FAILED, "%s", error.text);
    }
    return cases_expand(it->arena, it->sweeps, &launcher->site, &it->cases, &error)
               ? EXIT_FINE
               : complain(EXIT_USAGE, "%s", error.text);
}

static bool read_request(struct request *it, int count, char **arguments, struct error *error)
{
    struct arena *const arena = it->arena;
    const char **const options = it->options;
    APPEND(arena, &it->typed, "headroom");
    for (int i = 0; i < count; i++) /* before the options are moved */
        APPEND(arena, &it->typed, arguments[i]);
    int first = 0;
    const bool parsed =
        options_parse(options_end(count, arguments), arguments, OPTIONS, options, &first, error);
    arena_adopt(arena, (char *)options[TAG]);
    it->words = (struct texts){.items = (const char **)arguments + first, .count = count - first};
    enum simd simd;
    return parsed && options_agree(options, error) &&
           provenance_tags(arena, options[TAG], &it->tags, error) &&
           (first < count ||
            FAIL(error, "run needs a suite, a file or a benchmark: try `headroom run quick`")) &&
           sweeps_from_arguments(arena, it->catalog, arguments + first, count - first, &it->sweeps,
                                 error) &&
           (options[FIT] == NULL ||
            fit_link(arena, it->catalog, options[FIT], &it->sweeps, error)) &&
           (options[HOSTFILE] != NULL || simd_select(&simd, error)) &&
           launcher_open(arena, &it->launcher, options[HOSTFILE], options[LAUNCHER_ARGUMENTS],
                         error) &&
           cases_expand(arena, it->sweeps, &it->launcher.site, &it->cases, error);
}

static int carry_out(struct request *it)
{
    const char *const unused = allocation_unused_slots(it->arena, &it->launcher.allocation);
    if (unused != NULL && sweeps_have_native_case(it->sweeps))
        complain(0, "%s", unused);
    if (it->options[DRY_RUN] != NULL)
        return print_dry_run(it);
    const int status = fit_cases_to_nodes(it);
    if (status != EXIT_FINE)
        return status;
    return it->options[AGAINST] != NULL ? measure_in_turns(it) : measure_all(it);
}

int command_run(const struct catalog *catalog, int count, char **arguments)
{
    struct arena arena = {0};
    struct request request = {.arena = &arena, .catalog = catalog};
    struct error error;
    const int status = read_request(&request, count, arguments, &error)
                           ? carry_out(&request)
                           : complain(EXIT_USAGE, "%s", error.text);
    arena_release(&arena);
    return status;
}
