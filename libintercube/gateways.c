#include "libintercube/gateways.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "libintercube/peer.h"
#include "transports/endpoint_address.h"
#include "transports/rendezvous_file.h"

#include <dirent.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANSWER_SECONDS 5 /* before another gateway is tried */

/* Spreads the common patterns evenly; the plain sum of the ranks would put every pair (i, i) on an
 * even gateway. The larger rank spreads the pairs (i, i + k), the distance spreads the partners of
 * one rank, and the order spreads an all-to-all. */
int gateway_of_pair(int first_rank, int second_rank, int gateways)
{
    return (int)((larger(first_rank, second_rank) + abs(first_rank - second_rank) / gateways +
                  (first_rank > second_rank)) %
                 gateways);
}

static int dial_gateway(const intercube_program *program, const struct gateway_address *gateway,
                        struct greeting *greeting, double deadline, struct error *error)
{
    greeting->bridged = true;
    const int socket =
        endpoint_address_dial(&program->endpoint, &gateway->endpoint, greeting, deadline, error);
    char power = 0;
    if (socket < 0)
        return -1;
    if (poll_until(socket, POLLIN, deadline) && recv(socket, &power, 1, 0) == 1 &&
        piece_power_is_valid(power)) {
        greeting->piece_power = (unsigned char)power;
        socket_keep_alive(socket);
        return socket;
    }
    error_set(error, "the gateway on %s did not take the call", gateway->endpoint.network.host);
    close(socket);
    return -1;
}

static void add_if_there(intercube_partner *partner, const char *name, const char *token)
{
    const intercube_program *const program = partner->program;
    struct rendezvous_file published;
    struct error ignored;
    if (!rendezvous_file_read(program->prefix, name, &published, &ignored))
        return;
    struct gateway_address *const gateway = &partner->gateways[partner->gateway_count];
    gateway->endpoint = published.directory.addresses[0];
    memcpy(gateway->transport, published.directory.transport, NAME_BYTES);
    rendezvous_file_release(&published);
    struct greeting greeting = greeting_from(program, token, GREETING_PING);
    const int socket =
        dial_gateway(program, gateway, &greeting, clock_seconds() + ANSWER_SECONDS, &ignored);
    partner->gateway_count += socket >= 0;
    if (socket >= 0)
        close(socket);
}

static int is_gateway_file(const struct dirent *entry)
{
    const char *const ending = strrchr(entry->d_name, '.');
    return strchr(entry->d_name, '+') != NULL && ending != NULL &&
           strcmp(ending, RENDEZVOUS_SUFFIX) == 0;
}

static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

bool gateways_find(intercube_partner *partner, const char *token, struct error *error)
{
    const intercube_program *const program = partner->program;
    const char *const run = strrchr(program->prefix, '/') + 1;
    char folder[PATH_MAX];
    char start[3 * NAME_BYTES + 8];
    snprintf(folder, sizeof folder, "%.*s", (int)(run - program->prefix), program->prefix);
    snprintf(start, sizeof start, "%.64s%s+%s+", run, program->name, partner->name);
    struct dirent **entries = NULL;
    const int count =
        program->required_gateways == 0 ? 0 : scandir(folder, &entries, is_gateway_file, by_name);
    free(partner->gateways);
    partner->gateways = calloc((size_t)larger(count, 1), sizeof *partner->gateways);
    partner->gateway_count = 0;
    for (int i = 0; i < count; i++) {
        char *const name = entries[i]->d_name;
        *strrchr(name, '.') = '\0';
        if (partner->gateways != NULL && strncmp(name, start, strlen(start)) == 0)
            add_if_there(partner, name + strlen(run), token);
        free(entries[i]);
    }
    free(entries);
    return partner->gateway_count >= program->required_gateways ||
           FAIL(error, "%d of the %d gateways in INTERCUBE_GATEWAYS answer", partner->gateway_count,
                program->required_gateways);
}

int gateways_dial(intercube_partner *partner, struct greeting *greeting, double deadline,
                  struct error *error)
{
    const intercube_program *const program = partner->program;
    const bool is_first = strcmp(program->name, partner->name) < 0;
    for (;;) {
        const int index =
            gateway_of_pair(is_first ? program->rank : greeting->to,
                            is_first ? greeting->to : program->rank, partner->gateway_count);
        struct gateway_address *const gateway = &partner->gateways[index];
        const bool is_last = partner->gateway_count == 1;
        if (strcmp(greeting->transport, GREETING_CONTROL) != 0)
            memcpy(greeting->transport, gateway->transport, NAME_BYTES);
        const int socket = dial_gateway(
            program, gateway, greeting,
            is_last ? deadline : fmin(deadline, clock_seconds() + ANSWER_SECONDS), error);
        if (socket >= 0 || is_last)
            return socket;
        memmove(gateway, gateway + 1, (size_t)(--partner->gateway_count - index) * sizeof *gateway);
    }
}
