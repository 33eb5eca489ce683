/* The library's inside. A program has partners, a partner has a peer for each of its ranks that
 * this rank has talked to, and a peer has channels. */
#ifndef KERNELS_INTERCUBE_STATE_H
#define KERNELS_INTERCUBE_STATE_H

#include "kernels/intercube/intercube.h"
#include "kernels/intercube/wire.h"
#include "kernels/matching/match.h"
#include "transports/listener.h"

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
    intercube_request *request; /* may be NULL */
    bool queued;
};

/* While it has not ended, it is in one list, or in the hands of a channel or an arrival. */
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
struct arrival {
    struct match_entry entry;
    struct peer *peer;
    int64_t bytes;
    int offer; /* negative for a whole message */
    bool complete;
    intercube_request *claimed; /* matched while its payload was still coming */
    char payload[];
};

struct channel {
    struct link *link; /* NULL if there is none */
    struct message_header frame;
    int64_t moved; /* of the frame, with its payload */
    intercube_request *request;
    struct arrival *arrival;
};

/* Both ends may dial at once. Each end then sends on one channel only, so order holds. */
struct peer {
    SLIST_ENTRY(peer) next;
    intercube_partner *partner;
    int rank;
    struct channel channels[2]; /* the one that we dialled, and the one that it did */
    struct channel *out, *in;
    STAILQ_HEAD(, outgoing) queue;
    struct requests offered, cleared;
    int offers_sent, offers_seen, offers_out, offers_held;
    int64_t credit, held, owed;
    struct outgoing credit_note, goodbye;
    bool said_goodbye, heard_goodbye;
    bool ending, gone; /* ending: a channel is lost, and the other may still hold data */
    struct error reason;
};

/* How this program reaches one gateway. */
struct gate {
    struct card card;
    char transport[NAME_BYTES];
};

struct intercube_partner {
    SLIST_ENTRY(intercube_partner) next;
    intercube_program *program;
    char name[NAME_BYTES];
    struct directory directory; /* its cards come with the connection; the rest with any greeting */
    char *met;                  /* on the first rank: the directory's text, once the two have met */
    int meeting;                /* their socket */
    bool connected;
    bool bridged;       /* the two met through a gateway, so all their channels go through one */
    struct gate *gates; /* those that have answered so far */
    int gate_count;
    char transport[NAME_BYTES];
    MPI_Comm across; /* for the transports mpi and ports */
    struct peer **peers;
    int gone;               /* of those */
    struct peer *killed;    /* one that went without a goodbye */
    struct matcher matcher; /* of requests and arrivals, each of which starts with its entry */
    int collectives, interface_count;
    unsigned idle_polls;
    LIST_HEAD(, intercube_interface) interfaces;
};

/* How a collective step went. */
struct verdict {
    int rank; /* the first that failed */
    int code;
    struct error error;
};

struct intercube_program {
    char name[NAME_BYTES];
    char prefix[PATH_MAX]; /* of the rendezvous files' paths */
    double timeout_seconds;
    MPI_Comm comm;
    int rank, size;
    bool joined;
    /* After a collective call timed out, MPI may still write to the next two, so they stay. */
    bool comm_is_lost;
    struct verdict verdict;
    int64_t spread_bytes;
    char token[TOKEN_BYTES];
    char transport[NAME_BYTES];
    struct card card;
    int gateways; /* to wait for; negative for whichever are running */
    int file;     /* the rendezvous file, which the first rank keeps locked */
    struct doorway doorway;
    SLIST_HEAD(, intercube_partner) partners;
    SLIST_HEAD(, peer) peers;
    int peer_count;
    struct watch *watches; /* room to sleep on every channel */
    struct pollfd *sockets;
    unsigned rounds;
    LIST_HEAD(, intercube_request) requests;
    struct error error;
};

/* For `return REFUSE(...)`: sets the program's error, and is the code. */
#define REFUSE(program, code, ...) (error_set(&(program)->error, __VA_ARGS__), (code))

#endif
