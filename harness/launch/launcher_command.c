/* The command line and the environment that start one job of a shape. */
#include "harness/launch/launcher.h"

#include "common/build.h"
#include "common/files.h"
#include "common/numbers.h"
#include "harness/launch/flux/flux_run.h"
#include "harness/network/platform.h"

#include <string.h>

/* The testbed, the simulation and the model always run on this host. */
static bool uses_hosts(const struct launcher *launcher, const struct shape *shape)
{
    return shape->backend == BACKEND_NATIVE && launcher_reaches_other_hosts(launcher);
}

static struct host host_at(const struct launcher *launcher, int index)
{
    const struct hosts hosts = launcher->allocation.hosts;
    return index < hosts.count ? hosts.items[index] : (struct host){.name = "localhost"};
}

const char *launcher_host_of_job(const struct launcher *launcher, const struct shape *shape,
                                 int job)
{
    if (!uses_hosts(launcher, shape))
        return "127.0.0.1";
    if (launcher->kind == &TEMPLATE_LAUNCHER && !launcher_template_names_hosts(launcher->words))
        return "";
    return shape->nodes > 1 ? host_at(launcher, shape->host_of_job[job]).name : "127.0.0.1";
}

static struct host_layout layout_of(struct arena *arena, const struct job_start *start)
{
    const struct shape *const shape = start->shape;
    struct host_layout layout = {.ranks = shape_ranks_of_command(shape, start->job),
                                 .threads = shape->threads,
                                 .host_file =
                                     arena_format(arena, "%s/hosts-%d", start->folder, start->job),
                                 .launcher_binds = shape->bind == BIND_LAUNCHER,
                                 .has_other_jobs = shape->jobs > 1,
                                 .deals_gpus = shape->near == NEAR_GPU,
                                 .slurm = &start->launcher->allocation.slurm};
    for (int i = 0; i < shape->nodes; i++) {
        struct host host = host_at(start->launcher, i);
        host.slots = shape_ranks_on_host(shape, start->job, i);
        if (host.slots > 0)
            APPEND(arena, &layout.hosts, host);
        layout.max_ranks_per_host = (int)larger(layout.max_ranks_per_host, host.slots);
    }
    for (int job = 0; job < shape_commands(shape); job++)
        layout.commands_on_host += shape->host_of_job[job] == shape->host_of_job[start->job];
    return layout;
}

bool launcher_write_hosts(struct arena *arena, const struct job_start *start, struct error *error)
{
    if (!uses_hosts(start->launcher, start->shape) || start->launcher->kind->print_host == NULL)
        return true;
    const struct host_layout layout = layout_of(arena, start);
    struct draft draft;
    if (!draft_open(&draft, start->folder, basename(layout.host_file), error))
        return false;
    FOR_EACH (const struct host, host, layout.hosts)
        start->launcher->kind->print_host(draft.out, &layout, host);
    return draft_commit(&draft, error);
}

/* srun would repeat the job's request for GPUs, and our steps state their own. An mpiexec starts
 * one daemon on each node through srun, and that must get the GPUs of all its ranks. */
static void replace_gpu_request(struct arena *arena, struct texts *settings,
                                const struct launcher *launcher, const struct shape *shape)
{
    const struct slurm_grant *const grant = &launcher->allocation.slurm;
    const bool is_srun = launcher->kind == &SRUN_LAUNCHER;
    texts_extend(arena, settings,
                 TEXTS("SLURM_GPUS", "SLURM_GPUS_PER_NODE", "SLURM_GPUS_PER_SOCKET",
                       "SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_NTASKS_PER_GPU",
                       "SLURM_NTASKS_PER_TRES", "SLURM_CPUS_PER_GPU", "SLURM_GRES"));
    if (!is_srun || shape->near == NEAR_GPU || grant->shares_out_gpus)
        texts_extend(arena, settings, TEXTS("SLURM_GPU_BIND", "SLURM_TRES_BIND"));
    if (!is_srun)
        texts_add(arena, settings, "SLURM_GRES=gpu:%d", grant->gpus);
}

/* NAME=value sets a variable that the user has not set, and NAME alone unsets it. A launcher
 * ignores those that are meant for another. */
