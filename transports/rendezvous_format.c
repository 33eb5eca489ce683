#include "transports/rendezvous_format.h"

#include "common/numbers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN_ADDRESS_LENGTH 12

bool rendezvous_name_is_valid(const char *name)
{
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    return length > 0 && length < NAME_BYTES && name[length] == '\0';
}

/* Copies the next word, which must fit and be followed by a space. */
static bool take_word(const char **text, char *word, size_t capacity)
{
    size_t length = 0;
    while (isspace((unsigned char)**text))
        ++*text;
    while (length < capacity && isgraph((unsigned char)(*text)[length]))
        length++;
    if (length == 0 || length == capacity || !isspace((unsigned char)(*text)[length]))
        return false;
    memcpy(word, *text, length);
    word[length] = '\0';
    *text += length;
    return true;
}

static bool take_number(const char **text, int min, int max, int *number)
{
    char word[10];
    char *end = NULL;
    if (!take_word(text, word, sizeof word))
        return false;
    *number = (int)strtol(word, &end, 10);
    return *end == '\0' && *number >= min && *number <= max;
}

static bool take_preamble(const char **text, int *protocol)
{
    char word[16];
    return take_word(text, word, sizeof word) && strcmp(word, "intercube") == 0 &&
           take_number(text, 1, 999999, protocol);
}

static bool take_token(const char **text, char token[TOKEN_BYTES])
{
    return take_word(text, token, TOKEN_BYTES) && strlen(token) == TOKEN_LENGTH;
}

char *directory_format(const struct directory *directory)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    if (out == NULL)
        return NULL;
    fprintf(out, "intercube %d\n%s %s %d\n", WIRE_PROTOCOL, directory->token, directory->transport,
            directory->size);
    for (const struct endpoint_address *endpoint = directory->addresses;
         endpoint < directory->addresses + directory->size; endpoint++)
        fprintf(out, "%s %s %s %s %d %d\n", endpoint->place, endpoint->local,
                endpoint->network.host, endpoint->network.port, endpoint->world_rank,
                endpoint->world_size);
    if (directory->rdma[0] != '\0')
        fprintf(out, "%s\n", directory->rdma);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}

static bool take_address(const char **text, struct endpoint_address *endpoint)
{
    return take_word(text, endpoint->place, sizeof endpoint->place) &&
           take_word(text, endpoint->local, sizeof endpoint->local) &&
           take_word(text, endpoint->network.host, sizeof endpoint->network.host) &&
           take_word(text, endpoint->network.port, sizeof endpoint->network.port) &&
           take_number(text, 0, 999999999, &endpoint->world_rank) &&
           take_number(text, endpoint->world_rank + 1, 999999999, &endpoint->world_size);
}

bool directory_parse(const char *text, struct directory *directory, int *protocol,
                     struct error *error)
{
    *directory = (struct directory){0};
    *protocol = WIRE_PROTOCOL;
    if (*text == '\0')
        return FAIL(error, "it is empty");
    int stated = 0;
    if (!take_preamble(&text, &stated))
        return FAIL(error, "it is not a rendezvous file, or only the start of one");
    *protocol = stated;
    if (stated != WIRE_PROTOCOL)
        return FAIL(error, "it is of protocol %d, and this program speaks protocol %d", stated,
                    WIRE_PROTOCOL);
    bool whole =
        take_token(&text, directory->token) && take_word(&text, directory->transport, NAME_BYTES) &&
        take_number(&text, 1,
                    (int)smaller(MAX_PROGRAM_RANKS, (int64_t)strlen(text) / MIN_ADDRESS_LENGTH),
                    &directory->size);
    if (whole && (directory->addresses =
                      calloc((size_t)directory->size, sizeof *directory->addresses)) == NULL)
        return FAIL(error, "out of memory");
    for (int rank = 0; whole && rank < directory->size; rank++)
        whole = take_address(&text, &directory->addresses[rank]);
    if (whole) {
        take_word(&text, directory->rdma, NAME_BYTES);
        return true;
    }
    free(directory->addresses);
    directory->addresses = NULL;
    return FAIL(error, "it is cut short or damaged");
}

void greeting_format(const struct greeting *greeting, char text[GREETING_BYTES])
{
    memset(text, 0, GREETING_BYTES);
    const int length = snprintf(text, GREETING_BYTES, "intercube %d %s %s %s %d %d %s\n",
                                WIRE_PROTOCOL, greeting->token, greeting->name, greeting->own_token,
                                greeting->size, greeting->rank, greeting->transport);
    if (greeting->bridged)
        snprintf(text + length, (size_t)(GREETING_BYTES - length), "%d %d\n", greeting->to,
                 greeting->piece_power);
}

static bool take_bridging(const char *text, struct greeting *greeting)
{
    greeting->bridged = text[1] != '\0';
    greeting->to = greeting->piece_power = 0;
    return !greeting->bridged ||
           (take_number(&text, 0, MAX_PROGRAM_RANKS - 1, &greeting->to) &&
            take_number(&text, 0, 32, &greeting->piece_power) &&
            (greeting->piece_power == 0 || piece_power_is_valid(greeting->piece_power)));
}

bool greeting_parse(const char text[GREETING_BYTES], struct greeting *greeting)
{
    int protocol = 0;
    return text[GREETING_BYTES - 1] == '\0' && take_preamble(&text, &protocol) &&
           protocol == WIRE_PROTOCOL && take_token(&text, greeting->token) &&
           take_word(&text, greeting->name, NAME_BYTES) &&
           rendezvous_name_is_valid(greeting->name) && take_token(&text, greeting->own_token) &&
           take_number(&text, 1, MAX_PROGRAM_RANKS, &greeting->size) &&
           take_number(&text, 0, greeting->size - 1, &greeting->rank) &&
           take_word(&text, greeting->transport, NAME_BYTES) && take_bridging(text, greeting);
}
