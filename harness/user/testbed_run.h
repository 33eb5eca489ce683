/* What a user's code did on a testbed, and whether its time is that of the network. */
#ifndef HARNESS_USER_TESTBED_RUN_H
#define HARNESS_USER_TESTBED_RUN_H

#include "harness/api/findings.h"
#include "harness/api/params.h"
#include "harness/api/profile.h"
#include "harness/machine/machine.h"
#include "harness/network/testbed/testbed.h"
#include "harness/user/profile/protocol.h"

/* From the end of MPI_Init to the start of MPI_Finalize, or over some calls of a kernel. */
struct testbed_run {
    struct rank_spans LIST(struct rank_span) ranks;
    struct port_counts sent; /* empty if the program started no MPI */
    double operations;
    double timed_seconds;    /* the case's time of one operation */
    struct profile *profile; /* of one operation; or NULL */
    int cores;
};

/* The cores that all nodes share. */
int testbed_run_cores(const struct machine *machine);
/* Sets the details of the network and its links, and the profile's `software_seconds`. Fails, with
 * the keys to use instead, if this machine's cores or the links' bursts set much of the time. */
bool testbed_run_judge(struct arena *arena, const struct params *params,
                       const struct testbed_run *run, struct details *details, struct error *error);

#endif
