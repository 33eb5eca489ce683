/* Hosts go to the launcher in a file, since one argument holds at most 128 KiB. */
#include "harness/launch/launcher_kinds.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/process.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_SECONDS 20

static int ranks_of(const json_t *host)
{
    return (int)entry_integer(host, "ranks");
}

static int host_count(const struct host_layout *layout)
{
    return (int)json_array_size(layout->hosts);
}

static bool is_even(const struct host_layout *layout)
{
    return layout->max_ranks_per_host * host_count(layout) == layout->ranks;
}

static bool add_words(json_t *words, json_t *more)
{
    json_array_extend(words, more);
    json_decref(more);
    return true;
}

static bool add_file(json_t *words, const char *option, const struct host_layout *layout)
{
    return add_words(words, json_pack("[s, o]", option, json_string_nocheck(layout->host_file)));
}

static void print_option(FILE *out, const json_t *host, const char *name)
{
    const char *const value = entry_text(entry_get(host, "options"), name);
    if (*value != '\0')
        fprintf(out, " %s=%s", name, value);
}

static void print_name(FILE *out, const struct host_layout *layout, const json_t *host)
{
    (void)layout;
    fprintf(out, "%s\n", entry_text(host, "name"));
}

static void print_hydra_host(FILE *out, const struct host_layout *layout, const json_t *host)
{
    fprintf(out, "%s:%d", entry_text(host, "name"), ranks_of(host));
    print_option(out, host, "user");
    print_option(out, host, "ifhn");
    if (layout->launcher_binds)
        print_option(out, host, "binding");
    fputc('\n', out);
}

static bool add_hydra_hosts(json_t *words, const struct host_layout *layout, struct error *error)
{
    (void)error;
    return add_file(words, "-f", layout);
}

static bool add_intel_hosts(json_t *words, const struct host_layout *layout, struct error *error)
{
    (void)error;
    return add_file(words, "-machinefile", layout);
}

static void print_open_mpi_host(FILE *out, const struct host_layout *layout, const json_t *host)
{
    (void)layout;
    const char *const user = entry_text(host, "options.user");
    fprintf(out, "%s%s%s slots=%d", user, *user != '\0' ? "@" : "", entry_text(host, "name"),
            ranks_of(host));
    print_option(out, host, "port");
    fputc('\n', out);
}

static bool add_open_mpi_hosts(json_t *words, const struct host_layout *layout, struct error *error)
{
    (void)error;
    return add_file(words, "--hostfile", layout);
}

/* Where the hosts' counts differ, Slurm wants a host for each rank, which `host*count` gives it. */
static void print_srun_host(FILE *out, const struct host_layout *layout, const json_t *host)
{
    fprintf(out, is_even(layout) ? "%s\n" : "%s*%d\n", entry_text(host, "name"), ranks_of(host));
}

/* Steps overlap, since the jobs of one case may share a node. Each gets whole nodes, on which the
 * workers bind themselves. */
static bool add_srun_hosts(json_t *words, const struct host_layout *layout, struct error *error)
{
    (void)error;
    add_words(words,
              json_pack("[s, s, s, s*, s]", "--overlap", "--whole", "--overcommit",
                        layout->launcher_binds ? NULL : "--cpu-bind=none", "--kill-on-bad-exit"));
    add_file(words, "--nodelist", layout);
    if (!is_even(layout))
        return add_words(words, json_pack("[s]", "--distribution=arbitrary"));
    return add_words(words,
                     json_pack("[s, o, o]", "--distribution=block",
                               json_sprintf("--nodes=%d", host_count(layout)),
                               json_sprintf("--ntasks-per-node=%d", layout->max_ranks_per_host)));
}

/* PALS fills each host with --ppn ranks in turn, so only the last may have fewer. */
static bool add_pals_hosts(json_t *words, const struct host_layout *layout, struct error *error)
{
    for (int i = 0; i + 1 < host_count(layout); i++) {
        if (ranks_of(json_array_get(layout->hosts, (size_t)i)) != layout->max_ranks_per_host)
            return FAIL(error,
                        "PALS cannot spread %d ranks evenly over %d nodes: use a multiple of %d",
                        layout->ranks, host_count(layout), host_count(layout));
    }
    add_file(words, "--hostfile", layout);
    add_words(words, json_pack("[s, o]", "--ppn", json_sprintf("%d", layout->max_ranks_per_host)));
    return layout->launcher_binds || add_words(words, json_pack("[s, s]", "--cpu-bind", "none"));
}

