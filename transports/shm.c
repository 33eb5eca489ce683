/* Two rings in a shared window, one for each direction. A ring is a queue of cache lines and a
 * circular payload area. A line carries up to 56 bytes itself, so a small message costs one
 * transfer between cores. Otherwise the line announces a chunk of the payload area, and the
 * receiver copies one chunk out while the sender copies the next one in. The local socket only
 * wakes a sleeping partner, and shows when the partner has ended. shm_reader.c has the reading end.
 */
#include "common/numbers.h"
#include "transports/message.h"
#include "transports/shm_reader.h"
#include "transports/shm_ring.h"
#include "transports/window.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define USUAL_PIECE_BYTES (512 * KIBI)
#define MIN_ROOM_BYTES (32 * KIBI)
#define MAX_SEND_BYTES (128 * KIBI) /* in one call, so that the caller can also receive */
/* A write is cut into four chunks, so that the two copies overlap. A chunk must be long enough to
 * pay for its line, and short enough that the last one does not take long alone. */
#define CHUNKS 4
#define MIN_CHUNK_BYTES (2 * KIBI)
#define MAX_CHUNK_BYTES (16 * KIBI)

_Static_assert(SHM_WHOLE_BYTES <= CHUNKS * MAX_CHUNK_BYTES, "shm_send_whole counts on it");

static struct link *shm_open_link(const struct link_options *options, struct error *error)
{
    struct shm_link *const shm = calloc(1, sizeof *shm);
    error_set(error, "out of memory");
    const int64_t piece_bytes = options->piece_bytes > 0 ? options->piece_bytes : USUAL_PIECE_BYTES;
    const int64_t ring_bytes = (int64_t)sizeof(struct shm_ring) + window_for_pieces(piece_bytes);
    char *const window = shm == NULL ? NULL
                                     : window_share(options->socket, options->creates,
                                                    2 * ring_bytes, options->deadline, error);
    if (window == NULL) {
        close(options->socket);
        free(shm);
        return NULL;
    }
    *shm =
        (struct shm_link){.link = {&shm_transport, options->socket, .provider = "shm"},
                          .window = window,
                          .out = (struct shm_ring *)(window + (options->creates ? ring_bytes : 0)),
                          .in = (struct shm_ring *)(window + (options->creates ? 0 : ring_bytes)),
                          .ring_bytes = ring_bytes,
                          .payload_bytes = window_for_pieces(piece_bytes),
                          .piece_bytes = piece_bytes,
                          .min_room = MIN_ROOM_BYTES};
    shm->next_out = shm->out->lines;
    shm->next_in = shm->in->lines;
    return &shm->link;
}

