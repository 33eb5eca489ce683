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
    ENDING_POLLED /* by one poll that the program may have made only to move messages along */
};
/* `variable` is where the program keeps the handle. */
void request_end(MPI_Request handle, const void *variable, const MPI_Status *status,
                 enum ending ending);
/* The program waits for a variable whose request has ended. If a poll ended it, and nothing was
 * started since, this is where the program needs it, and so the wait moves here. */
void request_await_ended(const void *variable);

#endif
