#include "kernels/traffic/bare_memory.h"

#include "kernels/traffic/bare_ring.h"
#include "transports/window.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_BATCH 64

static const struct method {
    const char *name;
    int64_t chunk_bytes, ring_bytes;
    int64_t min_bytes; /* of a message for which it differs from those above it */
} METHODS[] = {
    {"ring of 1K chunks", KIBI, MEBI, 0},
    {"single copy", INT64_MAX, 0, BARE_LINE_BYTES + 1},
    {"ring of 2K chunks", 2 * KIBI, MAX_RING_BYTES, KIBI + 1},
    {"ring of 4K chunks", 4 * KIBI, MAX_RING_BYTES, KIBI + 1},
    {"short ring of 4K chunks", 4 * KIBI, 64 * KIBI, KIBI + 1},
    {"ring of 8K chunks", 8 * KIBI, MAX_RING_BYTES, 4 * KIBI + 1},
    [BARE_USUAL_RING] = {"ring of 16K chunks", 16 * KIBI, MAX_RING_BYTES, 4 * KIBI + 1},
    {"short ring of 16K chunks", 16 * KIBI, 256 * KIBI, 4 * KIBI + 1},
    {"ring of 64K chunks", MAX_CHUNK_BYTES, MAX_RING_BYTES, 16 * KIBI + 1},
};

int64_t bare_memory_bytes(int64_t buffer_bytes)
{
    return (int64_t)sizeof(struct bare_direction) + round_up(buffer_bytes, 4 * KIBI);
}

bool bare_memory_open(struct bare_memory *bare, int socket, bool leads, int64_t buffer_bytes,
                      struct waiter waiter, struct error *error)
{
    const int64_t half = bare_memory_bytes(buffer_bytes);
    char *const window = window_share(socket, leads, 2 * half, waiter.deadline, error);
    if (window == NULL)
        return false;
    *bare = (struct bare_memory){.window = window,
                                 .window_bytes = 2 * half,
                                 .out = (struct bare_direction *)(window + (leads ? 0 : half)),
                                 .in = (struct bare_direction *)(window + (leads ? half : 0)),
                                 .waiter = waiter,
                                 .leads = leads};
    bare->own_buffer = (unsigned char *)(bare->out + 1);
    bare->partner_buffer = (unsigned char *)(bare->in + 1);
    memset(bare->out->ring, 1, sizeof bare->out->ring);
    memset(bare->own_buffer, 1, (size_t)buffer_bytes);
    /* Both halves are mapped now, so that no sample pays for page faults. The partner may be
     * writing, so each page gets a write that changes nothing. */
    const int64_t page_bytes = sysconf(_SC_PAGESIZE);
    for (int64_t offset = 0; offset < bare->window_bytes; offset += page_bytes)
        __atomic_fetch_or((volatile char *)window + offset, 0, __ATOMIC_RELAXED);
    bare_memory_choose(bare, 0);
    return true;
}

void bare_memory_close(struct bare_memory *bare)
{
    if (bare->window != NULL)
        munmap(bare->window, (size_t)bare->window_bytes);
}

int bare_memory_methods(int64_t bytes)
{
    int count = 0;
    while (count < (int)COUNT_OF(METHODS) && METHODS[count].min_bytes <= bytes)
        count++;
    return count;
}

const char *bare_memory_choose(struct bare_memory *bare, int method)
{
    bare->chunk_bytes = METHODS[method].chunk_bytes;
    bare->ring_bytes = METHODS[method].ring_bytes;
    bare->ring_chunks = (uint64_t)(bare->ring_bytes / bare->chunk_bytes);
    bare->batch = (uint64_t)larger(1, smaller((int64_t)bare->ring_chunks / 4, MAX_BATCH));
    bare->write_at = bare->read_at = 0;
    if (bare->window != NULL)
        atomic_store_explicit(&bare->in->received, bare->received, memory_order_release);
    return METHODS[method].name;
}

static bool copies_once(const struct bare_memory *bare, int64_t bytes)
{
    return bare->ring_bytes == 0 && bytes > BARE_LINE_BYTES;
}

unsigned char *bare_memory_source(const struct bare_memory *bare, unsigned char *private,
                                  int64_t bytes)
{
    return copies_once(bare, bytes) ? bare->own_buffer : private;
}

/* Chunks lie side by side, so that short ones too form one stream for the prefetchers. */
static unsigned char *take_place(const struct bare_memory *bare, struct bare_direction *direction,
                                 int64_t *at, int64_t bytes)
{
    unsigned char *const place = direction->ring + *at;
    *at = (*at + round_up(bytes, LINE_BYTES)) & (bare->ring_bytes - 1);
    return place;
}

/* This and try_receive move one chunk if they can, and return its bytes or 0. */
static inline int64_t try_send(struct bare_memory *bare, const unsigned char *data, int64_t bytes)
{
    bytes = smaller(bytes, bare->chunk_bytes);
    const bool in_ring = bytes > BARE_LINE_BYTES && bare->ring_bytes > 0;
    if (has_too_many_in_flight(bare, LINE_COUNT - 1) ||
        (in_ring && has_too_many_in_flight(bare, bare->ring_chunks - 1)))
        return 0;
    struct line *const line = &bare->out->lines[bare->sent % LINE_COUNT];
    if (copies_once(bare, bytes))
        line->offset = data - bare->own_buffer;
    else
        memcpy(in_ring ? take_place(bare, bare->out, &bare->write_at, bytes) : line->data, data,
               (size_t)bytes);
    publish(bare, line);
    return bytes;
}

