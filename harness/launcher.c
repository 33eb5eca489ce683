#include "harness/launcher.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/allowance.h"
#include "harness/build.h"
#include "harness/hosts.h"
#include "harness/network/platform.h"
#include "harness/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool launcher_split(const char *text, json_t *words, struct error *error)
{
    char *const word = allocate((int64_t)strlen(text) + 1, 1);
    char quote = '\0';
    for (const char *next = text; *next != '\0';) {
        if (isspace((unsigned char)*next)) {
            next++;
            continue;
        }
        size_t length = 0;
        for (; *next != '\0' && (quote != '\0' || !isspace((unsigned char)*next)); next++) {
            if (quote == '\0' && (*next == '\'' || *next == '"'))
                quote = *next;
            else if (*next == quote)
                quote = '\0';
            else
                word[length++] = *next;
        }
        json_array_append_new(words, json_stringn_nocheck(word, length));
    }
    free(word);
    return quote == '\0' || FAIL(error, "a quote is not closed in: %s", text);
}

static bool read_hosts(struct launcher *launcher, const char *hostfile, struct error *error)
{
    char *const text = text_read_file(hostfile, error);
    json_t *const hosts = text != NULL ? hosts_parse(text, hostfile, error) : NULL;
    free(text);
    if (hosts == NULL)
        return false;
    int64_t fewest = INT32_MAX;
    const char *name = NULL;
    const json_t *cores = NULL;
    json_object_foreach (hosts, name, cores) {
        json_array_append_new(launcher->hosts, json_string(name));
        const int64_t stated = json_integer_value(cores);
        fewest = smaller(fewest, stated > 0 ? stated : launcher->site.cores_per_node);
    }
    launcher->site.nodes = (int)json_object_size(hosts);
    launcher->site.cores_per_node = (int)fewest;
    json_decref(hosts);
    return true;
}

bool launcher_open(struct launcher *launcher, const char *hostfile, const char *arguments,
                   struct error *error)
{
    *launcher =
        (struct launcher){json_array(), json_array(), realpath("/proc/self/exe", NULL), NULL, {0}};
    if (launcher->program == NULL)
        return FAIL_ERRNO(error, "cannot find this program's own path");
    struct machine *const machine = machine_open(error);
    if (machine == NULL)
        return false;
    const int cores = (int)fmin(machine_cores(machine), fmax(1, allowance_read("").cores));
    launcher->site = (struct site){1, cores, machine_last_cache(machine, cores)};
    launcher->machine = machine_json(machine, true);
    machine_close(machine);

    const char *mpiexec = getenv("MPIEXEC");
    if (mpiexec == NULL || mpiexec[strspn(mpiexec, " \t\n")] == '\0')
        mpiexec = build_mpiexec();
    if (access(mpiexec, X_OK) == 0) /* a path, perhaps with spaces */
        json_array_append_new(launcher->words, json_string_nocheck(mpiexec));
    else if (!launcher_split(mpiexec, launcher->words, error))
        return false;
    return (arguments == NULL || launcher_split(arguments, launcher->words, error)) &&
           (hostfile == NULL || read_hosts(launcher, hostfile, error));
}

void launcher_close(struct launcher *launcher)
{
    json_decref(launcher->words);
    json_decref(launcher->hosts);
    json_decref(launcher->machine);
    free(launcher->program);
}

static const char *host_name(const struct launcher *launcher, int host)
{
    return json_string_value(json_array_get(launcher->hosts, (size_t)host));
}

static bool uses_hosts(const struct launcher *launcher, const struct shape *shape)
{
    return json_array_size(launcher->hosts) > 0 && shape->venue == VENUE_NATIVE;
}

const char *launcher_host_of_job(const struct launcher *launcher, const struct shape *shape,
                                 int job)
{
    return shape->nodes > 1 && uses_hosts(launcher, shape)
               ? host_name(launcher, shape->host_of_job[job])
               : "127.0.0.1";
}

/* host:ranks,host:ranks is understood by both MPICH's and Open MPI's mpiexec. */
static char *host_list(const struct launcher *launcher, const struct shape *shape, int job)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    for (int host = 0; host < shape->nodes; host++) {
        const int ranks = shape_ranks_on_host(shape, job, host);
        if (ranks > 0)
            fprintf(out, "%s%s:%d", ftell(out) > 0 ? "," : "", host_name(launcher, host), ranks);
    }
    fclose(out);
    return text;
}

