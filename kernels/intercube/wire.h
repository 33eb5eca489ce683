/* What programs write for each other: a directory in a file, a greeting on each new socket, and
 * then frames. Nothing read from these is used before it has been checked here. */
#ifndef KERNELS_INTERCUBE_WIRE_H
#define KERNELS_INTERCUBE_WIRE_H

#include "transports/message.h"
#include "transports/socket.h"
#include "transports/token.h"

#ifndef WIRE_PROTOCOL /* the tests build a program of the next one */
#define WIRE_PROTOCOL 1
#endif
#define NAME_BYTES 64
#define GREETING_BYTES 256
#define MAX_PROGRAM_RANKS (1 << 20)
#define MAX_MESSAGE_BYTES (INT64_C(1) << 48)

bool wire_name_is_valid(const char *name);

/* How to reach one rank. */
struct card {
    char place[NAME_BYTES]; /* equal for ranks that can share a local socket */
    char local[32];
    struct address network;
    int world_rank, world_size;
};

struct directory {
    char token[TOKEN_BYTES];
    char transport[NAME_BYTES];
    int size;
    struct card *cards; /* for the owner to free */
};

/* The caller frees the text. NULL if memory ran out. */
char *directory_format(const struct directory *directory);
/* Sets *protocol as soon as that is known. */
bool directory_parse(const char *text, struct directory *directory, int *protocol,
                     struct error *error);

struct greeting {
    char token[TOKEN_BYTES]; /* of the program that is called */
    char name[NAME_BYTES];   /* the rest is the caller's */
    char own_token[TOKEN_BYTES];
    int size, rank;
    char transport[NAME_BYTES]; /* or MEETING, between two programs' first ranks */
    /* Only to and from a gateway. */
    bool bridged;
    int to;          /* the rank that is called */
    int piece_power; /* set by the gateway: its pieces are 2 to this power */
};

#define MEETING "meeting"
#define ROLL_CALL "roll-call" /* asks only whether a gateway is there */

/* A gateway answers a greeting that it accepts with one byte, the power of its pieces. */
static inline bool piece_power_is_valid(int power)
{
    return power > 0 && power < 32 && INT64_C(1) << power >= SMALLEST_PIECE &&
           INT64_C(1) << power <= LARGEST_PIECE;
}

void greeting_format(const struct greeting *greeting, char text[GREETING_BYTES]);
bool greeting_parse(const char text[GREETING_BYTES], struct greeting *greeting);

/* A frame is a message_header whose context holds the kind in its low byte. A message goes whole
 * while the sender has credit. Otherwise it is offered, and goes once a receive has cleared it. */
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

/* A whole message costs more than its bytes, which bounds their number too. */
static inline int64_t credit_cost(int64_t bytes)
{
    return bytes + 512;
}

/* The credit of each rank of a sending program. */
int64_t credit_window(int senders);

#endif
