/* The frames that two ranks send each other once they are connected. */
#ifndef LIBINTERCUBE_WIRE_H
#define LIBINTERCUBE_WIRE_H

#include "common/numbers.h"
#include "transports/message.h"

#define MAX_MESSAGE_BYTES (INT64_C(1) << 48)

/* A program's token begins with this letter if it takes part in collective_compare. Released
 * programs, whose tokens are hexadecimal, do not, and ignore the letter. */
#define TOKEN_COMPARES 'r'

/* A frame is a message_header whose context holds the kind in its low byte. While the sender has
 * credit, it sends a message whole (MPI's eager protocol). Otherwise it sends an offer, and the
 * payload follows once a matching receive has cleared that offer. */
enum frame_kind {
    FRAME_WHOLE,   /* with payload */
    FRAME_OFFER,   /* offers are numbered in order */
    FRAME_CLEAR,   /* the tag is an offer's number */
    FRAME_PAYLOAD, /* of the earliest cleared offer */
    FRAME_CREDIT,  /* bytes is the amount */
    FRAME_GOODBYE,
    FRAME_KINDS
};

#define MAX_CONTEXTS (1 << 23)
#define MAX_OFFERS (1 << 20) /* unmatched, from one rank */

static inline struct message_header frame_of(enum frame_kind kind, int context, int from, int to,
                                             int tag, int64_t bytes)
{
    return (struct message_header){from, to, context << 8 | (int)kind, tag, bytes};
}

static inline enum frame_kind frame_kind(const struct message_header *frame)
{
    return (enum frame_kind)(frame->context & 255);
}

static inline int frame_context(const struct message_header *frame)
{
    return frame->context >> 8;
}

static inline bool frame_is_valid(const struct message_header *frame, int from, int to)
{
    return frame->source == from && frame->destination == to && frame->context >= 0 &&
           frame_kind(frame) < FRAME_KINDS && frame->tag >= 0 && frame->bytes >= 0 &&
           frame->bytes <= MAX_MESSAGE_BYTES;
}

/* Each whole message has a fixed cost too, so that credit also bounds the number of messages. */
static inline int64_t credit_cost(int64_t bytes)
{
    return bytes + 512;
}

/* The credit, in bytes, with which each rank of a program of `senders` ranks starts. */
static inline int64_t credit_window(int senders)
{
    return larger(64 * KIBI, smaller(16 * MEBI, 64 * MEBI / senders));
}

#endif
