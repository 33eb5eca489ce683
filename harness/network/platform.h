/* `on=simgrid`: the worker, built with SMPI, runs all ranks in one process on a platform that has
 * the network's own links and routes. */
#ifndef HARNESS_NETWORK_PLATFORM_H
#define HARNESS_NETWORK_PLATFORM_H

#include "harness/network/mapped_network.h"

#define MAX_SIMULATED_RANKS 1024
/* A larger simulation has no warm-up, and merges events that lie close together. */
#define MAX_EXACT_SIMULATED_RANKS 128

bool platform_is_built(struct error *error);
/* Writes the platform and its hosts into the folder, and links in the simulated worker: smpirun
 * cannot take a path with spaces. Processes past the ranks take the ranks' nodes again, in order.
 */
bool platform_write(const struct benchmark *benchmark, const struct params *params, int processes,
                    const char *folder, struct error *error);
/* The words that start it in that folder, up to the worker's first argument. */
struct texts platform_command(struct arena *arena, int processes, struct texts options);

#endif
