/* One interface to the tagged messages of MPI, libfabric and libintercube, between two ranks. The
 * library underneath does the matching. */
#ifndef TRANSPORTS_MAILBOX_H
#define TRANSPORTS_MAILBOX_H

#include "common/error.h"
#include "transports/group.h"

/* Buffers lie in `memory`. A slot holds one receive, from its post until its wait has returned. */
struct mailbox_settings {
    const struct group *group; /* of two ranks */
    int slots;
    void *memory;
    int64_t memory_bytes;
    double deadline;
    const int *socket; /* for fabric: if set, it joins the two ranks in place of the group's
                          communicator */
};

/* The first member of each kind's own state. A send returns when its buffer is free again. */
struct mailbox {
    bool (*post)(struct mailbox *box, int slot, void *data, int bytes, int tag, bool any_source,
                 struct error *error);
    bool (*wait)(struct mailbox *box, int slot, struct error *error);
    bool (*send)(struct mailbox *box, const void *data, int bytes, int tag, struct error *error);
    /* Only for fabric: a send that holds a slot until its wait has returned, as a receive does. */
    bool (*start_send)(struct mailbox *box, int slot, const void *data, int bytes, int tag,
                       struct error *error);
    void (*close)(struct mailbox *box);
    const char *provider;
    bool spaces_polls;                             /* for fabric; see backoff_space_polls */
    const char *(*transport)(struct mailbox *box); /* optional: the one that the library chose */
};

/* A `..._holds` function says whether its library can safely queue that many entries. Opening is
 * collective, and returns NULL on failure. */
bool mpi_mailbox_holds(int entries, int64_t largest_tag, struct error *error);
struct mailbox *mpi_mailbox_open(const struct mailbox_settings *settings);
bool fabric_mailbox_holds(const char *provider, int entries, struct error *error);
struct mailbox *fabric_mailbox_open(const struct mailbox_settings *settings, const char *provider,
                                    struct error *error);

#endif
