/* Checked ping-pong and stream traffic over one link, or to one rank through libintercube. Every
 * message carries its number in its tag and in the first and last byte of its payload. The last
 * message of a sample is compared byte for byte. */
#ifndef KERNELS_TRAFFIC_TRAFFIC_H
#define KERNELS_TRAFFIC_TRAFFIC_H

#include "kernels/traffic/data_state.h"
#include "libintercube/intercube.h"
#include "transports/group.h"
#include "transports/message.h"

#include <string.h>

#define MAX_IN_FLIGHT 256

enum pattern { PATTERN_PINGPONG, PATTERN_STREAM };

/* The caller sets the members up to `plain`. */
struct traffic {
    struct link *link;
    enum pattern pattern;
    bool leads; /* sends first */
    int64_t bytes;
    int in_flight; /* of a stream: above 1, so many non-blocking calls at a time; the pool must hold
                      them */
    enum data_state data;
    struct cold_pool *pool;  /* may be NULL unless the data is cold */
    unsigned char *out, *in; /* cold_buffer_bytes each */
    struct waiter waiter;
    intercube_program *program; /* these three in place of a link */
    intercube_partner *partner;
    int rank;
    const struct group *plain; /* where this is set, plain MPI calls in place of either */

    uint64_t round;
    int64_t sent, received, wrong_messages;
};

/* A fresh ping-pong sends back what it received, which needs no writing. */
static inline bool traffic_echoes(const struct traffic *traffic)
{
    return traffic->data == DATA_FRESH && traffic->pattern == PATTERN_PINGPONG;
}

/* Writes a message's number into its payload before it is sent. In a fresh stream the number goes
 * into every cache line. The probes call this too, so that they pay for the same writes. */
static inline void traffic_stamp(const struct traffic *traffic, unsigned char *payload,
                                 int64_t bytes, int64_t number)
{
    if (bytes == 0)
        return;
    if (bytes ==
        sizeof(uint64_t)) { /* loading a word just after storing a part of it would stall */
        const uint64_t ends = UINT64_C(0xff000000000000ff);
        uint64_t word;
        memcpy(&word, payload, sizeof word);
        word = (word & ~ends) | (unsigned char)number * (ends / 0xff);
        memcpy(payload, &word, sizeof word);
        return;
    }
    payload[0] = payload[bytes - 1] = (unsigned char)number;
    if (traffic->data == DATA_FRESH && traffic->pattern == PATTERN_STREAM) {
        for (int64_t at = LINE_BYTES; at < bytes; at += LINE_BYTES)
            payload[at] = (unsigned char)number;
    }
}

/* Both ends call these two in step. Resetting makes a new payload, and poisons the input. */
void traffic_reset(struct traffic *traffic);
/* Round trips, or messages followed by one empty answer. */
bool traffic_run(struct traffic *traffic, int64_t iterations, struct error *error);
/* Messages that this end got out of order, cut short or changed since the reset. */
int64_t traffic_wrong_messages(const struct traffic *traffic);

#endif
