/* The supervisor's part for a program on a testbed. */
#ifndef HARNESS_USER_TESTBED_PROGRAM_H
#define HARNESS_USER_TESTBED_PROGRAM_H

#include "harness/user/program_record.h"

/* Without the profile's library, a program's waits would spin and its MPI_Finalize would hang. */
bool testbed_program_can_run(struct arena *arena, const struct params *params, struct error *error);
/* See profile_ranks_per_core. */
int testbed_program_ranks_per_core(const struct params *params);
/* Takes MPI's start and end out of the totals' times, and sets the details of the testbed, the
 * network and its links. Fails, with the reason to skip the case, unless the time is the network's.
 */
bool testbed_program_judge(struct arena *arena, const struct params *params,
                           const struct testbed_plan *plan, struct program_totals *totals,
                           struct details *details, struct error *error);

#endif
