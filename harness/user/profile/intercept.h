/* Makes one call of the program, and counts it. */
#ifndef HARNESS_USER_PROFILE_INTERCEPT_H
#define HARNESS_USER_PROFILE_INTERCEPT_H

#include "harness/user/profile/recorder.h"

/* `arguments` has MAX_ARGUMENTS items. Returns what the real function returned. */
int intercept(struct entry_point *point, const union argument *arguments);

#endif
