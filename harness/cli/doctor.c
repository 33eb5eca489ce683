/* `headroom doctor`: tries each thing that a run depends on. */
#include "harness/cli/commands.h"

#include "common/build.h"
#include "common/device.h"
#include "common/process.h"
#include "common/quantity.h"
#include "common/signals.h"
#include "common/simd.h"
#include "common/text.h"
#include "harness/launch/launch.h"
#include "harness/machine/resource_limits.h"
#include "harness/measure/counters.h"
#include "harness/output/overall.h"
#include "transports/transport.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#define LAUNCH_SECONDS 30

enum { HOSTFILE, LAUNCHER_ARGUMENTS, OPTION_COUNT };

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    [HOSTFILE] = {"hostfile", required_argument, NULL, 0},
    [LAUNCHER_ARGUMENTS] = {"launcher-args", required_argument, NULL, 0},
};

__attribute__((format(printf, 3, 4))) static void say(const char *verdict, const char *topic,
                                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%-8s %-11s ", verdict, topic);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

static void check_node_kind(const struct node_kind *kind, enum simd simd)
{
    const struct node_topology *const machine = &kind->topology;
    say("ok", "nodes", "%lld like %s", (long long)kind->hosts.count,
        kind->hosts.count > 0 ? kind->hosts.items[0] : "");
    say("ok", "processor", "%s: %d cores allowed (CPUs %s), %d NUMA nodes, vectors: %s",
        text_or_empty(machine->cpu), machine->cores, text_or_empty(machine->allowed),
        machine->numa_nodes, simd_name(simd));
    say("ok", "caches", "L1 %s, L2 %s, last level %s in all",
        format_bytes((double)machine->l1_bytes).text, format_bytes((double)machine->l2_bytes).text,
        format_bytes((double)machine->last_cache_bytes).text);
    FOR_EACH (const struct host_port, card, kind->cards) {
        if (card->kind != PORT_LOOPBACK)
            say("ok", "card", "%s (%s): %s", card->name, PORT_KIND_NAMES[card->kind],
                card->rate > 0 ? format_rate(8 * card->rate, "bit/s").text : "states no rate");
    }
    if (kind->usable_cores < machine->cores)
        say("note", "cgroup", "its CPU quota sets the default number of ranks to %d",
            kind->usable_cores);
    const char *const governor = text_or_empty(kind->governor);
    if (*governor != '\0' && strcmp(governor, "performance") != 0)
        say("note", "governor",
            "%s; results are steadier after `cpupower frequency-set -g performance`", governor);
    if (strstr(text_or_empty(kind->huge_pages), "[never]") != NULL)
        say("note", "huge pages",
            "are off, which slows large cases; set /sys/kernel/mm/transparent_hugepage/enabled to "
            "madvise");
}

static void check_counters(void)
{
    struct counters *const counters = counters_open("default", 1, true);
    for (int turn = 0; turn < counters_turns(counters); turn++) {
        counters_start(counters, turn);
        counters_stop(counters);
        counters_credit(counters, 1, 1);
    }
    for (int i = 0; i < counters_count(counters); i++) {
        struct error error;
        struct counter_result result;
        if (counters_result(counters, i, &result, &error))
            say("ok", "counter", "%s (%s)", result.name, result.domain);
        else
            say("missing", "counter", "%s will be %s: %s", result.name,
                result.is_optional ? "left out" : "null", error.text);
    }
    counters_close(counters);
}

static void check_fabric(void)
{
    struct error error;
    struct card card;
    if (fabric_try(NULL, &card, &error))
        say("ok", "libfabric", "transport=fabric takes %s on %s", card.transport, card.name);
    else
        say("missing", "libfabric", "%s", error.text);
}

static void check_devices(void)
{
    struct device_facts list[MAX_DEVICES];
    struct error error;
    const int count = device_list(list, &error);
    if (count == 0)
        say("missing", "OpenCL", "%s", error.text);
    for (const struct device_facts *it = list; it < list + count; it++)
        say(it->has_doubles ? "ok" : "note", "OpenCL", "%s (%s%s): %s%s", it->name, it->platform,
            it->is_cpu ? "; a CPU" : "", format_bytes((double)it->memory_bytes).text,
            it->has_doubles ? "" : ", but no double precision");
}

static void check_gnuplot(void)
{
    const struct command_line command = {
        .words = (char *[]){"gnuplot", "-e", "set terminal svg; set terminal pngcairo", NULL}};
    struct error error;
    int status = 0;
    if (process_run(&command, LAUNCH_SECONDS, &status, &error))
        say("ok", "gnuplot", "draws SVG and PNG");
    else
        say("missing", "gnuplot",
            "%s; install gnuplot-nox, or use `headroom plot` on another machine", error.text);
}

static void check_mpi_paths(struct arena *arena, const struct mpi_paths *paths)
{
    const char *const text = overall_mpi_paths(arena, paths);
    const bool is_slow = paths->within_node != NULL && mpi_path_is_tcp(paths->within_node);
    if (*text != '\0')
        say(is_slow ? "note" : "ok", "MPI path", "%s", text);
}

static bool check_launcher(struct arena *arena, struct launcher *launcher)
{
    const char *const folder =
        launcher_reaches_other_hosts(launcher) || access(".", W_OK) == 0 ? "." : P_tmpdir;
    struct error error;
    const struct placed *const placed = survey_nodes(arena, launcher, folder, &error);
    if (placed != NULL)
        say("ok", "launcher", "%s starts one world of %d ranks", launcher->words.items[0],
            launcher->site.nodes > 1 ? launcher->site.nodes : 2);
    else if (signals_pending() == 0)
        say("PROBLEM", "launcher", "%s", error.text);
    if (placed != NULL && placed->mpi_paths != NULL)
        check_mpi_paths(arena, placed->mpi_paths);
    return placed != NULL;
}

int command_doctor(const struct catalog *catalog, int count, char **arguments)
{
    (void)catalog;
    const char *options[OPTION_COUNT] = {NULL};
    struct error error;
    struct arena arena = {0};
    struct launcher launcher = {0};
    enum simd simd;
    int first = 0;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !(first == count || FAIL(&error, "doctor does not take '%s'", arguments[first])) ||
        !simd_select(&simd, &error) ||
        !launcher_open(&arena, &launcher, options[HOSTFILE], options[LAUNCHER_ARGUMENTS], &error)) {
        arena_release(&arena);
        return complain(EXIT_USAGE, "%s", error.text);
    }

    say("ok", "MPI", "%s", build_mpi_library(&arena));
    const bool launches = check_launcher(&arena, &launcher);
    FOR_EACH (const struct node_kind, kind, launcher.node_kinds)
        check_node_kind(kind, simd);
    const struct resource_limits limits = resource_limits_read("");
    say("ok", "memory", "%s has %s available here", limits.memory_source,
        format_bytes(limits.memory_bytes).text);
    check_gnuplot();
    check_counters();
    check_fabric();
    check_devices();
    arena_release(&arena);
    if (signals_pending() != 0)
        return EXIT_SIGNAL + signals_pending();
    return launches ? EXIT_FINE : EXIT_FAILED;
}
