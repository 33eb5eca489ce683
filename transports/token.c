#include "transports/token.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

bool token_draw(char token[TOKEN_BYTES], struct error *error)
{
    uint64_t random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return FAIL_ERRNO(error, "cannot draw a token");
    snprintf(token, TOKEN_BYTES, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    return true;
}

bool token_matches(const char *shown, const char *token)
{
    int difference = 0;
    for (int i = 0; i < TOKEN_LENGTH; i++)
        difference |= shown[i] ^ token[i];
    return difference == 0;
}
