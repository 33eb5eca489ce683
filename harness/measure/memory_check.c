#include "harness/measure/memory_check.h"

#include "common/quantity.h"
#include "harness/machine/domains.h"
#include "harness/machine/resource_limits.h"

#include <math.h>
#include <stdlib.h>

#define MAX_REMOTE_SHARE 0.1

/* Adds up the needs of a host's members that draw on the same pool, of which there are `pools`. */
static bool fits_in_pool(const struct measurement *it, double own_bytes, int pool, int pools,
                         struct resource_limits limits, struct error *error)
{
    struct team *const team = it->context->team;
    const int place = team->host_index * pools + pool;
    double *const sums = allocate((int64_t)team->host_count * pools, sizeof *sums);
    sums[place] = own_bytes;
    team_reduce(team, sums, team->host_count * pools, MPI_SUM);
    const double needed = sums[place];
    free(sums);
    const bool fits =
        needed <= limits.memory_bytes ||
        FAIL(error, "it needs %.0f bytes (%s) of memory on %s, and %s has %s available", needed,
             format_bytes(needed).text, it->placement->host_name, limits.memory_source,
             format_bytes(limits.memory_bytes).text);
    return team_agree(team, fits, error);
}

bool memory_check_fit(const struct measurement *it, struct error *error)
{
    const struct workload *const workload = &it->benchmark->workload;
    const double bytes = workload->memory_bytes != NULL ? workload->memory_bytes(it->context) : 0;
    if (!fits_in_pool(it, bytes, 0, 1, resource_limits_read(""), error))
        return false;
    if (it->context->team->simulated)
        return true;
    const struct confinement own = domain_confinement(it->placement->machine);
    const int pools = (int)team_max(it->context->team, own.first_domain) + 2;
    const struct resource_limits limits = {.memory_bytes = own.available_bytes,
                                           .memory_source =
                                               "the set of memory domains that it may use"};
    return pools == 1 || fits_in_pool(it, bytes, own.first_domain + 1, pools, limits, error);
}

void memory_check_domains(struct measurement *it)
{
    struct team *const team = it->context->team;
    if (team->simulated)
        return;
    const struct placement *const placement = it->placement;
    const double share = domain_remote_share(placement->machine, placement->binding.cpus);
    struct error error;
    error_set(&error,
              "%s of the memory of the rank on CPUs %s of %s lies in another memory domain: its "
              "own is full, or the job's cpuset or memory policy puts it there",
              format_percent(100 * share, 0).text, placement->binding.cpus, placement->host_name);
    if (!team_agree(team, share <= MAX_REMOTE_SHARE, &error))
        findings_warn(&it->findings, WARNING_BINDING, "%s", error.text);
}
