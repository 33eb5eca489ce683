/* libintercube couples MPI programs that were started apart. docs/intercube.md is its manual.
 *
 * Every function that returns an int returns an enum intercube_code, and intercube_error then has
 * the message. The library never prints or exits, and every wait ends by the timeout. One thread at
 * a time may use a program and what belongs to it. Messages move only during calls. */
#ifndef INTERCUBE_H
#define INTERCUBE_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define INTERCUBE_ANY_RANK (-1)
#define INTERCUBE_ANY_TAG (-1)
#define INTERCUBE_FROM_PARTNER (-2)
#define INTERCUBE_MOST_DIMENSIONS 4

enum intercube_code {
    INTERCUBE_OK,
    INTERCUBE_INVALID, /* an argument, or the two programs disagree */
    INTERCUBE_TIMEOUT,
    INTERCUBE_GONE,        /* the partner's rank left or died, or its link broke */
    INTERCUBE_TRUNCATED,   /* the buffer holds the start of a longer message */
    INTERCUBE_UNSUPPORTED, /* this machine does not offer the transport */
    INTERCUBE_SYSTEM       /* memory, files, sockets or MPI */
};

typedef struct intercube_program intercube_program;
typedef struct intercube_partner intercube_partner;
typedef struct intercube_request intercube_request;
typedef struct intercube_interface intercube_interface;

/* A member left at zero takes its value from INTERCUBE_FOLDER, INTERCUBE_RUN, INTERCUBE_TRANSPORT,
 * INTERCUBE_INTERFACE or INTERCUBE_TIMEOUT. Without that, it has the default that ends its comment.
 */
typedef struct intercube_options {
    const char *folder;     /* where programs find each other; "." */
    const char *run;        /* a name that keeps runs in one folder apart; none */
    const char *transport;  /* auto, shm, tcp, fabric, fabric:PROVIDER, mpi or ports; auto */
    const char *interface;  /* a name or an address for sockets; wherever the host's name leads */
    double timeout_seconds; /* of any one call; 300 */
    void *reserved[8];      /* zero */
} intercube_options;

typedef struct intercube_status {
    int rank;
    int tag;
    size_t bytes; /* as sent */
} intercube_status;

/* ---- Programs. These three are collective over the program's ranks. ---- */

/* A name has up to 63 letters, digits, '_' and '-'. `options` may be NULL. Even on failure *program
 * is set, to NULL only if memory ran out: read the error, then leave. */
int intercube_join(const char *name, MPI_Comm comm, const intercube_options *options,
                   intercube_program **program);
/* Waits for the program of that name, which connects to this one in turn. */
int intercube_connect(intercube_program *program, const char *name, intercube_partner **partner);
/* Before MPI_Finalize. Waits until the partners have taken what was sent, and frees everything,
 * whatever it returns. Accepts NULL. */
int intercube_leave(intercube_program *program);

/* The message of this rank's last failure. Accepts NULL. */
const char *intercube_error(const intercube_program *program);
int intercube_partner_size(const intercube_partner *partner);
/* Tries a transport on this rank alone. If it is not available, `reason` says why. */
int intercube_transport_works(const char *transport, char *reason, size_t capacity);

/* ---- Messages, with MPI's matching and order. Tags are from 0 up. A status may be NULL. ---- */

int intercube_send(intercube_partner *partner, const void *data, size_t bytes, int rank, int tag);
int intercube_receive(intercube_partner *partner, void *data, size_t capacity, int rank, int tag,
                      intercube_status *status);

int intercube_isend(intercube_partner *partner, const void *data, size_t bytes, int rank, int tag,
                    intercube_request **request);
int intercube_ireceive(intercube_partner *partner, void *data, size_t capacity, int rank, int tag,
                       intercube_request **request);
/* A request that has ended, well or badly, is freed and set to NULL. After a timeout it goes on. */
int intercube_wait(intercube_request **request, intercube_status *status);
int intercube_test(intercube_request **request, int *done, intercube_status *status);

int intercube_probe(intercube_partner *partner, int rank, int tag, intercube_status *status);
int intercube_iprobe(intercube_partner *partner, int rank, int tag, int *found,
                     intercube_status *status);

/* ---- Collective over all ranks of both programs. ---- */

int intercube_barrier(intercube_partner *partner);
/* To all ranks of both. The root's program passes its rank, the other INTERCUBE_FROM_PARTNER. */
int intercube_broadcast(intercube_partner *partner, void *data, size_t bytes, int root);

/* ---- Interfaces: a global array that each program divides among its ranks in its own way. ---- */

typedef struct intercube_box {
    int64_t start[INTERCUBE_MOST_DIMENSIONS];
    int64_t count[INTERCUBE_MOST_DIMENSIONS];
} intercube_box;

/* Collective over both programs. Each program's boxes must cover the array exactly once; a rank may
 * have none. A rank's field is its boxes one after another, each with the last index fastest. */
int intercube_interface_create(intercube_partner *partner, int dimensions, const int64_t *shape,
                               size_t element_bytes, const intercube_box *boxes, int box_count,
                               intercube_interface **interface);
/* Sends the field `out` and receives the partner's into `in`. Either may be NULL, and the two must
 * not overlap. Both programs may send one field before they receive. */
int intercube_exchange(intercube_interface *interface, const void *out, void *in);
/* Not collective. Leaving frees those that are left. Accepts NULL. */
void intercube_interface_free(intercube_interface *interface);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
