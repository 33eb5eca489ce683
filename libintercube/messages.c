#include "libintercube/messages.h"

#include "libintercube/channel.h"
#include "libintercube/connection_manager.h"
#include "libintercube/matching.h"
#include "libintercube/peer.h"
#include "libintercube/progress.h"
#include "libintercube/send_queue.h"
#include "libintercube/short_messages.h"

#include <stdlib.h>
#include <string.h>

static inline int check(intercube_partner *partner, const void *data, size_t bytes,
                        struct envelope envelope, bool sends)
{
    if (partner == NULL)
        return INTERCUBE_INVALID;
    const int min = sends ? 0 : INTERCUBE_ANY_RANK;
    if (envelope.source < min || envelope.source >= partner->directory.size)
        return REFUSE(partner->program, INTERCUBE_INVALID, "%s has no rank %d: it has %d ranks",
                      partner->name, envelope.source, partner->directory.size);
    if (envelope.tag < min)
        return REFUSE(partner->program, INTERCUBE_INVALID, "the tag %d is negative", envelope.tag);
    if (bytes > MAX_MESSAGE_BYTES || (data == NULL && bytes > 0))
        return REFUSE(partner->program, INTERCUBE_INVALID, "%p is not a valid buffer of %zu bytes",
                      data, bytes);
    return INTERCUBE_OK;
}

static void address(intercube_request *request, intercube_partner *partner, const void *data,
                    size_t bytes, struct envelope envelope)
{
    request->partner = partner;
    request->peer = NULL;
    request->context = envelope.context;
    request->rank = envelope.source;
    request->tag = envelope.tag;
    request->data = (char *)data;
    request->capacity = request->bytes = (int64_t)bytes;
    request->posted = request->ended = request->outgoing.queued = false;
}

int request_send(intercube_request *request, intercube_partner *partner, const void *data,
                 size_t bytes, struct envelope envelope)
{
    const int code = check(partner, data, bytes, envelope, true);
    if (code != INTERCUBE_OK)
        return code;
    address(request, partner, data, bytes, envelope);
    request->peer = peer_of(partner, envelope.source);
    if (request->peer == NULL)
        return REFUSE(partner->program, INTERCUBE_SYSTEM, "out of memory");
    if (request->peer->offers.count >= MAX_OFFERS)
        return REFUSE(partner->program, INTERCUBE_INVALID,
                      "%d sends to one rank are unmatched, which is the limit", MAX_OFFERS);
    if (!peer_has_channel(request->peer))
        connections_dial(request->peer);
    struct peer *const peer = request->peer;
    for (int tries = 0;
         credit_cost(request->bytes) > peer->credit && tries < 4 && peer_progress(peer);)
        tries++; /* returned credit may be waiting to be read */
    if (peer->gone || peer->said_goodbye) {
        peer_end(peer, "it has left");
        request_end(request, INTERCUBE_GONE);
    } else {
        matching_send(request);
    }
    return INTERCUBE_OK;
}

int request_receive(intercube_request *request, intercube_partner *partner, void *data,
                    size_t capacity, struct envelope envelope)
{
    const int code = check(partner, data, capacity, envelope, false);
    if (code == INTERCUBE_OK) {
        address(request, partner, data, capacity, envelope);
        matching_receive(request);
    }
    return code;
}

static int outcome(const intercube_request *request, intercube_status *status)
{
    intercube_program *const program = request->partner->program;
    if (status != NULL)
        *status = (intercube_status){request->rank, request->tag, (size_t)request->bytes};
    if (request->code == INTERCUBE_TRUNCATED)
        return REFUSE(program, INTERCUBE_TRUNCATED,
                      "a message of %lld bytes came from rank %d of %s for a buffer of %lld",
                      (long long)request->bytes, request->rank, request->partner->name,
                      (long long)request->capacity);
    return request->code == INTERCUBE_OK
               ? INTERCUBE_OK
               : REFUSE(program, INTERCUBE_GONE, "%s", request->peer->reason.text);
}

