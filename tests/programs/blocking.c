/* A scene for the short cuts of the blocking calls, between two programs of one rank. */
#include "common/memory.h"
#include "common/numbers.h"
#include "tests/programs/stage.h"

enum { POOL_BYTES = 256 * 1024, GUARD = 0x5a };

/* Every fifth buffer is too short, and every fifth longer than its message. */
static void take(const struct stage *it, const unsigned char *wanted, size_t bytes, int tag,
                 int number, unsigned char *into)
{
    const size_t capacity = number % 5 == 0 ? bytes / 2 : number % 5 == 1 ? bytes + 40 : bytes;
    const size_t written = capacity < bytes ? capacity : bytes;
    intercube_status status = {-1, -1, 0};
    memset(into, GUARD, written + 2);
    EXPECT(intercube_receive(it->partner, into + 1, capacity, 0, tag, &status) ==
           (capacity < bytes ? INTERCUBE_TRUNCATED : INTERCUBE_OK));
    EXPECT(status.rank == 0 && status.tag == number && status.bytes == bytes);
    EXPECT(memcmp(into + 1, wanted, written) == 0 && into[0] == GUARD &&
           into[written + 1] == GUARD);
}

/* Bursts go either way. The first ones have every size up to two cache lines, and a few are longer
 * than a ring. In some, the first message is received last. */
void scene_blocking(const struct stage *it)
{
    unsigned char *const pool = allocate(2, POOL_BYTES);
    uint64_t seed = 32;
    for (int i = 0; i < POOL_BYTES; i++)
        pool[i] = (unsigned char)random_next(&seed);
    for (int burst = 0; burst < 330; burst++) {
        const size_t bytes =
            (size_t)(burst < 130 ? burst : random_below(&seed, INT64_C(1) << burst % 18));
        const int count = burst % 40 == 8 && bytes < 8192 ? 3000 : 1 + (int)random_below(&seed, 8);
        const bool sends = it->is_a == (random_below(&seed, 2) == 0);
        const bool rotates = burst % 7 == 0;
        for (int i = 0; i < count; i++) {
            const int number = rotates && !sends ? (i + 1) % count : i;
            if (sends)
                MUST(intercube_send(it->partner, pool + number, bytes, 0, number));
            else
                take(it, pool + number, bytes, rotates || i % 2 == 0 ? number : INTERCUBE_ANY_TAG,
                     number, pool + POOL_BYTES);
        }
    }
    free(pool);
}
