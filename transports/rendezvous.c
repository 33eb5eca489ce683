#include "transports/rendezvous.h"

#include "common/clock.h"
#include "transports/backoff.h"
#include "transports/endpoint_address.h"
#include "transports/rendezvous_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct acceptor {
    struct directory directory;
    int socket;
};

static bool admit(void *owner, int socket, const char *text)
{
    struct acceptor *const acceptor = owner;
    struct greeting greeting;
    if (acceptor->socket >= 0 || !greeting_parse(text, &greeting) ||
        !token_matches(greeting.token, acceptor->directory.token))
        return false;
    acceptor->socket = socket;
    send(socket, &(char){GREETING_ACCEPTED}, 1, MSG_NOSIGNAL);
    return true;
}

static int accept_partner(const struct rendezvous *rendezvous, struct error *error)
{
    struct endpoint_address own = {.world_size = 1};
    if (rendezvous->host != NULL)
        snprintf(own.network.host, sizeof own.network.host, "%s", rendezvous->host);
    struct acceptor acceptor = {.directory = {.transport = "auto", .size = 1, .addresses = &own},
                                .socket = -1};
    struct listener listener = {
        .greeting_bytes = GREETING_BYTES, .admit = admit, .owner = &acceptor};
    int file = -1;
    if (token_draw(acceptor.directory.token, error) &&
        endpoint_address_listen(&own, &listener, setting_or(NULL, "INTERCUBE_INTERFACE", NULL),
                                error) &&
        rendezvous_file_publish("", rendezvous->path, &acceptor.directory, &file, error) ==
            RENDEZVOUS_OK) {
        while (!listener_serve(&listener) && clock_seconds() < rendezvous->deadline) {
            struct pollfd sockets[LISTENER_SOCKETS];
            poll(sockets, (nfds_t)listener_sockets(&listener, sockets),
                 milliseconds_until(rendezvous->deadline, 1000));
        }
        if (acceptor.socket < 0)
            error_set(error, "no partner came to %s by the deadline", rendezvous->path);
    }
    rendezvous_file_remove("", rendezvous->path, &file);
    listener_close(&listener);
    return acceptor.socket;
}

static int greet(const struct endpoint_address *own, const struct directory *directory,
                 const char *transport, double deadline, struct error *error)
{
    struct greeting greeting = {.name = "headroom", .size = 1};
    memcpy(greeting.token, directory->token, TOKEN_BYTES);
    memcpy(greeting.own_token, directory->token, TOKEN_BYTES);
    snprintf(greeting.transport, NAME_BYTES, "%s", transport);
    const int socket = endpoint_address_dial(own, directory->addresses, &greeting, deadline, error);
    char answer = '\0';
    if (socket < 0 || (poll_until(socket, POLLIN, deadline) && recv(socket, &answer, 1, 0) == 1 &&
                       answer == GREETING_ACCEPTED))
        return socket;
    close(socket);
    error_set(error, "the partner did not accept the greeting");
    return -1;
}

/* The partner listens before it publishes its file, so a call that fails would fail again. */
static int call_partner(const struct rendezvous *rendezvous, const char *transport,
                        struct error *error)
{
    struct rendezvous_file published;
    for (const double started = clock_seconds();
         !rendezvous_file_read("", rendezvous->path, &published, error);) {
        if (clock_seconds() >= rendezvous->deadline) {
            error_set(error, "no partner came to %s by the deadline (%s)", rendezvous->path,
                      error->text);
            return -1;
        }
        sleep_seconds(backoff_file_poll_seconds(clock_seconds() - started));
    }
    struct endpoint_address own = {0};
    endpoint_address_locate(&own);
    const int socket =
        endpoint_address_resolves(&own, published.directory.addresses, error)
            ? greet(&own, &published.directory, transport, rendezvous->deadline, error)
            : -1;
    rendezvous_file_release(&published);
    return socket;
}

int rendezvous_socket(const struct rendezvous *rendezvous, const char *transport,
                      struct error *error)
{
    return rendezvous->accepts ? accept_partner(rendezvous, error)
                               : call_partner(rendezvous, transport, error);
}

struct link *rendezvous_link(const struct rendezvous *rendezvous, const char *transport,
                             struct error *error)
{
    const struct link_options options = {.socket = rendezvous_socket(rendezvous, transport, error),
                                         .creates = rendezvous->accepts,
                                         .deadline = rendezvous->deadline};
    return options.socket < 0 ? NULL : link_open(transport, options, error);
}
