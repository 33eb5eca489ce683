#include "libintercube/matching.h"

#include "common/numbers.h"
#include "libintercube/send_queue.h"

#include <stdlib.h>
#include <string.h>

static int next_number(int *counter)
{
    const int number = *counter;
    *counter = number == INT_MAX ? 0 : number + 1;
    return number;
}

/* A frame with payload ends its request once it has been sent. */
static void queue_frame(intercube_request *request, enum frame_kind kind, int tag)
{
    struct peer *const peer = request->peer;
    const bool with_payload = kind == FRAME_WHOLE || kind == FRAME_PAYLOAD;
    request->outgoing =
        (struct outgoing){.frame = frame_of(kind, request->context, peer->partner->program->rank,
                                            peer->rank, tag, request->bytes),
                          .payload = request->data,
                          .payload_bytes = with_payload ? request->bytes : 0,
                          .request = with_payload ? request : NULL};
    send_queue_add(peer, &request->outgoing);
}

void matching_send(intercube_request *request)
{
    struct peer *const peer = request->peer;
    const int64_t cost = credit_cost(request->bytes);
    if (cost <= peer->credit) {
        peer->credit -= cost;
        queue_frame(request, FRAME_WHOLE, request->tag);
    } else {
        request->offer = next_number(&peer->offers_sent);
        request->entry.envelope = (struct envelope){.tag = request->offer};
        hashed_engine.add(&peer->offers, &request->entry);
        TAILQ_INSERT_TAIL(&peer->offered, request, next);
        queue_frame(request, FRAME_OFFER, request->tag);
    }
}

void matching_send_credit(struct peer *peer)
{
    if (peer->gone || peer->credit_frame.queued)
        return;
    peer->credit_frame.frame =
        frame_of(FRAME_CREDIT, 0, peer->partner->program->rank, peer->rank, 0, peer->owed);
    peer->held -= peer->owed;
    peer->owed = 0;
    send_queue_add(peer, &peer->credit_frame);
}

static void match(intercube_request *request, struct peer *peer, int tag, int64_t bytes)
{
    request->posted = false;
    request->peer = peer;
    request->rank = peer->rank;
    request->tag = tag;
    request->bytes = bytes;
}

static void end_receive(intercube_request *request)
{
    request_end(request, request->bytes > request->capacity ? INTERCUBE_TRUNCATED : INTERCUBE_OK);
}

static void clear_offer(intercube_request *request, int offer)
{
    request->peer->offers_held--;
    TAILQ_INSERT_TAIL(&request->peer->cleared, request, next);
    queue_frame(request, FRAME_CLEAR, offer);
}

static void hand_over(struct unexpected_message *unexpected, intercube_request *request)
{
    if (unexpected->bytes > 0 && request->capacity > 0)
        memcpy(request->data, unexpected->payload,
               (size_t)smaller(unexpected->bytes, request->capacity));
    end_receive(request);
    matching_return_credit(unexpected->peer, unexpected->bytes);
    free(unexpected);
}

struct peer *matching_lost_peer(const intercube_partner *partner, int rank)
{
    if (rank != INTERCUBE_ANY_RANK)
        return partner->peers[rank] != NULL && partner->peers[rank]->gone ? partner->peers[rank]
                                                                          : NULL;
    return partner->killed != NULL                    ? partner->killed
           : partner->gone == partner->directory.size ? partner->peers[0]
                                                      : NULL;
}

void matching_receive(intercube_request *request)
{
    intercube_partner *const partner = request->partner;
    struct matcher *const matcher = &partner->matcher;
    request->entry.envelope = (struct envelope){request->context, request->rank, request->tag};
    struct unexpected_message *const unexpected = (struct unexpected_message *)matcher_take(
        matcher, &matcher->unexpected, request->entry.envelope);
    if (unexpected == NULL) {
        struct peer *const lost = matching_lost_peer(partner, request->rank);
        request->posted = lost == NULL;
        if (lost == NULL) {
            matcher->engine->add(&matcher->posted, &request->entry);
        } else {
            request->peer = lost;
            request_end(request, INTERCUBE_GONE);
        }
        return;
    }
    match(request, unexpected->peer, unexpected->entry.envelope.tag, unexpected->bytes);
    if (unexpected->offer >= 0) {
        clear_offer(request, unexpected->offer);
        free(unexpected);
    } else if (unexpected->complete) {
        hand_over(unexpected, request);
    } else {
        unexpected->claimed = request;
    }
}

