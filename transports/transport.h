/* A transport moves an ordered stream of bytes each way between two processes. No call waits:
 * each moves what it can, and waiter.h sleeps until there is more to do. */
#ifndef TRANSPORTS_TRANSPORT_H
#define TRANSPORTS_TRANSPORT_H

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

struct transport;
struct shared_endpoint;
struct message_header;

#define MAX_TRANSFERS 16

/* Long reads or writes that go straight between the two ends' buffers. They finish in order. */
struct transfers {
    int64_t started, finished;
};

/* The first member of each transport's own state. */
struct link {
    const struct transport *transport;
    int socket; /* polled while sleeping; its closing shows the partner's death */
    /* These go into the run's record. A NULL device means that of the socket. */
    const char *provider, *device;
    double port_rate; /* bytes a second, or 0 */
    /* With link_options.overlaps, a call may count a long read or write as done as soon as it has
     * started a transfer. Its buffer is in use until `finish_transfers` has counted that transfer.
     */
    struct transfers sends, receives;
    bool must_be_polled; /* set by `arm`: no event would wake a sleeper, so it may only nap */
};

/* How to turn a connected socket into a link. */
struct link_options {
    int socket;
    bool creates; /* true at exactly one end, where opening never waits */
    double deadline;
    const char *provider; /* for fabric; may be NULL */
    const char *card;     /* for fabric: a domain's name, or NULL for the nearest of the fastest */
    bool
        overlaps; /* see struct link; up to MAX_TRANSFERS may then be under way in each direction */
    /* For fabric; may be NULL. The head of a list, at first empty, through which links share an
     * endpoint. */
    struct shared_endpoint **endpoints;
    const void *route; /* for mpi: a struct mpi_route */
    /* The most bytes that move at once, which also bounds the link's memory. It is a power of two,
     * and the same at both ends. Zero leaves the choice to the transport. */
    int64_t piece_bytes;
};

#define SMALLEST_PIECE (INT64_C(1) << 12)
#define LARGEST_PIECE (INT64_C(1) << 22)

/* The bytes in flight each way on a link with such pieces. */
static inline int64_t window_for_pieces(int64_t piece_bytes)
{
    return 4 * (piece_bytes > 8 * SMALLEST_PIECE ? piece_bytes : 8 * SMALLEST_PIECE);
}

enum { WANT_RECEIVE = 1, WANT_SEND = 2 };

/* Functions that return a count of bytes give 0 when they would have to wait, and -1 with an
 * error when the link is broken. Bytes sent before the partner left are still delivered.
 * A call that returned 0 may have begun to use its buffer: make it again with the same one. */
struct transport {
    const char *name;

    /* Optional: whether this machine offers it. */
    bool (*works)(const char *provider, struct error *error);
    /* Owns the socket from then on, also on failure. */
    struct link *(*open)(const struct link_options *options, struct error *error);
    /* Sends as much as it can of `head` followed by `body`. Either may be empty. */
    int64_t (*send)(struct link *link, const void *head, int64_t head_bytes, const void *body,
                    int64_t body_bytes, struct error *error);
    int64_t (*receive)(struct link *link, void *data, int64_t capacity, struct error *error);
    /* Prepares for sleep. Returns the events to poll the socket for, or 0 if there is work now.
     * `disarm` follows the sleep, and also notices a partner that has gone. */
    short (*arm)(struct link *link, int wants);
    void (*disarm)(struct link *link);
    void (*close)(struct link *link);

    /* Only where there are transfers: counts those that have finished. False if the link is broken.
     */
    bool (*finish_transfers)(struct link *link, struct error *error);

    /* Optional, all three or none: a short cut for a message as in message.h. Each may decline,
     * which leaves the stream as it was. They report no error; `send` and `receive` will.
     * `peek` spins for some microseconds to see the next header. Only after that, `take_whole`
     * drops the header and reads its `bytes`. It may spin too, and may fill in a part and then
     * decline. */
    bool (*send_whole)(struct link *link, const struct message_header *header, const void *payload);
    bool (*peek)(struct link *link, struct message_header *header);
    bool (*take_whole)(struct link *link, void *payload, int64_t bytes);

    /* Optional: lend slots of the transport's own window, to save a copy. The caller fills an
     * empty slot and commits the bytes used, or reads a full one and releases the bytes read.
     * A slot is one piece long at most. */
    int64_t (*lend_empty)(struct link *link, void **slot, struct error *error);
    void (*commit)(struct link *link, int64_t bytes);
    int64_t (*lend_full)(struct link *link, const void **slot, struct error *error);
    void (*release)(struct link *link, int64_t bytes);
};

extern const struct transport shm_transport;
extern const struct transport tcp_transport;
extern const struct transport fabric_transport;

#define MAX_CARDS 64

/* A network card, and how to open a link through it. */
struct card {
    char name[64];      /* an interface, or libfabric's domain */
    char device[64];    /* its PCI address, or "" */
    char transport[64]; /* for link_open */
};

/* Opens and closes an endpoint, and tells what it took. `provider` may be NULL. */
bool fabric_try(const char *provider, struct card *card, struct error *error);
/* These two are for a host on which rdma_cards_up finds a card, and write nothing on failure.
 * The first describes the provider that this process can open. Two processes with the same text can
 * use "fabric:" and the part of it before any slash. The second lists that provider's cards. */
bool fabric_describe_rdma(char *text, size_t capacity, struct error *error);
bool fabric_list_cards(struct card cards[MAX_CARDS], int *count, struct error *error);

/* The transports that need only a socket, in a list that ends with NULL. */
const struct transport *const *transport_list(void);
/* These three take a name from that list, or fabric:PROVIDER. */
bool transport_works(const char *name, struct error *error);
bool transport_stays_on_host(const char *name);
struct link *link_open(const char *name, struct link_options options, struct error *error);
/* Accepts NULL. */
void link_close(struct link *link);

#endif
