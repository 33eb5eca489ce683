/* Who may use the gateway. A program registers its ranks by posting its file in the run's folder,
 * which only its owner can read. A caller shows the tokens of both programs and names a rank, never
 * an address, so nothing but a registered rank is ever dialled. */
#include "libintercube/gateway/state.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "transports/endpoint_address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONNECT_SECONDS 10

/* The first pairs get pieces that suit one core's cache. Later ones get smaller pieces and windows,
 * so that memory grows slowly with the number of pairs. A fabric delivers only whole pieces, so
 * there a smaller piece fills the pipeline sooner. */
#define USUAL_PIECE (256 * KIBI)
#define MIN_CHOSEN_PIECE (32 * KIBI)
#define PAIRS_WITH_USUAL_PIECE 4

static int choose_piece_power(const struct gateway *gateway)
{
    const int64_t share = USUAL_PIECE * PAIRS_WITH_USUAL_PIECE / larger(gateway->pair_count, 1);
    bool whole_pieces = false;
    for (int i = 0; i < 2; i++)
        whole_pieces |= strncmp(gateway->sides[i].settings.transport, "fabric", 6) == 0;
    const int64_t usual = whole_pieces ? USUAL_PIECE / 2 : USUAL_PIECE;
    const int64_t bytes = gateway->settings.piece_bytes > 0
                              ? gateway->settings.piece_bytes
                              : larger(MIN_CHOSEN_PIECE, smaller(usual, share));
    return 63 - __builtin_clzll((unsigned long long)bytes);
}

/* The file is read again when the token is not the known one: the program may have started anew. */
static bool has_token(struct side *side, const char *token)
{
    if (side->registered.addresses != NULL && token_matches(token, side->registered.token))
        return true;
    struct rendezvous_file published;
    if (!rendezvous_file_read(side->gateway->prefix, side->settings.program, &published,
                              &(struct error){0}))
        return false;
    free(side->registered.addresses);
    free(published.text);
    side->registered = published.directory;
    return token_matches(token, side->registered.token);
}

void gateway_report(const struct gateway *gateway, const struct greeting *greeting,
                    const struct error *error)
{
    struct error line;
    error_set(&line, "rank %d of %s cannot be joined to its partner's rank %d: %s", greeting->rank,
              greeting->name, greeting->to, error->text);
    if (gateway->settings.complain != NULL && strcmp(greeting->transport, GREETING_CONTROL) != 0)
        gateway->settings.complain(line.text);
}

static bool add_pair(struct side *side, int socket, const struct greeting *greeting,
                     struct error *error)
{
    struct gateway *const gateway = side->gateway;
    const struct side *const other = side->other;
    const bool is_control =
        strcmp(greeting->transport, GREETING_CONTROL) == 0; /* its socket has no payload */
    struct pair pair = {.sockets = {socket, -1},
                        .transports = {is_control ? "tcp" : side->settings.transport,
                                       is_control ? "tcp" : other->settings.transport},
                        .greeting = *greeting,
                        .endpoints = &gateway->endpoints,
                        .deadline = clock_seconds() + CONNECT_SECONDS};
    if (!is_control)
        snprintf(pair.greeting.transport, NAME_BYTES, "%s", other->settings.transport);
    struct address address;
    if (!endpoint_address_select(&other->endpoint, &other->registered.addresses[greeting->to],
                                 pair.greeting.transport, &address, error) ||
        (pair.sockets[CALLED] = socket_start_dial(&address, error)) < 0)
        return false;
    gateway->pairs = grow(gateway->pairs, gateway->pair_count, sizeof pair);
    gateway->pairs[gateway->pair_count++] = pair;
    gateway->totals.pairs += !is_control;
    gateway->totals.piece_bytes = INT64_C(1) << greeting->piece_power;
    return true;
}

static bool admit(void *owner, int socket, const char *text)
{
    struct side *const side = owner;
    struct gateway *const gateway = side->gateway;
    struct greeting greeting;
    if (!greeting_parse(text, &greeting) || !greeting.bridged ||
        strcmp(greeting.name, side->settings.program) != 0 ||
        !has_token(side, greeting.own_token) || !has_token(side->other, greeting.token) ||
        greeting.size != side->registered.size || greeting.to >= side->other->registered.size) {
        gateway->totals.refused++;
        return false;
    }
    struct error error;
    if (gateway->pair_count >= gateway->max_pairs) {
        error_set(&error, "%d pairs are all that the limit on open files allows",
                  gateway->max_pairs);
        gateway_report(gateway, &greeting, &error);
        return false;
    }
    /* A caller that has hung up has turned to another gateway, and must not arrive twice. */
    greeting.piece_power = choose_piece_power(gateway);
    if (poll_until(socket, POLLRDHUP, 0) ||
        send(socket, &(char){(char)greeting.piece_power}, 1, MSG_NOSIGNAL) != 1 ||
        strcmp(greeting.transport, GREETING_PING) == 0)
        return false;
    const bool added = add_pair(side, socket, &greeting, &error);
    if (!added)
        gateway_report(gateway, &greeting, &error);
    return added;
}

bool side_open(struct side *side, const char *id, struct error *error)
{
    const struct gateway_side *const settings = &side->settings;
    if (!rendezvous_name_is_valid(settings->program))
        return FAIL(error, "a program's name has from 1 to 63 letters, digits, '_' and '-'");
    struct directory directory = {.size = 1, .addresses = &side->endpoint};
    memcpy(directory.token, id, TOKEN_BYTES);
    snprintf(directory.transport, NAME_BYTES, "%s", settings->transport);
    snprintf(side->file_name, sizeof side->file_name, "%s+%s+%.12s", settings->program,
             side->other->settings.program, id);
    side->endpoint.world_size = 1;
    side->listener = (struct listener){GREETING_BYTES, admit, .owner = side};
    return transport_works(settings->transport, error) &&
           endpoint_address_listen(&side->endpoint, &side->listener,
                                   setting_or(settings->interface, "INTERCUBE_INTERFACE", NULL),
                                   error) &&
           rendezvous_file_publish(side->gateway->prefix, side->file_name, &directory, &side->file,
                                   error) == RENDEZVOUS_OK;
}

void side_close(struct side *side)
{
    rendezvous_file_remove(side->gateway->prefix, side->file_name, &side->file);
    listener_close(&side->listener);
    free(side->registered.addresses);
}
