/* The content of a message, which follows from its sender and the number of the sample. */
#ifndef KERNELS_CONGESTION_PAYLOAD_H
#define KERNELS_CONGESTION_PAYLOAD_H

#include "common/numbers.h"

#include <stdbool.h>

static inline uint64_t payload_word(int sender, uint64_t number, int64_t index)
{
    return random_next(&(uint64_t){(number << 24) + (uint64_t)sender}) + (uint64_t)index;
}

static inline void payload_fill(uint64_t *words, int64_t count, int sender, uint64_t number)
{
    for (int64_t i = 0; i < count; i++)
        words[i] = payload_word(sender, number, i);
}

/* Compares the words from `first` up to `end`. */
static inline bool payload_is_right(const uint64_t *words, int64_t first, int64_t end, int sender,
                                    uint64_t number)
{
    bool right = true;
    for (int64_t i = first; i < end; i++)
        right &= words[i] == payload_word(sender, number, i);
    return right;
}

#endif
