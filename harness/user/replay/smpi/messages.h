/* Messages between two ranks. SimGrid moves their bytes, and this file says when each may start.
 * SMPI's own sends will not do: all that are under way share the link, so that a stream of them
 * arrives at its end, where a real connection delivers one after another. */
#ifndef HARNESS_USER_REPLAY_SMPI_MESSAGES_H
#define HARNESS_USER_REPLAY_SMPI_MESSAGES_H

#include "harness/user/profile/trace_format.h"
#include "harness/user/replay/replay_files.h"

#include <simgrid/host.h>
#include <simgrid/semaphore.h>

struct messages {
    const struct replay_orders *orders;
    sg_host_t *hosts;                /* by rank */
    struct connection **connections; /* by sender and then receiver; NULL until one is needed */
    struct carrier *idle_carriers;
};

/* A simulated process that may have to wait. */
struct waiter {
    sg_sem_t semaphore;
    bool is_waiting;
};

/* A rank's side of its messages. */
struct endpoint {
    struct messages *messages;
    int rank;
    struct waiter waiter;
};

/* A send or a receive that is under way. With no message, it has ended. */
struct transfer {
    struct message *message;
    bool is_send;
};

/* A receive takes the first message of its sender and channel. `kind` is one of the three sends. */
struct transfer endpoint_send(struct endpoint *from, enum step_kind kind, int to, int32_t channel,
                              int64_t bytes);
struct transfer endpoint_receive(struct endpoint *to, int from, int32_t channel);
void transfer_await(struct transfer transfer);

/* Adds all that was sent to the links' counts; see count_link_bytes. */
void messages_count_links(const struct messages *messages);

#endif
