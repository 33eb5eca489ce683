/* The bare ways to move a message that travels in one cache line. */
#include "kernels/traffic/bare_memory.h"
#include "kernels/traffic/bare_ring.h"
#include "transports/copy_short.h"

#define LAG_LINES (LINE_COUNT / 4)

/* Copies a message that has just been stamped. A load would stall if it spanned a stamp and more.
 */
static inline void copy_stamped(unsigned char *to, const unsigned char *from, int64_t bytes)
{
    if (bytes <= 1 || bytes == sizeof(uint64_t)) {
        copy_short(to, from, bytes);
        return;
    }
    to[0] = from[0];
    copy_short(to + 1, from + 1, bytes - 2);
    to[bytes - 1] = from[bytes - 1];
}

/* These two stream messages that travel in their lines, where every instruction counts. They work
 * on copies, which can stay in registers. */
static bool send_lines(struct bare_memory *bare, const struct traffic *like, int64_t messages,
                       struct error *error)
{
    const struct traffic own = *like;
    struct bare_memory copy = *bare;
    for (int64_t i = 0; i < messages; i++) {
        unsigned char *const out = own.out + cold_offset(own.pool, own.bytes);
        traffic_stamp(&own, out, own.bytes, i);
        for (int64_t polls = 1; has_too_many_in_flight(&copy, LINE_COUNT - 1); polls++) {
            if (!waiter_spin(&copy.waiter, polls, error))
                return false;
        }
        struct line *const line = &copy.out->lines[copy.sent % LINE_COUNT];
        copy_stamped(line->data, out, own.bytes);
        publish(&copy, line);
    }
    bare->sent = copy.sent;
    return true;
}

static bool receive_lines(struct bare_memory *bare, const struct traffic *like, int64_t messages,
                          struct error *error)
{
    const struct traffic own = *like;
    struct bare_memory copy = *bare;
    uint64_t ready = 0;
    for (const uint64_t last = copy.received + (uint64_t)messages; copy.received < last;) {
        /* Waiting for a line to be missing would not do: a receiver whose prefetcher takes each
         * line as it is written slows the sender down, and yet finds them all. */
        if (copy.received >= ready) {
            const uint64_t ahead = copy.received + LAG_LINES;
            if (!await_chunk(&copy, ahead < last ? ahead : last, error))
                return false;
            ready = copy.received + copy.batch;
        }
        copy_short(own.in + cold_offset(own.pool, own.bytes),
                   copy.in->lines[copy.received % LINE_COUNT].data, own.bytes);
        count_as_received(&copy);
    }
    bare->received = copy.received;
    return true;
}

/* Taking the reply's line from the partner, which polls it, overlaps with making the reply. */
static bool bounce_lines(struct bare_memory *bare, const struct traffic *like, int64_t trips,
                         struct error *error)
{
    const struct traffic own = *like;
    unsigned char *const in = traffic_echoes(&own) ? own.out : own.in;
    for (int64_t turn = 0, offset = 0; turn < 2 * trips; turn++) {
        struct line *const line = &bare->out->lines[bare->sent % LINE_COUNT];
        offset = turn % 2 == 0 ? cold_offset(own.pool, own.bytes) : offset;
        if (turn % 2 != bare->leads) {
            traffic_stamp(&own, own.out + offset, own.bytes, turn / 2);
            copy_short(line->data, own.out + offset, own.bytes);
            publish(bare, line);
            continue;
        }
        for (int64_t polls = 1; !has_arrived(bare, bare->received + 1); polls++) {
            if (!waiter_spin(&bare->waiter, polls, error))
                return false;
        }
        prefetch_for_writing(line);
        copy_short(in + offset, bare->in->lines[bare->received % LINE_COUNT].data, own.bytes);
        count_as_received(bare);
    }
    return true;
}

bool bare_lines_run(struct bare_memory *bare, const struct traffic *like, int64_t iterations,
                    struct error *error)
{
    if (like->pattern == PATTERN_PINGPONG)
        return bounce_lines(bare, like, iterations, error);
    return (bare->leads ? send_lines : receive_lines)(bare, like, iterations, error);
}

bool bare_memory_hand_off(struct bare_memory *bare, int64_t bytes, int64_t iterations,
                          struct error *error)
{
    struct line *const out = &bare->out->hand_off;
    const struct line *const in = &bare->in->hand_off;
    const int64_t beside = bytes > (int64_t)sizeof out->number ? bytes : 0;
    const uint64_t end = bare->hand_offs + 2 * (uint64_t)iterations;
    for (uint64_t turn = bare->hand_offs + 1; turn <= end; turn++) {
        if (turn % 2 == bare->leads) {
            if (beside > 0)
                copy_short(out->data, bare->handed, beside);
            atomic_store_explicit(&out->number, turn, memory_order_release);
            continue;
        }
        for (int64_t polls = 1; atomic_load_explicit(&in->number, memory_order_acquire) < turn;
             polls++) {
            if (!waiter_spin(&bare->waiter, polls, error))
                return false;
        }
        if (beside > 0) {
            prefetch_for_writing(out);
            copy_short(bare->handed, in->data, beside);
        }
    }
    bare->hand_offs = end;
    return true;
}
