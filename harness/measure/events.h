/* Performance events. They come from PAPI, from the kernel directly, or from its energy meters. */
#ifndef HARNESS_MEASURE_EVENTS_H
#define HARNESS_MEASURE_EVENTS_H

#include "common/error.h"

#include <stdint.h>

#define MAX_EVENTS 64
/* The name of the event that counts the packages' energy. Its values are microjoules. */
#define ENERGY_EVENT "joules"

/* What one reading of an event covers, and so how many of a case's threads must read it. */
enum event_scope { SCOPE_THREAD, SCOPE_PROCESS, SCOPE_HOST };

/* Events of one source that are counted together. It is empty when zeroed. */
struct event_set {
    const struct event_source *source;
    bool is_inherited;             /* by the threads and processes that the caller starts */
    int count;                     /* of handles */
    int handles[MAX_EVENTS];       /* the source's own: PAPI's one set, files, or packages */
    uint64_t at_start[MAX_EVENTS]; /* what the source read when counting started */
    struct event_set *witness;     /* PAPI's own: a clock that runs even when the set does not */
    void *state;                   /* whatever else the source keeps */
};

struct event_source {
    /* Adds an event, if the set then really counts. Sets *user_only if it misses the kernel's work.
     */
    bool (*add)(struct event_set *set, const char *name, bool *user_only, struct error *error);
    bool (*start)(struct event_set *set);
    /* The values come in the order of adding. */
    bool (*stop)(struct event_set *set, long long *values);
    void (*destroy)(struct event_set *set);
};

/* The kernel's generic events, under PAPI's names for them. PAPI turns all its processor counters
 * off on a processor that is newer than its tables, though these still count. */
extern const struct event_source KERNEL_EVENTS;
extern const struct event_source ENERGY_EVENTS;

/* Finds the source and the scope of any event but the energy. Call it from the first thread. It is
 * defined in events_papi.c, or under `make PAPI=no` in events_none.c. Returns NULL on failure. */
const struct event_source *events_find(const char *name, enum event_scope *scope,
                                       struct error *error);

#endif
