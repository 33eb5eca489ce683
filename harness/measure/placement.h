/* Where each worker of a launch sits, worked out by the workers themselves once they have met. */
#ifndef HARNESS_MEASURE_PLACEMENT_H
#define HARNESS_MEASURE_PLACEMENT_H

#include "harness/api/benchmark.h"

struct member {
    char host[72];
    uint64_t allowed_hash;
    char cpus[CPU_LIST_BYTES];
    bool emulated; /* it shares the machine with the members of other hosts */
};

/* One member's seat. Members of one host with the same allowed processors share them out in
 * order, whichever job they belong to; a member that its launcher confined keeps to its own. */
struct seat {
    int first_slot;
    int slots_in_use; /* by all that share with it */
    int node;
    int nodes;
    int members_on_node;
};

struct seat seat_of(const struct member *members, int count, int member, int threads);

struct placement {
    struct member *members;
    json_t *warnings; /* that hold for every case of the launch */
};

/* Collective: binds this worker, and fills in the context's view of the machine. */
void placement_settle(struct placement *placement, struct context *context);
json_t *placement_json(const struct placement *placement, const struct team *team);
void placement_release(struct placement *placement);

#endif
