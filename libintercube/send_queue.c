#include "libintercube/send_queue.h"

#include <string.h>

#define SHORT_PAYLOAD_BYTES 1024
#define GATHERED_BYTES (16 * KIBI)
#define SENT_AT_ONCE                                                                               \
    4 /* of a burst, so that the few sends of a halo exchange overlap with computing */

static int64_t unsent_bytes(const struct outgoing *it)
{
    return HEADER_BYTES + it->payload_bytes - it->moved;
}

/* Over TCP, a system call costs far more than copying a short frame. */
static bool may_share_call(const struct link *link, const struct outgoing *it)
{
    return it != NULL && link->transport == &tcp_transport && it->moved == 0 &&
           it->payload_bytes <= SHORT_PAYLOAD_BYTES;
}

static int64_t send_gathered(struct link *link, const struct outgoing *it, struct error *error)
{
    char gathered[GATHERED_BYTES];
    int64_t bytes = 0;
    for (; may_share_call(link, it) && bytes + unsent_bytes(it) <= GATHERED_BYTES;
         it = STAILQ_NEXT(it, next)) {
        memcpy(gathered + bytes, &it->frame, sizeof it->frame);
        if (it->payload_bytes > 0)
            memcpy(gathered + bytes + HEADER_BYTES, it->payload, (size_t)it->payload_bytes);
        bytes += unsent_bytes(it);
    }
    return link->transport->send(link, NULL, 0, gathered, bytes, error);
}

static int64_t send_alone(struct link *link, const struct outgoing *it, struct error *error)
{
    const int64_t of_header = smaller(it->moved, HEADER_BYTES);
    const int64_t of_payload = it->moved - of_header;
    return link->transport->send(link, (const char *)&it->frame + of_header,
                                 HEADER_BYTES - of_header,
                                 of_payload > 0 ? it->payload + of_payload : it->payload,
                                 it->payload_bytes - of_payload, error);
}

static void count_as_sent(struct peer *peer, int64_t bytes)
{
    while (bytes > 0) {
        struct outgoing *const it = STAILQ_FIRST(&peer->queue);
        const int64_t part = smaller(bytes, unsent_bytes(it));
        it->moved += part;
        bytes -= part;
        if (unsent_bytes(it) > 0)
            return;
        STAILQ_REMOVE_HEAD(&peer->queue, next);
        it->queued = false;
        if (it->request != NULL && it->transfer > 0)
            transfers_add(&peer->sending, (struct frame_in_transfer){.transfer = it->transfer,
                                                                     .request = it->request});
        else if (it->request != NULL)
            request_end(it->request, INTERCUBE_OK);
    }
}

bool send_queue_flush(struct peer *peer)
{
    if (peer->out == NULL && peer_has_channel(peer))
        peer->out = peer->in != NULL ? peer->in : &peer->channels[peer->channels[1].link != NULL];
    bool moved = false;
    while (!STAILQ_EMPTY(&peer->queue) && peer->out != NULL && peer->out->link != NULL) {
        struct outgoing *const it = STAILQ_FIRST(&peer->queue);
        struct link *const link = peer->out->link;
        const int64_t transfers = link->sends.started;
        struct error error;
        const int64_t bytes =
            may_share_call(link, it) && may_share_call(link, STAILQ_NEXT(it, next))
                ? send_gathered(link, it, &error)
                : send_alone(link, it, &error);
        if (bytes < 0) { /* keep the link, since what the peer sent can still be read */
            peer->ending = true;
            peer->reason = error;
        }
        if (bytes <= 0)
            break;
        moved = true;
        if (link->sends.started > transfers)
            it->transfer = link->sends.started;
        count_as_sent(peer, bytes);
    }
    return moved;
}

void send_queue_add(struct peer *peer, struct outgoing *outgoing)
{
    peer_stop_lines(peer);
    if (peer->said_goodbye) { /* no frame may follow; the request fails when the peer ends */
        if (outgoing->request != NULL)
            TAILQ_INSERT_TAIL(&peer->offered, outgoing->request, next);
        return;
    }
    outgoing->moved = outgoing->transfer = 0;
    outgoing->queued = true;
    STAILQ_INSERT_TAIL(&peer->queue, outgoing, next);
    intercube_program *const program = peer->partner->program;
    peer->burst = peer->burst_wait == program->waits ? peer->burst + 1 : 1;
    peer->burst_wait = program->waits;
    if (peer->burst > SENT_AT_ONCE && outgoing->request != NULL && peer->out != NULL &&
        peer->out->link != NULL && may_share_call(peer->out->link, outgoing))
        program->holds_frames = true;
    else
        send_queue_flush(peer);
}

void send_queue_flush_all(intercube_program *program)
{
    struct peer *peer = NULL;
    SLIST_FOREACH (peer, &program->peers, next) {
        if (!STAILQ_EMPTY(&peer->queue))
            send_queue_flush(peer);
    }
    program->holds_frames = false;
}

void send_queue_goodbye(struct peer *peer)
{
    if (peer->said_goodbye || peer->gone)
        return;
    peer->goodbye.frame =
        frame_of(FRAME_GOODBYE, 0, peer->partner->program->rank, peer->rank, 0, 0);
    send_queue_add(peer, &peer->goodbye);
    peer->said_goodbye = true;
}
