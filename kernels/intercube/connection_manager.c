#include "kernels/intercube/connection_manager.h"

#include "common/clock.h"
#include "kernels/intercube/gateways.h"
#include "kernels/intercube/peer.h"
#include "transports/endpoint_address.h"
#include "transports/mpi_link.h"
#include "transports/rendezvous_file.h"

#include <string.h>

#define HANDOVER_SECONDS 5 /* a caller's shared window follows right behind its greeting */

/* A gateway makes the windows on both its sides, so that it never waits for one. */
static struct link *open_link(const struct peer *peer, const struct greeting *greeting, int socket,
                              bool dialled, struct error *error)
{
    const intercube_partner *const partner = peer->partner;
    /* Of two channels between the same ranks, the one from the program with the earlier name. */
    const bool is_first = (strcmp(partner->program->name, partner->name) < 0) == dialled;
    const struct mpi_route route = {partner->across, peer->rank, is_first ? 0 : 2};
    const struct opening opening = {
        .socket = socket,
        .creates = dialled && !greeting->bridged,
        .deadline =
            clock_seconds() + (dialled ? partner->program->timeout_seconds : HANDOVER_SECONDS),
        .route = &route,
        .piece_bytes = greeting->piece_power > 0 ? INT64_C(1) << greeting->piece_power : 0};
    return partner->across != MPI_COMM_NULL ? mpi_transport.open(&opening, error)
                                            : link_open(greeting->transport, opening, error);
}

void switchboard_dial(struct peer *peer)
{
    intercube_partner *const partner = peer->partner;
    intercube_program *const program = partner->program;
    doorway_serve(&program->doorway); /* it may have dialled first */
    if (peer_has_channel(peer) || peer->gone || peer->ending)
        return;
    const struct card *const card = &partner->directory.cards[peer->rank];
    const char *const transport = strcmp(partner->transport, "auto") != 0 ? partner->transport
                                  : cards_are_near(&program->card, card)  ? "shm"
                                                                          : "tcp";
    struct greeting greeting = greeting_from(program, partner->directory.token, transport);
    greeting.to = peer->rank;
    const double deadline = clock_seconds() + program->timeout_seconds;
    const int socket = partner->bridged
                           ? gates_call(partner, &greeting, deadline, &peer->reason)
                           : call_card(&program->card, card, &greeting, deadline, &peer->reason);
    if (socket >= 0)
        peer->channels[0].link = open_link(peer, &greeting, socket, true, &peer->reason);
    peer->ending = peer->channels[0].link == NULL;
}

/* The caller's file must be there and carry its token, and so must those of its gateways; else the
 * caller tries again. */
static bool admit_meeting(intercube_partner *partner, const struct greeting *greeting, int socket)
{
    struct notice notice;
    struct error unheard;
    if (partner->met != NULL ||
        !noticeboard_read(partner->program->prefix, partner->name, &notice, &unheard))
        return false;
    const bool admitted = strcmp(notice.directory.token, greeting->own_token) == 0 &&
                          (greeting->bridged ? gates_find(partner, greeting->own_token, &unheard) &&
                                                   partner->gate_count > 0
                                             : partner->program->gateways <= 0) &&
                          send(socket, "+", 1, MSG_NOSIGNAL) == 1;
    if (admitted) {
        partner->met = notice.text;
        partner->meeting = socket;
        partner->bridged = greeting->bridged;
        notice.text = NULL;
    }
    notice_release(&notice);
    return admitted;
}

static bool admit(void *owner, int socket, const char *text)
{
    intercube_program *const program = owner;
    struct greeting greeting;
    if (!greeting_parse(text, &greeting) || !token_matches(greeting.token, program->token))
        return false;
    intercube_partner *const partner = partner_named(program, greeting.name);
    if (partner != NULL && strcmp(greeting.transport, MEETING) == 0)
        return admit_meeting(partner, &greeting, socket);
    struct peer *const peer =
        partner != NULL && partner_identify(partner, greeting.size, greeting.own_token)
            ? peer_of(partner, greeting.rank)
            : NULL;
    if (peer == NULL || peer->gone || peer->channels[1].link != NULL ||
        peer->in == &peer->channels[1])
        return false;
    if (greeting.bridged)
        socket_keep_watch(socket);
    struct error error;
    peer->channels[1].link = open_link(peer, &greeting, socket, false, &error);
    if (peer->channels[1].link == NULL) {
        peer->ending = true;
        peer->reason = error;
    }
    return true;
}

bool switchboard_open(intercube_program *program, const char *interface)
{
    program->doorway = (struct doorway){GREETING_BYTES, admit, .owner = program};
    return card_listen(&program->card, &program->doorway, interface, &program->error);
}
