#ifndef TRANSPORTS_COPY_SHORT_H
#define TRANSPORTS_COPY_SHORT_H

#include <stdint.h>
#include <string.h>

static inline void copy_both_ends(char *to, const char *from, int64_t bytes, int64_t piece)
{
    memcpy(to, from, (size_t)piece);
    memcpy(to + bytes - piece, from + bytes - piece, (size_t)piece);
}

/* Copies up to 64 bytes with no call, as two pieces of a fixed size that overlap. */
static inline void copy_short(void *to, const void *from, int64_t bytes)
{
    if (__builtin_expect(bytes == 8, 1))
        memcpy(to, from, 8);
    else if (bytes > 32)
        copy_both_ends(to, from, bytes, 32);
    else if (bytes >= 16)
        copy_both_ends(to, from, bytes, 16);
    else if (bytes > 8)
        copy_both_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        copy_both_ends(to, from, bytes, 4);
    else if (bytes >= 2)
        copy_both_ends(to, from, bytes, 2);
    else if (bytes == 1)
        memcpy(to, from, 1);
}

static inline void copy_any(void *to, const void *from, int64_t bytes)
{
    if (bytes <= 64)
        copy_short(to, from, bytes);
    else
        memcpy(to, from, (size_t)bytes);
}

#endif
