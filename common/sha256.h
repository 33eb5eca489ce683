/* The SHA-256 of a file, so that a user can check a recorded one with sha256sum. */
#ifndef COMMON_SHA256_H
#define COMMON_SHA256_H

#include "common/error.h"

#define SHA256_TEXT_BYTES 65

bool sha256_of_file(const char *path, char text[SHA256_TEXT_BYTES], struct error *error);

#endif
