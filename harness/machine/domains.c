#include "harness/machine/domains.h"

#include "common/numbers.h"
#include "harness/machine/resource_limits.h"
#include "harness/machine/topology.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FOR_EACH_DOMAIN(domain, machine)                                                           \
    for (hwloc_obj_t domain = hwloc_get_obj_by_type((machine)->topology, HWLOC_OBJ_NUMANODE, 0);   \
         (domain) != NULL; (domain) = (domain)->next_cousin)

static hwloc_obj_t numbered(const struct machine *machine, int domain)
{
    return hwloc_get_numanode_obj_by_os_index(machine->topology, (unsigned)domain);
}

/* hwloc hangs a domain without cores beside or above the home of the cores that are near it. */
int domain_home(const struct machine *machine, int processor)
{
    hwloc_obj_t above = hwloc_get_pu_obj_by_os_index(machine->topology, (unsigned)processor);
    while (above != NULL && above->memory_first_child == NULL)
        above = above->parent;
    return above != NULL ? (int)above->memory_first_child->os_index : -1;
}

static bool is_home(const struct machine *machine, hwloc_obj_t domain)
{
    for (int processor = hwloc_bitmap_first(domain->cpuset); processor >= 0;
         processor = hwloc_bitmap_next(domain->cpuset, processor)) {
        if (domain_home(machine, processor) == (int)domain->os_index)
            return true;
    }
    return false;
}

static bool is_usable(const struct machine *machine, hwloc_obj_t domain)
{
    return domain->attr->numanode.local_memory > 0 &&
           hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(machine->topology),
                              domain->os_index);
}

/* Where the firmware does not say which processors are near a domain, all are. */
static hwloc_const_cpuset_t processors_of(const struct machine *machine, hwloc_obj_t domain)
{
    return hwloc_bitmap_iszero(domain->cpuset)
               ? hwloc_topology_get_topology_cpuset(machine->topology)
               : domain->cpuset;
}

/* The higher the object that two have in common, the farther apart they are. */
int domain_remote(const struct machine *machine, int processor)
{
    hwloc_obj_t own = hwloc_get_pu_obj_by_os_index(machine->topology, (unsigned)processor);
    int farthest = -1;
    int highest = INT_MAX;
    FOR_EACH_DOMAIN (domain, machine) {
        if (own == NULL || hwloc_bitmap_isset(domain->cpuset, own->os_index) ||
            !is_home(machine, domain) || !is_usable(machine, domain))
            continue;
        hwloc_obj_t common = own;
        while (!hwloc_bitmap_isincluded(domain->cpuset, common->cpuset))
            common = common->parent;
        farthest = common->depth < highest ? (int)domain->os_index : farthest;
        highest = (int)smaller(highest, common->depth);
    }
    return farthest;
}

int domain_without_cores(const struct machine *machine, int processor, int nth)
{
    FOR_EACH_DOMAIN (domain, machine) {
        if (hwloc_bitmap_isset(processors_of(machine, domain), (unsigned)processor) &&
            is_usable(machine, domain) && !is_home(machine, domain) && nth-- == 0)
            return (int)domain->os_index;
    }
    return -1;
}

int domain_count(const struct machine *machine, bool only_homes)
{
    int count = 0;
    FOR_EACH_DOMAIN (domain, machine)
        count += is_usable(machine, domain) &&
                 hwloc_bitmap_intersects(processors_of(machine, domain), machine->allowed) &&
                 (!only_homes || is_home(machine, domain));
    return count;
}

double domain_total_bytes(const struct machine *machine, int domain)
{
    return (double)numbered(machine, domain)->attr->numanode.local_memory;
}

double domain_available_bytes(const struct machine *machine, int domain)
{
    return machine_is_replayed(machine) ? INFINITY : resource_limits_of_domain("", domain);
}

static bool has_choice(const struct machine *machine)
{
    return !machine_is_replayed(machine) &&
           hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_NUMANODE) > 1;
}

