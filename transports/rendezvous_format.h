/* The two texts of the rendezvous protocol. A program publishes a directory, which lists where its
 * ranks listen, in a file. A caller sends a greeting as the first bytes on each new socket. Both
 * come from outside, so the parsers check every field. Released programs depend on both formats. */
#ifndef TRANSPORTS_RENDEZVOUS_FORMAT_H
#define TRANSPORTS_RENDEZVOUS_FORMAT_H

#include "transports/socket.h"
#include "transports/token.h"
#include "transports/transport.h"

#ifndef WIRE_PROTOCOL /* a test builds a program with the next number */
#define WIRE_PROTOCOL 1
#endif
#define NAME_BYTES 64
#define GREETING_BYTES 256
#define MAX_PROGRAM_RANKS (1 << 20)
#define RDMA_UNUSABLE "-"

/* A name has 1 to 63 letters, digits, '_' and '-'. */
bool rendezvous_name_is_valid(const char *name);

/* Where one rank or gateway listens. */
struct endpoint_address {
    char place[NAME_BYTES]; /* equal for processes that can reach each other's local sockets */
    char local[32];         /* the name of its local socket */
    struct address network;
    int world_rank, world_size;
};

struct directory {
    char token[TOKEN_BYTES];
    char transport[NAME_BYTES];
    int size;
    struct endpoint_address *addresses; /* one for each rank; the owner frees them */
    /* An optional last line: what all ranks can open, as fabric_describe_rdma gives it. It is empty
     * if no rank has an RDMA card, and else RDMA_UNUSABLE if they cannot open the same. */
    char rdma[NAME_BYTES];
};

/* The caller frees the text. Returns NULL if memory ran out. */
char *directory_format(const struct directory *directory);
/* Sets *protocol to the number that the text states, also when it refuses the text. */
bool directory_parse(const char *text, struct directory *directory, int *protocol,
                     struct error *error);

struct greeting {
    char token[TOKEN_BYTES]; /* of the program that is called */
    char name[NAME_BYTES];   /* this and the next three describe the caller */
    char own_token[TOKEN_BYTES];
    int size, rank;
    char transport[NAME_BYTES]; /* a transport's name, GREETING_CONTROL or GREETING_PING */
    /* The rest is sent only to and from a gateway. */
    bool bridged;
    int to;          /* the rank that is called */
    int piece_power; /* set by the gateway: it forwards 2 to this power bytes at a time */
};

#define GREETING_CONTROL "meeting" /* opens the socket between two programs' first ranks */
#define GREETING_PING "roll-call"  /* only asks whether a gateway is running */
#define GREETING_ACCEPTED '+'      /* the answer to GREETING_CONTROL */

/* A gateway answers a greeting that it accepts with one byte, its piece_power. */
static inline bool piece_power_is_valid(int power)
{
    return power > 0 && power < 32 && INT64_C(1) << power >= SMALLEST_PIECE &&
           INT64_C(1) << power <= LARGEST_PIECE;
}

void greeting_format(const struct greeting *greeting, char text[GREETING_BYTES]);
bool greeting_parse(const char text[GREETING_BYTES], struct greeting *greeting);

#endif
