#include "libintercube/connection_manager.h"

#include "common/clock.h"
#include "libintercube/gateways.h"
#include "libintercube/peer.h"
#include "transports/endpoint_address.h"
#include "transports/mpi_link.h"
#include "transports/rendezvous_file.h"

#include <stdio.h>
#include <string.h>

#define HANDOVER_SECONDS 5 /* a caller's shared window follows right behind its greeting */

/* A gateway creates the shared windows on both of its sides, so that it never waits for one. */
static struct link *open_link(const struct peer *peer, const struct greeting *greeting, int socket,
                              bool dialled, struct error *error)
{
    const intercube_partner *const partner = peer->partner;
    /* Two channels between the same ranks need different MPI tags. The first is the one dialled by
     * the program whose name sorts first. */
    const bool is_first = (strcmp(partner->program->name, partner->name) < 0) == dialled;
    const struct mpi_route route = {partner->intercomm, peer->rank, is_first ? 0 : 2};
    const struct link_options options = {
        .socket = socket,
        .creates = dialled && !greeting->bridged,
        .deadline =
            clock_seconds() + (dialled ? partner->program->timeout_seconds : HANDOVER_SECONDS),
        .overlaps = true,
        .endpoints = &partner->program->endpoints,
        .route = &route,
        .piece_bytes = greeting->piece_power > 0 ? INT64_C(1) << greeting->piece_power : 0};
    return partner->intercomm != MPI_COMM_NULL ? mpi_transport.open(&options, error)
                                               : link_open(greeting->transport, options, error);
}

bool connections_share_rdma(const intercube_partner *partner)
{
    const char *const rdma = partner->program->rdma;
    return rdma[0] != '\0' && strcmp(rdma, RDMA_UNUSABLE) != 0 &&
           strcmp(rdma, partner->directory.rdma) == 0;
}

static void choose_transport(const intercube_partner *partner,
                             const struct endpoint_address *endpoint, char transport[NAME_BYTES])
{
    const char *const rdma = partner->program->rdma;
    if (strcmp(partner->transport, "auto") != 0)
        snprintf(transport, NAME_BYTES, "%s", partner->transport);
    else if (endpoint_addresses_are_local(&partner->program->endpoint, endpoint))
        snprintf(transport, NAME_BYTES, "shm");
    else if (connections_share_rdma(partner))
        snprintf(transport, NAME_BYTES, "fabric:%.*s",
                 (int)smaller(NAME_BYTES - 8, (int64_t)strcspn(rdma, "/")), rdma);
    else
        snprintf(transport, NAME_BYTES, "tcp");
}

void connections_dial(struct peer *peer)
{
    intercube_partner *const partner = peer->partner;
    intercube_program *const program = partner->program;
    listener_serve(&program->listener); /* it may have dialled first */
    if (peer_has_channel(peer) || peer->gone || peer->ending)
        return;
    const struct endpoint_address *const endpoint = &partner->directory.addresses[peer->rank];
    char transport[NAME_BYTES];
    choose_transport(partner, endpoint, transport);
    struct greeting greeting = greeting_from(program, partner->directory.token, transport);
    greeting.to = peer->rank;
    const double deadline = clock_seconds() + program->timeout_seconds;
    const int socket = partner->bridged ? gateways_dial(partner, &greeting, deadline, &peer->reason)
                                        : endpoint_address_dial(&program->endpoint, endpoint,
                                                                &greeting, deadline, &peer->reason);
    if (socket >= 0)
        peer->channels[0].link = open_link(peer, &greeting, socket, true, &peer->reason);
    peer->ending = peer->channels[0].link == NULL;
}

/* The caller's rendezvous file must exist and hold its token, and its gateways must answer.
 * Otherwise the caller is refused, and tries again. */
static bool admit_control(intercube_partner *partner, const struct greeting *greeting, int socket)
{
    struct rendezvous_file published;
    struct error ignored;
    if (partner->directory_text != NULL ||
        !rendezvous_file_read(partner->program->prefix, partner->name, &published, &ignored))
        return false;
    const bool admitted =
        strcmp(published.directory.token, greeting->own_token) == 0 &&
        (greeting->bridged
             ? gateways_find(partner, greeting->own_token, &ignored) && partner->gateway_count > 0
             : partner->program->required_gateways <= 0) &&
        send(socket, &(char){GREETING_ACCEPTED}, 1, MSG_NOSIGNAL) == 1;
    if (admitted) {
        partner->directory_text = published.text;
        partner->control_socket = socket;
        partner->bridged = greeting->bridged;
        published.text = NULL;
    }
    rendezvous_file_release(&published);
    return admitted;
}

static bool admit(void *owner, int socket, const char *text)
{
    intercube_program *const program = owner;
    struct greeting greeting;
    if (!greeting_parse(text, &greeting) || !token_matches(greeting.token, program->token) ||
        partner_is_former(program, greeting.own_token))
        return false;
    intercube_partner *const partner = partner_named(program, greeting.name);
    if (partner != NULL && strcmp(greeting.transport, GREETING_CONTROL) == 0)
        return admit_control(partner, &greeting, socket);
    struct peer *const peer =
        partner != NULL && partner_identify(partner, greeting.size, greeting.own_token)
            ? peer_of(partner, greeting.rank)
            : NULL;
    if (peer == NULL || peer->gone || peer->channels[1].link != NULL ||
        peer->in == &peer->channels[1])
        return false;
    if (greeting.bridged)
        socket_keep_alive(socket);
    struct error error;
    peer->channels[1].link = open_link(peer, &greeting, socket, false, &error);
    if (peer->channels[1].link == NULL) {
        peer->ending = true;
        peer->reason = error;
    }
    return true;
}

bool connections_listen(intercube_program *program, const char *interface)
{
    program->listener = (struct listener){GREETING_BYTES, admit, .owner = program};
    return endpoint_address_listen(&program->endpoint, &program->listener, interface,
                                   &program->error);
}
