/* Where a run was made, and how to make it again. */
#include "harness/output/report/report.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/records/rerun.h"

#define MAX_SHOWN_RANKS 16

static const char *binding_text(struct arena *arena, struct rank_bindings ranks)
{
    struct texts parts = {0};
    for (int64_t i = 0; i < ranks.count && i < MAX_SHOWN_RANKS; i++)
        texts_add(arena, &parts, "%s:%s", text_or_empty(ranks.items[i].host),
                  text_or_empty(ranks.items[i].cpus));
    if (ranks.count > MAX_SHOWN_RANKS)
        texts_add(arena, &parts, "and %lld more", (long long)ranks.count - MAX_SHOWN_RANKS);
    return texts_join(arena, parts, ", ");
}

static const char *settings_text(struct arena *arena, struct named_texts environment)
{
    struct texts lines = {0};
    FOR_EACH (const struct named_text, variable, environment)
        texts_add(arena, &lines, "%s=%s", variable->name, text_or_empty(variable->text));
    return lines.count > 0 ? texts_join(arena, lines, "\n")
                           : "no variable of MPI, UCX, libfabric or OpenMP was set";
}

void report_print_machine(struct html html, const struct summary *summary)
{
    const struct run *const run = &summary->run;
    if (summary->label != NULL)
        html_print_element(html, "h3", summary->label);
    if (run->imported.count > 0) {
        fputs("<p>These results were imported, and their machine is not known.</p>", html.out);
        return;
    }
    const struct node_topology node = run_topology(run);
    const struct named_text facts[] = {
        {"started", run->started},
        {"host", run->host},
        {"job", run->job_id},
        {"kernel", run->kernel},
        {"governor", run->governor},
        {"MPI", run->mpi_library},
        {"modules", run->modules},
        {"headroom's compiler", run->build.compiler},
        {"headroom's flags", run->build.flags},
        {"headroom", run->build.version},
        {"commit", run->build.commit},
        {"processor", node.cpu},
        {"topology",
         arena_format(
             html.arena,
             "nodes: %d; in each, packages: %d, NUMA nodes: %d, cores: %d, hardware threads: %d",
             run_node_count(run), node.packages, node.numa_nodes, node.cores, node.processors)},
        {"caches", arena_format(html.arena, "L1 %s, L2 %s, last level %s in all",
                                format_bytes((double)node.l1_bytes).text,
                                format_bytes((double)node.l2_bytes).text,
                                format_bytes((double)node.last_cache_bytes).text)}};
    fputs("<table class=\"facts\">\n", html.out);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        html_print_fact(html, facts[i].name, facts[i].text);
    for (int64_t i = 0; i < run->bindings.count; i++)
        html_print_fact(html, i == 0 ? "ranks' CPUs" : "",
                        binding_text(html.arena, run->bindings.items[i].ranks));
    html_print_fact(html, "launcher", texts_join(html.arena, run->launcher, " "));
    html_print_fact(html, "settings", settings_text(html.arena, run->environment));
    html_print_after(html, "</table>\n<p>To repeat the run:</p>\n<pre>",
                     rerun_command(html.arena, run));
    fputs("</pre>\n", html.out);
}
