#include "harness/launch/launcher.h"

#include "common/build.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/launch/flux/flux_run.h"
#include "harness/launch/flux/instance.h"
#include "harness/launch/grant.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool describe_this_host(struct arena *arena, struct launcher *launcher, struct error *error)
{
    struct machine *const machine = machine_open(0, error);
    if (machine == NULL)
        return false;
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    struct node_kind kind = node_describe(arena, machine, true);
    texts_add(arena, &kind.hosts, "%s", name);
    struct node_kinds kinds = {0};
    APPEND(arena, &kinds, kind);
    launcher_set_node_kinds(launcher, kinds);
    machine_close(machine);
    return true;
}

static bool find_mpiexec(struct arena *arena, struct launcher *launcher, struct error *error)
{
    const char *const named = getenv("MPIEXEC");
    const bool is_named = named != NULL && named[strspn(named, " \t\n")] != '\0';
    const char *const mpiexec = is_named ? named : build_mpiexec();
    launcher->may_choose = launcher->allocation.is_slurm && !is_named;
    launcher->takes_flux = launcher->allocation.is_flux && !is_named;
    if (access(mpiexec, X_OK) == 0) { /* a path, perhaps with spaces */
        texts_add(arena, &launcher->mpiexec, "%s", mpiexec);
        return true;
    }
    /* On a Cray, the launcher is not beside the compiler wrapper, where the build expects it. */
    const bool is_missing = !is_named && *mpiexec == '/' && strchr(mpiexec, ' ') == NULL;
    return text_split_like_shell(arena, is_missing ? "mpiexec" : mpiexec, &launcher->mpiexec,
                                 error);
}

bool launcher_open(struct arena *arena, struct launcher *launcher, const char *hostfile,
                   const char *arguments, struct error *error)
{
    *launcher = (struct launcher){.program = arena_adopt(arena, realpath("/proc/self/exe", NULL))};
    if (launcher->program == NULL)
        return FAIL_ERRNO(error, "cannot find this program's own path");
    if (!allocation_read(arena, &launcher->allocation, hostfile, error) ||
        !flux_read_allocation(arena, &launcher->allocation, hostfile != NULL, error))
        return false;
    grant_ask(arena, &launcher->allocation);
    if (!describe_this_host(arena, launcher, error) || !find_mpiexec(arena, launcher, error) ||
        (arguments != NULL &&
         !text_split_like_shell(arena, arguments, &launcher->arguments, error)))
        return false;
    launcher_take_candidate(arena, launcher, 0);
    /* Filling in a template finds its misspelt names before anything is launched. */
    struct texts trial = launcher->words;
    return launcher->kind != &TEMPLATE_LAUNCHER ||
           TEMPLATE_LAUNCHER.add_hosts(arena, &trial, &(struct host_layout){.host_file = ""},
                                       error);
}

/* The words of a launcher that it may choose. They are empty past the last. */
static struct texts candidate_words(struct arena *arena, const struct launcher *launcher,
                                    int candidate)
{
    if (launcher->takes_flux)
        return flux_candidate(arena, candidate);
        /* NULL stands for the site's default. After srun comes mpiexec. */
#ifdef OPEN_MPI
    static const char *const INTERFACES[] = {"--mpi=pmix", "--mpi=pmi2", NULL};
#else
    static const char *const INTERFACES[] = {"--mpi=pmi2", "--mpi=pmix", NULL};
#endif
    const int sruns = launcher->may_choose ? (int)COUNT_OF(INTERFACES) : 0;
    struct texts words = {0};
    if (candidate <= sruns)
        texts_extend(arena, &words,
                     candidate < sruns ? TEXTS("srun", INTERFACES[candidate]) : launcher->mpiexec);
    return words;
}

bool launcher_take_candidate(struct arena *arena, struct launcher *launcher, int candidate)
{
    const struct texts words = candidate_words(arena, launcher, candidate);
    if (words.count == 0)
        return false;
    launcher->words = words;
    /* Launchers differ only in how they take hosts, so without hosts there is no need to ask. */
    const bool is_flux = launcher->allocation.is_flux && flux_is_launcher(words);
    launcher->kind =
        launcher_kind_of(arena, words, launcher->allocation.hosts.count > 0 && !is_flux);
    if (is_flux && launcher->kind != &TEMPLATE_LAUNCHER)
        launcher->kind = &FLUX_LAUNCHER;
    texts_extend(arena, &launcher->words, launcher->arguments);
    return true;
}

/* Every node gets the same number of ranks, and a size meant for memory must outgrow every cache.
 */
void launcher_set_node_kinds(struct launcher *launcher, struct node_kinds kinds)
{
    launcher->node_kinds = kinds;
    int64_t cores = INT32_MAX;
    int64_t cache = 0;
    FOR_EACH (const struct node_kind, kind, kinds) {
        cores = smaller(cores, kind->usable_cores);
        cache = larger(cache, kind->topology.last_cache_bytes);
    }
    launcher->site = (struct site){.nodes = (int)larger(1, launcher->allocation.hosts.count),
                                   .cores_per_node =
                                       allocation_ranks_per_node(&launcher->allocation, (int)cores),
                                   .cache_per_node = (double)cache};
}

bool launcher_reaches_other_hosts(const struct launcher *launcher)
{
    return launcher->allocation.hosts.count > 0 || launcher->kind == &TEMPLATE_LAUNCHER;
}