static inline int64_t try_receive(struct bare_memory *bare, unsigned char *data, int64_t bytes)
{
    const struct line *const line = &bare->in->lines[bare->received % LINE_COUNT];
    if (!has_arrived(bare, bare->received + 1))
        return 0;
    bytes = smaller(bytes, bare->chunk_bytes);
    const unsigned char *const from = bytes <= BARE_LINE_BYTES ? line->data
                                      : bare->ring_bytes == 0
                                          ? bare->partner_buffer + line->offset
                                          : take_place(bare, bare->in, &bare->read_at, bytes);
    memcpy(data, from, (size_t)bytes);
    count_as_received(bare);
    return bytes;
}

static inline bool move(struct bare_memory *bare, bool sends, unsigned char *data, int64_t bytes,
                        struct error *error)
{
    for (int64_t done = 0, polls = 1; done < bytes; polls++) {
        const int64_t moved = sends ? try_send(bare, data + done, bytes - done)
                                    : try_receive(bare, data + done, bytes - done);
        if (moved == 0 && !waiter_spin(&bare->waiter, polls, error))
            return false;
        done += moved;
    }
    return true;
}

static bool await_free_buffer(struct bare_memory *bare, int64_t bytes, struct error *error)
{
    for (int64_t polls = 1; copies_once(bare, bytes) && has_too_many_in_flight(bare, 0); polls++) {
        if (!waiter_spin(&bare->waiter, polls, error))
            return false;
    }
    return true;
}

/* Returns whether anything moved. *done counts the bytes of the first message that is left. */
static inline bool advance(struct bare_memory *bare, bool sends, struct bare_messages *left,
                           int64_t *done)
{
    if (left->count == 0)
        return false;
    const int64_t moved = sends ? try_send(bare, left->data + *done, left->bytes - *done)
                                : try_receive(bare, left->data + *done, left->bytes - *done);
    *done += moved;
    if (*done == left->bytes) {
        *done = 0;
        left->data += left->stride;
        left->count--;
    }
    return moved > 0;
}

bool bare_memory_exchange(struct bare_memory *bare, struct bare_messages out,
                          struct bare_messages in, struct error *error)
{
    for (int64_t sent = 0, received = 0, polls = 1; out.count > 0 || in.count > 0; polls++) {
        const bool has_sent = advance(bare, true, &out, &sent);
        if (!advance(bare, false, &in, &received) && !has_sent &&
            !waiter_spin(&bare->waiter, polls, error))
            return false;
    }
    return await_free_buffer(bare, out.bytes, error);
}

/* Ends a stream. */
static bool answer(struct bare_memory *bare, struct error *error)
{
    return move(bare, !bare->leads, (unsigned char[LINE_BYTES]){0}, 1, error);
}

/* A receiver right behind the sender takes away the lines that the sender is about to write. So
 * when it has caught up, it lets the sender get a batch ahead. */
static bool receive_stream(struct bare_memory *bare, const struct traffic *like, int64_t messages,
                           struct error *error)
{
    const int64_t chunks = bare->ring_bytes > 0 ? divide_up(like->bytes, bare->chunk_bytes) : 1;
    const uint64_t last = bare->received + (uint64_t)(messages * chunks);
    for (int64_t i = 0; i < messages; i++) {
        unsigned char *const in = like->in + cold_offset(like->pool, like->bytes);
        for (int64_t done = 0; done < like->bytes;) {
            const int64_t moved = try_receive(bare, in + done, like->bytes - done);
            const uint64_t ahead = bare->received + bare->batch;
            if (moved == 0 && !await_chunk(bare, ahead < last ? ahead : last, error))
                return false;
            done += moved;
        }
    }
    return answer(bare, error);
}

/* In a ping-pong, the reply shows that the sender's buffer is free again. */
bool bare_memory_run(struct bare_memory *bare, const struct traffic *like, int64_t iterations,
                     struct error *error)
{
    const int64_t bytes = like->bytes;
    const bool streams = like->pattern == PATTERN_STREAM;
    if (bytes <= BARE_LINE_BYTES)
        return bare_lines_run(bare, like, iterations, error) && (!streams || answer(bare, error));
    if (streams && !bare->leads)
        return receive_stream(bare, like, iterations, error);
    unsigned char *const out = bare_memory_source(bare, like->out, bytes);
    unsigned char *const in = traffic_echoes(like) ? out : like->in;
    for (int64_t i = 0; i < iterations; i++) {
        const int64_t offset = cold_offset(like->pool, bytes);
        if (!bare->leads && !move(bare, false, in + offset, bytes, error))
            return false;
        traffic_stamp(like, out + offset, bytes, i);
        if (!move(bare, true, out + offset, bytes, error) ||
            (streams ? !await_free_buffer(bare, bytes, error)
                     : bare->leads && !move(bare, false, in + offset, bytes, error)))
            return false;
    }
    return !streams || answer(bare, error);
}
