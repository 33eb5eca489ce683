/* Follows operations from their start to their end, and adds the steps of both to the trace. */
#ifndef HARNESS_USER_PROFILE_TRACED_REQUESTS_H
#define HARNESS_USER_PROFILE_TRACED_REQUESTS_H

#include "harness/user/profile/operation.h"

/* Each of these three takes over the operation. The first is for a blocking call. */
void request_run(struct operation operation, const MPI_Status *status);
void request_add(MPI_Request handle, struct operation operation, bool is_persistent);
/* A matched probe posts the receive, and a later call takes the message. `handle` is the request
 * of that call, or NULL if it blocks. */
void request_add_message(MPI_Message message, struct operation operation, const MPI_Status *status);
void request_take_message(MPI_Message message, const MPI_Request *handle);

/* The rest ignore a handle that they do not know. MPI may replace one as it starts it. */
void request_start(MPI_Request before, MPI_Request after);
void request_cancel(MPI_Request handle);
void request_free(MPI_Request handle);

enum ending {
    ENDING_NEEDED,
    ENDING_SEEN,  /* by MPI_Request_get_status, which leaves the request as it is */
    ENDING_POLLED /* by MPI_Test or MPI_Testall */
};
void request_end(MPI_Request handle, const MPI_Status *status, enum ending ending);

/* Whether the request is under way, and no poll of it has failed yet. */
bool request_is_newly_polled(MPI_Request handle);
void request_poll_in_vain(MPI_Request handle);
/* A program that works between its polls of a request does not wait for it there. It is taken to
 * wait at its next call that is no poll, before which this adds those waits. */
void requests_add_late_waits(void);

#endif
