/* Two rings in a shared window, one for each direction. A ring is a queue of cache lines and a
 * circular payload area. A line carries up to 56 bytes itself, so a small message costs one
 * transfer between cores. Otherwise the line announces a chunk of the payload area, and the
 * receiver copies one chunk out while the sender copies the next one in. The local socket only
 * wakes a sleeping partner, and shows when the partner has ended. */
#include "transports/shm.h"

#include "common/numbers.h"
#include "transports/prefetch.h"
#include "transports/window.h"

#include <errno.h>
#include <poll.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define LINE_COUNT 1024

#define USUAL_PIECE_BYTES (512 * KIBI)
#define MIN_ROOM_BYTES (32 * KIBI)
#define MAX_SEND_BYTES (128 * KIBI) /* in one call, so that the caller can also receive */
/* A write is cut into four chunks, so that the two copies overlap. A chunk must be long enough to
 * pay for its line, and short enough that the last one does not take long alone. */
#define CHUNKS 4
#define MIN_CHUNK_BYTES (2 * KIBI)
#define MAX_CHUNK_BYTES (16 * KIBI)
#define APART 128 /* prefetchers fetch lines in pairs */

struct line {
    _Atomic uint32_t number; /* its position in the queue plus one, written last */
    uint32_t bytes;          /* up to SHM_LINE_BYTES lie in the line, more in the payload */
    char data[SHM_LINE_BYTES];
};

struct position {
    uint64_t line;
    uint64_t payload;
};

struct ring {
    alignas(APART) _Atomic uint64_t lines_read;
    _Atomic uint64_t payload_read;
    alignas(APART) _Atomic int reader_sleeps; /* on either ring: the doorbell is one per process */
    alignas(APART) struct line lines[LINE_COUNT];
    char payload[];
};

struct shm_link {
    struct link link;
    char *window;
    struct ring *out, *in;
    int64_t ring_bytes, payload_bytes, piece_bytes;
    int64_t min_room; /* below this, a writer waits */
    struct position written;
    struct position freed; /* the partner's reading position when last looked at */
    struct position read;
    uint64_t lines_of_run; /* that are read as one */
    int64_t read_of_run;
    int64_t bytes_of_run; /* read once, since the partner could change its own copy */
    bool partner_gone;
};

static struct link *shm_open_link(const struct link_options *options, struct error *error)
{
    struct shm_link *const shm = calloc(1, sizeof *shm);
    error_set(error, "out of memory");
    const int64_t piece_bytes = options->piece_bytes > 0 ? options->piece_bytes : USUAL_PIECE_BYTES;
    const int64_t ring_bytes = (int64_t)sizeof(struct ring) + window_for_pieces(piece_bytes);
    char *const window = shm == NULL ? NULL
                                     : window_share(options->socket, options->creates,
                                                    2 * ring_bytes, options->deadline, error);
    if (window == NULL) {
        close(options->socket);
        free(shm);
        return NULL;
    }
    *shm = (struct shm_link){.link = {&shm_transport, options->socket, .provider = "shm"},
                             .window = window,
                             .out = (struct ring *)(window + (options->creates ? ring_bytes : 0)),
                             .in = (struct ring *)(window + (options->creates ? 0 : ring_bytes)),
                             .ring_bytes = ring_bytes,
                             .payload_bytes = window_for_pieces(piece_bytes),
                             .piece_bytes = piece_bytes,
                             .min_room = MIN_ROOM_BYTES};
    return &shm->link;
}

static int64_t offset_of(const struct shm_link *shm, uint64_t position)
{
    return (int64_t)(position & (uint64_t)(shm->payload_bytes - 1));
}