static void append(char ***list, int64_t *count, char *word)
{
    *list = grow(*list, *count, sizeof **list);
    (*list)[(*count)++] = word;
}

/* These go through the environment, where the user's own settings win and a launcher ignores what
 * is not meant for it. */
static char **settings_for(const struct launcher *launcher, const struct shape *shape)
{
    static const char *const always[] = {
        /* Workers bind themselves, and make teams of the size that the case asks for. */
        "OMP_PROC_BIND",
        "OMP_PLACES",
        "GOMP_CPU_AFFINITY",
        "KMP_AFFINITY",
        "OMP_DYNAMIC",
#ifdef OPEN_MPI
        "OMPI_MCA_hwloc_base_binding_policy=none",
        "OMPI_MCA_rmaps_base_oversubscribe=1",
        "PRTE_MCA_hwloc_default_binding_policy=none",
        "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
        "OMPI_ALLOW_RUN_AS_ROOT=1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
#endif
    };
    /* Each of these would otherwise pick the first outward interface. */
    static const char *const on_this_host[] = {"HYDRA_IFACE=lo",
                                               "UCX_NET_DEVICES=lo",
                                               "FI_TCP_IFACE=lo",
                                               "FI_SOCKETS_IFACE=lo",
                                               "FI_NET_IFACE=lo",
                                               "FI_UDP_IFACE=lo",
                                               "INTERCUBE_INTERFACE=127.0.0.1",
                                               "OMPI_MCA_btl_tcp_if_include=lo"};
    char **settings = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(always); i++)
        append(&settings, &count, text_format("%s", always[i]));
    for (size_t i = 0; !uses_hosts(launcher, shape) && i < COUNT_OF(on_this_host); i++)
        append(&settings, &count, text_format("%s", on_this_host[i]));
    if (divide_up(shape->ranks[0], shape->venue != VENUE_NATIVE ? 1 : shape->nodes) *
            shape->threads >
        launcher->site.cores_per_node)
        append(&settings, &count, text_format("OMP_WAIT_POLICY=passive"));
    /* MPICH must take the testbed's nodes for hosts, and reach them through their links. */
    if (shape->venue == VENUE_TESTBED && shape_commands(shape) == 1) {
        append(&settings, &count, text_format("MPIR_CVAR_NOLOCAL=1"));
        append(&settings, &count, text_format("UCX_TLS=tcp,self"));
        append(&settings, &count, text_format("UCX_RNDV_THRESH=inf")); /* no request behind data */
        append(&settings, &count, text_format("FI_PROVIDER=tcp"));
    }
    append(&settings, &count, NULL);
    return settings;
}

struct command_line launcher_command(const struct launcher *launcher, const struct shape *shape,
                                     int job, const char *folder)
{
    char **words = NULL;
    int64_t count = 0;
    if (shape->venue == VENUE_SIMGRID) {
        json_t *const simulation = platform_command(shape->ranks[0]);
        for (size_t i = 0; i < json_array_size(simulation); i++)
            append(&words, &count,
                   text_format("%s", json_string_value(json_array_get(simulation, i))));
        json_decref(simulation);
        append(&words, &count, NULL);
        return (struct command_line){words, settings_for(launcher, shape), folder};
    }
    for (size_t i = 0; i < json_array_size(launcher->words); i++)
        append(&words, &count,
               text_format("%s", json_string_value(json_array_get(launcher->words, i))));
    if (uses_hosts(launcher, shape)) {
        append(&words, &count, text_format("-host"));
        append(&words, &count, host_list(launcher, shape, job));
    }
    char *const tail[] = {text_format("-n"),
                          text_format("%d", shape_ranks_of_command(shape, job)),
                          text_format("%s", launcher->program),
                          text_format("worker"),
                          text_format("%s", folder),
                          text_format("%d", job),
                          NULL};
    for (size_t i = 0; i < COUNT_OF(tail); i++)
        append(&words, &count, tail[i]);
    return (struct command_line){words, settings_for(launcher, shape), NULL};
}

static void free_list(char **list)
{
    for (char **word = list; *word != NULL; word++)
        free(*word);
    free(list);
}

void launcher_command_release(struct command_line *command)
{
    free_list(command->words);
    free_list(command->settings);
}
