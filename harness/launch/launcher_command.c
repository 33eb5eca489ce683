/* The words and settings that start one job of a shape. */
#include "harness/launch/launcher.h"

#include "common/build.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *host_name(const struct launcher *launcher, int host)
{
    return json_string_value(json_array_get(launcher->hosts, (size_t)host));
}

static bool uses_hosts(const struct launcher *launcher, const struct shape *shape)
{
    return json_array_size(launcher->hosts) > 0 && shape->backend == BACKEND_NATIVE;
}

const char *launcher_host_of_job(const struct launcher *launcher, const struct shape *shape,
                                 int job)
{
    return shape->nodes > 1 && uses_hosts(launcher, shape)
               ? host_name(launcher, shape->host_of_job[job])
               : "127.0.0.1";
}

static bool is_srun(const json_t *words)
{
    return strcmp(basename(json_string_value(json_array_get(words, 0))), "srun") == 0;
}

/* Steps overlap, since the jobs of one case may share a node, and each gets whole nodes on which
 * the workers bind themselves. Slurm takes a host for each rank where their numbers differ. */
static void place_by_srun(json_t *words, const struct launcher *launcher, const struct shape *shape,
                          int job)
{
    const int ranks = shape_ranks_of_command(shape, job);
    int nodes = 0;
    int max = 0;
    for (int host = 0; host < shape->nodes; host++) {
        nodes += shape_ranks_on_host(shape, job, host) > 0;
        max = (int)larger(max, shape_ranks_on_host(shape, job, host));
    }
    const bool even = max * nodes == ranks;
    char *list = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&list, &bytes);
    for (int host = 0; host < shape->nodes; host++) {
        for (int i = 0; i < smaller(shape_ranks_on_host(shape, job, host), even ? 1 : ranks); i++)
            fprintf(out, "%s%s", ftell(out) > 0 ? "," : "--nodelist=", host_name(launcher, host));
    }
    fclose(out);
    json_t *const placing = json_pack("[s, s, s, s, s, s, s]", "--overlap", "--whole",
                                      "--overcommit", "--cpu-bind=none", "--kill-on-bad-exit", list,
                                      even ? "--distribution=block" : "--distribution=arbitrary");
    json_array_extend(words, placing);
    if (even) {
        json_array_append_new(words, json_sprintf("--nodes=%d", nodes));
        json_array_append_new(words, json_sprintf("--ntasks-per-node=%d", max));
    }
    json_decref(placing);
    free(list);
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
    /* Unset, so that mpiexec stays on this host. */
    static const char *const of_the_allocation[] = {"SLURM_JOBID", "SLURM_JOB_ID", "SLURM_NODELIST",
                                                    "PBS_NODEFILE", "PBS_JOBID"};
    static const char *const of_the_job[] = {"SLURM_NTASKS_PER_NODE", "SLURM_NNODES",
                                             "SLURM_JOB_NUM_NODES"};
    char **settings = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(always); i++)
        append(&settings, &count, text_format("%s", always[i]));
    const bool stays =
        !uses_hosts(launcher, shape) || (is_srun(launcher->words) && launcher->site.nodes == 1);
    for (size_t i = 0; stays && i < COUNT_OF(on_this_host); i++)
        append(&settings, &count, text_format("%s", on_this_host[i]));
    for (size_t i = 0; shape->backend != BACKEND_NATIVE && i < COUNT_OF(of_the_allocation); i++)
        append(&settings, &count, text_format("%s", of_the_allocation[i]));
    if (is_srun(launcher->words)) /* the job's own counts would contradict the step's */
        for (size_t i = 0; i < COUNT_OF(of_the_job); i++)
            append(&settings, &count, text_format("%s", of_the_job[i]));
    if (divide_up(shape->ranks[0], shape->backend != BACKEND_NATIVE ? 1 : shape->nodes) *
            shape->threads >
        launcher->site.cores_per_node)
        append(&settings, &count, text_format("OMP_WAIT_POLICY=passive"));
    /* MPICH must take the testbed's nodes for hosts, and reach them through their links. */
    if (shape->backend == BACKEND_TESTBED && shape_commands(shape) == 1) {
        append(&settings, &count, text_format("MPIR_CVAR_NOLOCAL=1"));
        append(&settings, &count, text_format("UCX_TLS=tcp,self"));
        append(&settings, &count, text_format("UCX_RNDV_THRESH=inf")); /* no request behind data */
        append(&settings, &count, text_format("FI_PROVIDER=tcp"));
    }
    append(&settings, &count, NULL);
    return settings;
}

/* A venue on this host has no use for srun. */
static json_t *words_for(const struct launcher *launcher, const struct shape *shape, int job,
                         const char *folder)
{
    if (shape->backend == BACKEND_SIMGRID)
        return platform_command(shape->ranks[0]);
    json_t *const words = shape->backend != BACKEND_NATIVE && is_srun(launcher->words)
                              ? json_pack("[o]", json_string_nocheck(build_mpiexec()))
                              : json_copy(launcher->words);
    if (uses_hosts(launcher, shape) && is_srun(words)) {
        place_by_srun(words, launcher, shape, job);
    } else if (uses_hosts(launcher, shape)) {
        char *const hosts = host_list(launcher, shape, job);
        json_array_append_new(words, json_string("-host"));
        json_array_append_new(words, json_string(hosts));
        free(hosts);
    }
    json_t *const tail = json_pack("[s, o, o, s, o, o]", "-n",
                                   json_sprintf("%d", shape_ranks_of_command(shape, job)),
                                   json_string_nocheck(launcher->program), "worker",
                                   json_string_nocheck(folder), json_sprintf("%d", job));
    json_array_extend(words, tail);
    json_decref(tail);
    return words;
}

struct command_line launcher_command(const struct launcher *launcher, const struct shape *shape,
                                     int job, const char *folder)
{
    json_t *const words = words_for(launcher, shape, job, folder);
    char **const list = allocate((int64_t)json_array_size(words) + 1, sizeof *list);
    for (size_t i = 0; i < json_array_size(words); i++)
        list[i] = text_format("%s", json_string_value(json_array_get(words, i)));
    json_decref(words);
    return (struct command_line){list, settings_for(launcher, shape),
                                 shape->backend == BACKEND_SIMGRID ? folder : NULL};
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
