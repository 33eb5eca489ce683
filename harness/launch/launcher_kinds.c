/* Hosts go to the launcher in a file, since one argument holds at most 128 KiB. */
#include "harness/launch/launcher_kinds.h"

#include "common/numbers.h"
#include "common/process.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_SECONDS 20
#define SINGLE_NODE_VNI "--single-node-vni"

static bool is_even(const struct host_layout *layout)
{
    return layout->max_ranks_per_host * layout->hosts.count == layout->ranks;
}

static void print_option(FILE *out, const char *name, const char *value)
{
    if (value != NULL)
        fprintf(out, " %s=%s", name, value);
}

static void print_name(FILE *out, const struct host_layout *layout, const struct host *host)
{
    (void)layout;
    fprintf(out, "%s\n", host->name);
}

static void print_hydra_host(FILE *out, const struct host_layout *layout, const struct host *host)
{
    fprintf(out, "%s:%d", host->name, (int)host->slots);
    print_option(out, "user", host->options.user);
    print_option(out, "ifhn", host->options.ifhn);
    if (layout->launcher_binds)
        print_option(out, "binding", host->options.binding);
    fputc('\n', out);
}

static void print_open_mpi_host(FILE *out, const struct host_layout *layout,
                                const struct host *host)
{
    (void)layout;
    if (host->options.user != NULL)
        fprintf(out, "%s@", host->options.user);
    fprintf(out, "%s slots=%d", host->name, (int)host->slots);
    print_option(out, "port", host->options.port);
    fputc('\n', out);
}

/* Where the hosts' counts differ, Slurm wants a host for each rank, which `host*count` gives it. */
static void print_srun_host(FILE *out, const struct host_layout *layout, const struct host *host)
{
    fprintf(out, is_even(layout) ? "%s\n" : "%s*%d\n", host->name, (int)host->slots);
}

static bool has_option(struct texts words, const char *start)
{
    FOR_EACH_POINTER (const char, word, words) {
        if (strncmp(word, start, strlen(start)) == 0)
            return true;
    }
    return false;
}

/* A step that names no GPUs repeats the job's request, such as 8 in all or 1 for each task, which
 * does not fit other numbers of nodes and ranks. So it takes those of its nodes. A job that gave
 * each task its own keeps doing so, since a program may rely on that. The user's own options come
 * first. */
static void add_srun_gpus(struct arena *arena, struct texts *words,
                          const struct host_layout *layout)
{
    const struct slurm_grant *const grant = layout->slurm;
    if (grant->gpus == 0 || has_option(*words, "--gpus") || has_option(*words, "-G") ||
        has_option(*words, "--gres=") || texts_find(*words, "--gres") >= 0 ||
        has_option(*words, "--tres-per-task"))
        return;
    texts_add(arena, words, "--gres=gpu:%d", grant->gpus);
    if (!grant->shares_out_gpus || layout->deals_gpus || has_option(*words, "--gpu-bind") ||
        has_option(*words, "--tres-bind"))
        return;
    const int ranks = layout->max_ranks_per_host;
    const int each = (int)smaller(grant->gpus_per_task, grant->gpus / ranks);
    if (each > 0)
        texts_add(arena, words, "--gpu-bind=per_task:%d", each);
    else
        texts_add(arena, words, "--gpu-bind=single:%d", (int)divide_up(ranks, grant->gpus));
}

/* On Slingshot, a step of one node can use no card without a VNI, and two steps reach each other
 * only through the job's. The option replaces the variable, so it repeats it. */
static void add_srun_network(struct arena *arena, struct texts *words,
                             const struct host_layout *layout)
{
    struct texts asked = {0};
    if (layout->slurm->offers_single_node_vni && layout->hosts.count == 1)
        APPEND(arena, &asked, "single_node_vni");
    if (layout->slurm->offers_job_vni && layout->has_other_jobs)
        APPEND(arena, &asked, "job_vni");
    if (asked.count == 0 || has_option(*words, "--network"))
        return;
    const char *const inherited = getenv("SLURM_NETWORK");
    if (inherited != NULL && *inherited != '\0')
        APPEND(arena, &asked, inherited);
    texts_add(arena, words, "--network=%s", texts_join(arena, asked, ","));
}

