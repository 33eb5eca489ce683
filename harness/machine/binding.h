/* Chooses the processors of a rank's threads, and binds the threads to them. */
#ifndef HARNESS_MACHINE_BINDING_H
#define HARNESS_MACHINE_BINDING_H

#include "harness/machine/machine.h"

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
    int first_processor;
    int package, numa; /* -1 if the rank's processors span several */
    /* The first and the last of the last-level caches above its processors, in hwloc's order. */
    int first_cache, last_cache;
};

/* The processor that the request gives to one of the rank's threads. */
int binding_processor(const struct machine *machine, const struct binding_request *request,
                      int thread);
/* Binds the OpenMP threads, and fills in `binding` with what they read back. Fails if that is not
 * what was asked for. On a replayed machine nothing is bound, and `binding` gets the plan. */
bool binding_apply(const struct machine *machine, const struct binding_request *request,
                   struct binding *binding, struct error *error);
/* The bytes of the last-level caches for which `used` is true, by their number. */
double binding_cache_bytes(const struct machine *machine, const bool *used, int count);

#endif
