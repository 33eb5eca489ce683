/* Two things that SimGrid can do, and that its C interface does not offer. */
#ifndef HARNESS_USER_REPLAY_SMPI_INTERNALS_H
#define HARNESS_USER_REPLAY_SMPI_INTERNALS_H

#include <simgrid/forward.h>
#include <stdbool.h>

/* Of a message under UCX over TCP: 8 for its tag, and 5 for its frame. */
#define ENVELOPE_BYTES 13

/* Whether this release of SimGrid has what the others need. */
bool internals_are_there(void);

/* From now on, each message of SMPI adds its bytes to the place of every link that it crosses. A
 * link's name is its place. */
void count_link_bytes(double *bytes, int links);
void add_link_bytes(sg_link_t link, double bytes);

/* Has the next call of a collective, such as "bcast", take that algorithm of SimGrid's. The choice
 * holds for all ranks, so the call must follow at once. */
void choose_algorithm(const char *collective, const char *algorithm);

#endif
