/* The Flux instance that this process runs in: that of `flux batch`, `flux alloc` or `flux start`.
 * Flux has one broker on each node, and MPI takes each broker for a node. So does headroom, even
 * where several brokers share a host. */
#ifndef HARNESS_LAUNCH_FLUX_INSTANCE_H
#define HARNESS_LAUNCH_FLUX_INSTANCE_H

#include "harness/launch/hosts.h"

/* Reads a resource set, as `flux resource R` prints it, into a host for each broker in the order of
 * their ranks. `names` has the host names of all ranks from 0, with spaces between them. */
bool flux_parse_hosts(struct arena *arena, const char *resources, const char *names,
                      struct hosts *hosts, struct error *error);

/* In an instance of this user's, makes its nodes the allocation's. Hosts from a file are kept, and
 * get their brokers. Elsewhere it changes nothing. */
bool flux_read_allocation(struct arena *arena, struct allocation *allocation, bool has_hostfile,
                          struct error *error);

#endif
