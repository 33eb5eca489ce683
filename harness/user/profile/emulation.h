/* A rank on a testbed. Its waits sleep on MPI's sockets, so that they leave the core to others and
 * still end as soon as a message comes. What is left of its processor time is work, and shows
 * whether the cores or the links set the time. */
#ifndef HARNESS_USER_PROFILE_EMULATION_H
#define HARNESS_USER_PROFILE_EMULATION_H

#include "harness/user/profile/functions.h"
#include "harness/user/profile/protocol.h"

bool emulation_is_on(void);
/* Once, after MPI has started. */
void emulation_start(int ranks_per_core);
/* These two frame a call. The first returns whether the call's waits are taken care of. */
bool emulation_enter(const struct function *function, bool is_poll);
void emulation_leave(void);

/* A barrier of all ranks that sends nothing through the links. MPI goes on working meanwhile. */
void emulation_meet(void);
void emulation_open_span(void);
struct rank_span emulation_close_span(void);

#endif
