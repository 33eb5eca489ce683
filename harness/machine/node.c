#include "harness/machine/node.h"

#include "common/build.h"
#include "common/numbers.h"
#include "harness/machine/resource_limits.h"
#include "harness/machine/sysfs.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static const struct codec_field KIND_FIELDS[] = {
    {FIELD_AS(struct node_kind, topology, &NODE_TOPOLOGY_CODEC), .is_required = true},
    {FIELD(struct node_kind, memory_bytes)},
    {FIELD(struct node_kind, mpi_library), .is_required = true},
    {FIELD(struct node_kind, kernel), .is_required = true},
    {FIELD(struct node_kind, governor)},
    {FIELD(struct node_kind, huge_pages)},
    {FIELD_AS(struct node_kind, cards, &CARDS_CODEC)},
    {FIELD(struct node_kind, usable_cores)},
    {FIELD(struct node_kind, hosts)},
    {0}};
const struct codec NODE_KIND_CODEC = STRUCT_CODEC(struct node_kind, KIND_FIELDS);
const struct codec NODE_KINDS_CODEC = LIST_CODEC(&NODE_KIND_CODEC);

static const char *line_or_null(struct arena *arena, const char *folder, const char *name)
{
    const char *const line = arena_adopt(arena, sysfs_line(folder, name));
    return *line != '\0' ? line : NULL;
}

struct node_kind node_describe(struct arena *arena, const struct machine *machine, bool with_xml)
{
    struct utsname system;
    uname(&system);
    const struct node_topology topology = machine_describe(arena, machine, with_xml);
    const char *const cpufreq = arena_format(arena, "/sys/devices/system/cpu/cpu%ld/cpufreq",
                                             strtol(topology.allowed, NULL, 10));
    return (struct node_kind){
        .topology = topology,
        .memory_bytes = round_up(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), GIBI),
        .mpi_library = build_mpi_library(arena),
        .kernel = arena_text(arena, system.release),
        .governor = line_or_null(arena, cpufreq, "scaling_governor"),
        .huge_pages = line_or_null(arena, "/sys/kernel/mm/transparent_hugepage", "enabled"),
        .cards = ports_list(arena, ""),
        .usable_cores = (int)fmin(machine_cores(machine), fmax(1, resource_limits_read("").cores))};
}
