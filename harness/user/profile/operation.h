/* The steps that one call starts. */
#ifndef HARNESS_USER_PROFILE_OPERATION_H
#define HARNESS_USER_PROFILE_OPERATION_H

#include "harness/user/profile/call.h"
#include "harness/user/profile/trace_format.h"
#include "harness/user/profile/traced_comms.h"

/* Of the messages that stand for a collective. No message of the program has it. */
#define COLLECTIVE_TAG (-1000)

/* The steps start together, but one with `starts_call` first waits for those before it. Only a
 * blocking call may have such a step. The caller frees the steps. */
struct operation {
    struct step *steps;
    int count;
    struct traced_comm comm;
    bool takes_status; /* its first step is a receive, which a status completes */
};

struct step *operation_add(struct operation *operation, struct step step);
/* A send or a receive; or a step that does nothing, for MPI_PROC_NULL. */
struct step message_step(enum step_kind kind, struct traced_comm comm, int peer, int tag,
                         int64_t bytes);
/* Makes the step the receive of the message that the status describes, and keeps its slot. */
void step_receive(struct step *step, struct traced_comm comm, const MPI_Status *status);
/* Notes that the call needs a buffer of so many bytes, and returns them. Refuses too many. */
int32_t buffer_bytes(const struct call *call, int64_t bytes);

/* call_steps.c. The call must have succeeded. */
struct operation operation_of(const struct call *call);
/* intergroup_steps.c: a collective on an intercommunicator. */
void operation_add_intergroup(struct operation *operation, const struct call *call);

#endif
