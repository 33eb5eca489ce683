#include "harness/user/replay/smpi/messages.h"

#include "common/memory.h"
#include "harness/user/replay/smpi/internals.h"

#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <stdlib.h>
#include <xbt/dynar.h>

/* A sender waits once this many times the eager limit has queued up for one peer. */
#define BUFFERED_LIMITS 4
#define CARRIER_STACK_BYTES 65536
/* A message whose latency is less than this share of its time simply follows the one before. */
#define NEGLIGIBLE_LATENCY_SHARE 0.02

struct message {
    int32_t channel;
    int64_t bytes;
    struct lane *lane;
    struct waiter *sender, *receiver; /* NULL until that side is posted */
    bool is_eager, is_synchronous, has_arrived;
    int holders;             /* of the sender, the receiver and the network */
    int64_t queued_bytes;    /* of its lane, up to its own end */
    double due;              /* when it would arrive on links that carry nothing else */
    struct message *next[2]; /* in its queue of each of the two kinds */
};

struct queue {
    struct message *first, *last;
};
enum { FOR_MATCHING, FOR_SENDING };

/* Its messages leave in order. */
struct lane {
    struct connection *connection;
    struct queue waiting, flying;
    int64_t queued_bytes, started_bytes;
    struct waiter *carrier; /* of the first message that waits */
};

/* A small message does not wait for a large one, so each kind has a lane. */
struct connection {
    sg_host_t from, to;
    double latency, rate;
    int64_t buffered_bytes;
    double sent_bytes;
    struct queue sends, receives; /* that have no match yet */
    struct lane eager, rendezvous;
};

/* A simulated process that takes one message at a time across the network. */
struct carrier {
    struct messages *messages;
    struct waiter waiter;
    struct lane *lane; /* NULL while it is idle */
    struct carrier *next_idle;
};

static void append(struct queue *queue, struct message *message, int kind)
{
    message->next[kind] = NULL;
    *(queue->first != NULL ? &queue->last->next[kind] : &queue->first) = message;
    queue->last = message;
}

/* Takes out the wanted message, or if that is NULL, the first of the channel. */
static struct message *take(struct queue *queue, const struct message *wanted, int32_t channel,
                            int kind)
{
    struct message *before = NULL;
    struct message *it = queue->first;
    for (; it != NULL && (wanted != NULL ? it != wanted : it->channel != channel);
         it = it->next[kind])
        before = it;
    if (it != NULL)
        *(before != NULL ? &before->next[kind] : &queue->first) = it->next[kind];
    if (it == queue->last)
        queue->last = before;
    return it;
}

/* Other processes may run within any call of SimGrid's, so each waits in a loop. */
static void pause_for(struct waiter *waiter)
{
    waiter->is_waiting = true;
    sg_sem_acquire(waiter->semaphore);
}

static void wake(struct waiter *waiter)
{
    if (waiter == NULL || !waiter->is_waiting)
        return;
    waiter->is_waiting = false;
    sg_sem_release(waiter->semaphore);
}

static void release(struct message *message)
{
    if (--message->holders == 0)
        free(message);
}

static void call_carrier(struct messages *messages, struct lane *lane);

/* A flow first waits out its latency, and then moves its bytes. So one that is to follow another
 * without a gap must start that much before the other's end. If an earlier one is overdue, the
 * links are busy, and it holds back. Returns when the message is due. */
static double await_turn(struct carrier *it, const struct message *message)
{
    const struct replay_orders *const orders = it->messages->orders;
    const struct lane *const lane = it->lane;
    const int64_t bytes = message->bytes + SIMGRID_ENVELOPE_BYTES;
    const int64_t framed = bytes + divide_up(bytes, orders->packet_payload) * orders->packet_header;
    const double seconds = (double)framed / lane->connection->rate;
    const double latency =
        lane->connection->latency * (double)(message->is_eager ? 1 : orders->rendezvous_trips);
    const bool follows = latency < NEGLIGIBLE_LATENCY_SHARE * seconds;
    if (!follows && lane->flying.first != NULL)
        sg_actor_sleep_for(lane->flying.last->due - latency - simgrid_get_clock());
    while (lane->flying.first != NULL && (follows || lane->flying.first->due < simgrid_get_clock()))
        pause_for(&it->waiter);
    return simgrid_get_clock() + latency + seconds;
}

static void take_across(struct carrier *it)
{
    struct lane *const lane = it->lane;
    struct message *const message = lane->waiting.first;
    message->due = await_turn(it, message);
    take(&lane->waiting, message, 0, FOR_SENDING);
    append(&lane->flying, message, FOR_SENDING);
    lane->started_bytes = message->queued_bytes;
    lane->carrier = NULL;
    if (lane->waiting.first != NULL)
        call_carrier(it->messages, lane);
    wake(message->sender);
    sg_host_sendto(lane->connection->from, lane->connection->to,
                   (double)(message->bytes + SIMGRID_ENVELOPE_BYTES));
    take(&lane->flying, message, 0, FOR_SENDING);
    message->has_arrived = true;
    wake(lane->carrier);
    wake(message->sender);
    wake(message->receiver);
    release(message);
}

static void serve_as_carrier(int count, char **arguments)
{
    (void)count, (void)arguments;
    struct carrier *const it = sg_actor_self_get_data();
    for (;;) {
        while (it->lane == NULL)
            pause_for(&it->waiter);
        take_across(it);
        it->lane = NULL;
        it->next_idle = it->messages->idle_carriers;
        it->messages->idle_carriers = it;
    }
}

