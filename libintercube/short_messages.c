#include "libintercube/short_messages.h"

static bool is_idle(const struct peer *peer, const struct channel *channel)
{
    return channel != NULL && channel->link != NULL && STAILQ_EMPTY(&peer->queue) &&
           !peer->partner->program->holds_frames;
}

static struct shm_link *as_shm(struct link *link)
{
    return link->transport == &shm_transport ? (struct shm_link *)link : NULL;
}

bool short_message_send(intercube_partner *partner, const void *data, int64_t bytes, int rank,
                        int tag)
{
    struct peer *const peer = partner->peers[rank];
    if (peer == NULL || !is_idle(peer, peer->out) || credit_cost(bytes) > peer->credit ||
        peer->said_goodbye)
        return false;
    struct link *const link = peer->out->link;
    const struct message_header frame = frame_to(partner, rank, tag, bytes);
    if (link->transport->send_whole == NULL || !link->transport->send_whole(link, &frame, data))
        return false;
    peer->credit -= credit_cost(bytes);
    peer->lines_out = as_shm(link);
    return true;
}

/* Spinning on one link would hold up the caller's other messages, or a gateway that needs this
 * processor. */
static bool may_spin(const intercube_partner *awaited)
{
    const intercube_partner *partner = NULL;
    SLIST_FOREACH (partner, &awaited->program->partners, next) {
        if (!LIST_EMPTY(&partner->requests))
            return false;
    }
    return !awaited->bridged;
}

bool short_message_receive(intercube_partner *partner, void *data, int64_t capacity, int rank,
                           int tag, intercube_status *status)
{
    struct peer *const peer = partner->peers[rank];
    if (peer == NULL || !is_idle(peer, peer->in) || peer->in->moved > 0 || peer->heard_goodbye ||
        !has_nothing_to_match(partner) || !may_spin(partner))
        return false;
    struct link *const link = peer->in->link;
    struct shm_link *const shm = as_shm(link);
    if (shm != NULL && !shm_await_line(shm))
        return false;
    peer->lines_in = shm;
    if (line_message_receive(partner, data, capacity, rank, tag, status))
        return true;
    struct message_header frame;
    if (link->transport->peek == NULL || !link->transport->peek(link, &frame) ||
        !frame_fits(partner, &frame, capacity, rank, tag) ||
        !link->transport->take_whole(link, data, frame.bytes))
        return false;
    if (status != NULL)
        *status = (intercube_status){rank, frame.tag, (size_t)frame.bytes};
    peer->held += credit_cost(frame.bytes);
    matching_return_credit(peer, frame.bytes);
    return true;
}
