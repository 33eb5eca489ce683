#include "transports/rendezvous.h"

#include "common/clock.h"
#include "common/memory.h"
#include "transports/listener.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PROTOCOL "1"

bool invitation_parse(const char *text, struct invitation *invitation, struct error *error)
{
    char protocol[16];
    char end = '\0';
    const int fields =
        sscanf(text, "headroom-rendezvous %15s %255s %31s %32s%c", protocol,
               invitation->address.host, invitation->address.port, invitation->token, &end);
    if (fields >= 2 && strcmp(protocol, PROTOCOL) != 0)
        return FAIL(error, "it is of protocol %s, and this program speaks " PROTOCOL, protocol);
    if (fields != 5 || end != '\n' || strlen(invitation->token) != TOKEN_LENGTH)
        return FAIL(error, "it is not a whole rendezvous file");
    return true;
}

static bool invitation_read(const char *path, struct invitation *invitation, struct error *error)
{
    char text[512] = "";
    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return FAIL_ERRNO(error, "cannot open it");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return invitation_parse(text, invitation, error);
}

static bool invitation_write(const char *path, struct invitation *invitation, struct error *error)
{
    if (!token_draw(invitation->token, error))
        return false;
    char *const draft = text_format("%s.XXXXXX", path);
    const int file = mkostemp(draft, O_CLOEXEC);
    bool written = file >= 0 && dprintf(file, "headroom-rendezvous " PROTOCOL "\n%s %s\n%s\n",
                                        invitation->address.host, invitation->address.port,
                                        invitation->token) > 0;
    written = file >= 0 && close(file) == 0 && written && rename(draft, path) == 0;
    if (!written) {
        error_set_errno(error, "cannot write %s", path);
        unlink(draft);
    }
    free(draft);
    return written;
}

struct host {
    struct invitation invitation;
    int partner;
};

static bool admit(void *owner, int socket, const char *token)
{
    struct host *const host = owner;
    if (host->partner >= 0 || !token_matches(token, host->invitation.token))
        return false;
    host->partner = socket;
    send(socket, "+", 1, MSG_NOSIGNAL);
    return true;
}

static int accept_partner(const struct rendezvous *rendezvous, bool local, struct error *error)
{
    struct host host = {.partner = -1};
    struct address *const address = &host.invitation.address;
    snprintf(address->host, sizeof address->host, "%s", local ? SOCKET_LOCAL : rendezvous->host);
    struct doorway doorway = {TOKEN_LENGTH, admit, .owner = &host};
    if (doorway_listen(&doorway, address, error) &&
        invitation_write(rendezvous->path, &host.invitation, error)) {
        while (!doorway_serve(&doorway) && clock_seconds() < rendezvous->deadline) {
            struct pollfd sockets[DOORWAY_SOCKETS];
            poll(sockets, (nfds_t)doorway_sockets(&doorway, sockets),
                 milliseconds_until(rendezvous->deadline, 1000));
        }
        unlink(rendezvous->path);
        if (host.partner < 0)
            error_set(error, "no partner came to %s by the deadline", rendezvous->path);
    }
    doorway_close(&doorway);
    return host.partner;
}

static int try_call(const struct rendezvous *rendezvous, struct error *error)
{
    struct invitation invitation;
    if (!invitation_read(rendezvous->path, &invitation, error))
        return -1;
    const int partner = socket_dial(&invitation.address, rendezvous->deadline, error);
    if (partner < 0)
        return -1;
    char welcome = '\0';
    if (send(partner, invitation.token, TOKEN_LENGTH, MSG_NOSIGNAL) == TOKEN_LENGTH &&
        poll_until(partner, POLLIN, rendezvous->deadline) && recv(partner, &welcome, 1, 0) == 1 &&
        welcome == '+')
        return partner;
    close(partner);
    error_set(error, "its token was not accepted");
    return -1;
}

/* The file may be missing, or left by a run that is gone, until the partner replaces it. */
static int call_partner(const struct rendezvous *rendezvous, struct error *error)
{
    do {
        const int partner = try_call(rendezvous, error);
        if (partner >= 0)
            return partner;
        sleep_seconds(2e-3);
    } while (clock_seconds() < rendezvous->deadline);
    error_set(error, "no partner came to %s by the deadline (%s)", rendezvous->path, error->text);
    return -1;
}

int rendezvous_socket(const struct rendezvous *rendezvous, bool local, struct error *error)
{
    return rendezvous->accepts ? accept_partner(rendezvous, local, error)
                               : call_partner(rendezvous, error);
}

struct link *rendezvous_link(const struct rendezvous *rendezvous, const char *transport,
                             struct error *error)
{
    const int socket = rendezvous_socket(rendezvous, transport_stays_on_host(transport), error);
    const struct opening opening = {socket, rendezvous->accepts, .deadline = rendezvous->deadline};
    return socket < 0 ? NULL : link_open(transport, opening, error);
}
