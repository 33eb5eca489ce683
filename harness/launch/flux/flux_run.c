#include "harness/launch/flux/flux_run.h"

#include "common/numbers.h"
#include "common/text.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int by_value(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* The ranks of the hosts' brokers, ascending. Flux numbers a job's nodes in that order. */
static int *sorted_brokers(struct arena *arena, struct hosts hosts)
{
    int *const ranks = arena_allocate(arena, hosts.count, sizeof *ranks);
    for (int64_t i = 0; i < hosts.count; i++)
        ranks[i] = hosts.items[i].broker.rank;
    qsort(ranks, (size_t)hosts.count, sizeof *ranks, by_value);
    return ranks;
}

/* Such as 0-3,7. */
static const char *id_set(struct arena *arena, const int *ids, int count)
{
    struct texts ranges = {0};
    for (int first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ids[last + 1] == ids[last] + 1)
            last++;
        texts_add(arena, &ranges, last > first ? "%d-%d" : "%d", ids[first], ids[last]);
    }
    return texts_join(arena, ranges, ",");
}

/* Each block [node, nodes, ranks, 1] gives the next ranks to a row of nodes, as many to each. */
static const char *task_map(struct arena *arena, struct hosts hosts, const int *brokers)
{
    struct texts blocks = {0};
    for (int first = 0, nodes = 1; first < hosts.count; first += nodes) {
        const struct host *const row = &hosts.items[first];
        const int *const node =
            bsearch(&row->broker.rank, brokers, (size_t)hosts.count, sizeof *brokers, by_value);
        nodes = 1;
        while (first + nodes < hosts.count && node + nodes < brokers + hosts.count &&
               row[nodes].broker.rank == node[nodes] && row[nodes].slots == row->slots)
            nodes++;
        texts_add(arena, &blocks, "[%d,%d,%d,1]", (int)(node - brokers), nodes, (int)row->slots);
    }
    return arena_format(arena, "[%s]", texts_join(arena, blocks, ","));
}

/* A job that has its nodes to itself takes all their cores and GPUs. Only --tasks-per-node can put
 * more ranks on a node than it has cores. */
static bool add_whole_nodes(struct arena *arena, struct texts *words,
                            const struct host_layout *layout, struct error *error)
{
    APPEND(arena, words, "--exclusive");
    if (!layout->launcher_binds)
        APPEND(arena, words, "--setopt=cpu-affinity=on");
    if (layout->max_ranks_per_host * layout->hosts.count == layout->ranks) {
        texts_add(arena, words, "--tasks-per-node=%d", layout->max_ranks_per_host);
        return true;
    }
    texts_add(arena, words, "--ntasks=%d", layout->ranks);
    FOR_EACH (const struct host, host, layout->hosts) {
        if (divide_up(layout->ranks, layout->hosts.count) > host->broker.cores)
            return FAIL(error,
                        "Flux puts more ranks than cores on a node only if all nodes get as many: "
                        "use a multiple of %d ranks",
                        (int)layout->hosts.count);
    }
    return true;
}

/* Flux never gives one core to two jobs, so the jobs on a node ask for equal parts of it. Their
 * workers are left on all of the instance's cores there, and bind themselves as one team. */
static bool add_part_of_node(struct arena *arena, struct texts *words,
                             const struct host_layout *layout, struct error *error)
{
    const struct host *const host = &layout->hosts.items[0];
    texts_add(arena, words, "--cores=%d", host->broker.cores / layout->commands_on_host);
    texts_add(arena, words, "--tasks-per-node=%d", layout->ranks);
    if (!layout->launcher_binds)
        APPEND(arena, words, "--setopt=cpu-affinity=off");
    return host->broker.cores >= layout->commands_on_host ||
           FAIL(error, "Flux needs a core for each of the %d jobs on %s, which has %d",
                layout->commands_on_host, host->name, host->broker.cores);
}

static bool add_flux_hosts(struct arena *arena, struct texts *words,
                           const struct host_layout *layout, struct error *error)
{
    FOR_EACH (const struct host, host, layout->hosts) {
        if (host->broker.cores == 0)
            return FAIL(error, "%s is not among the nodes that are up in this Flux instance",
                        host->name);
    }
    const int nodes = (int)layout->hosts.count;
    const int *const brokers = sorted_brokers(arena, layout->hosts);
    /* By default, Flux ends a job 30 s after its first rank, even if that one ended well. */
    texts_extend(arena, words, TEXTS("--setopt=exit-on-error", "--setopt=exit-timeout=none"));
    if (!layout->launcher_binds) /* a plug-in of many sites, which would bind each rank */
        APPEND(arena, words, "--setopt=mpibind=off");
    texts_add(arena, words, "--requires=rank:%s", id_set(arena, brokers, nodes));
    texts_add(arena, words, "--taskmap=manual:%s", task_map(arena, layout->hosts, brokers));
    texts_add(arena, words, "--nodes=%d", nodes);
    return layout->commands_on_host > 1 ? add_part_of_node(arena, words, layout, error)
                                        : add_whole_nodes(arena, words, layout, error);
}

const struct launcher_kind FLUX_LAUNCHER = {.add_hosts = add_flux_hosts};

/* mpiexec is no candidate: it would start ranks on nodes that Flux has given to other jobs. Open
 * MPI 5 speaks only PMIx, which a plug-in adds to Flux. */
struct texts flux_candidate(struct arena *arena, int candidate)
{
#ifdef OPEN_MPI
    static const char *const INTERFACES[] = {NULL, "--setopt=pmi=pmix"};
#else
    static const char *const INTERFACES[] = {NULL};
#endif
    struct texts words = {0};
    if (candidate < (int)COUNT_OF(INTERFACES))
        texts_extend(arena, &words, TEXTS("flux", "run", INTERFACES[candidate]));
    return words;
}

bool flux_is_launcher(struct texts words)
{
    return words.count > 1 && strcmp(basename(words.items[0]), "flux") == 0 &&
           strcmp(words.items[1], "run") == 0;
}

/* The option comes first, since a template may go on with a command. It replaces the user's. */
struct texts flux_name_job(struct arena *arena, struct texts *words, const char *folder, int job)
{
    const char *const name = arena_format(arena, "headroom-%016" PRIx64 "-%d",
                                          text_hash(folder, (uint64_t)getpid()), job);
    struct texts named = {0};
    texts_extend(arena, &named, (struct texts){.items = words->items, .count = 2});
    texts_add(arena, &named, "--job-name=%s", name);
    for (int64_t i = 2; i < words->count; i++) {
        if (strcmp(words->items[i], "--job-name") == 0)
            i++;
        else if (strncmp(words->items[i], "--job-name=", strlen("--job-name=")) != 0)
            APPEND(arena, &named, words->items[i]);
    }
    *words = named;
    struct texts cancel = {0};
    texts_extend(arena, &cancel, TEXTS(words->items[0], "pkill", "--wait", name));
    return cancel;
}

bool flux_keeps_words(struct texts words, struct error *error)
{
    FOR_EACH_POINTER (const char, word, words) {
        if (strstr(word, "{{") != NULL)
            return FAIL(error, "Flux would take the {{ in '%.80s' for a template", word);
    }
    return true;
}
