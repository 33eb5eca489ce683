/* Works out from a call's arguments what it sent. The caller holds the recorder's lock. */
#ifndef HARNESS_USER_PROFILE_SENDING_H
#define HARNESS_USER_PROFILE_SENDING_H

#include "harness/user/profile/functions.h"

/* One message of the traffic map. */
struct flow {
    int peer; /* in MPI_COMM_WORLD; or -1 */
    bool is_fetched;
    int64_t bytes;
};

struct sending {
    int64_t bytes; /* that this rank sent */
    int64_t size;  /* of the call's message, also on a rank that only receives it in a collective */
    int64_t messages, message_bytes; /* as in struct call_size */
    int flow_count;
    struct flow flow;   /* if there is one */
    struct flow *flows; /* if there may be more; the caller frees it */
};

/* The call must have succeeded, so that its handles are valid. */
void sending_describe(const struct entry_point *point, const union argument *arguments,
                      struct sending *sending);
/* The persistent request that the call makes; or NULL. */
const MPI_Request *sending_request(const struct entry_point *point,
                                   const union argument *arguments);

#endif
