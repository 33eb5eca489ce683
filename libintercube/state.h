/* libintercube's internal state. A program has a partner for each other program that it talks to. A
 * partner has a peer for each of its ranks that this rank has talked to. A peer has one or two
 * channels, each of which is a link and the frame being read from it. */
#ifndef LIBINTERCUBE_STATE_H
#define LIBINTERCUBE_STATE_H

#include "kernels/matching/match.h"
#include "libintercube/intercube.h"
#include "libintercube/wire.h"
#include "transports/listener.h"
#include "transports/rendezvous_format.h"

#include <limits.h>
#include <sys/queue.h>

_Static_assert(INTERCUBE_ANY_RANK < 0 && INTERCUBE_ANY_TAG < 0, "the match unit's wildcards");

enum { CONTEXT_USER, CONTEXT_COLLECTIVE, CONTEXT_FIRST_INTERFACE };

/* A frame on its way out. */
struct outgoing {
    STAILQ_ENTRY(outgoing) next;
    struct message_header frame;
    const char *payload;
    int64_t payload_bytes, moved;
    int64_t transfer;           /* the link's last transfer for this payload, or 0 */
    intercube_request *request; /* may be NULL */
    bool queued;
};

/* Until it ends, a request is in exactly one list, or is held by a channel or an unexpected
 * message. */
struct intercube_request {
    struct match_entry entry; /* while it is posted */
    TAILQ_ENTRY(intercube_request) next;
    LIST_ENTRY(intercube_request) owned; /* only those that the caller holds a pointer to */
    intercube_partner *partner;
    struct peer *peer; /* NULL until a receive from any rank is matched */
    int context, rank, tag;
    char *data;
    int64_t capacity, bytes;
    int offer;
    bool posted, ended; /* posted: a receive that is not matched yet */
    enum intercube_code code;
    struct outgoing outgoing;
};

TAILQ_HEAD(requests, intercube_request);

/* A message or an offer that came before its receive. */
struct unexpected_message {
    struct match_entry entry;
    struct peer *peer;
    int64_t bytes;
    int offer; /* negative for a whole message */
    bool complete;
    intercube_request *claimed; /* matched while its payload was still coming */
    char payload[];
};

/* A frame whose payload the link still moves in a transfer. One of the two pointers is set. */
struct frame_in_transfer {
    int64_t transfer; /* it is done when the link has finished so many */
    intercube_request *request;
    struct unexpected_message *unexpected;
    bool whole; /* it came on credit */
};

struct frames_in_transfer {
    int first, count;
    struct frame_in_transfer frames[MAX_TRANSFERS];
};

struct channel {
    struct link *link; /* NULL if there is none */
    struct message_header frame;
    int64_t moved;            /* of the frame, with its payload */
    int64_t transfers_before; /* that the link had started when the frame began */
    intercube_request *request;
    struct unexpected_message *unexpected;
};

/* Both ends may dial at once, which makes two channels. Each end then sends on only one of them, so
 * that its messages keep their order. */
struct peer {
    SLIST_ENTRY(peer) next;
    intercube_partner *partner;
    int rank;
    struct channel channels[2]; /* the one that we dialled, and the one that it did */
    struct channel *out, *in;
    /* The links of those two, while short_messages.h may use their lines with no further look at
     * the channels and the queue. Otherwise NULL; see peer_stop_lines. */
    struct shm_link *lines_out, *lines_in;
    STAILQ_HEAD(, outgoing) queue;
    struct frames_in_transfer sending, receiving;
    struct requests offered, cleared;
    struct match_queue offers; /* finds an offered request by its number, which is the tag */
    int offers_sent, offers_seen, offers_held;
    int64_t credit;     /* what we may still send whole */
    int64_t window;     /* what the peer may have us hold */
    int64_t held, owed; /* of that: in use, and free again but not yet reported */
    struct outgoing credit_frame, goodbye;
    int64_t burst;       /* frames queued since the program last waited */
    uint64_t burst_wait; /* the program's `waits` when that was counted */
    bool said_goodbye, heard_goodbye;
    bool ending, gone; /* ending: a channel is lost, and the other may still hold data */
    struct error reason;
};

/* How this program reaches one gateway. */
struct gateway_address {
    struct endpoint_address endpoint;
    char transport[NAME_BYTES];
};

