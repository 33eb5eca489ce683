/* Frames out of a peer's queue, and into matching.h. */
#include "kernels/intercube/peer.h"

#include "common/numbers.h"
#include "kernels/intercube/matching.h"

#define HEADER_BYTES ((int64_t)sizeof(struct message_header))

static void lose(struct peer *peer, struct channel *channel, const struct error *why)
{
    link_close(channel->link);
    channel->link = NULL;
    peer->ending = true;
    peer->reason = *why;
}

static bool send_some(struct peer *peer)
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
        if (bytes < 0) { /* what it sent before it went can still be read */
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

void peer_queue(struct peer *peer, struct outgoing *outgoing)
{
    if (peer->said_goodbye) { /* that is the last frame; the peer's end fails what waits for more */
        if (outgoing->request != NULL)
            TAILQ_INSERT_TAIL(&peer->offered, outgoing->request, next);
        return;
    }
    outgoing->moved = 0;
    outgoing->queued = true;
    STAILQ_INSERT_TAIL(&peer->queue, outgoing, next);
    send_some(peer);
}

/* Payload past the end of a receive's buffer is read into the void. */
static int64_t read_payload(struct channel *channel, struct error *error)
{
    static _Thread_local char discarded[16 * KIBI];
    const int64_t done = channel->moved - HEADER_BYTES;
    const int64_t left = channel->frame.bytes - done;
    struct link *const link = channel->link;
    if (channel->arrival != NULL)
        return link->transport->receive(link, channel->arrival->payload + done, left, error);
    const int64_t room = channel->request->capacity - done;
    return room > 0
               ? link->transport->receive(link, channel->request->data + done, smaller(left, room),
                                          error)
               : link->transport->receive(link, discarded, smaller(left, sizeof discarded), error);
}

static bool begin_frame(struct peer *peer, struct channel *channel)
{
    const bool in_order = (peer->in == NULL || peer->in == channel) && !peer->heard_goodbye;
    peer->in = channel;
    const char *const complaint =
        in_order && frame_is_valid(&channel->frame, peer->rank, peer->partner->program->rank)
            ? matching_begin_frame(peer, channel)
            : "it sent a frame that the protocol does not allow";
    if (complaint != NULL)
        peer_end(peer, complaint);
    return complaint == NULL;
}

static bool receive_some(struct peer *peer, struct channel *channel)
{
    for (bool moved = false;; moved = true) {
        struct error error;
        struct link *const link = channel->link;
        const bool in_header = channel->moved < HEADER_BYTES;
        const int64_t bytes =
            in_header ? link->transport->receive(link, (char *)&channel->frame + channel->moved,
                                                 HEADER_BYTES - channel->moved, &error)
                      : read_payload(channel, &error);
        if (bytes < 0)
            lose(peer, channel, &error);
        if (bytes <= 0)
            return moved || bytes < 0;
        channel->moved += bytes;
        if (channel->moved < HEADER_BYTES)
            continue;
        if (in_header && !begin_frame(peer, channel))
            return true;
        const bool has_payload = channel->request != NULL || channel->arrival != NULL;
        if (has_payload && channel->moved < HEADER_BYTES + channel->frame.bytes)
            continue;
        channel->moved = 0;
        if (has_payload)
            matching_end_frame(peer, channel);
        return true;
    }
}

bool peer_progress(struct peer *peer)
{
    bool moved = !STAILQ_EMPTY(&peer->queue) && send_some(peer);
    for (struct channel *channel = peer->channels; channel < peer->channels + 2; channel++) {
        if (channel->link != NULL)
            moved |= receive_some(peer, channel);
    }
    if (peer->heard_goodbye && !peer->gone && STAILQ_EMPTY(&peer->queue))
        peer_end(peer, "it has left");
    return moved;
}
