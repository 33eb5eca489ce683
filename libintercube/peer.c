#include "libintercube/peer.h"

#include "libintercube/matching.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

intercube_partner *partner_named(intercube_program *program, const char *name)
{
    intercube_partner *partner = NULL;
    SLIST_FOREACH (partner, &program->partners, next) {
        if (!partner->replaced && strcmp(partner->name, name) == 0)
            return partner;
    }
    partner = calloc(1, sizeof *partner);
    if (partner == NULL)
        return NULL;
    *partner =
        (intercube_partner){.program = program, .control_socket = -1, .intercomm = MPI_COMM_NULL};
    snprintf(partner->name, sizeof partner->name, "%s", name);
    matcher_open(&partner->matcher, &hashed_engine, SIMD_PORTABLE);
    SLIST_INSERT_HEAD(&program->partners, partner, next);
    return partner;
}

bool partner_identify(intercube_partner *partner, int size, const char *token)
{
    if (partner->peers != NULL)
        return size == partner->directory.size && strcmp(token, partner->directory.token) == 0;
    partner->peers = calloc((size_t)size, sizeof(struct peer *));
    partner->directory.size = partner->peers != NULL ? size : 0;
    snprintf(partner->directory.token, TOKEN_BYTES, "%s", token);
    return partner->peers != NULL;
}

struct greeting greeting_from(const intercube_program *program, const char *token,
                              const char *transport)
{
    struct greeting greeting = {.size = program->size, .rank = program->rank};
    memcpy(greeting.token, token, TOKEN_BYTES);
    memcpy(greeting.name, program->name, NAME_BYTES);
    memcpy(greeting.own_token, program->token, TOKEN_BYTES);
    snprintf(greeting.transport, NAME_BYTES, "%s", transport);
    return greeting;
}

static bool make_room_to_sleep(intercube_program *program, size_t channels)
{
    struct watch *const watches = realloc(program->watches, channels * sizeof *watches);
    program->watches = watches != NULL ? watches : program->watches;
    struct pollfd *const sockets =
        realloc(program->sockets, (channels + LISTENER_SOCKETS) * sizeof *sockets);
    program->sockets = sockets != NULL ? sockets : program->sockets;
    return watches != NULL && sockets != NULL;
}

struct peer *peer_of(intercube_partner *partner, int rank)
{
    if (partner->peers[rank] != NULL)
        return partner->peers[rank];
    intercube_program *const program = partner->program;
    struct peer *const peer = make_room_to_sleep(program, 2 * ((size_t)program->peer_count + 1))
                                  ? calloc(1, sizeof *peer)
                                  : NULL;
    if (peer == NULL)
        return NULL;
    peer->partner = partner;
    peer->rank = rank;
    peer->credit = credit_window(program->size);
    peer->window = credit_window(partner->directory.size);
    STAILQ_INIT(&peer->queue);
    TAILQ_INIT(&peer->offered);
    TAILQ_INIT(&peer->cleared);
    SLIST_INSERT_HEAD(&program->peers, peer, next);
    program->peer_count++;
    partner->peers[rank] = peer;
    return peer;
}

bool partner_is_former(const intercube_program *program, const char *token)
{
    bool found = false;
    for (int i = 0; i < REMEMBERED_PARTNERS; i++)
        found |= strcmp(program->former[i].token, token) == 0;
    return found;
}

const struct link *partner_link(const intercube_partner *partner)
{
    for (int rank = 0; rank < partner->directory.size; rank++) {
        if (partner->peers[rank] != NULL && partner->peers[rank]->out != NULL)
            return partner->peers[rank]->out->link;
    }
    return NULL;
}

static void fail_all(struct requests *requests)
{
    while (!TAILQ_EMPTY(requests)) {
        intercube_request *const request = TAILQ_FIRST(requests);
        TAILQ_REMOVE(requests, request, next);
        request_end(request, INTERCUBE_GONE);
    }
}

static void drop_frame(struct peer *peer, intercube_request *request,
                       struct unexpected_message *unexpected)
{
    if (request != NULL)
        request_end(request, INTERCUBE_GONE);
    if (unexpected != NULL && unexpected->claimed != NULL)
        request_end(unexpected->claimed, INTERCUBE_GONE);
    else if (unexpected != NULL)
        matcher_withdraw(&peer->partner->matcher, &unexpected->entry);
    free(unexpected);
}

void peer_end(struct peer *peer, const char *reason)
{
    intercube_partner *const partner = peer->partner;
    if (peer->gone)
        return;
    error_set(&peer->reason, "rank %d of %s is gone: %s", peer->rank, partner->name,
              peer->heard_goodbye ? "it has left" : reason);
    peer->gone = true;
    peer_stop_lines(peer);
    partner->gone++;
    if (peer->in != NULL && !peer->heard_goodbye)
        partner->killed = peer;
    for (struct channel *channel = peer->channels; channel < peer->channels + 2; channel++) {
        link_close(channel->link);
        drop_frame(peer, channel->request, channel->unexpected);
        *channel = (struct channel){0};
    }
    for (struct frame_in_transfer frame; transfers_take(&peer->sending, INT64_MAX, &frame) ||
                                         transfers_take(&peer->receiving, INT64_MAX, &frame);)
        drop_frame(peer, frame.request, frame.unexpected);
    while (!STAILQ_EMPTY(&peer->queue)) {
        struct outgoing *const outgoing = STAILQ_FIRST(&peer->queue);
        STAILQ_REMOVE_HEAD(&peer->queue, next);
        outgoing->queued = false;
        if (outgoing->request != NULL)
            request_end(outgoing->request, INTERCUBE_GONE);
    }
    hashed_engine.release(&peer->offers);
    peer->offers = (struct match_queue){0};
    fail_all(&peer->offered);
    fail_all(&peer->cleared);
    matching_forget(peer);
}

void peers_drop_ended(intercube_program *program)
{
    for (struct peer **link = &SLIST_FIRST(&program->peers); *link != NULL;) {
        if ((*link)->gone) {
            *link = SLIST_NEXT(*link, next);
            program->peer_count--;
        } else {
            link = &SLIST_NEXT(*link, next);
        }
    }
}

void partner_free(intercube_partner *partner)
{
    for (int rank = 0; rank < partner->directory.size; rank++) {
        if (partner->peers[rank] != NULL)
            peer_end(partner->peers[rank], "this program has left");
    }
    peers_drop_ended(partner->program);
    SLIST_REMOVE(&partner->program->partners, partner, intercube_partner, next);
    for (intercube_request *request = LIST_FIRST(&partner->requests), *after = NULL;
         request != NULL; request = after) {
        after = LIST_NEXT(request, owned);
        free(request);
    }
    matcher_close(&partner->matcher);
    for (struct match_entry *unexpected = partner->matcher.unexpected.first, *later = NULL;
         unexpected != NULL; unexpected = later) {
        later = unexpected->later;
        free(unexpected);
    }
    for (int rank = 0; rank < partner->directory.size; rank++)
        free(partner->peers[rank]);
    if (partner->control_socket >= 0)
        close(partner->control_socket);
    free(partner->peers);
    free(partner->directory.addresses);
    free(partner->directory_text);
    free(partner->gateways);
    free(partner);
}
