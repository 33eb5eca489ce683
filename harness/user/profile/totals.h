/* Sums the ranks' records through MPI, so that no rank writes a file. */
#ifndef HARNESS_USER_PROFILE_TOTALS_H
#define HARNESS_USER_PROFILE_TOTALS_H

#include "harness/user/profile/protocol.h"

/* Measures the ticks that counting adds to a call. It is called once the counts have been read. */
typedef double call_cost(void);

/* Collective, while nothing is counted. It closes the profile. The first rank gets a block to free,
 * and the others NULL. */
struct profile_totals *totals_gather(call_cost *ticks_for_each_call);

#endif
