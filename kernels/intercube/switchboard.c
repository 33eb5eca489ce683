#include "kernels/intercube/switchboard.h"

#include "common/clock.h"
#include "kernels/intercube/noticeboard.h"
#include "kernels/intercube/peer.h"
#include "transports/mpi_link.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define HANDOVER_SECONDS 5 /* a caller's shared window follows right behind its greeting */

/* Local sockets reach within one network namespace of one running kernel. */
static void name_place(struct card *card)
{
    char boot[40] = "";
    FILE *const file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file == NULL || fscanf(file, "%36s", boot) != 1)
        gethostname(boot, sizeof boot - 1);
    if (file != NULL)
        fclose(file);
    struct stat space = {0};
    stat("/proc/self/ns/net", &space);
    snprintf(card->place, sizeof card->place, "%s/%llx", boot, (unsigned long long)space.st_ino);
}

bool switchboard_open(intercube_program *program, const char *interface)
{
    struct card *const card = &program->card;
    struct address local = {SOCKET_LOCAL, ""};
    name_place(card);
    if (interface == NULL)
        gethostname(card->network.host, sizeof card->network.host - 1);
    else if (!socket_host_of_interface(interface, &card->network, &program->error))
        return false;
    program->listeners[0] = socket_listen(&local, &program->error);
    program->listeners[1] = socket_listen(&card->network, &program->error);
    /* A caller then shows up with its greeting, so a crowd of them cannot push each other out. */
    setsockopt(program->listeners[1], IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){1}, sizeof(int));
    memcpy(card->local, local.port, sizeof card->local);
    return program->listeners[0] >= 0 && program->listeners[1] >= 0;
}

static void hang_up(struct caller *caller)
{
    if (caller->socket >= 0)
        close(caller->socket);
    *caller = (struct caller){.socket = -1};
}

void switchboard_close(intercube_program *program)
{
    for (int i = 0; i < 2; i++) {
        if (program->listeners[i] >= 0)
            close(program->listeners[i]);
        program->listeners[i] = -1;
    }
    for (int i = 0; i < MOST_CALLERS; i++)
        hang_up(&program->callers[i]);
}

static bool is_near(const intercube_program *program, const struct card *card)
{
    return strcmp(card->place, program->card.place) == 0;
}

int switchboard_call(const intercube_program *program, const struct card *card, const char *token,
                     const char *transport, double deadline, struct error *error)
{
    struct address address = card->network;
    if (is_near(program, card) && strcmp(transport, "tcp") != 0) {
        address = (struct address){SOCKET_LOCAL, ""};
        memcpy(address.port, card->local, sizeof card->local);
    } else if (is_near(program, card) && !socket_is_numeric(address.host)) {
        snprintf(address.host, sizeof address.host, "127.0.0.1");
    }
    struct greeting greeting = {.size = program->size, .rank = program->rank};
    memcpy(greeting.token, token, TOKEN_BYTES);
    memcpy(greeting.name, program->name, NAME_BYTES);
    memcpy(greeting.own_token, program->token, TOKEN_BYTES);
    snprintf(greeting.transport, NAME_BYTES, "%s", transport);
    char text[GREETING_BYTES];
    greeting_format(&greeting, text);
    const int socket = socket_dial(&address, deadline, error);
    if (socket < 0 || send(socket, text, sizeof text, MSG_NOSIGNAL) == sizeof text)
        return socket;
    error_set_errno(error, "cannot greet %s", address.host);
    close(socket);
    return -1;
}

static struct link *open_link(const struct peer *peer, const char *transport, int socket,
                              bool dialled, struct error *error)
{
    const intercube_partner *const partner = peer->partner;
    /* Of two channels between the same ranks, the one from the program with the earlier name. */
    const bool is_first = (strcmp(partner->program->name, partner->name) < 0) == dialled;
    const struct mpi_route route = {partner->across, peer->rank, is_first ? 0 : 2};
    const char *const colon = strchr(transport, ':');
    const struct opening opening = {socket, dialled, clock_seconds() + HANDOVER_SECONDS,
                                    colon ? colon + 1 : NULL, &route};
    const struct transport *const chosen = partner->across != MPI_COMM_NULL ? &mpi_transport
                                           : colon != NULL                  ? &fabric_transport
                                                           : transport_named(transport);
    if (chosen != NULL)
        return chosen->open(&opening, error);
    error_set(error, "it asks for the unknown transport %s", transport);
    close(socket);
    return NULL;
}

