/* A program may choose its messages by which ranks share a node. In a recording all of them do, so
 * MPI's answers are changed to those that the forecast's nodes would give. */
#ifndef HARNESS_USER_PROFILE_POSING_H
#define HARNESS_USER_PROFILE_POSING_H

#include "harness/user/profile/call.h"

/* After a call that succeeded. It splits a communicator of shared memory by those nodes. */
void pose_after_call(const struct call *call);

#endif
