#include "transports/rendezvous.h"

#include "common/clock.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PROTOCOL "1"

enum { MOST_CALLERS = 16 };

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

struct caller {
    int socket;
    size_t heard;
    char token[TOKEN_LENGTH];
};

static void hang_up(struct caller *caller)
{
    if (caller->socket >= 0)
        close(caller->socket);
    *caller = (struct caller){.socket = -1};
}

static bool shows_token(struct caller *caller, const char *token)
{
    const ssize_t bytes =
        recv(caller->socket, caller->token + caller->heard, TOKEN_LENGTH - caller->heard, 0);
    if (bytes < 0 && errno == EAGAIN)
        return false;
    if (bytes > 0 && (caller->heard += (size_t)bytes) < TOKEN_LENGTH)
        return false;
    if (bytes > 0 && token_matches(caller->token, token))
        return true;
    hang_up(caller);
    return false;
}

/* Callers are heard side by side, so a silent one delays nobody; the oldest makes room. */
static int admit(int listener, const char *token, double deadline)
{
    struct caller callers[MOST_CALLERS];
    for (int i = 0; i < MOST_CALLERS; i++)
        callers[i] = (struct caller){.socket = -1};
    int admitted = -1;
    for (int oldest = 0; admitted < 0 && clock_seconds() < deadline;) {
        struct pollfd sockets[MOST_CALLERS + 1] = {[MOST_CALLERS] = {listener, POLLIN, 0}};
        for (int i = 0; i < MOST_CALLERS; i++)
            sockets[i] = (struct pollfd){callers[i].socket, POLLIN, 0};
        poll(sockets, MOST_CALLERS + 1, milliseconds_until(deadline, 1000));
        for (int i = 0; i < MOST_CALLERS && admitted < 0; i++) {
            if (sockets[i].revents != 0 && shows_token(&callers[i], token)) {
                admitted = callers[i].socket;
                callers[i].socket = -1;
            }
        }
        if (sockets[MOST_CALLERS].revents != 0) {
            hang_up(&callers[oldest]);
            callers[oldest].socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
            oldest = (oldest + 1) % MOST_CALLERS;
        }
    }
    for (int i = 0; i < MOST_CALLERS; i++)
        hang_up(&callers[i]);
    return admitted;
}

static int accept_partner(const struct rendezvous *rendezvous, bool local, struct error *error)
{
    struct invitation invitation = {0};
    snprintf(invitation.address.host, sizeof invitation.address.host, "%s",
             local ? SOCKET_LOCAL : rendezvous->host);
    const int listener = socket_listen(&invitation.address, error);
    if (listener < 0)
        return -1;
    int partner = -1;
    if (invitation_write(rendezvous->path, &invitation, error)) {
        partner = admit(listener, invitation.token, rendezvous->deadline);
        unlink(rendezvous->path);
        if (partner < 0)
            error_set(error, "no partner came to %s by the deadline", rendezvous->path);
        else
            send(partner, "+", 1, MSG_NOSIGNAL);
    }
    close(listener);
    return partner;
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
        socket_await(partner, POLLIN, rendezvous->deadline) && recv(partner, &welcome, 1, 0) == 1 &&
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

struct link *rendezvous_link(const struct rendezvous *rendezvous, const struct transport *transport,
                             struct error *error)
{
    const int socket = rendezvous_socket(rendezvous, transport->same_host_only, error);
    return socket < 0 ? NULL
                      : transport->open(&(struct opening){socket, rendezvous->accepts,
                                                          rendezvous->deadline, NULL, NULL},
                                        error);
}