/* Steps overlap, since the jobs of one case may share a node. Each gets whole nodes, on which the
 * workers bind themselves. */
static bool add_srun_hosts(struct arena *arena, struct texts *words,
                           const struct host_layout *layout, struct error *error)
{
    (void)error;
    add_srun_gpus(arena, words, layout);
    add_srun_network(arena, words, layout);
    texts_extend(arena, words, TEXTS("--overlap", "--whole", "--overcommit"));
    if (!layout->launcher_binds)
        APPEND(arena, words, "--cpu-bind=none");
    texts_extend(arena, words, TEXTS("--kill-on-bad-exit", "--nodelist", layout->host_file));
    texts_add(arena, words, "--distribution=%s", is_even(layout) ? "block" : "arbitrary");
    if (is_even(layout)) {
        texts_add(arena, words, "--nodes=%d", (int)layout->hosts.count);
        texts_add(arena, words, "--ntasks-per-node=%d", layout->max_ranks_per_host);
    }
    return true;
}

/* PALS fills each host with --ppn ranks in turn, so only the last may have fewer. */
static bool add_pals_hosts(struct arena *arena, struct texts *words,
                           const struct host_layout *layout, struct error *error)
{
    const int nodes = (int)layout->hosts.count;
    for (int i = 0; i + 1 < nodes; i++) {
        if (layout->hosts.items[i].slots != layout->max_ranks_per_host)
            return FAIL(error,
                        "PALS cannot spread %d ranks evenly over %d nodes: use a multiple of %d",
                        layout->ranks, nodes, nodes);
    }
    texts_extend(arena, words, TEXTS("--hostfile", layout->host_file, "--ppn"));
    texts_add(arena, words, "%d", layout->max_ranks_per_host);
    if (!layout->launcher_binds)
        texts_extend(arena, words, TEXTS("--cpu-bind", "none"));
    return true;
}

static bool add_pals_vni_hosts(struct arena *arena, struct texts *words,
                               const struct host_layout *layout, struct error *error)
{
    if (layout->has_other_jobs && layout->hosts.count == 1 && !has_option(*words, "--no-vni"))
        APPEND(arena, words, SINGLE_NODE_VNI);
    return add_pals_hosts(arena, words, layout, error);
}

/* Returns the names, with their counts or without, joined by commas. */
static const char *host_list(struct arena *arena, const struct host_layout *layout, bool with_ranks)
{
    struct texts names = {0};
    FOR_EACH (const struct host, host, layout->hosts)
        texts_add(arena, &names, with_ranks ? "%s:%d" : "%s", host->name, (int)host->slots);
    return texts_join(arena, names, ",");
}

/* An unknown launcher is probably a wrapper around MPICH's or Open MPI's, and both take this. */
static bool add_common_hosts(struct arena *arena, struct texts *words,
                             const struct host_layout *layout, struct error *error)
{
    (void)error;
    texts_extend(arena, words, TEXTS("-host", host_list(arena, layout, true)));
    return true;
}

/* The next {name} that no $ comes before, or NULL. */
static const char *find_placeholder(const char *word, const char *from)
{
    for (const char *opening = strchr(from, '{'); opening != NULL;
         opening = strchr(opening + 1, '{')) {
        const size_t length = strspn(opening + 1, "abcdefghijklmnopqrstuvwxyz_");
        if (length > 0 && opening[length + 1] == '}' && (opening == word || opening[-1] != '$'))
            return opening;
    }
    return NULL;
}

/* NULL if the word has a {name} that is not among the values. */
static const char *fill_word(struct arena *arena, const char *word, struct named_texts values,
                             struct error *error)
{
    const char *filled = "";
    const char *rest = word;
    for (const char *opening = find_placeholder(word, rest); opening != NULL;
         opening = find_placeholder(word, rest)) {
        const char *const name =
            arena_format(arena, "%.*s", (int)strcspn(opening + 1, "}"), opening + 1);
        const char *const value = named_text(values, name);
        if (value == NULL) {
            error_set(error,
                      "the launcher's template has {%.31s}, and may have only {ranks}, {nodes}, "
                      "{ranks_per_node}, {threads}, {hosts} and {hostfile}",
                      name);
            return NULL;
        }
        filled = arena_format(arena, "%s%.*s%s", filled, (int)(opening - rest), rest, value);
        rest = strchr(opening, '}') + 1;
    }
    return arena_format(arena, "%s%s", filled, rest);
}