void switchboard_dial(struct peer *peer)
{
    const intercube_partner *const partner = peer->partner;
    intercube_program *const program = partner->program;
    switchboard_serve(program); /* it may have dialled first */
    if (peer_has_channel(peer) || peer->gone || peer->ending)
        return;
    const struct card *const card = &partner->directory.cards[peer->rank];
    const char *const transport = strcmp(partner->transport, "auto") != 0 ? partner->transport
                                  : is_near(program, card)                ? "shm"
                                                                          : "tcp";
    const int socket = switchboard_call(program, card, partner->directory.token, transport,
                                        clock_seconds() + program->timeout_seconds, &peer->reason);
    if (socket >= 0)
        peer->channels[0].link = open_link(peer, transport, socket, true, &peer->reason);
    peer->ending = peer->channels[0].link == NULL;
}

/* The caller's file must be there and carry its token; else the caller tries again. */
static bool admit_meeting(intercube_partner *partner, const struct greeting *greeting, int socket)
{
    struct notice notice;
    if (partner->met != NULL ||
        !noticeboard_read(partner->program, partner->name, &notice, &(struct error){0}))
        return false;
    const bool admitted = strcmp(notice.directory.token, greeting->own_token) == 0 &&
                          send(socket, "+", 1, MSG_NOSIGNAL) == 1;
    if (admitted) {
        partner->met = notice.text;
        partner->meeting = socket;
        notice.text = NULL;
    }
    notice_release(&notice);
    return admitted;
}

/* Returns whether it has taken over the socket. */
static bool admit(intercube_program *program, const struct caller *caller)
{
    struct greeting greeting;
    if (!greeting_parse(caller->text, &greeting) || !token_matches(greeting.token, program->token))
        return false;
    intercube_partner *const partner = partner_named(program, greeting.name);
    if (partner != NULL && strcmp(greeting.transport, MEETING) == 0)
        return admit_meeting(partner, &greeting, caller->socket);
    struct peer *const peer =
        partner != NULL && partner_identify(partner, greeting.size, greeting.own_token)
            ? peer_of(partner, greeting.rank)
            : NULL;
    if (peer == NULL || peer->gone || peer->channels[1].link != NULL ||
        peer->in == &peer->channels[1])
        return false;
    struct error error;
    peer->channels[1].link = open_link(peer, greeting.transport, caller->socket, false, &error);
    if (peer->channels[1].link == NULL) {
        peer->ending = true;
        peer->reason = error;
    }
    return true;
}

static bool hear(intercube_program *program, struct caller *caller)
{
    const ssize_t bytes =
        recv(caller->socket, caller->text + caller->heard, GREETING_BYTES - caller->heard, 0);
    if ((bytes < 0 && (errno == EAGAIN || errno == EINTR)) ||
        (bytes > 0 && (caller->heard += (size_t)bytes) < GREETING_BYTES))
        return false;
    const bool admitted = bytes > 0 && admit(program, caller);
    if (admitted)
        caller->socket = -1;
    hang_up(caller);
    return admitted;
}

/* Callers are heard side by side, so a silent one delays nobody; the oldest makes room. */
static struct caller *free_place(intercube_program *program)
{
    for (int i = 0; i < MOST_CALLERS; i++) {
        if (program->callers[i].socket < 0)
            return &program->callers[i];
    }
    struct caller *const oldest = &program->callers[program->oldest_caller];
    program->oldest_caller = (program->oldest_caller + 1) % MOST_CALLERS;
    hang_up(oldest);
    return oldest;
}

int switchboard_sockets(const intercube_program *program, struct pollfd *sockets)
{
    int count = 0;
    for (int i = 0; i < 2; i++)
        sockets[count++] = (struct pollfd){program->listeners[i], POLLIN, 0};
    for (int i = 0; i < MOST_CALLERS; i++) {
        if (program->callers[i].socket >= 0)
            sockets[count++] = (struct pollfd){program->callers[i].socket, POLLIN, 0};
    }
    return count;
}

bool switchboard_serve(intercube_program *program)
{
    struct pollfd sockets[MOST_CALLERS + 2];
    if (poll(sockets, (nfds_t)switchboard_sockets(program, sockets), 0) <= 0)
        return false;
    bool admitted = false;
    for (int i = 0; i < MOST_CALLERS; i++)
        admitted |= program->callers[i].socket >= 0 && hear(program, &program->callers[i]);
    for (int i = 0; i < 2; i++) {
        for (int taken = 0; sockets[i].revents != 0 && taken < SOMAXCONN; taken++) {
            const int socket =
                accept4(program->listeners[i], NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
            if (socket < 0)
                break;
            struct caller *const caller = free_place(program);
            caller->socket = socket;
            admitted |= hear(program, caller);
        }
    }
    return admitted;
}
