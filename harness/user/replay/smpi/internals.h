/* Two things that SimGrid can do, and that its C interface does not offer. */
#ifndef HARNESS_USER_REPLAY_SMPI_INTERNALS_H
#define HARNESS_USER_REPLAY_SMPI_INTERNALS_H

#include <stdbool.h>

/* Whether this release of SimGrid has what the others need. */
bool internals_are_there(void);

/* From now on, each message adds its bytes to the place of every link that it crosses. A link's
 * name is its place. NULL ends the counting. */
void count_link_bytes(double *bytes, int links);

/* Has the next call of a collective, such as "bcast", take that algorithm of SimGrid's. The choice
 * holds for all ranks, so the call must follow at once. */
void choose_algorithm(const char *collective, const char *algorithm);

#endif