static struct texts settings_for(struct arena *arena, const struct launcher *launcher,
                                 const struct shape *shape)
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
                                               "MV2_ENABLE_AFFINITY=0",
                                               "MVP_ENABLE_AFFINITY=0",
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
    static const char *const OF_THE_BATCH_JOB[] = {"SLURM_NTASKS_PER_NODE",
                                                   "SLURM_NNODES",
                                                   "SLURM_JOB_NUM_NODES",
                                                   "SLURM_NTASKS_PER_CORE",
                                                   "SLURM_EXACT",
                                                   "SLURM_EXCLUSIVE",
                                                   NULL};
    /* With these, srun confines a step to the processors of its tasks, despite --whole. */
    static const char *const OF_ONE_TASK[] = {
        "SLURM_THREADS_PER_CORE", "SLURM_HINT",  "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK",
        "SLURM_TRES_PER_TASK",    "SLURM_EXACT", "SLURM_EXCLUSIVE",     NULL};
    /* An mpiexec starts one daemon on each node through srun, whose binding its ranks inherit. */
    static const char *const FOR_DAEMONS[] = {"SLURM_CPU_BIND", "SLURM_CPU_BIND=none",
                                              "SLURM_OVERLAP=1", NULL};
    /* Open MPI takes more ranks than `mpiprocs` for more ranks than cores, and would yield. */
    static const char *const OF_PBS[] = {"OMPI_MCA_mpi_yield_when_idle=0", NULL};
    /* MPICH must take the testbed's nodes for hosts, and reach them through their links. Without a
     * rendezvous, no request waits behind data. */
    static const char *const ACROSS_THE_TESTBED[] = {
        "MPIR_CVAR_NOLOCAL=1", "UCX_TLS=tcp,self", "UCX_RNDV_THRESH=inf", "FI_PROVIDER=tcp", NULL};
    const bool is_srun = launcher->kind == &SRUN_LAUNCHER;
    const bool makes_steps = launcher->allocation.is_slurm && launcher->kind != &TEMPLATE_LAUNCHER;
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
        {launcher->kind == &FLUX_LAUNCHER && launcher->site.nodes == 1, ON_LOOPBACK},
        {!is_native, OF_THE_ALLOCATION},
        {is_srun, OF_THE_BATCH_JOB},
        {makes_steps && (!is_srun || shape->bind != BIND_LAUNCHER), OF_ONE_TASK},
        {makes_steps && !is_srun, FOR_DAEMONS},
        {is_native && launcher->allocation.slots_are_processors &&
             threads_on_host <= launcher->site.cores_per_node,
         OF_PBS},
        /* PALS gives no VNI to ranks that it starts on its own host without its daemon. */
        {shape->jobs > 1 && launcher->kind == &PALS_VNI_LAUNCHER,
         (const char *const[]){"PALS_LOCAL_LAUNCH=0", NULL}},
        {threads_on_host > launcher->site.cores_per_node,
         (const char *const[]){"OMP_WAIT_POLICY=passive", NULL}},
        {shape->backend == BACKEND_TESTBED && shape_commands(shape) == 1, ACROSS_THE_TESTBED},
    };
    struct texts settings = {0};
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++) {
        for (const char *const *it = GROUPS[i].settings; GROUPS[i].applies && *it != NULL; it++)
            APPEND(arena, &settings, *it);
    }
    if (launcher->allocation.slurm.gpus > 0 && launcher->kind != &TEMPLATE_LAUNCHER)
        replace_gpu_request(arena, &settings, launcher, shape);
    return settings;
}

/* Appends all the words that come before the program's name. */
static bool add_launcher(struct arena *arena, struct texts *words, const struct job_start *start,
                         struct error *error)
{
    const struct launcher_kind *const kind = start->launcher->kind;
    const bool counts_ranks = kind == &TEMPLATE_LAUNCHER || kind == &FLUX_LAUNCHER;
    const bool stays_here = !uses_hosts(start->launcher, start->shape);
    bool good = true;
    if (start->shape->backend != BACKEND_NATIVE && (counts_ranks || kind == &SRUN_LAUNCHER))
        APPEND(arena, words, build_mpiexec());
    else
        texts_extend(arena, words, start->launcher->words);
    if (!stays_here) {
        const struct host_layout layout = layout_of(arena, start);
        if (kind->file_option != NULL)
            texts_extend(arena, words, TEXTS(kind->file_option, layout.host_file));
        else
            good = kind->add_hosts(arena, words, &layout, error);
    }
    if (stays_here || !counts_ranks) {
        APPEND(arena, words, "-n");
        texts_add(arena, words, "%d", shape_ranks_of_command(start->shape, start->job));
    }
    return good;
}

bool launcher_command(struct arena *arena, const struct job_start *start,
                      struct command_line *command, struct error *error)
{
    const struct shape *const shape = start->shape;
    /* smpirun cannot take a path with spaces, so it runs inside the folder. */
    const bool simulates = shape->backend == BACKEND_SIMGRID && !start->records;
    /* Only the harness gathers, and SimGrid's default for that starts a flow for every pair. */
    struct texts words =
        simulates ? platform_command(arena, shape->ranks[0], TEXTS("--cfg=smpi/allgather:bruck"))
                  : (struct texts){0};
    bool good = simulates || add_launcher(arena, &words, start, error);
    /* Launchers differ in which variables they pass on, so `env` sets these on each rank itself. */
    if (start->variables.count > 0)
        APPEND(arena, &words, "/usr/bin/env");
    FOR_EACH (const struct named_text, variable, start->variables)
        texts_add(arena, &words, "%s=%s", variable->name, variable->text);
    if (!simulates)
        texts_extend(arena, &words,
                     TEXTS(start->launcher->program, start->wraps_program ? "wrap" : "worker",
                           start->folder));
    APPEND(arena, &words, BACKEND_NAMES[start->records ? BACKEND_NATIVE : shape->backend]);
    if (!start->wraps_program)
        APPEND(arena, &words, shape->threads_call_mpi ? "multiple" : "funneled");
    texts_add(arena, &words, "%g", start->start_seconds);
    texts_add(arena, &words, "%d", start->job);
    if (start->profiles_kernel)
        APPEND(arena, &words, "profile");
    char **cancel = NULL;
    if (flux_is_launcher(words)) {
        good = good && flux_keeps_words(words, error);
        cancel = process_words(arena, flux_name_job(arena, &words, start->folder, start->job));
    }
    *command = (struct command_line){
        .words = process_words(arena, words),
        .cancel = cancel,
        .settings = process_words(arena, settings_for(arena, start->launcher, shape)),
        .folder = simulates ? start->folder : NULL};
    return good;
}
