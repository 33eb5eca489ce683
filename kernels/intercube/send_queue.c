#include "kernels/intercube/send_queue.h"

bool send_queue_flush(struct peer *peer)
{
    if (peer->out == NULL && peer_has_channel(peer))
        peer->out = peer->in != NULL ? peer->in : &peer->channels[peer->channels[1].link != NULL];
    bool moved = false;
    while (!STAILQ_EMPTY(&peer->queue) && peer->out != NULL && peer->out->link != NULL) {
        struct outgoing *const it = STAILQ_FIRST(&peer->queue);
        struct link *const link = peer->out->link;
        const int64_t of_header = smaller(it->moved, HEADER_BYTES);
        const int64_t of_payload = it->moved - of_header;
        struct error error;
        const int64_t bytes = link->transport->send(
            link, (const char *)&it->frame + of_header, HEADER_BYTES - of_header,
            of_payload > 0 ? it->payload + of_payload : it->payload, it->payload_bytes - of_payload,
            &error);
        if (bytes < 0) { /* keep the link, since what the peer sent can still be read */
            peer->ending = true;
            peer->reason = error;
        }
        if (bytes <= 0)
            break;
        moved = true;
        it->moved += bytes;
        if (it->moved < HEADER_BYTES + it->payload_bytes)
            continue;
        STAILQ_REMOVE_HEAD(&peer->queue, next);
        it->queued = false;
        if (it->request != NULL)
            request_end(it->request, INTERCUBE_OK);
    }
    return moved;
}

void send_queue_add(struct peer *peer, struct outgoing *outgoing)
{
    if (peer->said_goodbye) { /* no frame may follow; the request fails when the peer ends */
        if (outgoing->request != NULL)
            TAILQ_INSERT_TAIL(&peer->offered, outgoing->request, next);
        return;
    }
    outgoing->moved = 0;
    outgoing->queued = true;
    STAILQ_INSERT_TAIL(&peer->queue, outgoing, next);
    send_queue_flush(peer);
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
