/* The facts about a node that a run records, as a process on that node finds them. */
#ifndef HARNESS_MACHINE_NODE_H
#define HARNESS_MACHINE_NODE_H

#include "harness/machine/machine.h"

/* Returns an object with `topology`, `memory_bytes` rounded up to GiB, `mpi_library`, `kernel`,
 * `governor`, `huge_pages`, `cards` and `usable_cores`, which is the allowed cores less any cgroup
 * quota. Nodes of one kind give equal objects, so it has no host name and no XML. */
json_t *node_describe(const struct machine *machine);
/* Turns such an object into an entry of run.json's `node_kinds`, with no hosts yet. */
void node_start_kind(json_t *description, const struct machine *machine);

#endif
