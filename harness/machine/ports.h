/* This node's network ports that are up, as sysfs shows them. */
#ifndef HARNESS_MACHINE_PORTS_H
#define HARNESS_MACHINE_PORTS_H

#include <jansson.h>

/* Returns an array of objects, in a fixed order:
 *     name        such as eth0, or mlx5_0:1 for a port of an RDMA card
 *     kind        infiniband, roce, ipoib, ethernet, virtual or loopback
 *     rate        bytes a second, or null where the driver states none
 *     sent_bytes  since the port's counters were last reset
 * Virtual interfaces, such as a container's veth, state rates that no wire has, so they are listed
 * only on a node that has no physical port. `root` goes before /sys, and is "" outside tests. */
json_t *ports_list(const char *root);

/* Changes `sent_bytes` of each port into the bytes that it has sent since the list was made. */
void ports_count_since(json_t *ports, const char *root);

/* Writes the PCI address of an interface, or "" if it has no device. */
void ports_pci_address(const char *root, const char *interface, char *address, size_t capacity);

/* The port with the largest `member`, or NULL if none has one above zero. */
const json_t *ports_max(const json_t *ports, const char *member);

#endif
