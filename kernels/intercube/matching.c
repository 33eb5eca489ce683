#include "kernels/intercube/matching.h"

#include "common/numbers.h"
#include "kernels/intercube/peer.h"

#include <stdlib.h>
#include <string.h>

static int next_number(int *counter)
{
    const int number = *counter;
    *counter = number == INT_MAX ? 0 : number + 1;
    return number;
}

/* With payload, the frame's departure ends the request. */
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
    peer_queue(peer, &request->outgoing);
}

void matching_send(intercube_request *request)
{
    struct peer *const peer = request->peer;
    const int64_t cost = credit_cost(request->bytes);
    for (int tries = 0; cost > peer->credit && tries < 4 && peer_progress(peer);)
        tries++; /* credit may be waiting to be read */
    if (peer->gone || peer->said_goodbye) {
        peer_end(peer, "it has left");
        request_end(request, INTERCUBE_GONE);
    } else if (cost <= peer->credit) {
        peer->credit -= cost;
        queue_frame(request, FRAME_WHOLE, request->tag);
    } else {
        request->offer = next_number(&peer->offers_sent);
        peer->offers_out++;
        TAILQ_INSERT_TAIL(&peer->offered, request, next);
        queue_frame(request, FRAME_OFFER, request->tag);
    }
}

static void repay(struct peer *peer, int64_t bytes)
{
    peer->owed += credit_cost(bytes);
    if (peer->gone || peer->credit_note.queued ||
        4 * peer->owed < credit_window(peer->partner->directory.size))
        return;
    peer->credit_note.frame =
        frame_of(FRAME_CREDIT, 0, peer->partner->program->rank, peer->rank, 0, peer->owed);
    peer->held -= peer->owed;
    peer->owed = 0;
    peer_queue(peer, &peer->credit_note);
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

static void hand_over(struct arrival *arrival, intercube_request *request)
{
    if (arrival->bytes > 0 && request->capacity > 0)
        memcpy(request->data, arrival->payload, (size_t)smaller(arrival->bytes, request->capacity));
    end_receive(request);
    repay(arrival->peer, arrival->bytes);
    free(arrival);
}

struct peer *matching_hopeless(const intercube_partner *partner, int rank)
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
    struct arrival *const arrival =
        (struct arrival *)matcher_take(matcher, &matcher->unexpected, request->entry.envelope);
    if (arrival == NULL) {
        struct peer *const lost = matching_hopeless(partner, request->rank);
        request->posted = lost == NULL;
        if (lost == NULL) {
            matcher->engine->add(&matcher->posted, &request->entry);
        } else {
            request->peer = lost;
            request_end(request, INTERCUBE_GONE);
        }
        return;
    }
    match(request, arrival->peer, arrival->entry.envelope.tag, arrival->bytes);
    if (arrival->offer >= 0) {
        clear_offer(request, arrival->offer);
        free(arrival);
    } else if (arrival->complete) {
        hand_over(arrival, request);
    } else {
        arrival->claimed = request;
    }
}

static const char *take_message(struct peer *peer, struct channel *channel)
{
    intercube_partner *const partner = peer->partner;
    const struct message_header *const frame = &channel->frame;
    const bool whole = frame_kind(frame) == FRAME_WHOLE;
    const int offer = whole ? -1 : next_number(&peer->offers_seen);
    if (whole ? (peer->held += credit_cost(frame->bytes)) > credit_window(partner->directory.size)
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
    struct arrival *const arrival = malloc(sizeof *arrival + (size_t)(whole ? frame->bytes : 0));
    if (arrival == NULL)
        return "there was no memory for its message";
    *arrival = (struct arrival){{.envelope = envelope}, peer, frame->bytes, .offer = offer};
    matcher->engine->add(&matcher->unexpected, &arrival->entry);
    channel->arrival = whole ? arrival : NULL;
    return NULL;
}

static const char *take_clearance(struct peer *peer, int offer)
{
    intercube_request *request = NULL;
    TAILQ_FOREACH (request, &peer->offered, next) {
        if (request->offer != offer || request->outgoing.queued)
            continue;
        TAILQ_REMOVE(&peer->offered, request, next);
        peer->offers_out--;
        queue_frame(request, FRAME_PAYLOAD, offer);
        return NULL;
    }
    return "it cleared a message that was not on offer";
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
        peer_say_goodbye(peer);
        return NULL;
    default:
        return take_message(peer, channel);
    }
}

void matching_end_frame(struct peer *peer, struct channel *channel)
{
    struct arrival *const arrival = channel->arrival;
    intercube_request *const request = channel->request;
    channel->arrival = NULL;
    channel->request = NULL;
    if (arrival == NULL) {
        end_receive(request);
        if (frame_kind(&channel->frame) == FRAME_WHOLE)
            repay(peer, channel->frame.bytes);
    } else if (arrival->claimed != NULL) {
        hand_over(arrival, arrival->claimed);
    } else {
        arrival->complete = true;
    }
}

void matching_forget(struct peer *peer)
{
    struct matcher *const matcher = &peer->partner->matcher;
    for (struct match_entry *entry = matcher->posted.first, *later = NULL; entry; entry = later) {
        intercube_request *const request = (intercube_request *)entry;
        later = entry->later;
        if (matching_hopeless(peer->partner, request->rank) == NULL)
            continue;
        matcher_cancel(matcher, entry);
        request->posted = false;
        request->peer = peer;
        request_end(request, INTERCUBE_GONE);
    }
    for (struct match_entry *entry = matcher->unexpected.first, *later = NULL; entry;
         entry = later) {
        struct arrival *const arrival = (struct arrival *)entry;
        later = entry->later;
        if (arrival->peer == peer && arrival->offer >= 0) {
            matcher_withdraw(matcher, entry);
            free(arrival);
        }
    }
}
