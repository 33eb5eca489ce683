#include "benchmarks/links/links.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONNECT_SECONDS 4 /* time for TCP to repeat a lost request twice */
#define OPEN_SECONDS 30   /* a fabric's endpoint can be slow to open */

struct greeting {
    char token[TOKEN_LENGTH];
    int rank;
};

static bool is_interface(const struct card *card)
{
    return strcmp(card->transport, "tcp") == 0;
}

static bool admit(void *owner, int socket, const char *text)
{
    struct card_port *const port = owner;
    struct greeting greeting;
    memcpy(&greeting, text, sizeof greeting);
    if (!token_matches(greeting.token, port->token) || greeting.rank != port->caller ||
        port->accepted >= 0)
        return false;
    port->accepted = socket;
    return true;
}

/* A fabric's socket only carries the endpoints' addresses, so it may take any route. */
static bool listen_for(struct card_port *port, const struct team *team, struct address *own)
{
    struct error ignored;
    if (team->testbed != NULL)
        snprintf(own->host, sizeof own->host, "%s", team->host);
    else
        gethostname(own->host, sizeof own->host - 1);
    if ((is_interface(port->card) && !socket_host_of_interface(port->card->name, own, &ignored)) ||
        !listener_add(&port->listener, own, &ignored))
        return false;
    if (is_interface(port->card))
        socket_keep_to(port->listener.sockets[0], port->card->name);
    return true;
}

void card_port_open(struct card_port *port, struct team *team, const struct card *card)
{
    *port = (struct card_port){
        .group = &team->group,
        .card = card,
        .addresses = allocate(team->group.size, sizeof *port->addresses),
        .listener = {.greeting_bytes = sizeof(struct greeting), .admit = admit, .owner = port}};
    struct error error;
    if (team->group.rank == 0 && !token_draw(port->token, &error))
        team_abort(team, error.text);
    group_broadcast(port->group, port->token, sizeof port->token, 0);
    struct address own = {0};
    if (card != NULL && !listen_for(port, team, &own))
        own.port[0] = '\0';
    group_gather(port->group, &own, sizeof own, port->addresses);
}

void card_port_close(struct card_port *port)
{
    listener_close(&port->listener);
    free(port->addresses);
}

static int dial(const struct card_port *port, int to, double deadline)
{
    struct error ignored;
    struct greeting greeting = {.rank = port->group->rank};
    memcpy(greeting.token, port->token, sizeof greeting.token);
    const int socket =
        socket_dial_through(&port->addresses[to],
                            is_interface(port->card) ? port->card->name : NULL, deadline, &ignored);
    if (socket >= 0)
        send(socket, &greeting, sizeof greeting, MSG_NOSIGNAL);
    return socket;
}

static int answer(struct card_port *port, int from, double deadline)
{
    port->caller = from;
    port->accepted = -1;
    while (!listener_serve(&port->listener) && clock_seconds() < deadline) {
        struct pollfd sockets[LISTENER_SOCKETS];
        sleep_on_links(NULL, 0, sockets, listener_sockets(&port->listener, sockets), deadline);
    }
    return port->accepted;
}

struct link *card_port_connect(struct card_port *port, int from, int to)
{
    if (port->addresses[from].port[0] == '\0' || port->addresses[to].port[0] == '\0')
        return NULL;
    const bool dials = port->group->rank == from;
    const double deadline = clock_seconds() + CONNECT_SECONDS;
    const int socket = dials ? dial(port, to, deadline) : answer(port, from, deadline);
    struct error ignored;
    return socket < 0 ? NULL
                      : link_open(port->card->transport,
                                  (struct link_options){.socket = socket,
                                                        .creates = dials,
                                                        .deadline = deadline + OPEN_SECONDS,
                                                        .card = port->card->name},
                                  &ignored);
}