void shm_wake_partner(struct shm_link *shm)
{
    if (atomic_load_explicit(&shm->out->reader_sleeps, memory_order_relaxed) &&
        atomic_exchange(&shm->out->reader_sleeps, 0))
        send(shm->link.socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static bool is_known_free(const struct shm_link *shm, uint64_t lines, int64_t bytes)
{
    return shm->written.line - shm->freed.line <= SHM_LINE_COUNT - lines &&
           shm->written.payload - shm->freed.payload <= (uint64_t)(shm->payload_bytes - bytes);
}

/* The partner's position is read only when the old one does not do. */
static inline bool is_free(struct shm_link *shm, uint64_t lines, int64_t bytes)
{
    if (is_known_free(shm, lines, bytes))
        return true;
    shm->freed.line = atomic_load_explicit(&shm->out->lines_read, memory_order_acquire);
    shm->freed.payload = atomic_load_explicit(&shm->out->payload_read, memory_order_acquire);
    return is_known_free(shm, lines, bytes);
}

/* Contiguous bytes that may be written now. */
static inline int64_t room(struct shm_link *shm)
{
    if (!is_free(shm, 1, shm->min_room))
        return 0;
    return smaller(shm->payload_bytes - (int64_t)(shm->written.payload - shm->freed.payload),
                   shm_bytes_to_end(shm, shm->written.payload));
}

static char *next_slot(const struct shm_link *shm)
{
    return shm->out->payload + shm_offset_of(shm, shm->written.payload);
}

static void publish(struct shm_link *shm, int64_t bytes)
{
    shm->written.payload += shm_payload_share(bytes);
    shm_send_line(shm, shm_claim_line(shm), bytes);
}

/* The head goes in front of the first chunk, and must be shorter than a cache line. */
static inline __attribute__((always_inline)) int64_t send_chunks(struct shm_link *shm,
                                                                 const void *head,
                                                                 int64_t head_bytes,
                                                                 const char *body, int64_t bytes)
{
    const int64_t chunk = smaller(
        MAX_CHUNK_BYTES, larger(MIN_CHUNK_BYTES, round_up(divide_up(bytes, CHUNKS), LINE_BYTES)));
    int64_t sent = -head_bytes;
    for (int64_t fits = 0; sent < smaller(bytes, MAX_SEND_BYTES) && (fits = room(shm)) > 0;) {
        const int64_t of_head = sent < 0 ? head_bytes : 0;
        const int64_t part = smaller(smaller(bytes - sent, of_head + chunk), fits);
        char *const to = part > SHM_LINE_BYTES ? next_slot(shm) : shm->next_out->data;
        if (of_head > 0)
            memcpy(to, head, (size_t)of_head);
        if (part > of_head)
            memcpy(to + of_head, body + sent + of_head, (size_t)(part - of_head));
        publish(shm, part);
        sent += part;
    }
    return head_bytes + sent;
}

static int64_t shm_send(struct link *link, const void *head, int64_t head_bytes, const void *body,
                        int64_t body_bytes, struct error *error)
{
    struct shm_link *const shm = (struct shm_link *)link;
    if (shm->partner_gone)
        return shm_stalled(shm, error);
    if (head_bytes < LINE_BYTES)
        return send_chunks(shm, head, head_bytes, body, body_bytes);
    const int64_t sent = send_chunks(shm, NULL, 0, head, head_bytes);
    return sent < head_bytes ? sent : sent + send_chunks(shm, NULL, 0, body, body_bytes);
}

static bool shm_send_whole(struct link *link, const struct message_header *header,
                           const void *payload)
{
    enum { MAX_LINES = CHUNKS + 2 }; /* the end of the payload area may cut a chunk */
    struct shm_link *const shm = (struct shm_link *)link;
    const int64_t bytes = header->bytes;
    return bytes <= SHM_WHOLE_BYTES && !shm->partner_gone &&
           is_free(shm, MAX_LINES, shm->min_room + bytes + MAX_LINES * LINE_BYTES) &&
           send_chunks(shm, header, HEADER_BYTES, payload, bytes) > 0;
}

static int64_t shm_lend_empty(struct link *link, void **slot, struct error *error)
{
    struct shm_link *const shm = (struct shm_link *)link;
    shm->min_room = shm->piece_bytes;
    *slot = next_slot(shm);
    return shm->partner_gone ? shm_stalled(shm, error) : smaller(room(shm), shm->piece_bytes);
}

static void shm_commit(struct link *link, int64_t bytes)
{
    struct shm_link *const shm = (struct shm_link *)link;
    if (bytes <= SHM_LINE_BYTES)
        memcpy(shm->next_out->data, next_slot(shm), (size_t)bytes);
    if (bytes > 0)
        publish(shm, bytes);
}

static short shm_arm(struct link *link, int wants)
{
    struct shm_link *const shm = (struct shm_link *)link;
    atomic_store(&shm->in->reader_sleeps, 1);
    atomic_thread_fence(memory_order_seq_cst);
    const bool ready = ((wants & WANT_RECEIVE) && shm_has_arrived(shm->next_in, shm->read.line)) ||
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
    .send_whole = shm_send_whole,
    .peek = shm_peek,
    .take_whole = shm_take_whole,
    .arm = shm_arm,
    .disarm = shm_disarm,
    .close = shm_close,
    .lend_empty = shm_lend_empty,
    .commit = shm_commit,
    .lend_full = shm_lend_full,
    .release = shm_release,
};
