/* This node's network ports that are up, as sysfs shows them. */
#ifndef HARNESS_MACHINE_PORTS_H
#define HARNESS_MACHINE_PORTS_H

#include "common/codec.h"

enum port_kind {
    PORT_INFINIBAND,
    PORT_ROCE,
    PORT_IPOIB,
    PORT_ETHERNET,
    PORT_VIRTUAL,
    PORT_LOOPBACK
};
extern const char *const PORT_KIND_NAMES[];

struct host_port {
    const char *name; /* such as eth0, or mlx5_0:1 for a port of an RDMA card */
    enum port_kind kind;
    double rate;       /* bytes a second, or 0 where the driver states none */
    double sent_bytes; /* since the port's counters were last reset */
    /* Not stored. Soft-RoCE counts only packets, so its `sent_bytes` are those of the interface
     * under it, and the maximum is the most that its own packets can hold. */
    bool is_soft;
    double max_sent_bytes;
};
struct host_ports LIST(struct host_port);

static inline bool port_is_rdma(const struct host_port *port)
{
    return port->kind == PORT_INFINIBAND || port->kind == PORT_ROCE;
}

/* The last leaves out `sent_bytes`. */
extern const struct codec PORT_CODEC, PORTS_CODEC, CARDS_CODEC;

/* In a fixed order. Virtual interfaces, such as a container's veth, state rates that no wire has,
 * so they are listed only on a node that has no physical port. `root` goes before /sys, and is ""
 * outside tests. */
struct host_ports ports_list(struct arena *arena, const char *root);
/* Changes `sent_bytes` of each port into the bytes that it has sent since the list was made. */
void ports_count_since(struct host_ports ports, const char *root);
/* Among counted ports, the busiest that sent half of `bytes` or more, or NULL. A port and its
 * interface may both count the same bytes, so `is_tcp` decides between them. */
struct host_port *ports_carrier(struct host_ports ports, double bytes, bool is_tcp);
/* Writes the PCI address of an interface, or "" if it has no device. */
void ports_pci_address(const char *root, const char *interface, char *address, size_t capacity);
/* The first port with the highest rate, or NULL if none states one. */
const struct host_port *ports_fastest(struct host_ports ports);

#endif
