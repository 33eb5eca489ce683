/* A short cut for the blocking calls. A message that the link takes or gives in one go needs no
 * request and no queue, which would cost more than moving it. The sends and receives here return
 * false if they do not apply, and the message is then still to be moved. Their arguments have been
 * checked, and the rank is no wildcard.
 *
 * Those for a message that fits one line of an shm link, together with its header, are inline. They
 * apply only once the other two have found the peer ready, and have noted that in it. */
#ifndef LIBINTERCUBE_SHORT_MESSAGES_H
#define LIBINTERCUBE_SHORT_MESSAGES_H

#include "libintercube/matching.h"
#include "transports/copy_short.h"
#include "transports/shm_ring.h"

bool short_message_send(intercube_partner *partner, const void *data, int64_t bytes, int rank,
                        int tag);
/* Spins briefly for the next frame from the peer, and takes it if it is a message that fits. */
bool short_message_receive(intercube_partner *partner, void *data, int64_t capacity, int rank,
                           int tag, intercube_status *status);

/* With both of the matcher's queues empty, no other receive or message can come first. */
static inline bool has_nothing_to_match(const intercube_partner *partner)
{
    return (partner->matcher.posted.count | partner->matcher.unexpected.count) == 0;
}

static inline struct message_header frame_to(const intercube_partner *partner, int rank, int tag,
                                             int64_t bytes)
{
    return frame_of(FRAME_WHOLE, CONTEXT_USER, partner->program->rank, rank, tag, bytes);
}

/* Whether the frame is a valid, whole message that this receive takes in full. */
static inline bool frame_fits(const intercube_partner *partner, const struct message_header *frame,
                              int64_t capacity, int rank, int tag)
{
    return frame->source == rank && frame->destination == partner->program->rank &&
           frame->context == frame_to(partner, rank, 0, 0).context && frame->tag >= 0 &&
           (tag == INTERCUBE_ANY_TAG || tag == frame->tag) &&
           (uint64_t)frame->bytes <= (uint64_t)capacity;
}

static inline bool line_message_send(intercube_partner *partner, const void *data, int64_t bytes,
                                     int rank, int tag)
{
    struct peer *const peer = partner->peers[rank];
    struct shm_link *const shm = peer != NULL ? peer->lines_out : NULL;
    if (shm == NULL || HEADER_BYTES + bytes > SHM_LINE_BYTES || credit_cost(bytes) > peer->credit ||
        partner->program->holds_frames || !shm_has_free_line(shm))
        return false;
    peer->credit -= credit_cost(bytes);
    struct shm_line *const line = shm_claim_line(shm);
    *(struct message_header *)line->data = frame_to(partner, rank, tag, bytes);
    copy_short(line->data + HEADER_BYTES, data, bytes);
    shm_send_line(shm, line, HEADER_BYTES + bytes);
    return true;
}

/* It does not wait, and leaves a message alone after which the partner must be told something. So
 * it makes no call. */
static inline __attribute__((always_inline)) bool line_message_receive(intercube_partner *partner,
                                                                       void *data, int64_t capacity,
                                                                       int rank, int tag,
                                                                       intercube_status *status)
{
    struct peer *const peer = partner->peers[rank];
    struct shm_link *const shm = peer != NULL ? peer->lines_in : NULL;
    if (shm == NULL || !has_nothing_to_match(partner) || partner->program->holds_frames)
        return false;
    const struct shm_line *const line = shm_peek_line(shm);
    if (line == NULL)
        return false;
    const struct message_header *const frame = (const struct message_header *)line->data;
    const int64_t bytes = frame->bytes; /* read once, since the partner could change it */
    if ((uint64_t)bytes > SHM_LINE_BYTES - HEADER_BYTES || bytes > capacity ||
        HEADER_BYTES + bytes != line->bytes || !frame_fits(partner, frame, capacity, rank, tag) ||
        credit_is_due(peer))
        return false;
    if (status != NULL)
        *status = (intercube_status){rank, frame->tag, (size_t)bytes};
    peer->held += credit_cost(bytes);
    copy_short(data, line->data + HEADER_BYTES, bytes);
    peer->owed += credit_cost(bytes);
    shm_pass_line(shm);
    return true;
}

#endif
