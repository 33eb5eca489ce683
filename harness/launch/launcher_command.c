#include "harness/launch/launcher_command.h"

#include "common/build.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/cases/backend.h"
#include "harness/network/platform.h"

#include <stdlib.h>
#include <string.h>

/* The testbed, the simulation and the model always run on this host. */
static bool uses_hosts(const struct launcher *launcher, const struct shape *shape)
{
    return shape->backend == BACKEND_NATIVE && launcher_reaches_other_hosts(launcher);
}

static const char *host_name(const struct launcher *launcher, int host)
{
    const char *const name =
        json_string_value(json_array_get(launcher->allocation.hosts, (size_t)host));
    return name != NULL ? name : "localhost";
}

const char *launcher_host_of_job(const struct launcher *launcher, const struct shape *shape,
                                 int job)
{
    if (!uses_hosts(launcher, shape))
        return "127.0.0.1";
    if (launcher->kind == &TEMPLATE_LAUNCHER && !launcher_template_names_hosts(launcher->words))
        return "";
    return shape->nodes > 1 ? host_name(launcher, shape->host_of_job[job]) : "127.0.0.1";
}

static struct host_layout layout_of(const struct job_start *start)
{
    const struct shape *const shape = start->shape;
    struct host_layout layout = {.ranks = shape_ranks_of_command(shape, start->job),
                                 .threads = shape->threads,
                                 .hosts = json_array(),
                                 .host_file = text_format("%s/hosts-%d", start->folder, start->job),
                                 .launcher_binds = shape->bind == BIND_LAUNCHER};
    for (int host = 0; host < shape->nodes; host++) {
        const int ranks = shape_ranks_on_host(shape, start->job, host);
        const char *const name = host_name(start->launcher, host);
        if (ranks > 0)
            json_array_append_new(
                layout.hosts,
                json_pack("{s:s, s:i, s:O*}", "name", name, "ranks", ranks, "options",
                          json_object_get(start->launcher->allocation.options, name)));
        layout.max_ranks_per_host = (int)larger(layout.max_ranks_per_host, ranks);
    }
    return layout;
}

static void layout_release(const struct host_layout *layout)
{
    json_decref(layout->hosts);
    free((char *)layout->host_file);
}

bool launcher_write_hosts(const struct job_start *start, struct error *error)
{
    if (!uses_hosts(start->launcher, start->shape))
        return true;
    const struct host_layout layout = layout_of(start);
    struct draft draft;
    const bool opened = draft_open(&draft, start->folder, basename(layout.host_file), error);
    for (size_t i = 0; opened && i < json_array_size(layout.hosts); i++)
        start->launcher->kind->print_host(draft.out, &layout, json_array_get(layout.hosts, i));
    layout_release(&layout);
    return opened && draft_commit(&draft, error);
}

static void add_texts(json_t *list, const char *const *texts)
{
    for (; *texts != NULL; texts++)
        json_array_append_new(list, json_string_nocheck(*texts));
}

/* NAME=value sets a variable that the user has not set, and NAME alone unsets it. A launcher
 * ignores those that are meant for another. */