/* hwloc does not tell a policy that insists from one that only prefers. */
static bool policy_insists(void)
{
    int mode = MPOL_DEFAULT;
    syscall(SYS_get_mempolicy, &mode, NULL, 0UL, NULL, 0UL);
    return (mode & 0xff) == MPOL_BIND;
}

struct confinement domain_confinement(const struct machine *machine)
{
    struct confinement confinement = {.first_domain = -1};
    bool lacks_one = false;
    hwloc_bitmap_t of_policy = hwloc_bitmap_alloc_full();
    if (has_choice(machine) && policy_insists())
        hwloc_get_membind(machine->topology, of_policy, &(hwloc_membind_policy_t){0},
                          HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
    FOR_EACH_DOMAIN (domain, machine) {
        if (!is_usable(machine, domain) || !hwloc_bitmap_isset(of_policy, domain->os_index)) {
            lacks_one |= domain->attr->numanode.local_memory > 0;
            continue;
        }
        confinement.available_bytes += domain_available_bytes(machine, (int)domain->os_index);
        if (confinement.first_domain < 0)
            confinement.first_domain = (int)domain->os_index;
    }
    hwloc_bitmap_free(of_policy);
    return lacks_one ? confinement : (struct confinement){-1, INFINITY};
}

bool domain_place_pages(const struct machine *machine, int domain, const struct pages *pages,
                        struct error *error)
{
    if (!has_choice(machine))
        return true;
    if (!is_usable(machine, numbered(machine, domain)))
        return FAIL(error, "memory domain %d has no memory that this job may use", domain);
    return hwloc_set_area_membind(machine->topology, pages->data, (size_t)pages->bytes,
                                  numbered(machine, domain)->nodeset, HWLOC_MEMBIND_BIND,
                                  HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT) == 0 ||
           FAIL_ERRNO(error, "cannot take memory from domain %d", domain);
}

/* numa_maps shows the process's policy for a mapping without one of its own, so it cannot tell. */
static bool has_own_policy(unsigned long address)
{
    int mode = MPOL_DEFAULT;
    syscall(SYS_get_mempolicy, &mode, NULL, 0UL, address, (unsigned long)MPOL_F_ADDR);
    return mode != MPOL_DEFAULT;
}

/* A line of numa_maps is an address, a policy, and words such as anon=12, N0=8 and N1=4 in pages.
 */
static void count_pages(const char *line, hwloc_const_nodeset_t homes, double pages[2])
{
    if (strstr(line, " anon=") == NULL || strstr(line, " file=") != NULL)
        return;
    for (const char *word = strstr(line, " N"); word != NULL; word = strstr(word + 1, " N")) {
        char *end = NULL;
        const bool is_remote = !hwloc_bitmap_isset(homes, (unsigned)strtoul(word + 2, &end, 10));
        pages[is_remote] += strtod(end + 1, NULL);
    }
}

double domain_remote_share_in(const struct machine *machine, const char *cpus, FILE *numa_maps,
                              bool (*is_placed)(unsigned long address))
{
    hwloc_bitmap_t processors = hwloc_bitmap_alloc();
    hwloc_bitmap_t homes = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(processors, cpus);
    for (int processor = hwloc_bitmap_first(processors); processor >= 0;
         processor = hwloc_bitmap_next(processors, processor))
        hwloc_bitmap_set(homes, (unsigned)larger(0, domain_home(machine, processor)));
    double pages[2] = {0, 0};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, numa_maps) > 0;) {
        if (!is_placed(strtoul(line, NULL, 16)))
            count_pages(line, homes, pages);
    }
    free(line);
    hwloc_bitmap_free(processors);
    hwloc_bitmap_free(homes);
    /* MPI touches some megabytes before a rank is bound. */
    return pages[1] * getpagesize() > 32 * MEBI ? pages[1] / (pages[0] + pages[1]) : 0;
}

double domain_remote_share(const struct machine *machine, const char *cpus)
{
    FILE *const file = has_choice(machine) ? fopen("/proc/self/numa_maps", "re") : NULL;
    if (file == NULL)
        return 0;
    const double share = domain_remote_share_in(machine, cpus, file, has_own_policy);
    fclose(file);
    return share;
}
