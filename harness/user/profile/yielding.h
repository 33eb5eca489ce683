/* Where ranks share cores, MPI's waits spin through whole time slices while the rank that they wait
 * for stands still. MPI has no portable way to make them yield. So a timer interrupts any call that
 * lasts, and the thread sleeps for a moment. No timer runs outside MPI. */
#ifndef HARNESS_USER_PROFILE_YIELDING_H
#define HARNESS_USER_PROFILE_YIELDING_H

#include "harness/user/profile/functions.h"

/* Returns whether calls must be framed. They cannot yield if the program uses the signal itself. */
bool yielding_start(int ranks_per_core);
/* These two frame a call. */
void yielding_enter(const struct function *function);
void yielding_leave(void);

#endif
