/* libintercube couples MPI programs that were started apart. docs/intercube.md is its manual.
 *
 * Every function that returns an int returns an enum intercube_code, and intercube_error then has
 * the message. The library never prints or exits, and every wait ends by the timeout. One thread at
 * a time may use a program and what belongs to it. Messages move only during calls. A NULL handle,
 * or NULL where a result is to go, gives INTERCUBE_INVALID. */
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
    /* A call that waits asks this about ten times a second, and ends as if it had timed out when
     * the answer is not 0. It must not call the library. It may be NULL. */
    int (*interrupted)(void);
    void *reserved[7]; /* zero */
} intercube_options;

typedef struct intercube_status {
    int rank;
    int tag;
    size_t bytes; /* as sent */
} intercube_status;

/* ---- Programs. These are collective over the program's ranks. ---- */

/* A name has up to 63 letters, digits, '_' and '-'. `options` may be NULL. Even on failure *program
 * is set, to NULL only if memory ran out: read the error, then leave. */
int intercube_join(const char *name, MPI_Comm comm, const intercube_options *options,
                   intercube_program **program);
/* For other languages: `comm` is the communicator's Fortran handle, or NULL for MPI_COMM_WORLD. */
int intercube_join_fortran(const char *name, const MPI_Fint *comm, const intercube_options *options,
                           intercube_program **program);
/* Waits for the program of that name, which connects to this one in turn. If a partner of that name
 * is connected already, it returns that one. If that one has left or died, it waits for a new one,
 * and the old handle stays valid. */
int intercube_connect(intercube_program *program, const char *name, intercube_partner **partner);
/* Waits until the partner has taken what was sent. Then it frees the partner with its interfaces
 * and requests, whatever it returns. Accepts NULL. */
int intercube_disconnect(intercube_partner *partner);
/* Before MPI_Finalize. Waits until the partners have taken what was sent, and frees everything,
 * whatever it returns. Accepts NULL. */
int intercube_leave(intercube_program *program);

/* ---- Questions. ---- */

/* The message of this rank's last failure. Accepts NULL. */
const char *intercube_error(const intercube_program *program);
/* This rank, and the numbers of ranks. They are 0 for NULL. */
int intercube_rank(const intercube_program *program);
int intercube_size(const intercube_program *program);
int intercube_partner_size(const intercube_partner *partner);
/* The transport on which this rank sends to a rank of the partner, such as "shm" or
 * "fabric:verbs;ofi_rxm". It is "" until this rank has sent something there. The text lasts until
 * the next such call. */
const char *intercube_partner_transport(intercube_partner *partner, int rank);
/* Tries a transport on this rank alone. If it is not available, `reason` says why. */
int intercube_transport_works(const char *transport, char *reason, size_t capacity);

/* ---- Messages, with MPI's matching and order. Tags are from 0 up. A status may be NULL. ---- */

int intercube_send(intercube_partner *partner, const void *data, size_t bytes, int rank, int tag);
int intercube_receive(intercube_partner *partner, void *data, size_t capacity, int rank, int tag,
                      intercube_status *status);

int intercube_isend(intercube_partner *partner, const void *data, size_t bytes, int rank, int tag,
                    intercube_request **request);
/* The same, but it sends a copy, so `data` is free again at once. */
int intercube_isend_copy(intercube_partner *partner, const void *data, size_t bytes, int rank,
                         int tag, intercube_request **request);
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

enum intercube_type {
    INTERCUBE_UNTYPED, /* fits every type */
    INTERCUBE_INT32,
    INTERCUBE_INT64,
    INTERCUBE_REAL32,
    INTERCUBE_REAL64,
    INTERCUBE_COMPLEX64, /* two of INTERCUBE_REAL32 */
    INTERCUBE_COMPLEX128
};

/* Collective over both programs. Each program's boxes must cover the array exactly once; a rank may
 * have none. A rank's field is its boxes one after another, each with the last index fastest. */
int intercube_interface_create(intercube_partner *partner, int dimensions, const int64_t *shape,
                               size_t element_bytes, const intercube_box *boxes, int box_count,
                               intercube_interface **interface);
/* The same, with an enum intercube_type for the element. Programs that state different types are
 * refused. */
int intercube_interface_create_typed(intercube_partner *partner, int dimensions,
                                     const int64_t *shape, int type, const intercube_box *boxes,
                                     int box_count, intercube_interface **interface);
/* Sends the field `out` and receives the partner's into `in`. Either may be NULL, and the two must
 * not overlap. Both programs may send one field before they receive. */
int intercube_exchange(intercube_interface *interface, const void *out, void *in);
/* The same, but it first checks the type, and that each field that is given has this rank's number
 * of elements. A count of -1 stands for no field. */
int intercube_exchange_checked(intercube_interface *interface, int type, const void *out,
                               int64_t out_count, void *in, int64_t in_count);
/* Not collective. Leaving frees those that are left. Accepts NULL. */
void intercube_interface_free(intercube_interface *interface);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
