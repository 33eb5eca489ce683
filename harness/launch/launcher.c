#include "harness/launch/launcher.h"

#include "common/build.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/launch/allocation.h"
#include "harness/launch/hosts.h"
#include "harness/machine/resource_limits.h"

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

/* Frees the text, which is NULL if it could not be had. */
static bool take_hosts(struct launcher *launcher, char *text, const char *hostfile,
                       struct error *error)
{
    json_t *const hosts = text != NULL ? hosts_parse(text, hostfile, error) : NULL;
    free(text);
    if (hosts == NULL)
        return false;
    int64_t min = INT32_MAX;
    const char *name = NULL;
    const json_t *cores = NULL;
    json_object_foreach (hosts, name, cores) {
        json_array_append_new(launcher->hosts, json_string(name));
        const int64_t stated = json_integer_value(cores);
        min = smaller(min, stated > 0 ? stated : launcher->site.cores_per_node);
    }
    launcher->site.nodes = (int)json_object_size(hosts);
    launcher->site.cores_per_node = (int)min;
    json_decref(hosts);
    return true;
}

bool launcher_open(struct launcher *launcher, const char *hostfile, const char *arguments,
                   struct error *error)
{
    *launcher = (struct launcher){json_array(), json_array(), json_array(), .hosts = json_array(),
                                  .program = realpath("/proc/self/exe", NULL)};
    if (launcher->program == NULL)
        return FAIL_ERRNO(error, "cannot find this program's own path");
    struct machine *const machine = machine_open(error);
    if (machine == NULL)
        return false;
    const int cores = (int)fmin(machine_cores(machine), fmax(1, resource_limits_read("").cores));
    launcher->site = (struct site){1, cores, machine_last_cache(machine, cores)};
    launcher->machine = machine_json(machine, true);
    const int threads_per_core = machine_processors(machine) / machine_cores(machine);
    machine_close(machine);

    const char *mpiexec = getenv("MPIEXEC");
    const bool is_named = mpiexec != NULL && mpiexec[strspn(mpiexec, " \t\n")] != '\0';
    mpiexec = is_named ? mpiexec : build_mpiexec();
    if (access(mpiexec, X_OK) == 0) /* a path, perhaps with spaces */
        json_array_append_new(launcher->mpiexec, json_string_nocheck(mpiexec));
    else if (!launcher_split(mpiexec, launcher->mpiexec, error))
        return false;
    if (arguments != NULL && !launcher_split(arguments, launcher->arguments, error))
        return false;
    launcher->in_allocation = allocation_is_slurm() || getenv("PBS_NODEFILE") != NULL;
    launcher->may_choose = allocation_is_slurm() && !is_named;
    launcher_take_way(launcher, 0);
    if (hostfile == NULL && allocation_is_slurm())
        return take_hosts(launcher, allocation_slurm_hosts(threads_per_core, error),
                          "SLURM_JOB_NODELIST", error);
    hostfile = hostfile != NULL ? hostfile : getenv("PBS_NODEFILE");
    return hostfile == NULL ||
           take_hosts(launcher, text_read_file(hostfile, error), hostfile, error);
}

bool launcher_take_way(struct launcher *launcher, int way)
{
#ifdef OPEN_MPI
    static const char *const INTERFACES[] = {"--mpi=pmix", "--mpi=pmi2",
                                             NULL}; /* or the site's own */
#else
    static const char *const INTERFACES[] = {"--mpi=pmi2", "--mpi=pmix", NULL};
#endif
    json_decref(launcher->words);
    launcher->words = launcher->may_choose && way < (int)COUNT_OF(INTERFACES)
                          ? json_pack("[s, s*]", "srun", INTERFACES[way])
                          : json_copy(launcher->mpiexec);
    json_array_extend(launcher->words, launcher->arguments);
    return launcher->may_choose && way <= (int)COUNT_OF(INTERFACES);
}

void launcher_close(struct launcher *launcher)
{
    json_decref(launcher->words);
    json_decref(launcher->mpiexec);
    json_decref(launcher->arguments);
    json_decref(launcher->hosts);
    json_decref(launcher->machine);
    free(launcher->program);
}