static void call_carrier(struct messages *messages, struct lane *lane)
{
    struct carrier *const idle = messages->idle_carriers;
    struct carrier *const it = idle != NULL ? idle : allocate(1, sizeof *it);
    messages->idle_carriers = it->next_idle;
    it->lane = lane;
    lane->carrier = &it->waiter;
    if (idle != NULL) {
        wake(&it->waiter);
        return;
    }
    it->messages = messages;
    it->waiter.semaphore = sg_sem_init(0);
    sg_actor_t actor = sg_actor_init("carrier", lane->connection->from);
    sg_actor_set_stacksize(actor, CARRIER_STACK_BYTES / 1024);
    sg_actor_set_data(actor, it);
    sg_actor_start_(actor, serve_as_carrier, 0, NULL);
}

static void set_off(struct messages *messages, struct message *message)
{
    struct lane *const lane = message->lane;
    if (lane->connection->from == lane->connection->to) {
        message->has_arrived = true;
        wake(message->sender);
        wake(message->receiver);
        return;
    }
    message->holders++;
    message->queued_bytes = lane->queued_bytes += message->bytes + SIMGRID_ENVELOPE_BYTES;
    lane->connection->sent_bytes += (double)(message->bytes + ENVELOPE_BYTES);
    append(&lane->waiting, message, FOR_SENDING);
    if (lane->carrier == NULL)
        call_carrier(messages, lane);
}

/* The platform's links have the rate that packets leave for their data. */
static struct connection *connection_of(struct messages *messages, int from, int to)
{
    const struct replay_orders *const orders = messages->orders;
    struct connection **const place = &messages->connections[(int64_t)from * orders->ranks + to];
    if (*place != NULL)
        return *place;
    struct connection *const it = *place = allocate(1, sizeof *it);
    *it = (struct connection){messages->hosts[from], messages->hosts[to],
                              .buffered_bytes = BUFFERED_LIMITS * orders->eager_limit,
                              .eager.connection = it, .rendezvous.connection = it};
    if (it->from != it->to) {
        it->latency = sg_host_get_route_latency(it->from, it->to);
        it->rate = sg_host_get_route_bandwidth(it->from, it->to) *
                   (1 + (double)orders->packet_header / (double)orders->packet_payload);
    }
    return it;
}

static struct message *match(struct queue *others, struct queue *own, int32_t channel)
{
    struct message *it = take(others, NULL, channel, FOR_MATCHING);
    if (it == NULL) {
        it = allocate(1, sizeof *it);
        *it = (struct message){channel, .holders = 2};
        append(own, it, FOR_MATCHING);
    }
    return it;
}

struct transfer endpoint_send(struct endpoint *from, enum step_kind kind, int to, int32_t channel,
                              int64_t bytes)
{
    struct connection *const connection = connection_of(from->messages, from->rank, to);
    struct message *const it = match(&connection->receives, &connection->sends, channel);
    it->sender = &from->waiter;
    it->bytes = bytes;
    it->is_eager = bytes <= from->messages->orders->eager_limit;
    it->is_synchronous = kind == STEP_SYNCHRONOUS_SEND || !it->is_eager;
    it->lane = it->is_eager ? &connection->eager : &connection->rendezvous;
    if (it->is_eager || it->receiver != NULL)
        set_off(from->messages, it);
    if (kind != STEP_BUFFERED_SEND)
        return (struct transfer){it, .is_send = true};
    release(it);
    return (struct transfer){0};
}

struct transfer endpoint_receive(struct endpoint *to, int from, int32_t channel)
{
    struct connection *const connection = connection_of(to->messages, from, to->rank);
    struct message *const it = match(&connection->sends, &connection->receives, channel);
    it->receiver = &to->waiter;
    if (it->sender != NULL && !it->is_eager)
        set_off(to->messages, it);
    else if (it->is_synchronous)
        wake(it->sender);
    return (struct transfer){it, .is_send = false};
}

static bool has_ended(struct transfer transfer)
{
    const struct message *const it = transfer.message;
    if (!transfer.is_send || it->is_synchronous)
        return it->has_arrived && it->receiver != NULL;
    return it->queued_bytes - it->lane->started_bytes <= it->lane->connection->buffered_bytes;
}

void transfer_await(struct transfer transfer)
{
    if (transfer.message == NULL)
        return;
    while (!has_ended(transfer))
        pause_for(transfer.is_send ? transfer.message->sender : transfer.message->receiver);
    release(transfer.message);
}

void messages_count_links(const struct messages *messages)
{
    xbt_dynar_t route = xbt_dynar_new(sizeof(sg_link_t), NULL);
    for (int64_t pair = 0; pair < (int64_t)messages->orders->ranks * messages->orders->ranks;
         pair++) {
        const struct connection *const it = messages->connections[pair];
        if (it == NULL || it->sent_bytes == 0)
            continue;
        xbt_dynar_reset(route);
        sg_host_get_route(it->from, it->to, route);
        for (unsigned long i = 0; i < xbt_dynar_length(route); i++)
            add_link_bytes(xbt_dynar_get_as(route, i, sg_link_t), it->sent_bytes);
    }
    xbt_dynar_free(&route);
}
