/* Chooses the processors of a rank's threads, and binds the threads to them. */
#ifndef HARNESS_MACHINE_BINDING_H
#define HARNESS_MACHINE_BINDING_H

#include "common/memory.h"
#include "harness/machine/machine.h"

struct hwloc_bitmap_s;

/* In the order of the choices of the key `bind`. */
enum bind_policy { BIND_SPREAD, BIND_COMPACT, BIND_LAUNCHER };
/* The kind of device that the ranks should sit near. */
enum near_device { NEAR_NOTHING, NEAR_NETWORK_CARD, NEAR_GPU };

/* Describes one of the ranks that share the machine's allowed processors. */
struct binding_request {
    enum bind_policy policy;
    enum near_device near;
    int ranks;
    int rank;    /* among those ranks, from 0 */
    int threads; /* in each rank */
};

/* Where a rank's threads are. All numbers but the caches' are the operating system's. */
struct binding {
    char cpus[CPU_LIST_BYTES];
    char memory[48]; /* the domains that their first touch uses, as read back; empty if unknown */
    int first_processor;
    int core_kind;     /* equal for cores of one design, on a processor that has several */
    int package, numa; /* -1 if the rank's processors span several */
    /* The first and the last of the last-level caches above its processors, in hwloc's order. */
    int first_cache, last_cache;
};

/* The processor that the request gives to one of the rank's threads. */
int binding_processor(const struct machine *machine, const struct binding_request *request,
                      int thread);
void binding_describe(const struct machine *machine, const struct hwloc_bitmap_s *set,
                      struct binding *binding);
/* Binds the OpenMP threads, and fills in `binding` with what they read back. Fails if that is not
 * what was asked for. On a replayed machine nothing is bound, and `binding` gets the plan. */
bool binding_apply(const struct machine *machine, const struct binding_request *request,
                   struct binding *binding, struct error *error);
/* Binds the calling thread to the first allowed processor near the device at a PCI address. Returns
 * that processor, or -1 if there is none and the thread stays. The machine must have been opened
 * with its devices. */
int binding_move_near(const struct machine *machine, const char *device);
/* The bytes of the last-level caches for which `used` is true, by their number. */
double binding_cache_bytes(const struct machine *machine, const bool *used, int count);

#endif
