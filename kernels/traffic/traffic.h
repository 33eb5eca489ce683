/* Checked ping-pong and stream traffic over one link, or to one rank through libintercube. Every
 * message carries its number in its tag and at both ends of its payload, and the last of a run is
 * compared byte for byte. */
#ifndef KERNELS_TRAFFIC_TRAFFIC_H
#define KERNELS_TRAFFIC_TRAFFIC_H

#include "kernels/intercube/intercube.h"
#include "transports/group.h"
#include "transports/message.h"

enum pattern { PATTERN_PINGPONG, PATTERN_STREAM };

/* The caller sets the members up to `plain`. */
struct traffic {
    struct link *link;
    enum pattern pattern;
    bool leads; /* sends first */
    int64_t bytes;
    unsigned char *out, *in; /* `bytes` each */
    struct waiter waiter;
    intercube_program *program; /* these three in place of a link */
    intercube_partner *partner;
    int rank;
    const struct group *plain; /* where this is set, plain MPI calls in place of either */

    uint64_t round;
    int64_t sent, received, wrong_messages;
};

/* Both ends call these two in step. Resetting makes a new payload, and poisons the input. */
void traffic_reset(struct traffic *traffic);
/* Round trips, or messages followed by one empty answer. */
bool traffic_run(struct traffic *traffic, int64_t iterations, struct error *error);
/* Messages that this end got out of order, cut short or changed since the reset. */
int64_t traffic_wrong_messages(const struct traffic *traffic);

#endif
