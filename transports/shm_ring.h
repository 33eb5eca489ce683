/* The layout of an shm link, and direct access to its cache lines for a write that is short enough
 * to travel in one. That access is inline, because a call would cost as much as the rest of it. */
#ifndef TRANSPORTS_SHM_RING_H
#define TRANSPORTS_SHM_RING_H

#include "common/numbers.h"
#include "transports/prefetch.h"
#include "transports/transport.h"

#include <stdalign.h>
#include <stdatomic.h>

#define SHM_LINE_BYTES 56
#define SHM_LINE_COUNT 1024
#define SHM_WHOLE_BYTES (64 * KIBI) /* the longest payload for send_whole and take_whole */
/* A writer with a full ring polls the reader's position, so each store to it has to fetch the line
 * back. The reader therefore reports only after this share of the lines, or of the payload area. */
#define SHM_REPORTS_PER_LAP 8
#define SHM_APART 128 /* prefetchers fetch lines in pairs */

/* These two structs are shared with programs of other releases. See WIRE_PROTOCOL. */
struct shm_line {
    _Atomic uint32_t number; /* its position in the queue plus one, written last */
    uint32_t bytes;          /* up to SHM_LINE_BYTES lie in the line, more in the payload */
    char data[SHM_LINE_BYTES];
};

struct shm_ring {
    alignas(SHM_APART) _Atomic uint64_t lines_read;
    _Atomic uint64_t payload_read;
    alignas(SHM_APART) _Atomic int reader_sleeps; /* on either ring: a process has one doorbell */
    alignas(SHM_APART) struct shm_line lines[SHM_LINE_COUNT];
    char payload[];
};

struct shm_position {
    uint64_t line;
    uint64_t payload;
};

struct shm_link {
    struct link link;
    char *window;
    struct shm_ring *out, *in;
    int64_t ring_bytes, payload_bytes, piece_bytes;
    int64_t min_room;                    /* below this, a writer waits */
    struct shm_line *next_out, *next_in; /* the lines at `written` and at `read` */
    struct shm_position written;
    struct shm_position freed; /* the partner's reading position when last looked at */
    struct shm_position read;
    struct shm_position next_report;
    uint64_t lines_of_run; /* that are read as one */
    int64_t read_of_run;
    int64_t bytes_of_run; /* read once, since the partner could change its own copy */
    bool partner_gone;
    struct {
        uint64_t written_line; /* which stays the same while the partner alone writes */
        struct shm_position start;
    } stream;
};

/* From here to shm_has_free_line, only for the transport itself. */
void shm_wake_partner(struct shm_link *shm);

static inline int64_t shm_offset_of(const struct shm_link *shm, uint64_t position)
{
    return (int64_t)(position & (uint64_t)(shm->payload_bytes - 1));
}

static inline int64_t shm_stalled(const struct shm_link *shm, struct error *error)
{
    if (!shm->partner_gone)
        return 0;
    error_set(error, "the partner closed the shm link");
    return -1;
}

static inline int64_t shm_bytes_to_end(const struct shm_link *shm, uint64_t position)
{
    return shm->payload_bytes - shm_offset_of(shm, position);
}

static inline uint64_t shm_payload_share(int64_t bytes)
{
    return bytes > SHM_LINE_BYTES ? (uint64_t)round_up(bytes, LINE_BYTES) : 0;
}

static inline bool shm_has_free_line(const struct shm_link *shm)
{
    return !shm->partner_gone && shm->written.line - shm->freed.line < SHM_LINE_COUNT;
}

/* Returns the next line to fill, which must be free. */
static inline struct shm_line *shm_claim_line(struct shm_link *shm)
{
    struct shm_line *const line = shm->next_out;
    const uint64_t written = ++shm->written.line;
    shm->next_out = &shm->out->lines[written % SHM_LINE_COUNT];
    prefetch_for_writing(&shm->out->lines[(written + PREFETCHED_LINES) % SHM_LINE_COUNT]);
    return line;
}

/* Hands the line that was claimed last to the reader. */
static inline void shm_send_line(struct shm_link *shm, struct shm_line *line, int64_t bytes)
{
    line->bytes = (uint32_t)bytes;
    atomic_store_explicit(&line->number, (uint32_t)shm->written.line, memory_order_release);
    if (atomic_load_explicit(&shm->out->reader_sleeps, memory_order_relaxed))
        shm_wake_partner(shm);
}

static inline bool shm_has_arrived(const struct shm_line *line, uint64_t position)
{
    return atomic_load_explicit(&line->number, memory_order_acquire) == (uint32_t)(position + 1);
}

/* Spins for some microseconds until the next write has come. Returns whether it has, and none of it
 * has been read. */
bool shm_await_line(struct shm_link *shm);

/* Only while no write is partly read. Returns the next line, or NULL if it has not come, or if
 * reading it would call for a report. */
static inline const struct shm_line *shm_peek_line(const struct shm_link *shm)
{
    return shm_has_arrived(shm->next_in, shm->read.line) && shm->read.line < shm->next_report.line
               ? shm->next_in
               : NULL;
}

/* Goes past that line, which must hold its bytes itself. */
static inline void shm_pass_line(struct shm_link *shm)
{
    shm->next_in = &shm->in->lines[++shm->read.line % SHM_LINE_COUNT];
}

#endif
