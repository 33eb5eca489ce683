#include "transports/endpoint_address.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(GREETING_BYTES <= LONGEST_GREETING, "a doorway holds a greeting");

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

bool card_listen(struct card *card, struct doorway *doorway, const char *interface,
                 struct error *error)
{
    struct address local = {SOCKET_LOCAL, ""};
    name_place(card);
    if (interface == NULL)
        gethostname(card->network.host, sizeof card->network.host - 1);
    else if (!socket_host_of_interface(interface, &card->network, error))
        return false;
    if (!doorway_listen(doorway, &local, error))
        return false;
    memcpy(card->local, local.port, sizeof card->local);
    return doorway_listen(doorway, &card->network, error);
}

bool cards_are_near(const struct card *one, const struct card *other)
{
    return strcmp(one->place, other->place) == 0;
}

bool card_address(const struct card *own, const struct card *card, const char *transport,
                  struct address *address, struct error *error)
{
    *address = card->network;
    if (!cards_are_near(own, card))
        return !transport_stays_on_host(transport) ||
               FAIL(error, "%s cannot reach the host %s", transport, card->network.host);
    if (strcmp(transport, "tcp") != 0) {
        *address = (struct address){SOCKET_LOCAL, ""};
        memcpy(address->port, card->local, sizeof card->local);
    } else if (!socket_is_numeric(address->host)) {
        snprintf(address->host, sizeof address->host, "127.0.0.1");
    }
    return true;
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

bool greeting_send(int socket, const struct greeting *greeting)
{
    char text[GREETING_BYTES];
    greeting_format(greeting, text);
    return send(socket, text, sizeof text, MSG_NOSIGNAL) == sizeof text;
}

int call_card(const struct card *own, const struct card *card, const struct greeting *greeting,
              double deadline, struct error *error)
{
    struct address address;
    if (!card_address(own, card, greeting->transport, &address, error))
        return -1;
    const int socket = socket_dial(&address, deadline, error);
    if (socket < 0 || greeting_send(socket, greeting))
        return socket;
    error_set_errno(error, "cannot greet %s", address.host);
    close(socket);
    return -1;
}
