#include "harness/launch/allocation.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/launch/hosts.h"

#include <stdlib.h>
#include <string.h>

/* The smallest count in a list such as 72(x2),36; or 0 if there is none. */
static int min_processors(const char *list)
{
    long min = 0;
    for (; list != NULL; list = strchr(list, ',')) {
        const long count = strtol(list += *list == ',', NULL, 10);
        min = min == 0 || count < min ? count : min;
    }
    return (int)min;
}

bool allocation_read(struct allocation *allocation, const char *hostfile, struct error *error)
{
    const char *const slurm_nodes = getenv("SLURM_JOB_NODELIST");
    const char *const pbs_file = getenv("PBS_NODEFILE");
    *allocation = (struct allocation){.hosts = json_array(),
                                      .options = json_object(),
                                      .is_slurm = slurm_nodes != NULL,
                                      .is_batch_job = slurm_nodes != NULL || pbs_file != NULL};
    const bool from_slurm = hostfile == NULL && slurm_nodes != NULL;
    const char *const source = from_slurm         ? "SLURM_JOB_NODELIST"
                               : hostfile != NULL ? hostfile
                                                  : pbs_file;
    if (source == NULL)
        return true;
    if (from_slurm)
        allocation->max_cores = min_processors(getenv("SLURM_JOB_CPUS_PER_NODE"));
    /* Each line of PBS's file is one slot, even where a host is named only once. */
    const int slots_per_line = pbs_file != NULL && strcmp(source, pbs_file) == 0;
    char *const text = from_slurm ? text_format("%s", slurm_nodes) : text_read_file(source, error);
    allocation->slots =
        text != NULL ? hosts_parse(text, source, slots_per_line, allocation->options, error) : NULL;
    free(text);
    const char *name = NULL;
    const json_t *slots = NULL;
    json_object_foreach (allocation->slots, name, slots)
        json_array_append_new(allocation->hosts, json_string(name));
    return allocation->slots != NULL;
}

void allocation_release(struct allocation *allocation)
{
    json_decref(allocation->hosts);
    json_decref(allocation->slots);
    json_decref(allocation->options);
}

int allocation_ranks_per_node(const struct allocation *allocation, int cores)
{
    const int64_t granted =
        allocation->max_cores > 0 ? smaller(cores, allocation->max_cores) : cores;
    int64_t min = allocation->slots != NULL ? INT32_MAX : granted;
    const char *name = NULL;
    const json_t *slots = NULL;
    json_object_foreach (allocation->slots, name, slots)
        min = smaller(min, json_integer_value(slots) > 0 ? json_integer_value(slots) : granted);
    return (int)min;
}