static const char *take_message(struct peer *peer, struct channel *channel)
{
    intercube_partner *const partner = peer->partner;
    const struct message_header *const frame = &channel->frame;
    const bool whole = frame_kind(frame) == FRAME_WHOLE;
    const int offer = whole ? -1 : next_number(&peer->offers_seen);
    if (whole ? (peer->held += credit_cost(frame->bytes)) > peer->window
              : ++peer->offers_held > MAX_OFFERS)
        return "it sent more than its credit allows";
    struct matcher *const matcher = &partner->matcher;
    const struct envelope envelope = {frame_context(frame), peer->rank, frame->tag};
    intercube_request *const request =
        (intercube_request *)matcher_take(matcher, &matcher->posted, envelope);
    if (request != NULL) {
        match(request, peer, frame->tag, frame->bytes);
        if (whole)
            channel->request = request;
        else
            clear_offer(request, offer);
        return NULL;
    }
    struct unexpected_message *const unexpected =
        malloc(sizeof *unexpected + (size_t)(whole ? frame->bytes : 0));
    if (unexpected == NULL)
        return "there was no memory for its message";
    *unexpected =
        (struct unexpected_message){{.envelope = envelope}, peer, frame->bytes, .offer = offer};
    matcher->engine->add(&matcher->unexpected, &unexpected->entry);
    channel->unexpected = whole ? unexpected : NULL;
    return NULL;
}

static const char *take_clearance(struct peer *peer, int offer)
{
    intercube_request *const request =
        (intercube_request *)hashed_engine.find(&peer->offers, 0, 0, offer);
    if (request == NULL || request->outgoing.queued)
        return "it cleared a message that was not on offer";
    hashed_engine.remove(&peer->offers, &request->entry);
    TAILQ_REMOVE(&peer->offered, request, next);
    queue_frame(request, FRAME_PAYLOAD, offer);
    return NULL;
}

static const char *take_payload(struct peer *peer, struct channel *channel)
{
    intercube_request *const request = TAILQ_FIRST(&peer->cleared);
    if (request == NULL || request->outgoing.queued || request->bytes != channel->frame.bytes)
        return "it sent payload that was not asked for";
    TAILQ_REMOVE(&peer->cleared, request, next);
    channel->request = request;
    return NULL;
}

const char *matching_begin_frame(struct peer *peer, struct channel *channel)
{
    switch (frame_kind(&channel->frame)) {
    case FRAME_CLEAR:
        return take_clearance(peer, channel->frame.tag);
    case FRAME_PAYLOAD:
        return take_payload(peer, channel);
    case FRAME_CREDIT:
        peer->credit += channel->frame.bytes;
        return peer->credit <= credit_window(peer->partner->program->size)
                   ? NULL
                   : "it gave back more credit than was used";
    case FRAME_GOODBYE:
        peer->heard_goodbye = true;
        send_queue_goodbye(peer);
        return NULL;
    default:
        return take_message(peer, channel);
    }
}

void matching_end_frame(struct peer *peer, const struct frame_in_transfer *frame)
{
    struct unexpected_message *const unexpected = frame->unexpected;
    if (unexpected == NULL) {
        end_receive(frame->request);
        if (frame->whole)
            matching_return_credit(peer, frame->request->bytes);
    } else if (unexpected->claimed != NULL) {
        hand_over(unexpected, unexpected->claimed);
    } else {
        unexpected->complete = true;
    }
}

void matching_forget(struct peer *peer)
{
    struct matcher *const matcher = &peer->partner->matcher;
    for (struct match_entry *entry = matcher->posted.first, *later = NULL; entry; entry = later) {
        intercube_request *const request = (intercube_request *)entry;
        later = entry->later;
        if (matching_lost_peer(peer->partner, request->rank) == NULL)
            continue;
        matcher_cancel(matcher, entry);
        request->posted = false;
        request->peer = peer;
        request_end(request, INTERCUBE_GONE);
    }
    for (struct match_entry *entry = matcher->unexpected.first, *later = NULL; entry;
         entry = later) {
        struct unexpected_message *const unexpected = (struct unexpected_message *)entry;
        later = entry->later;
        if (unexpected->peer == peer && unexpected->offer >= 0) {
            matcher_withdraw(matcher, entry);
            free(unexpected);
        }
    }
}
