#include "harness/machine/node.h"

#include "common/build.h"
#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/machine/ports.h"
#include "harness/machine/resource_limits.h"
#include "harness/machine/sysfs.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static json_t *line_or_null(const char *folder, const char *name)
{
    char *const text = sysfs_line(folder, name);
    json_t *const line = *text != '\0' ? text_json(text) : json_null();
    free(text);
    return line;
}

json_t *node_describe(const struct machine *machine)
{
    struct utsname system;
    uname(&system);
    json_t *const topology = machine_json(machine, false);
    char *const cpufreq = text_format("/sys/devices/system/cpu/cpu%ld/cpufreq",
                                      strtol(entry_text(topology, "allowed"), NULL, 10));
    json_t *const cards = ports_list("");
    for (size_t i = 0; i < json_array_size(cards); i++)
        json_object_del(json_array_get(cards, i), "sent_bytes");
    json_t *const description = json_pack(
        "{s:o, s:I, s:o, s:o, s:o, s:o, s:o, s:i}", "topology", topology, "memory_bytes",
        (json_int_t)round_up(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), GIBI), "mpi_library",
        build_mpi_library(), "kernel", text_json(system.release), "governor",
        line_or_null(cpufreq, "scaling_governor"), "huge_pages",
        line_or_null("/sys/kernel/mm/transparent_hugepage", "enabled"), "cards", cards,
        "usable_cores", (int)fmin(machine_cores(machine), fmax(1, resource_limits_read("").cores)));
    free(cpufreq);
    return description;
}

void node_start_kind(json_t *description, const struct machine *machine)
{
    json_object_set_new(description, "topology", machine_json(machine, true));
    json_object_set_new(description, "hosts", json_array());
}