static void wake_partner(struct shm_link *shm)
{
    if (atomic_load_explicit(&shm->out->reader_sleeps, memory_order_relaxed) &&
        atomic_exchange(&shm->out->reader_sleeps, 0))
        send(shm->link.socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static int64_t stalled(const struct shm_link *shm, struct error *error)
{
    if (!shm->partner_gone)
        return 0;
    error_set(error, "the partner closed the shm link");
    return -1;
}

static int64_t known_room(const struct shm_link *shm)
{
    if (shm->written.line - shm->freed.line >= LINE_COUNT)
        return 0;
    return shm->payload_bytes - (int64_t)(shm->written.payload - shm->freed.payload);
}

/* Contiguous bytes that may be written now. The partner's line is read only when room is short. */
static int64_t room(struct shm_link *shm)
{
    if (known_room(shm) < shm->min_room) {
        shm->freed.line = atomic_load_explicit(&shm->out->lines_read, memory_order_acquire);
        shm->freed.payload = atomic_load_explicit(&shm->out->payload_read, memory_order_acquire);
    }
    const int64_t to_end = shm->payload_bytes - offset_of(shm, shm->written.payload);
    return known_room(shm) < shm->min_room ? 0 : smaller(known_room(shm), to_end);
}

static struct line *next_line(const struct shm_link *shm)
{
    return &shm->out->lines[shm->written.line % LINE_COUNT];
}

static char *next_slot(const struct shm_link *shm)
{
    return shm->out->payload + offset_of(shm, shm->written.payload);
}

static uint64_t payload_share(int64_t bytes)
{
    return bytes > SHM_LINE_BYTES ? (uint64_t)round_up(bytes, LINE_BYTES) : 0;
}

static void publish(struct shm_link *shm, int64_t bytes)
{
    struct line *const line = next_line(shm);
    line->bytes = (uint32_t)bytes;
    shm->written.payload += payload_share(bytes);
    atomic_store_explicit(&line->number, (uint32_t)++shm->written.line, memory_order_release);
    prefetch_for_writing(&shm->out->lines[(shm->written.line + PREFETCHED_LINES) % LINE_COUNT]);
    wake_partner(shm);
}

static int64_t send_part(struct shm_link *shm, const void *data, int64_t bytes)
{
    const int64_t chunk = smaller(
        MAX_CHUNK_BYTES, larger(MIN_CHUNK_BYTES, round_up(divide_up(bytes, CHUNKS), LINE_BYTES)));
    int64_t sent = 0;
    while (sent < smaller(bytes, MAX_SEND_BYTES) && room(shm) > 0) {
        const int64_t part = smaller(smaller(bytes - sent, chunk), room(shm));
        memcpy(part > SHM_LINE_BYTES ? next_slot(shm) : next_line(shm)->data,
               (const char *)data + sent, (size_t)part);
        publish(shm, part);
        sent += part;
    }
    return sent;
}

static int64_t shm_send(struct link *link, const void *head, int64_t head_bytes, const void *body,
                        int64_t body_bytes, struct error *error)
{
    struct shm_link *const shm = (struct shm_link *)link;
    if (shm->partner_gone || room(shm) == 0)
        return stalled(shm, error);
    if (head_bytes > 0 && body_bytes > 0 && head_bytes + body_bytes <= SHM_LINE_BYTES) {
        memcpy(next_line(shm)->data, head, (size_t)head_bytes);
        memcpy(next_line(shm)->data + head_bytes, body, (size_t)body_bytes);
        publish(shm, head_bytes + body_bytes);
        return head_bytes + body_bytes;
    }
    const int64_t sent = send_part(shm, head, head_bytes);
    return sent < head_bytes ? sent : sent + send_part(shm, body, body_bytes);
}

static int64_t shm_lend_empty(struct link *link, void **slot, struct error *error)
{
    struct shm_link *const shm = (struct shm_link *)link;
    shm->min_room = shm->piece_bytes;
    *slot = next_slot(shm);
    return shm->partner_gone ? stalled(shm, error) : smaller(room(shm), shm->piece_bytes);
}

static void shm_commit(struct link *link, int64_t bytes)
{
    struct shm_link *const shm = (struct shm_link *)link;
    if (bytes <= SHM_LINE_BYTES)
        memcpy(next_line(shm)->data, next_slot(shm), (size_t)bytes);
    if (bytes > 0)
        publish(shm, bytes);
}

static const struct line *arrived_line(const struct shm_link *shm, uint64_t ahead)
{
    const struct line *const line = &shm->in->lines[(shm->read.line + ahead) % LINE_COUNT];
    const uint32_t number = atomic_load_explicit(&line->number, memory_order_acquire);
    return number == (uint32_t)(shm->read.line + ahead + 1) ? line : NULL;
}

/* With `merges`, it takes in the following lines too while their payload lies right behind. */
static int64_t unread(struct shm_link *shm, bool merges, const void **slot, struct error *error)
{
    const struct line *line = arrived_line(shm, 0);
    if (line == NULL)
        return stalled(shm, error);
    const int64_t offset = offset_of(shm, shm->read.payload);
    if (shm->read_of_run == 0) {
        shm->bytes_of_run = line->bytes;
        shm->lines_of_run = 1;
    }
    *slot = (shm->bytes_of_run > SHM_LINE_BYTES ? shm->in->payload + offset : line->data) +
            shm->read_of_run;
    while (merges && shm->bytes_of_run > 0 && shm->bytes_of_run % LINE_BYTES == 0 &&
           (line = arrived_line(shm, shm->lines_of_run)) != NULL) {
        const int64_t more = line->bytes;
        if (more <= SHM_LINE_BYTES ||
            shm->bytes_of_run + more > smaller(shm->piece_bytes, shm->payload_bytes - offset))
            break;
        shm->bytes_of_run += more;
        shm->lines_of_run++;
    }
    if (shm->bytes_of_run > 0 && shm->bytes_of_run <= shm->payload_bytes - offset)
        return shm->bytes_of_run - shm->read_of_run;
    error_set(error, "the partner wrote an impossible length into the shm window");
    return -1;
}

static int64_t shm_lend_full(struct link *link, const void **slot, struct error *error)
{
    return unread((struct shm_link *)link, true, slot, error);
}

static void shm_release(struct link *link, int64_t bytes)
{
    struct shm_link *const shm = (struct shm_link *)link;
    shm->read_of_run += bytes;
    if (shm->read_of_run < shm->bytes_of_run)
        return;
    shm->read_of_run = 0;
    shm->read.payload += payload_share(shm->bytes_of_run);
    shm->read.line += shm->lines_of_run;
    atomic_store_explicit(&shm->in->payload_read, shm->read.payload, memory_order_release);
    atomic_store_explicit(&shm->in->lines_read, shm->read.line, memory_order_release);
    wake_partner(shm);
}

static int64_t shm_receive(struct link *link, void *data, int64_t capacity, struct error *error)
{
    const void *slot = NULL;
    const int64_t bytes = smaller(unread((struct shm_link *)link, false, &slot, error), capacity);
    if (bytes > 0) {
        memcpy(data, slot, (size_t)bytes);
        shm_release(link, bytes);
    }
    return bytes;
}

char *shm_claim_line(struct link *link)
{
    struct shm_link *const shm = (struct shm_link *)link;
    return shm->partner_gone || room(shm) == 0 ? NULL : next_line(shm)->data;
}

void shm_send_line(struct link *link, int64_t bytes)
{
    publish((struct shm_link *)link, bytes);
}

const char *shm_await_line(struct link *link, int polls, int64_t *bytes)
{
    const struct shm_link *const shm = (struct shm_link *)link;
    const struct line *line = arrived_line(shm, 0);
    while (line == NULL && --polls > 0)
        line = arrived_line(shm, 0);
    if (line == NULL || shm->read_of_run > 0)
        return NULL;
    *bytes = line->bytes;
    return *bytes <= SHM_LINE_BYTES ? line->data : NULL;
}

void shm_release_line(struct link *link)
{
    struct shm_link *const shm = (struct shm_link *)link;
    atomic_store_explicit(&shm->in->lines_read, ++shm->read.line, memory_order_release);
    wake_partner(shm);
}

static short shm_arm(struct link *link, int wants)
{
    struct shm_link *const shm = (struct shm_link *)link;
    atomic_store(&shm->in->reader_sleeps, 1);
    atomic_thread_fence(memory_order_seq_cst);
    const bool ready = ((wants & WANT_RECEIVE) && arrived_line(shm, 0) != NULL) ||
                       ((wants & WANT_SEND) && room(shm) > 0);
    return ready ? 0 : POLLIN;
}

static void shm_disarm(struct link *link)
{
    struct shm_link *const shm = (struct shm_link *)link;
    char rings[64];
    atomic_store(&shm->in->reader_sleeps, 0);
    const ssize_t heard = recv(link->socket, rings, sizeof rings, MSG_DONTWAIT);
    shm->partner_gone |= heard == 0 || (heard < 0 && errno != EAGAIN && errno != EINTR);
}

static void shm_close(struct link *link)
{
    struct shm_link *const shm = (struct shm_link *)link;
    munmap(shm->window, (size_t)(2 * shm->ring_bytes));
    close(link->socket);
    free(shm);
}

const struct transport shm_transport = {
    .name = "shm",
    .open = shm_open_link,
    .send = shm_send,
    .receive = shm_receive,
    .arm = shm_arm,
    .disarm = shm_disarm,
    .close = shm_close,
    .lend_empty = shm_lend_empty,
    .commit = shm_commit,
    .lend_full = shm_lend_full,
    .release = shm_release,
};