struct intercube_partner {
    SLIST_ENTRY(intercube_partner) next;
    intercube_program *program;
    char name[NAME_BYTES];
    struct directory directory; /* a greeting gives size and token; connecting gives the rest */
    char *directory_text;       /* on the first rank, once the two programs have met */
    int control_socket;         /* between the two programs' first ranks */
    bool connected;
    bool has_left; /* its control socket has closed */
    bool replaced; /* it has ended, and its name now stands for a newer partner */
    bool bridged;  /* the two met through a gateway, so all their channels go through one */
    struct gateway_address *gateways; /* those that have answered so far */
    int gateway_count;
    char transport[NAME_BYTES];
    MPI_Comm intercomm; /* for the transports mpi and ports */
    struct peer **peers;
    int gone;               /* how many of the peers have ended */
    struct peer *killed;    /* one that went without a goodbye */
    struct matcher matcher; /* holds posted receives and unexpected messages */
    int collectives, interface_count;
    unsigned idle_polls;
    LIST_HEAD(, intercube_interface) interfaces;
    LIST_HEAD(, intercube_request) requests; /* those that the caller holds */
};

/* How a collective step went. */
struct outcome {
    int rank; /* the first that failed */
    int code;
    struct error error;
};

#define REMEMBERED_PARTNERS 16

/* A partner that this program has disconnected from, and whose calls it therefore refuses. */
struct former_partner {
    char name[NAME_BYTES];
    char token[TOKEN_BYTES];
};

struct intercube_program {
    char name[NAME_BYTES];
    char prefix[PATH_MAX]; /* of the rendezvous files' paths */
    double timeout_seconds;
    int (*interrupted)(void); /* see intercube_options */
    double next_question;     /* when to ask it again */
    MPI_Comm comm;
    int rank, size;
    bool joined;
    /* After a collective call has timed out, MPI may still write to `outcome` and
     * `scratch`, so the program is then never freed. */
    bool comm_is_lost;
    struct outcome outcome;
    int64_t scratch[2];
    char token[TOKEN_BYTES];
    char transport[NAME_BYTES];
    struct endpoint_address endpoint;
    int required_gateways; /* INTERCUBE_GATEWAYS, or negative if that is unset */
    int file;              /* the rendezvous file, which the first rank keeps locked */
    struct listener listener;
    struct shared_endpoint *endpoints; /* of fabric links */
    char rdma[NAME_BYTES];             /* as in struct directory; only for the transport auto */
    struct error why_no_rdma;
    SLIST_HEAD(, intercube_partner) partners;
    struct former_partner former[REMEMBERED_PARTNERS];
    unsigned disconnections;
    SLIST_HEAD(, peer) peers; /* those that are still polled */
    int peer_count;
    uint64_t waits;
    bool holds_frames;     /* of a burst; see send_queue.h */
    struct watch *watches; /* room to sleep on every channel */
    struct pollfd *sockets;
    unsigned rounds;
    char transport_text[2 * NAME_BYTES]; /* for intercube_partner_transport */
    struct error error;
};

static inline void request_end(intercube_request *request, enum intercube_code code)
{
    request->ended = true;
    request->code = code;
}

static inline void transfers_add(struct frames_in_transfer *list, struct frame_in_transfer frame)
{
    list->frames[(list->first + list->count++) % MAX_TRANSFERS] = frame;
}

/* Takes the oldest frame off the list if it is among the first `finished` transfers. */
static inline bool transfers_take(struct frames_in_transfer *list, int64_t finished,
                                  struct frame_in_transfer *frame)
{
    if (list->count == 0 || list->frames[list->first].transfer > finished)
        return false;
    *frame = list->frames[list->first];
    list->first = (list->first + 1) % MAX_TRANSFERS;
    list->count--;
    return true;
}

/* Call before reading from a channel, closing one, or queueing a frame. */
static inline void peer_stop_lines(struct peer *peer)
{
    peer->lines_out = peer->lines_in = NULL;
}

static inline bool peer_has_channel(const struct peer *peer)
{
    return peer->channels[0].link != NULL || peer->channels[1].link != NULL;
}

/* For `return REFUSE(...)`: sets the program's error message, and evaluates to the code. */
#define REFUSE(program, code, ...) (error_set(&(program)->error, __VA_ARGS__), (code))

#endif