static int timed_out(const intercube_partner *partner, int rank)
{
    intercube_program *const program = partner->program;
    if (rank == INTERCUBE_ANY_RANK)
        return REFUSE(program, INTERCUBE_TIMEOUT, "no rank of %s sent such a message within %g s",
                      partner->name, program->timeout_seconds);
    return REFUSE(program, INTERCUBE_TIMEOUT, "rank %d of %s did not answer within %g s", rank,
                  partner->name, program->timeout_seconds);
}

static int await(intercube_request *request, intercube_status *status)
{
    struct progress_wait wait = {request->partner->program, request->partner,
                                 .rank = request->rank};
    send_queue_push(wait.program);
    while (!request->ended) {
        if (!progress_wait(&wait) && !request->ended)
            return timed_out(request->partner, request->rank);
    }
    return outcome(request, status);
}

void request_abandon(intercube_request *request)
{
    if (request->posted)
        matcher_cancel(&request->partner->matcher, &request->entry);
    else if (!request->ended)
        peer_end(request->peer, "a message was given up half way");
    request->posted = false;
    request->ended = true;
}

int request_finish(intercube_request *request, intercube_status *status)
{
    const int code = await(request, status);
    request_abandon(request);
    return code;
}

/* These two stay apart, so that a message of one line does not pay for their stack frames. */
static __attribute__((noinline)) int send_any(intercube_partner *partner, const void *data,
                                              size_t bytes, int rank, int tag)
{
    const struct envelope envelope = {CONTEXT_USER, rank, tag};
    int code = check(partner, data, bytes, envelope, true);
    if (code != INTERCUBE_OK || short_message_send(partner, data, (int64_t)bytes, rank, tag))
        return code;
    intercube_request request;
    code = request_send(&request, partner, data, bytes, envelope);
    return code != INTERCUBE_OK ? code : request_finish(&request, NULL);
}

static __attribute__((noinline)) int receive_any(intercube_partner *partner, void *data,
                                                 size_t capacity, int rank, int tag,
                                                 intercube_status *status)
{
    const struct envelope envelope = {CONTEXT_USER, rank, tag};
    int code = check(partner, data, capacity, envelope, false);
    if (code != INTERCUBE_OK ||
        (rank >= 0 && short_message_receive(partner, data, (int64_t)capacity, rank, tag, status)))
        return code;
    intercube_request request;
    code = request_receive(&request, partner, data, capacity, envelope);
    return code != INTERCUBE_OK ? code : request_finish(&request, status);
}

static inline bool is_plain(const intercube_partner *partner, const void *data, size_t bytes,
                            int rank)
{
    return partner != NULL && (unsigned)rank < (unsigned)partner->directory.size && data != NULL &&
           bytes <= MAX_MESSAGE_BYTES;
}

int intercube_send(intercube_partner *partner, const void *data, size_t bytes, int rank, int tag)
{
    return is_plain(partner, data, bytes, rank) && tag >= 0 &&
                   line_message_send(partner, data, (int64_t)bytes, rank, tag)
               ? INTERCUBE_OK
               : send_any(partner, data, bytes, rank, tag);
}

int intercube_receive(intercube_partner *partner, void *data, size_t capacity, int rank, int tag,
                      intercube_status *status)
{
    return is_plain(partner, data, capacity, rank) &&
                   line_message_receive(partner, data, (int64_t)capacity, rank, tag, status)
               ? INTERCUBE_OK
               : receive_any(partner, data, capacity, rank, tag, status);
}

enum start { START_RECEIVE, START_SEND, START_SEND_OF_COPY };

/* A copy lies behind its request, and is freed with it. */
static int start(intercube_partner *partner, enum start kind, void *data, size_t bytes,
                 struct envelope envelope, intercube_request **request)
{
    if (request != NULL)
        *request = NULL;
    if (partner == NULL || request == NULL)
        return INTERCUBE_INVALID;
    const bool sends = kind != START_RECEIVE;
    const bool copies = kind == START_SEND_OF_COPY && data != NULL && bytes <= MAX_MESSAGE_BYTES;
    *request = malloc(sizeof **request + (copies ? bytes : 0));
    if (*request == NULL)
        return REFUSE(partner->program, INTERCUBE_SYSTEM, "out of memory");
    if (copies)
        data = memcpy(*request + 1, data, bytes);
    const int code = sends ? request_send(*request, partner, data, bytes, envelope)
                           : request_receive(*request, partner, data, bytes, envelope);
    if (code == INTERCUBE_OK) {
        LIST_INSERT_HEAD(&partner->requests, *request, owned);
    } else {
        free(*request);
        *request = NULL;
    }
    return code;
}

