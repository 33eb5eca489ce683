/* This host's processors and caches, and binding to them. The one module that knows hwloc. */
#ifndef HARNESS_MACHINE_MACHINE_H
#define HARNESS_MACHINE_MACHINE_H

#include "common/error.h"

#include <jansson.h>
#include <stdint.h>

#define CPU_LIST_BYTES 192

struct machine;

/* Bytes, of the caches above the first allowed core. */
struct caches {
    int64_t level_one;
    int64_t level_two;
};

/* The machine as far as this process is allowed to use it. NULL on failure. */
struct machine *machine_open(struct error *error);
/* An hwloc synthetic topology, of which a list such as "2-5,8" is allowed; or all, with NULL. */
struct machine *machine_synthetic(const char *description, const char *allowed,
                                  struct error *error);
void machine_close(struct machine *machine);

int machine_cores(const struct machine *machine);
int machine_processors(const struct machine *machine); /* hardware threads */
struct caches machine_caches(const struct machine *machine);
/* Bytes of last-level cache above the first `slots` slots. */
double machine_last_cache(const struct machine *machine, int slots);
/* Equal for processes of one host that have the same processors to share out. */
uint64_t machine_allowed_hash(const struct machine *machine);

/* Slots are the order in which busy threads get processors: each core once, in the topology's
 * order, then the cores' second hardware threads, then round again. Returns the system's number. */
int machine_processor_of_slot(const struct machine *machine, int slot);
/* Whether so many busy threads would put two on one processor. */
bool machine_is_oversubscribed(const struct machine *machine, int slots);

/* Binds the OpenMP threads to the slots from `first_slot` on, and lists the processors that they
 * read back. Fails if that is not what was asked for. */
bool machine_bind(const struct machine *machine, int first_slot, int threads,
                  char cpus[CPU_LIST_BYTES], struct error *error);

/* Whether a PCI device is local to any of a list of processors. `root` goes before /sys. */
bool machine_is_near(const char *root, const char *bus, const char *cpus);

/* A summary, and with `whole` the topology's XML too. */
json_t *machine_json(const struct machine *machine, bool whole);

#endif
