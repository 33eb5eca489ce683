#include "common/sha256.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 64, ROUNDS = 64, WORDS = 8 };

struct sha256 {
    uint32_t hash[WORDS];
    uint32_t constants[ROUNDS];
};

static uint32_t fraction_bits(double value)
{
    return (uint32_t)ldexp(value - floor(value), 32);
}

/* The standard defines its constants by the square and cube roots of the first primes. */
static void start(struct sha256 *it)
{
    for (int number = 2, found = 0; found < ROUNDS; number++) {
        int divisor = 2;
        while (number % divisor != 0)
            divisor++;
        if (divisor < number)
            continue;
        if (found < WORDS)
            it->hash[found] = fraction_bits(sqrt(number));
        it->constants[found++] = fraction_bits(cbrt(number));
    }
}

static uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void compress(struct sha256 *it, const unsigned char *block)
{
    uint32_t w[ROUNDS];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | block[2] << 8 | block[3];
    for (int i = 16; i < ROUNDS; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
               w[i - 7] + (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    uint32_t v[WORDS];
    memcpy(v, it->hash, sizeof v);
    for (int i = 0; i < ROUNDS; i++) {
        const uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                               ((v[4] & v[5]) ^ (~v[4] & v[6])) + it->constants[i] + w[i];
        const uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                                ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        const uint32_t next[WORDS] = {first + second, v[0], v[1], v[2],
                                      v[3] + first,   v[4], v[5], v[6]};
        memcpy(v, next, sizeof v);
    }
    for (int i = 0; i < WORDS; i++)
        it->hash[i] += v[i];
}

bool sha256_of_file(const char *path, char text[SHA256_TEXT_BYTES], struct error *error)
{
    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return FAIL_ERRNO(error, "cannot read %s", path);
    struct sha256 it;
    start(&it);
    unsigned char block[2 * BLOCK_BYTES] = {0};
    uint64_t bits = 0;
    size_t filled = 0;
    while ((filled = fread(block, 1, BLOCK_BYTES, file)) == BLOCK_BYTES) {
        compress(&it, block);
        bits += 8 * filled;
    }
    const bool good = !ferror(file) || FAIL_ERRNO(error, "cannot read %s", path);
    fclose(file);

    /* The padding is one set bit, zeros, and the length in the last eight bytes of a block. */
    bits += 8 * filled;
    memset(block + filled, 0, BLOCK_BYTES - filled);
    block[filled] = 0x80;
    const size_t end = filled + 8 < BLOCK_BYTES ? BLOCK_BYTES : sizeof block;
    for (size_t i = 0; i < 8; i++)
        block[end - 1 - i] = (unsigned char)(bits >> 8 * i);
    for (size_t i = 0; i < end; i += BLOCK_BYTES)
        compress(&it, block + i);
    for (size_t i = 0; i < WORDS; i++)
        snprintf(text + 8 * i, 9, "%08x", it.hash[i]);
    return good;
}