static json_t *settings_for(const struct launcher *launcher, const struct shape *shape)
{
    /* Unless it maps by slot, an oversubscribing Open MPI 5 fills the first host's cores first. */
    static const char *const ALWAYS[] = {"OMP_DYNAMIC",
                                         "OMPI_MCA_rmaps_base_oversubscribe=1",
                                         "PRTE_MCA_rmaps_default_mapping_policy=slot:oversubscribe",
                                         "OMPI_ALLOW_RUN_AS_ROOT=1",
                                         "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                         "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0",
                                         NULL};
    static const char *const WORKERS_BIND[] = {"OMP_PROC_BIND",
                                               "OMP_PLACES",
                                               "GOMP_CPU_AFFINITY",
                                               "KMP_AFFINITY",
                                               "OMPI_MCA_hwloc_base_binding_policy=none",
                                               "PRTE_MCA_hwloc_default_binding_policy=none",
                                               "I_MPI_PIN=0",
                                               NULL};
    /* Each library would otherwise pick the first outward interface. */
    static const char *const ON_LOOPBACK[] = {"HYDRA_IFACE=lo",
                                              "I_MPI_HYDRA_IFACE=lo",
                                              "UCX_NET_DEVICES=lo",
                                              "FI_TCP_IFACE=lo",
                                              "FI_SOCKETS_IFACE=lo",
                                              "FI_NET_IFACE=lo",
                                              "FI_UDP_IFACE=lo",
                                              "INTERCUBE_INTERFACE=127.0.0.1",
                                              "OMPI_MCA_btl_tcp_if_include=lo",
                                              NULL};
    /* Without these, mpiexec stays on this host. */
    static const char *const OF_THE_ALLOCATION[] = {
        "SLURM_JOBID", "SLURM_JOB_ID", "SLURM_NODELIST", "PBS_NODEFILE", "PBS_JOBID", NULL};
    /* The batch job's own counts would contradict those of srun's step. */
    static const char *const OF_THE_BATCH_JOB[] = {"SLURM_NTASKS_PER_NODE", "SLURM_NNODES",
                                                   "SLURM_JOB_NUM_NODES", NULL};
    /* MPICH must take the testbed's nodes for hosts, and reach them through their links. Without a
     * rendezvous, no request waits behind data. */
    static const char *const ACROSS_THE_TESTBED[] = {
        "MPIR_CVAR_NOLOCAL=1", "UCX_TLS=tcp,self", "UCX_RNDV_THRESH=inf", "FI_PROVIDER=tcp", NULL};
    const bool is_srun = launcher->kind == &SRUN_LAUNCHER;
    const bool is_native = shape->backend == BACKEND_NATIVE;
    const int64_t threads_on_host =
        divide_up(shape->ranks[0], is_native ? shape->nodes : 1) * shape->threads;
    const struct {
        bool applies;
        const char *const *settings;
    } GROUPS[] = {
        {true, ALWAYS},
        {shape->bind != BIND_LAUNCHER, WORKERS_BIND},
        {!uses_hosts(launcher, shape) || (is_srun && launcher->site.nodes == 1), ON_LOOPBACK},
        {!is_native, OF_THE_ALLOCATION},
        {is_srun, OF_THE_BATCH_JOB},
        {threads_on_host > launcher->site.cores_per_node,
         (const char *const[]){"OMP_WAIT_POLICY=passive", NULL}},
        {shape->backend == BACKEND_TESTBED && shape_commands(shape) == 1, ACROSS_THE_TESTBED},
    };
    json_t *const settings = json_array();
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++) {
        if (GROUPS[i].applies)
            add_texts(settings, GROUPS[i].settings);
    }
    return settings;
}

/* Appends all the words that come before the program's name. */
static bool add_launcher(json_t *words, const struct job_start *start, struct error *error)
{
    const struct launcher *const launcher = start->launcher;
    const bool is_template = launcher->kind == &TEMPLATE_LAUNCHER;
    const bool stays_here = !uses_hosts(launcher, start->shape);
    bool good = true;
    if (start->shape->backend != BACKEND_NATIVE &&
        (is_template || launcher->kind == &SRUN_LAUNCHER))
        json_array_append_new(words, json_string_nocheck(build_mpiexec()));
    else
        json_array_extend(words, launcher->words);
    if (!stays_here) {
        const struct host_layout layout = layout_of(start);
        good = launcher->kind->add_hosts(words, &layout, error);
        layout_release(&layout);
    }
    if (stays_here || !is_template) {
        json_array_append_new(words, json_string("-n"));
        json_array_append_new(words,
                              json_sprintf("%d", shape_ranks_of_command(start->shape, start->job)));
    }
    return good;
}

/* Launchers differ in which variables they pass on, so `env` sets these on each rank itself. */
static void add_variables(json_t *words, const json_t *variables)
{
    if (json_object_size(variables) > 0)
        json_array_append_new(words, json_string("/usr/bin/env"));
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)variables, name, value)
        json_array_append_new(words, json_sprintf("%s=%s", name, json_string_value(value)));
}

/* Releases the array. */
static char **list_of(json_t *texts)
{
    char **const list = allocate((int64_t)json_array_size(texts) + 1, sizeof *list);
    for (size_t i = 0; i < json_array_size(texts); i++)
        list[i] = text_format("%s", json_string_value(json_array_get(texts, i)));
    json_decref(texts);
    return list;
}

bool launcher_command(const struct job_start *start, struct command_line *command,
                      struct error *error)
{
    const struct shape *const shape = start->shape;
    /* smpirun cannot take a path with spaces, so it runs inside the folder. */
    const bool simulates = shape->backend == BACKEND_SIMGRID;
    json_t *const words = simulates ? platform_command(shape->ranks[0]) : json_array();
    const bool good = simulates || add_launcher(words, start, error);
    add_variables(words, start->variables);
    if (!simulates)
        add_texts(words, (const char *const[]){start->launcher->program,
                                               start->wraps_program ? "wrap" : "worker",
                                               start->folder, NULL});
    json_array_append_new(words, json_string(backend_name((enum backend)shape->backend)));
    if (!start->wraps_program)
        json_array_append_new(words,
                              json_string(shape->threads_call_mpi ? "multiple" : "funneled"));
    json_array_append_new(words, json_sprintf("%g", start->start_seconds));
    json_array_append_new(words, json_sprintf("%d", start->job));
    *command = (struct command_line){.words = list_of(words),
                                     .settings = list_of(settings_for(start->launcher, shape)),
                                     .folder = simulates ? start->folder : NULL};
    return good;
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
