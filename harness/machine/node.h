/* The facts about a node that a run records, as a process on that node finds them. */
#ifndef HARNESS_MACHINE_NODE_H
#define HARNESS_MACHINE_NODE_H

#include "harness/machine/machine.h"
#include "harness/machine/ports.h"

/* Nodes that agree in everything but their names. */
struct node_kind {
    struct node_topology topology;
    int64_t memory_bytes; /* rounded up to GiB */
    const char *mpi_library, *kernel;
    const char *governor, *huge_pages; /* may be NULL */
    struct host_ports cards;
    int usable_cores; /* the allowed cores, less any cgroup quota */
    struct texts hosts;
};
struct node_kinds LIST(struct node_kind);

extern const struct codec NODE_KIND_CODEC, NODE_KINDS_CODEC;

/* This node's kind, with no hosts yet. Without the XML, nodes of one kind give equal results. */
struct node_kind node_describe(struct arena *arena, const struct machine *machine, bool with_xml);

#endif
