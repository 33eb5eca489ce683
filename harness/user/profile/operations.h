/* Turns the arguments of a call that starts communication into steps. */
#ifndef HARNESS_USER_PROFILE_OPERATIONS_H
#define HARNESS_USER_PROFILE_OPERATIONS_H

#include "harness/user/profile/call.h"
#include "harness/user/profile/trace_format.h"
#include "harness/user/profile/traced_comms.h"

/* What one call starts. The caller frees the steps. */
struct operation {
    struct step *steps;
    int count;
    struct traced_comm comm;
    bool takes_status; /* its first step is a receive, which a status completes */
};

/* The call must have succeeded. */
struct operation operation_of(const struct call *call);
/* Makes the step the receive of the message that the status describes, and keeps its slot. */
void step_receive(struct step *step, struct traced_comm comm, const MPI_Status *status);

#endif
