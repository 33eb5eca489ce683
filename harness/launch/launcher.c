#include "harness/launch/launcher.h"

#include "common/build.h"
#include "common/numbers.h"
#include "harness/machine/node.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool describe_this_host(struct launcher *launcher, struct error *error)
{
    struct machine *const machine = machine_open(0, error);
    if (machine == NULL)
        return false;
    char name[NODE_NAME_BYTES] = "";
    gethostname(name, sizeof name - 1);
    json_t *const kind = node_describe(machine);
    node_start_kind(kind, machine);
    json_array_append_new(json_object_get(kind, "hosts"), text_json(name));
    launcher_set_node_kinds(launcher, json_pack("[o]", kind));
    machine_close(machine);
    return true;
}

static bool find_mpiexec(struct launcher *launcher, struct error *error)
{
    const char *const named = getenv("MPIEXEC");
    const bool is_named = named != NULL && named[strspn(named, " \t\n")] != '\0';
    const char *const mpiexec = is_named ? named : build_mpiexec();
    launcher->may_choose = launcher->allocation.is_slurm && !is_named;
    if (access(mpiexec, X_OK) == 0) /* a path, perhaps with spaces */
        return json_array_append_new(launcher->mpiexec, json_string_nocheck(mpiexec)) == 0;
    /* On a Cray, the launcher is not beside the compiler wrapper, where the build expects it. */
    const bool is_missing = !is_named && *mpiexec == '/' && strchr(mpiexec, ' ') == NULL;
    return text_split_like_shell(is_missing ? "mpiexec" : mpiexec, launcher->mpiexec, error);
}

static bool check_template(const struct launcher *launcher, struct error *error)
{
    json_t *const words = json_copy(launcher->words);
    const bool good = launcher_fill_template(words, &(struct host_layout){.host_file = ""}, error);
    json_decref(words);
    return good;
}

bool launcher_open(struct launcher *launcher, const char *hostfile, const char *arguments,
                   struct error *error)
{
    *launcher = (struct launcher){.mpiexec = json_array(),
                                  .arguments = json_array(),
                                  .program = realpath("/proc/self/exe", NULL)};
    if (launcher->program == NULL)
        return FAIL_ERRNO(error, "cannot find this program's own path");
    if (!allocation_read(&launcher->allocation, hostfile, error) ||
        !describe_this_host(launcher, error) || !find_mpiexec(launcher, error) ||
        (arguments != NULL && !text_split_like_shell(arguments, launcher->arguments, error)))
        return false;
    launcher_take_candidate(launcher, 0);
    return launcher->kind != &TEMPLATE_LAUNCHER || check_template(launcher, error);
}

bool launcher_take_candidate(struct launcher *launcher, int candidate)
{
    /* NULL stands for the site's default. After srun comes mpiexec. */
#ifdef OPEN_MPI
    static const char *const INTERFACES[] = {"--mpi=pmix", "--mpi=pmi2", NULL};
#else
    static const char *const INTERFACES[] = {"--mpi=pmi2", "--mpi=pmix", NULL};
#endif
    const int sruns = launcher->may_choose ? (int)COUNT_OF(INTERFACES) : 0;
    if (candidate > sruns)
        return false;
    json_decref(launcher->words);
    launcher->words = candidate < sruns ? json_pack("[s, s*]", "srun", INTERFACES[candidate])
                                        : json_copy(launcher->mpiexec);
    /* Launchers differ only in how they take hosts, so without hosts there is no need to ask. */
    launcher->kind =
        launcher_kind_of(launcher->words, json_array_size(launcher->allocation.hosts) > 0);
    json_array_extend(launcher->words, launcher->arguments);
    return true;
}

/* Every node gets the same number of ranks, and a size meant for memory must outgrow every cache.
 */
void launcher_set_node_kinds(struct launcher *launcher, json_t *kinds)
{
    json_decref(launcher->node_kinds);
    launcher->node_kinds = kinds;
    int64_t cores = INT32_MAX;
    double cache = 0;
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        cores = smaller(cores, entry_integer(json_array_get(kinds, i), "usable_cores"));
        cache = fmax(cache, entry_number(json_array_get(kinds, i), "topology.last_cache_bytes"));
    }
    launcher->site = (struct site){
        .nodes = (int)larger(1, (int64_t)json_array_size(launcher->allocation.hosts)),
        .cores_per_node = allocation_ranks_per_node(&launcher->allocation, (int)cores),
        .cache_per_node = cache};
}

bool launcher_reaches_other_hosts(const struct launcher *launcher)
{
    return json_array_size(launcher->allocation.hosts) > 0 || launcher->kind == &TEMPLATE_LAUNCHER;
}

void launcher_close(struct launcher *launcher)
{
    json_decref(launcher->words);
    json_decref(launcher->mpiexec);
    json_decref(launcher->arguments);
    json_decref(launcher->node_kinds);
    allocation_release(&launcher->allocation);
    free(launcher->program);
}
