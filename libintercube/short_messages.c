#include "libintercube/short_messages.h"

#include "libintercube/matching.h"
#include "transports/backoff.h"
#include "transports/shm.h"

#include <string.h>

/* One word is the usual case, and needs no call. */
static void copy_short(void *to, const void *from, int64_t bytes)
{
    if (bytes == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (bytes > 0)
        memcpy(to, from, (size_t)bytes);
}

static struct link *shm_link_of(const struct channel *channel)
{
    return channel != NULL && channel->link != NULL && channel->link->transport == &shm_transport
               ? channel->link
               : NULL;
}

bool short_message_send(intercube_partner *partner, const void *data, int64_t bytes, int rank,
                        int tag)
{
    struct peer *const peer = partner->peers[rank];
    struct link *const link = peer != NULL ? shm_link_of(peer->out) : NULL;
    if (link == NULL || partner->program->holds_frames || HEADER_BYTES + bytes > SHM_LINE_BYTES ||
        credit_cost(bytes) > peer->credit || !STAILQ_EMPTY(&peer->queue) || peer->said_goodbye)
        return false;
    char *const line = shm_claim_line(link);
    if (line == NULL)
        return false;
    const struct message_header frame =
        frame_of(FRAME_WHOLE, CONTEXT_USER, partner->program->rank, rank, tag, bytes);
    memcpy(line, &frame, sizeof frame);
    copy_short(line + HEADER_BYTES, data, bytes);
    shm_send_line(link, HEADER_BYTES + bytes);
    peer->credit -= credit_cost(bytes);
    return true;
}

/* With both queues empty, no other receive or message can come first. */
bool short_message_receive(intercube_partner *partner, void *data, int64_t capacity, int rank,
                           int tag, intercube_status *status)
{
    struct peer *const peer = rank >= 0 ? partner->peers[rank] : NULL;
    struct link *const link = peer != NULL ? shm_link_of(peer->in) : NULL;
    if (link == NULL || peer->in->moved > 0 || peer->heard_goodbye || partner->bridged ||
        partner->program->holds_frames || !STAILQ_EMPTY(&peer->queue) ||
        partner->matcher.posted.count + partner->matcher.unexpected.count > 0)
        return false;
    int64_t bytes = 0;
    const char *const line = shm_await_line(link, BACKOFF_SPINS, &bytes);
    if (line == NULL || bytes < HEADER_BYTES)
        return false;
    struct message_header frame;
    memcpy(&frame, line, sizeof frame);
    if (!frame_is_valid(&frame, rank, partner->program->rank) ||
        frame_kind(&frame) != FRAME_WHOLE || frame_context(&frame) != CONTEXT_USER ||
        frame.bytes != bytes - HEADER_BYTES || frame.bytes > capacity ||
        (tag != frame.tag && tag != INTERCUBE_ANY_TAG))
        return false;
    copy_short(data, line + HEADER_BYTES, frame.bytes);
    shm_release_line(link);
    if (status != NULL)
        *status = (intercube_status){rank, frame.tag, (size_t)frame.bytes};
    peer->held += credit_cost(frame.bytes);
    matching_return_credit(peer, frame.bytes);
    return true;
}
