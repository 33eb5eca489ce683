#include "harness/cli/commands.h"

#include "common/build.h"
#include "common/suggest.h"
#include "harness/import/imported_run.h"
#include "harness/measure/worker.h"
#include "harness/network/testbed/testbed.h"
#include "harness/user/kernel_file.h"
#include "harness/user/user_benchmarks.h"
#include "harness/user/wrapper.h"
#include "libintercube/gateway/command.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(const struct catalog *catalog, int count, char **arguments);
    const char *usage; /* NULL for one that only headroom itself starts */
    const char *help;
} COMMANDS[] = {
    {"run", command_run, "run SUITE|FILE|BENCHMARK [key=value ...] [options]",
     "Measure cases, print a table, and store the run with its figures.\n"
     "    A comma list gives a case for each value, and A..B doubles from A to B, as in\n"
     "    bytes=8..4M transport=shm,tcp. After a suite, key=value applies to every benchmark\n"
     "    that has the key, and transpose.n=8192 to that benchmark alone.\n"
     "    To measure your own code, name a KERNEL.so or a FILE.program, or end with -- COMMAND.\n"
     "    --out DIR              the run's folder (default: a new one under results/)\n"
     "    --resume               finish an interrupted run (default: the latest one)\n"
     "    --retry-failed         with --resume, also try the cases that failed again\n"
     "    --tag NAME=VALUE       record a fact of your own, such as a commit; may be repeated\n"
     "    --against BASE         take turns with the same command in the folder BASE, or with the\n"
     "                           headroom that the command BASE starts, and compare the two runs\n"
     "    --time-limit TIME      with --against, give up on undecided cases then (default: 10m)\n"
     "    --dry-run              print the cases and launcher commands, and run nothing\n"
     "    --hostfile FILE        the hosts to use, one a line: host, host:N or host slots=N\n"
     "    --launcher-args WORDS  more arguments for mpiexec or srun\n"
     "    --fit DIR              fit the links of on=model and on=simgrid to a stored run\n"},
    {"list", command_list, "list [BENCHMARK|SUITE]",
     "Show the benchmarks and suites, one benchmark's keys, or one suite's lines.\n"},
    {"doctor", command_doctor, "doctor [--hostfile FILE] [--launcher-args WORDS]",
     "Show what this machine offers, what is missing, and how to get it.\n"},
    {"explain", command_explain, "explain DIR",
     "Show a stored run's verdict, where each case's time went, and why figures are low.\n"},
    {"plot", command_plot, "plot DIR ... [BENCHMARK ...] [key=value ...] [options]",
     "Make a stored run's summary, figures and report again, or overlay several runs.\n"
     "    key=value selects cases. x=KEY or x=run sets the x axis, series=KEYS the curves,\n"
     "    and y= the y axis: rate, seconds, percent_of_peak, speedup, efficiency or a metric.\n"
     "    --style STYLE          screen, acm-column, acm-page, ieee-column, ieee-page or slide\n"
     "    --label TEXT           a run's name, once for each run (default: its folder's name)\n"
     "    --rename OLD=NEW       another name for a curve or a bar, as often as needed\n"
     "    --title TEXT           the heading of each benchmark's main figure\n"
     "    --xrange MIN:MAX, --yrange MIN:MAX   its axes, such as 4K:1M, 0:40GB/s or 1us:1ms\n"
     "    --xscale SCALE, --yscale SCALE       linear or log\n"
     "    --out DIR              where to write (default: the run's folder; results/plot for\n"
     "                           an overlay or a selection)\n"},
    {"export", command_export, "export DIR ... --format FORMAT [options]",
     "Print a stored run as csv, json, osu, bencher, github or latex. The format\n"
     "    artifact writes a folder from which others can repeat the run.\n"
     "    latex takes up to four runs, and sets them side by side.\n"
     "    --label TEXT           for latex: a run's name, once for each run\n"
     "    --figures DIR          for latex: the folder that `plot` wrote (default: the run's)\n"
     "    --anonymous            leave out host names, user names and paths\n"
     "    --out DIR              the artifact's folder (default: artifact)\n"},
    {"compare", command_compare, "compare BASE NEW [options]",
     "Say of each case whether it is faster, the same, slower or undecided.\n"
     "    --format FORMAT        table, json, markdown or junit\n"
     "    --metric METRIC        seconds, or percent_of_peak to compare unlike machines\n"
     "    --threshold PERCENT    the smallest slowdown that fails (default: 5)\n"
     "    --tolerance PERCENT    a case is undecided if it may be this much slower (default: "
     "20)\n"},
    {"history", command_history, "history DIR ... [--format FORMAT] [--out DIR]",
     "Find where each case's time stepped in a series of runs. Exit with 1 if one is still "
     "slower.\n"
     "    --format FORMAT        table, json or markdown\n"
     "    --out DIR              also draw the steps into this folder\n"},
    {"submit", command_submit,
     "submit SUITE|FILE|BENCHMARK [key=value ...] --scheduler slurm|pbs|flux [options]",
     "Write a job script, and hand it to the scheduler.\n"
     "    --nodes LIST           submit one job for each count of nodes (default: 1)\n"
     "    --cores N              ask for this many cores on each node\n"
     "    --exclusive            ask for whole nodes\n"
     "    --time TIME            such as 30m, 1:30:00 or 1-12:00:00 (default: an estimate)\n"
     "    --partition NAME, --account NAME\n"
     "    --module NAME          load a module; may be given several times\n"
     "    --directive TEXT       add a line for the scheduler; may be given several times\n"
     "    --mpiexec WORDS        the launcher, or a template such as 'aprun -n {ranks}'\n"
     "    --launcher-args WORDS  more arguments for the launcher\n"
     "    --site FILE            read any of the above from lines of key = value\n"
     "    --out DIR              the run's folder\n"
     "    --dry-run              print the script, and submit nothing\n"
     "    --tag NAME=VALUE       as for run\n"
     "    --wait                 wait for the job, and exit with the run's status\n"},
    {"network", command_network, "network NAME [failed=PARTS] [--json] [--draw DIR]",
     "Describe a network: crossbar:N, torus:XxYxZ, hypercube:D, threequads:N,\n"
     "    fattree:LEAVESxNODESxSPINES or dragonfly:GROUPSxROUTERSxNODES[xCABLES].\n"
     "    failed=switch2+node5+node0-node1 removes that switch, that node and that link.\n"},
    {"import", command_import, "import FILE ... [key=value ...] [options]",
     "Store the output of OSU, Intel MPI Benchmarks or nccl-tests, or a CSV file, as a run.\n"
     "    Files with the same cases count as launches. key=value adds what they lack: ranks=64\n"
     "    --date DATE            when it was measured, as 2026-03-14 (default: what the files "
     "say)\n"
     "    --tag NAME=VALUE       a note that is stored with the run; may be repeated\n"
     "    --out DIR              the run's folder (default: a new one under results/)\n"},
    {"gateway", command_gateway, "gateway NEAR_PROGRAM FAR_PROGRAM [key=value ...] [options]",
     "Forward between two libintercube programs that have no route to each other.\n"
     "    near=tcp far=shm       each side's transport: shm, tcp, fabric or fabric:PROVIDER\n"
     "    near_interface=NAME    the interface or address of that side; also far_interface\n"
     "    piece=BYTES            the most that is forwarded at once (default: chosen)\n"
     "    deadline=TIME          end after this long (default: at a signal)\n"
     "    --folder DIR, --run NAME  as the programs' INTERCUBE_FOLDER and INTERCUBE_RUN\n"},
    {"inspect", command_inspect, NULL, NULL},
    {"wrap", command_wrap, NULL, NULL},
    {"worker", command_worker, NULL, NULL},
    {"testbed", command_testbed, NULL, NULL},
    {NULL, NULL, NULL, NULL},
};

