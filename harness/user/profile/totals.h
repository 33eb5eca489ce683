/* Sums the ranks' records through MPI, so that no rank writes a file. */
#ifndef HARNESS_USER_PROFILE_TOTALS_H
#define HARNESS_USER_PROFILE_TOTALS_H

#include "harness/user/profile/protocol.h"

/* Collective, while nothing is counted. It closes the profile. The first rank gets a block to free,
 * and the others NULL. */
struct profile_totals *totals_gather(void);

#endif