/* Returns the names, with their counts or without, joined by commas. */
static json_t *host_list(const struct host_layout *layout, bool with_ranks)
{
    json_t *const names = json_array();
    for (int i = 0; i < host_count(layout); i++) {
        const json_t *const host = json_array_get(layout->hosts, (size_t)i);
        json_array_append_new(names, json_sprintf(with_ranks ? "%s:%d" : "%s",
                                                  entry_text(host, "name"), ranks_of(host)));
    }
    char *const text = text_join(names, ",");
    json_t *const list = json_string(text);
    free(text);
    json_decref(names);
    return list;
}

/* An unknown launcher is probably a wrapper around MPICH's or Open MPI's, and both take this. */
static bool add_common_hosts(json_t *words, const struct host_layout *layout, struct error *error)
{
    (void)error;
    return add_words(words, json_pack("[s, o]", "-host", host_list(layout, true)));
}

const struct launcher_kind SRUN_LAUNCHER = {"srun", NULL, print_srun_host, add_srun_hosts};
const struct launcher_kind TEMPLATE_LAUNCHER = {"template", NULL, print_name,
                                                launcher_fill_template};
static const struct launcher_kind UNKNOWN_LAUNCHER = {"unknown", NULL, print_name,
                                                      add_common_hosts};
static const struct launcher_kind BY_VERSION[] = {
    {"Intel MPI", "Intel(R) MPI", print_hydra_host, add_intel_hosts},
    {"Hydra", "HYDRA build details", print_hydra_host, add_hydra_hosts},
    {"Open MPI 4", "(OpenRTE)", print_open_mpi_host, add_open_mpi_hosts},
    {"Open MPI 5", "(Open MPI)", print_open_mpi_host, add_open_mpi_hosts},
    {"PALS", "mpiexec version ", print_name, add_pals_hosts},
};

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

const struct launcher_kind *launcher_kind_of(const json_t *words, bool may_ask)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        if (i > 0 && find_placeholder(word, word) != NULL)
            return &TEMPLATE_LAUNCHER;
    }
    if (strcmp(basename(json_string_value(json_array_get(words, 0))), "srun") == 0)
        return &SRUN_LAUNCHER;
    const struct launcher_kind *kind = &UNKNOWN_LAUNCHER;
    if (!may_ask)
        return kind;
    json_t *const question = json_copy((json_t *)words);
    json_array_append_new(question, json_string("--version"));
    char *const answer = process_capture(question, NULL, VERSION_SECONDS, &(int){0});
    for (size_t i = COUNT_OF(BY_VERSION); i-- > 0;)
        kind = strstr(answer, BY_VERSION[i].version_text) != NULL ? &BY_VERSION[i] : kind;
    free(answer);
    json_decref(question);
    return kind;
}

static bool fill_word(FILE *out, const char *word, const json_t *values, struct error *error)
{
    const char *rest = word;
    for (const char *opening = find_placeholder(word, rest); opening != NULL;
         opening = find_placeholder(word, rest)) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(opening + 1, "}"), opening + 1);
        if (json_object_get(values, name) == NULL)
            return FAIL(error,
                        "the launcher's template has {%s}, and may have only {ranks}, {nodes}, "
                        "{ranks_per_node}, {threads}, {hosts} and {hostfile}",
                        name);
        fprintf(out, "%.*s%s", (int)(opening - rest), rest, entry_text(values, name));
        rest = strchr(opening, '}') + 1;
    }
    fputs(rest, out);
    return true;
}

bool launcher_fill_template(json_t *words, const struct host_layout *layout, struct error *error)
{
    json_t *const values =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "ranks", json_sprintf("%d", layout->ranks),
                  "nodes", json_sprintf("%d", host_count(layout)), "ranks_per_node",
                  json_sprintf("%d", layout->max_ranks_per_host), "threads",
                  json_sprintf("%d", layout->threads), "hosts", host_list(layout, false),
                  "hostfile", json_string_nocheck(layout->host_file));
    bool good = true;
    for (size_t i = 1; good && i < json_array_size(words); i++) {
        char *text = NULL;
        size_t bytes = 0;
        FILE *const out = open_memstream(&text, &bytes);
        good = fill_word(out, json_string_value(json_array_get(words, i)), values, error);
        fclose(out);
        json_array_set_new(words, i, json_string_nocheck(text));
        free(text);
    }
    json_decref(values);
    return good;
}

bool launcher_template_names_hosts(const json_t *words)
{
    char *const text = text_join(words, " ");
    const bool names = strstr(text, "{hosts}") != NULL || strstr(text, "{hostfile}") != NULL;
    free(text);
    return names;
}