static void print_help(FILE *out, const struct command *only)
{
    if (only == NULL)
        fputs("headroom: how close to the machine's limit does a workload run, and which limit is "
              "it?\n\nUsage:\n",
              out);
    for (const struct command *command = COMMANDS; command->name != NULL; command++) {
        if (command->usage != NULL && (only == NULL || only == command))
            fprintf(out, "  headroom %s\n    %s\n", command->usage, command->help);
    }
    if (only == NULL)
        fputs("  headroom --help | --version\n\n"
              "Start with: headroom run quick\n"
              "The exit status is 0 if all is well; 1 if a case failed, regressed or missed its\n"
              "floor, or if every case was skipped; 2 for bad usage or input; 3 if a comparison\n"
              "could not decide; and 128 + n after signal n.\n",
              out);
}

static bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static int dispatch(const struct catalog *catalog, int count, char **arguments)
{
    if (count < 2 || asks_for_help(arguments[1]) || strcmp(arguments[1], "help") == 0) {
        print_help(count < 2 ? stderr : stdout, NULL);
        return count < 2 ? EXIT_USAGE : EXIT_FINE;
    }
    if (strcmp(arguments[1], "--version") == 0) {
        printf("headroom %s\n", build_version());
        return EXIT_FINE;
    }
    struct suggestion suggestion = {.typed = arguments[1]};
    for (const struct command *command = COMMANDS; command->name != NULL; command++) {
        if (command->usage != NULL)
            suggestion_offer(&suggestion, command->name);
        if (strcmp(command->name, arguments[1]) != 0)
            continue;
        for (int i = 2; i < options_end(count, arguments) && command->usage != NULL; i++) {
            if (asks_for_help(arguments[i])) {
                print_help(stdout, command);
                return EXIT_FINE;
            }
        }
        return command->run(catalog, count - 1, arguments + 1);
    }
    if (catalog_benchmark(catalog, arguments[1]) || catalog_suite(catalog, arguments[1]))
        return complain(EXIT_USAGE, "'%s' is not a command: try `headroom run %s`", arguments[1],
                        arguments[1]);
    return complain(EXIT_USAGE, "unknown command '%s'; the nearest is '%s'", arguments[1],
                    suggestion.nearest);
}

int harness_main(const struct catalog *catalog, int count, char **arguments)
{
    /* If one of the three were closed, a run's file would get its number and everything printed. */
    for (int standard = 0; standard <= STDERR_FILENO; standard++) {
        if (fcntl(standard, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return EXIT_FAILED;
    }
    /* hwloc's gl plug-in, here and inside MPI, dials ten X displays whenever it loads. */
    setenv("HWLOC_PLUGINS_BLACKLIST", "hwloc_gl", 0);
    struct catalog with_room = catalog_open(catalog);
    const int status = dispatch(&with_room, count, arguments);
    catalog_close(&with_room);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_FINE)
        return complain(EXIT_FAILED, "cannot write to standard output");
    return status;
}
