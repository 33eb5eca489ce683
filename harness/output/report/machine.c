/* Where a run was made, and how to make it again. */
#include "harness/output/report/sections.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/output/report/html.h"
#include "harness/records/rerun.h"
#include "harness/records/summary.h"

#include <stdlib.h>

#define MAX_SHOWN_RANKS 16

static char *binding_text(const json_t *ranks)
{
    json_t *const parts = json_array();
    for (size_t i = 0; i < json_array_size(ranks) && i < MAX_SHOWN_RANKS; i++)
        json_array_append_new(parts,
                              json_sprintf("%s:%s", entry_text(json_array_get(ranks, i), "host"),
                                           entry_text(json_array_get(ranks, i), "cpus")));
    if (json_array_size(ranks) > MAX_SHOWN_RANKS)
        json_array_append_new(
            parts, json_sprintf("and %zu more", json_array_size(ranks) - MAX_SHOWN_RANKS));
    char *const text = text_join(parts, ", ");
    json_decref(parts);
    return text;
}

static char *settings_text(json_t *environment)
{
    json_t *const lines = json_array();
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (environment, name, value)
        json_array_append_new(
            lines,
            json_sprintf("%s=%s", name, json_is_string(value) ? json_string_value(value) : ""));
    char *const text = json_array_size(lines) > 0
                           ? text_join(lines, "\n")
                           : text_format("no variable of MPI, UCX, libfabric or OpenMP was set");
    json_decref(lines);
    return text;
}

void report_print_machine(FILE *out, const json_t *run)
{
    static const char *const FACTS[][2] = {
        {"started", "started"},     {"host", "host"},
        {"job", "job_id"},          {"kernel", "kernel"},
        {"governor", "governor"},   {"MPI", "mpi_library"},
        {"modules", "modules"},     {"compiler", "build.compiler"},
        {"flags", "build.flags"},   {"headroom", "build.version"},
        {"commit", "build.commit"}, {"processor", "topology.cpu"}};
    if (entry_is_set(run, "run"))
        html_print_element(out, "h3", entry_text(run, "run"));
    if (entry_is_set(run, "imported")) {
        html_print_element(out, "p",
                           "These results were imported, and their machine is not known.");
        return;
    }
    fputs("<table class=\"facts\">\n", out);
    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        html_print_fact(out, FACTS[i][0], text_format("%s", entry_text(run, FACTS[i][1])));
    const json_t *const topology = entry_get(run, "topology");
    html_print_fact(
        out, "topology",
        text_format("nodes: %lld; in each, packages: %.0f, NUMA nodes: %.0f, cores: %.0f, "
                    "hardware threads: %.0f",
                    (long long)larger(1, (int64_t)json_array_size(entry_get(run, "hosts"))),
                    entry_number(topology, "packages"), entry_number(topology, "numa_nodes"),
                    entry_number(topology, "cores"), entry_number(topology, "processors")));
    html_print_fact(out, "caches",
                    text_format("L1 %s, L2 %s, last level %s in all",
                                format_bytes(entry_number(topology, "l1_bytes")).text,
                                format_bytes(entry_number(topology, "l2_bytes")).text,
                                format_bytes(entry_number(topology, "last_cache_bytes")).text));
    size_t index = 0;
    const json_t *binding = NULL;
    json_array_foreach (entry_get(run, "bindings"), index, binding)
        html_print_fact(out, index == 0 ? "ranks' CPUs" : "",
                        binding_text(entry_get(binding, "ranks")));
    html_print_fact(out, "launcher", text_join(entry_get(run, "launcher"), " "));
    html_print_fact(out, "settings", settings_text(entry_get(run, "environment")));
    char *const command = rerun_command(run);
    fputs("</table>\n<p>To repeat the run:</p>\n", out);
    html_print_element(out, "pre", command);
    fputc('\n', out);
    free(command);
}