int intercube_isend(intercube_partner *partner, const void *data, size_t bytes, int rank, int tag,
                    intercube_request **request)
{
    return start(partner, START_SEND, (void *)data, bytes,
                 (struct envelope){CONTEXT_USER, rank, tag}, request);
}

int intercube_isend_copy(intercube_partner *partner, const void *data, size_t bytes, int rank,
                         int tag, intercube_request **request)
{
    return start(partner, START_SEND_OF_COPY, (void *)data, bytes,
                 (struct envelope){CONTEXT_USER, rank, tag}, request);
}

int intercube_ireceive(intercube_partner *partner, void *data, size_t capacity, int rank, int tag,
                       intercube_request **request)
{
    return start(partner, START_RECEIVE, data, capacity, (struct envelope){CONTEXT_USER, rank, tag},
                 request);
}

int intercube_wait(intercube_request **request, intercube_status *status)
{
    if (request == NULL)
        return INTERCUBE_INVALID;
    if (*request == NULL)
        return INTERCUBE_OK;
    const int code = await(*request, status);
    if ((*request)->ended) {
        LIST_REMOVE(*request, owned);
        free(*request);
        *request = NULL;
    }
    return code;
}

/* A caller that only polls must learn of the partner's end too. */
static void poll_for(intercube_partner *partner, int rank)
{
    enum { POLLS_BEFORE_WATCHING = 256 };
    const struct peer *const peer = rank >= 0 ? partner->peers[rank] : NULL;
    if (peer == NULL || peer->in == NULL)
        listener_serve(&partner->program->listener);
    if (!progress_all(partner->program) && ++partner->idle_polls % POLLS_BEFORE_WATCHING == 0)
        progress_watch(partner, rank);
}

int intercube_test(intercube_request **request, int *done, intercube_status *status)
{
    if (request == NULL || done == NULL)
        return INTERCUBE_INVALID;
    if (*request != NULL && !(*request)->ended)
        poll_for((*request)->partner, (*request)->rank);
    *done = *request == NULL || (*request)->ended;
    return *done ? intercube_wait(request, status) : INTERCUBE_OK;
}

static int look(intercube_partner *partner, int rank, int tag, int *found, intercube_status *status)
{
    const struct unexpected_message *const unexpected = (struct unexpected_message *)matcher_probe(
        &partner->matcher, (struct envelope){CONTEXT_USER, rank, tag});
    const struct peer *const lost = unexpected == NULL ? matching_lost_peer(partner, rank) : NULL;
    *found = unexpected != NULL;
    if (unexpected != NULL && status != NULL)
        *status = (intercube_status){unexpected->peer->rank, unexpected->entry.envelope.tag,
                                     (size_t)unexpected->bytes};
    return lost == NULL ? INTERCUBE_OK
                        : REFUSE(partner->program, INTERCUBE_GONE, "%s", lost->reason.text);
}

int intercube_iprobe(intercube_partner *partner, int rank, int tag, int *found,
                     intercube_status *status)
{
    if (found == NULL)
        return INTERCUBE_INVALID;
    *found = 0;
    const int code = check(partner, NULL, 0, (struct envelope){CONTEXT_USER, rank, tag}, false);
    if (code != INTERCUBE_OK)
        return code;
    poll_for(partner, rank);
    return look(partner, rank, tag, found, status);
}

int intercube_probe(intercube_partner *partner, int rank, int tag, intercube_status *status)
{
    if (partner == NULL)
        return INTERCUBE_INVALID;
    struct progress_wait wait = {partner->program, partner, .rank = rank};
    int found = 0;
    int code = check(partner, NULL, 0, (struct envelope){CONTEXT_USER, rank, tag}, false);
    while (code == INTERCUBE_OK &&
           (code = look(partner, rank, tag, &found, status)) == INTERCUBE_OK && !found) {
        if (!progress_wait(&wait))
            code = timed_out(partner, rank);
    }
    return code;
}
