/* A probe that lost or skipped data would give a peak that nothing can reach. */
#include "tests/unit/links.h"

#include "kernels/traffic/bare_memory.h"

#define BUFFER_BYTES (5 * MEBI)

/* The follower starts with zeros, and both ends must finish with the leader's message. */
static int bounce_short_message(struct bare_memory *bare, int64_t bytes)
{
    struct error error;
    unsigned char data[BARE_LINE_BYTES];
    memset(data, bare->leads ? 9 : 0, sizeof data);
    memcpy(bare->handed, data, sizeof data);
    const struct traffic pingpong = {
        .leads = bare->leads, .bytes = bytes, .data = DATA_FRESH, .out = data};
    int wrong = !bare_memory_run(bare, &pingpong, 3, &error) +
                !bare_memory_hand_off(bare, bytes, 2, &error);
    for (int64_t i = 0; i < bytes; i++)
        wrong +=
            data[i] != (i == 0 || i == bytes - 1 ? 2 : 9) || (bytes > 8 && bare->handed[i] != 9);
    return wrong;
}

/* Returns the exchanges that went wrong. Both ends draw the same sizes. */
static int exchange_at_random(int socket, bool leads)
{
    struct bare_memory bare;
    struct error error;
    if (!bare_memory_open(&bare, socket, leads, BUFFER_BYTES, waiter_for(60), &error))
        return 1;
    unsigned char *const private = allocate(2, BUFFER_BYTES);
    unsigned char *const in = private + BUFFER_BYTES;
    uint64_t seed = 3;
    int wrong = 0;
    for (int trial = 0; trial < 200; trial++) {
        const int64_t bytes =
            1 + random_below(&seed, trial % 40 == 0 ? BUFFER_BYTES : 2 << trial % 17);
        const int64_t count =
            1 + random_below(&seed, smaller(trial % 8 == 0 ? 3000 : 4, BUFFER_BYTES / bytes));
        bare_memory_choose(&bare, (int)random_below(&seed, bare_memory_methods(bytes)));
        unsigned char *const out = bare_memory_source(&bare, private, bytes);
        for (int64_t i = 0; i < count * bytes; i++)
            out[i] = (unsigned char)((i + trial + leads) % 251);
        wrong += !bare_memory_exchange(&bare, (struct bare_messages){out, bytes, count, bytes},
                                       (struct bare_messages){in, bytes, count, bytes}, &error);
        for (int64_t i = 0; i < count * bytes; i++)
            wrong += in[i] != (i + trial + !leads) % 251;
        /* The last message of a stream is the one that stays. */
        const struct traffic stream = {
            .pattern = PATTERN_STREAM, .leads = leads, .bytes = bytes, .out = private, .in = in};
        memset(in, 0, (size_t)bytes);
        wrong += !bare_memory_run(&bare, &stream, count, &error);
        for (int64_t i = 0; !leads && i < bytes; i++)
            wrong +=
                in[i] != (i == 0 || i == bytes - 1 ? (count - 1) % 256 : (i + trial + 1) % 251);
        wrong += bounce_short_message(&bare, 1 + trial % BARE_LINE_BYTES);
    }
    bare_memory_close(&bare);
    free(private);
    return wrong;
}

TEST(every_method_delivers_every_byte)
{
    int sockets[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    int wrong = 0;
#pragma omp parallel num_threads(2) reduction(+ : wrong)
    wrong += exchange_at_random(sockets[omp_get_thread_num()], omp_get_thread_num() == 0);
    assert_int_equal(wrong, 0);
    close(sockets[0]);
    close(sockets[1]);
}

TEST(cold_messages_use_the_whole_pool_before_any_place_twice)
{
    for (int64_t bytes = 1; bytes < 4 * MEBI; bytes = 3 * bytes + 1) {
        struct cold_pool pool = {.bytes = MEBI};
        const int64_t stride = cold_stride(bytes);
        const int64_t places = larger(1, MEBI / stride);
        bool *const used = allocate(places + 1, sizeof *used);
        for (int64_t i = 0; i < places; i++) {
            const int64_t offset = cold_offset(&pool, bytes);
            assert_in_range(offset, bytes, cold_buffer_bytes(MEBI, bytes) - bytes);
            assert_false(used[offset / stride]);
            used[offset / stride] = true;
        }
        free(used);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(every_method_delivers_every_byte),
                     CASE(cold_messages_use_the_whole_pool_before_any_place_twice));
}
