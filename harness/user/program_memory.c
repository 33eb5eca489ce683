#include "harness/user/program_memory.h"

#include "common/numbers.h"
#include "harness/machine/usage.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The stack and libraries' variables of a plain process, each of which takes a page at least. */
static double plain_runtime_bytes(void)
{
    return (double)larger(256 * KIBI, 16 * sysconf(_SC_PAGESIZE));
}

static bool has_mpi_library(const char *process)
{
    char line[512];
    snprintf(line, sizeof line, "/proc/%s/maps", process);
    FILE *const file = fopen(line, "re");
    bool found = file == NULL;
    while (!found && fgets(line, sizeof line, file) != NULL)
        found = strstr(line, "/libmpi") != NULL;
    if (file != NULL)
        fclose(file);
    return found;
}

void memory_watch_sample(struct memory_watch *it, const char *process)
{
    const struct resident_memory now = usage_resident(process);
    it->mapped_bytes = fmax(it->mapped_bytes, now.files + now.shared);
    if (now.anonymous - plain_runtime_bytes() <= it->data_bytes)
        return;
    /* Shared memory gives away an MPI library that is linked statically. */
    const bool runs_mpi = now.shared > 0 || has_mpi_library(process);
    it->data_bytes = fmax(it->data_bytes, now.anonymous - (runs_mpi ? it->idle.anonymous_bytes
                                                                    : plain_runtime_bytes()));
}

/* The kernel's own high-water mark also covers what came and went between two looks. */
struct rank_memory memory_watch_finish(const struct memory_watch *it)
{
    const double peak = usage_peak_bytes(RUSAGE_CHILDREN);
    const double no_data = it->idle.anonymous_bytes + fmax(it->mapped_bytes, it->idle.mapped_bytes);
    return (struct rank_memory){peak, fmax(it->data_bytes, peak - no_data)};
}
