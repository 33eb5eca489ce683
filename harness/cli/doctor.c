/* `headroom doctor`: tries each thing that a run depends on. */
#include "harness/cli/commands.h"

#include "common/build.h"
#include "common/clock.h"
#include "common/device.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/quantity.h"
#include "common/signals.h"
#include "harness/launch/survey.h"
#include "harness/machine/resource_limits.h"
#include "harness/measure/counters.h"
#include "harness/measure/mpi_paths.h"
#include "harness/output/overall.h"
#include "harness/records/summary.h"

#include <stdarg.h>
#include <stdlib.h>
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

static void list_cards(const json_t *cards)
{
    size_t index = 0;
    const json_t *card = NULL;
    json_array_foreach (cards, index, card) {
        if (!entry_is(card, "kind", "loopback"))
            say("ok", "card", "%s (%s): %s", entry_text(card, "name"), entry_text(card, "kind"),
                entry_is_set(card, "rate")
                    ? format_rate(8 * entry_number(card, "rate"), "bit/s").text
                    : "states no rate");
    }
}

static void check_node_kind(const json_t *kind, enum simd simd)
{
    const json_t *const machine = entry_get(kind, "topology");
    const json_t *const hosts = entry_get(kind, "hosts");
    say("ok", "nodes", "%zu like %s", json_array_size(hosts),
        json_string_value(json_array_get(hosts, 0)));
    say("ok", "processor", "%s: %.0f cores allowed (CPUs %s), %.0f NUMA nodes, vectors: %s",
        entry_text(machine, "cpu"), entry_number(machine, "cores"), entry_text(machine, "allowed"),
        entry_number(machine, "numa_nodes"), simd_name(simd));
    say("ok", "caches", "L1 %s, L2 %s, last level %s in all",
        format_bytes(entry_number(machine, "l1_bytes")).text,
        format_bytes(entry_number(machine, "l2_bytes")).text,
        format_bytes(entry_number(machine, "last_cache_bytes")).text);
    list_cards(entry_get(kind, "cards"));
    if (entry_number(kind, "usable_cores") < entry_number(machine, "cores"))
        say("note", "cgroup", "its CPU quota sets the default number of ranks to %g",
            entry_number(kind, "usable_cores"));
    const char *const governor = entry_text(kind, "governor");
    if (*governor != '\0' && strcmp(governor, "performance") != 0)
        say("note", "governor",
            "%s; results are steadier after `cpupower frequency-set -g performance`", governor);
    if (strstr(entry_text(kind, "huge_pages"), "[never]") != NULL)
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
    if (fabric_transport.works(NULL, &error))
        say("ok", "libfabric", "has a provider for transport=fabric");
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
        (char *[]){"gnuplot", "-e", "set terminal svg; set terminal pngcairo", NULL}, NULL, NULL};
    struct error error;
    int status = 0;
    if (process_run(&command, LAUNCH_SECONDS, &status, &error))
        say("ok", "gnuplot", "draws SVG and PNG");
    else
        say("missing", "gnuplot",
            "%s; install gnuplot-nox, or use `headroom plot` on another machine", error.text);
}

static void check_mpi_paths(const json_t *paths)
{
    const json_t *const within = entry_get(paths, "within_node");
    char *const text = overall_mpi_paths(paths);
    if (*text != '\0')
        say(within != NULL && mpi_path_is_tcp(within) ? "note" : "ok", "MPI path", "%s", text);
    free(text);
}

static bool check_launcher(struct launcher *launcher)
{
    const char *const folder =
        launcher_reaches_other_hosts(launcher) || access(".", W_OK) == 0 ? "." : P_tmpdir;
    struct error error;
    json_t *paths = NULL;
    const bool works = survey_nodes(launcher, folder, &paths, &error);
    if (works)
        say("ok", "launcher", "%s starts one world of %d ranks",
            json_string_value(json_array_get(launcher->words, 0)),
            launcher->site.nodes > 1 ? launcher->site.nodes : 2);
    else if (signals_pending() == 0)
        say("PROBLEM", "launcher", "%s", error.text);
    check_mpi_paths(paths);
    json_decref(paths);
    return works;
}

int command_doctor(const struct catalog *catalog, int count, char **arguments)
{
    (void)catalog;
    const char *options[OPTION_COUNT] = {NULL};
    struct error error;
    struct launcher launcher = {0};
    enum simd simd;
    int first = 0;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !(first == count || FAIL(&error, "doctor does not take '%s'", arguments[first])) ||
        !simd_select(&simd, &error) ||
        !launcher_open(&launcher, options[HOSTFILE], options[LAUNCHER_ARGUMENTS], &error)) {
        launcher_close(&launcher);
        return complain(EXIT_USAGE, "%s", error.text);
    }

    json_t *const library = build_mpi_library();
    say("ok", "MPI", "%s", json_string_value(library));
    json_decref(library);
    const bool launches = check_launcher(&launcher);
    for (size_t i = 0; i < json_array_size(launcher.node_kinds); i++)
        check_node_kind(json_array_get(launcher.node_kinds, i), simd);
    const struct resource_limits limits = resource_limits_read("");
    say("ok", "memory", "%s has %s available here", limits.memory_source,
        format_bytes(limits.memory_bytes).text);
    check_gnuplot();
    check_counters();
    check_fabric();
    check_devices();
    launcher_close(&launcher);
    if (signals_pending() != 0)
        return EXIT_SIGNAL + signals_pending();
    return launches ? EXIT_FINE : EXIT_FAILED;
}
