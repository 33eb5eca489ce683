#include "libintercube/channel.h"

#include "common/numbers.h"
#include "libintercube/matching.h"
#include "libintercube/peer.h"
#include "libintercube/send_queue.h"

static void lose(struct peer *peer, struct channel *channel, const struct error *why)
{
    link_close(channel->link);
    channel->link = NULL;
    peer->ending = true;
    peer->reason = *why;
}

/* Payload that does not fit the receive's buffer is read and discarded. */
static int64_t read_payload(struct channel *channel, struct error *error)
{
    static _Thread_local char discarded[16 * KIBI];
    const int64_t done = channel->moved - HEADER_BYTES;
    const int64_t left = channel->frame.bytes - done;
    struct link *const link = channel->link;
    if (channel->unexpected != NULL)
        return link->transport->receive(link, channel->unexpected->payload + done, left, error);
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
    channel->transfers_before = channel->link->receives.started;
    const char *const violation =
        in_order && frame_is_valid(&channel->frame, peer->rank, peer->partner->program->rank)
            ? matching_begin_frame(peer, channel)
            : "it sent a frame that the protocol does not allow";
    if (violation != NULL)
        peer_end(peer, violation);
    return violation == NULL;
}

static bool end_finished_receives(struct peer *peer, const struct link *link)
{
    bool any = false;
    for (struct frame_in_transfer frame;
         transfers_take(&peer->receiving, link->receives.finished, &frame); any = true)
        matching_end_frame(peer, &frame);
    return any;
}

static void end_frame(struct peer *peer, struct channel *channel)
{
    const struct frame_in_transfer frame = {.transfer = channel->link->receives.started,
                                            .request = channel->request,
                                            .unexpected = channel->unexpected,
                                            .whole = frame_kind(&channel->frame) == FRAME_WHOLE};
    channel->request = NULL;
    channel->unexpected = NULL;
    end_finished_receives(peer, channel->link);
    if (frame.transfer > larger(channel->transfers_before, channel->link->receives.finished))
        transfers_add(&peer->receiving, frame);
    else
        matching_end_frame(peer, &frame);
}

static bool finish_transfers(struct peer *peer, struct channel *channel)
{
    const struct link *const link = channel->link;
    struct error error;
    const bool works = link->transport->finish_transfers(channel->link, &error);
    bool moved = channel == peer->in && end_finished_receives(peer, link);
    for (struct frame_in_transfer frame;
         channel == peer->out && transfers_take(&peer->sending, link->sends.finished, &frame);
         moved = true)
        request_end(frame.request, INTERCUBE_OK);
    if (!works)
        lose(peer, channel, &error);
    return moved || !works;
}

static bool is_transferring(const struct link *link)
{
    return link != NULL && link->sends.started + link->receives.started >
                               link->sends.finished + link->receives.finished;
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
        const bool has_payload = channel->request != NULL || channel->unexpected != NULL;
        if (has_payload && channel->moved < HEADER_BYTES + channel->frame.bytes)
            continue;
        channel->moved = 0;
        if (has_payload)
            end_frame(peer, channel);
        return true;
    }
}

bool peer_progress(struct peer *peer)
{
    peer_stop_lines(peer);
    bool moved = !STAILQ_EMPTY(&peer->queue) && send_queue_flush(peer);
    for (struct channel *channel = peer->channels; channel < peer->channels + 2; channel++) {
        if (channel->link != NULL)
            moved |= receive_some(peer, channel);
        if (is_transferring(channel->link))
            moved |= finish_transfers(peer, channel);
    }
    if (peer->heard_goodbye && !peer->gone && STAILQ_EMPTY(&peer->queue) &&
        peer->sending.count + peer->receiving.count == 0)
        peer_end(peer, "it has left");
    return moved;
}
