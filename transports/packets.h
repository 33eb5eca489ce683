/* A byte stream over a carrier of messages, such as libfabric or MPI. Short writes are copied into
 * packets. A long one is announced in a packet, and then goes from the sender's buffer to the
 * receiver's with no copy. Control goes apart, over the socket: credit for more packets, a doorbell
 * that lets an idle partner sleep, and the partner's end. */
#ifndef TRANSPORTS_PACKETS_H
#define TRANSPORTS_PACKETS_H

#include "transports/message.h"

#define PACKET_DEPTH 8
#define PACKET_BYTES (8192 + 64)

/* One operation at a time in each. Packets keep their order. */
enum slot {
    SLOT_SEND,
    SLOT_RECEIVE = SLOT_SEND + PACKET_DEPTH,
    SLOT_LONG_SEND = SLOT_RECEIVE + PACKET_DEPTH,
    SLOT_LONG_RECEIVE = SLOT_LONG_SEND + MAX_TRANSFERS,
    SLOT_COUNT = SLOT_LONG_RECEIVE + MAX_TRANSFERS
};

struct packet_link;

/* Both return 1 for posted or done, 0 for not yet, and -1 with an error. */
struct carrier {
    int (*post)(struct packet_link *link, int slot, void *data, int64_t bytes, struct error *error);
    int (*test)(struct packet_link *link, int slot, struct error *error);
};

struct packet {
    int32_t bytes;      /* in `data` */
    int32_t long_bytes; /* that follow apart */
    char data[PACKET_BYTES - 8];
};

/* A packet that is one whole message. It says the length once, since a provider's first cache lines
 * have little room beside its own header. */
struct whole_packet {
    int32_t
        inverted_bytes; /* of the payload; a struct packet never starts with a negative number */
    int32_t source, destination, context, tag;
    char payload[PACKET_BYTES - 8 - HEADER_BYTES];
};

union any_packet {
    struct packet plain;
    struct whole_packet whole;
};

/* The first member of a carrier's own state, zeroed before packets_start. */
struct packet_link {
    struct link link;
    const struct carrier *carrier;
    int64_t longest;           /* message that either end takes; a carrier may lower it */
    bool carrier_reads_socket; /* it has yet to read something that comes before control */
    bool partner_reads_whole;  /* set by a carrier that knows this; see struct whole_packet */

    bool busy[SLOT_COUNT];
    int64_t sent, posted, read;         /* packets */
    int64_t credit_heard, credit_given; /* packets */
    double rang_at, awake_until;
    int64_t read_of_packet;
    bool overlaps;
    int64_t long_out,
        long_in; /* the bytes of a long write that is announced, until a call has returned them */
    bool long_out_started, long_in_started;
    char *spill; /* holds a long write that was read with too small a buffer */
    int64_t read_of_spill;
    double gone_since;
    union any_packet packets[2 * PACKET_DEPTH];
};

static inline bool slot_sends(int slot)
{
    return slot < SLOT_RECEIVE || (slot >= SLOT_LONG_SEND && slot < SLOT_LONG_RECEIVE);
}

void packets_start(struct packet_link *link, const struct transport *transport,
                   const struct carrier *carrier, const struct link_options *options);
/* For a carrier's struct transport. */
int64_t packets_send(struct link *link, const void *head, int64_t head_bytes, const void *body,
                     int64_t body_bytes, struct error *error);
int64_t packets_receive(struct link *link, void *data, int64_t capacity, struct error *error);
bool packets_send_whole(struct link *link, const struct message_header *header,
                        const void *payload);
bool packets_peek(struct link *link, struct message_header *header);
bool packets_take_whole(struct link *link, void *payload, int64_t bytes);
bool packets_finish_transfers(struct link *link, struct error *error);
short packets_arm(struct link *link, int wants);
void packets_disarm(struct link *link);
/* Gives the sends in flight a moment to finish, and closes the socket. */
void packets_finish(struct packet_link *link);

#endif