/* The words become a new list, so any copy of the old one keeps its placeholders. */
static bool fill_template(struct arena *arena, struct texts *words,
                          const struct host_layout *layout, struct error *error)
{
    struct named_text items[] = {
        {"ranks", arena_format(arena, "%d", layout->ranks)},
        {"nodes", arena_format(arena, "%d", (int)layout->hosts.count)},
        {"ranks_per_node", arena_format(arena, "%d", layout->max_ranks_per_host)},
        {"threads", arena_format(arena, "%d", layout->threads)},
        {"hosts", host_list(arena, layout, false)},
        {"hostfile", layout->host_file}};
    const struct named_texts values = {.items = items, .count = COUNT_OF(items)};
    struct texts filled = {0};
    FOR_EACH_POINTER (const char, word, *words) {
        const char *const text = filled.count > 0 ? fill_word(arena, word, values, error) : word;
        if (text == NULL)
            return false;
        APPEND(arena, &filled, text);
    }
    *words = filled;
    return true;
}

const struct launcher_kind SRUN_LAUNCHER = {NULL, print_srun_host, .add_hosts = add_srun_hosts};
const struct launcher_kind TEMPLATE_LAUNCHER = {NULL, print_name, .add_hosts = fill_template};
const struct launcher_kind PALS_VNI_LAUNCHER = {NULL, print_name, .add_hosts = add_pals_vni_hosts};
static const struct launcher_kind UNKNOWN_LAUNCHER = {NULL, print_name,
                                                      .add_hosts = add_common_hosts};
static const struct launcher_kind BY_VERSION[] = {
    {"Intel(R) MPI", print_hydra_host, .file_option = "-machinefile"},
    {"HYDRA build details", print_hydra_host, .file_option = "-f"},
    {"(OpenRTE)", print_open_mpi_host, .file_option = "--hostfile"},  /* Open MPI 4 */
    {"(Open MPI)", print_open_mpi_host, .file_option = "--hostfile"}, /* Open MPI 5 */
    {"mpiexec version ", print_name, .add_hosts = add_pals_hosts},
};

static const char *answer_to(struct arena *arena, struct texts words, const char *option)
{
    struct texts question = {.items = words.items, .count = words.count};
    APPEND(arena, &question, option);
    return arena_adopt(arena, process_capture(question, NULL, VERSION_SECONDS, &(int){0}));
}

const struct launcher_kind *launcher_kind_of(struct arena *arena, struct texts words, bool may_ask)
{
    for (int64_t i = 1; i < words.count; i++) {
        if (find_placeholder(words.items[i], words.items[i]) != NULL)
            return &TEMPLATE_LAUNCHER;
    }
    if (strcmp(basename(words.items[0]), "srun") == 0)
        return &SRUN_LAUNCHER;
    if (!may_ask)
        return &UNKNOWN_LAUNCHER;
    const char *const answer = answer_to(arena, words, "--version");
    for (size_t i = 0; i < COUNT_OF(BY_VERSION); i++) {
        if (strstr(answer, BY_VERSION[i].version_text) == NULL)
            continue;
        const bool has_vni = BY_VERSION[i].add_hosts == add_pals_hosts &&
                             strstr(answer_to(arena, words, "--help"), SINGLE_NODE_VNI) != NULL;
        return has_vni ? &PALS_VNI_LAUNCHER : &BY_VERSION[i];
    }
    return &UNKNOWN_LAUNCHER;
}

bool launcher_template_names_hosts(struct texts words)
{
    FOR_EACH_POINTER (const char, word, words) {
        if (strstr(word, "{hosts}") != NULL || strstr(word, "{hostfile}") != NULL)
            return true;
    }
    return false;
}
