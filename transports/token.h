/* The random secret that a caller must show before it is let in. */
#ifndef TRANSPORTS_TOKEN_H
#define TRANSPORTS_TOKEN_H

#include "common/error.h"

#define TOKEN_LENGTH 32
#define TOKEN_BYTES (TOKEN_LENGTH + 1)

bool token_draw(char token[TOKEN_BYTES], struct error *error);
/* Compares TOKEN_LENGTH bytes, in a time that tells nothing of where they differ. */
bool token_matches(const char *shown, const char *token);

#endif
