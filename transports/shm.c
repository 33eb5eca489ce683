/* Two rings in a shared window, one each way. A ring is a queue of one-line notes and a circle of
 * payload. A note carries up to 56 bytes itself, so a small message costs one cache-line hand-off.
 * Otherwise it announces a part of the circle, and the receiver copies one part out while the
 * sender copies the next in. The local socket is only a doorbell, and tells of the partner's end.
 */
#include "transports/transport.h"

#include "common/numbers.h"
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

#define NOTE_COUNT 1024
#define NOTE_BYTES 56
#define USUAL_PIECE_BYTES (512 * KIBI)
#define COPY_BYTES (32 * KIBI)
#define APART 128 /* prefetchers fetch lines in pairs */

struct note {
    _Atomic uint32_t number; /* its position in the queue plus one, written last */
    uint32_t bytes;          /* up to NOTE_BYTES lie in the note, more in the circle */
    char data[NOTE_BYTES];
};

struct position {
    uint64_t note;
    uint64_t circle;
};

struct ring {
    alignas(APART) _Atomic uint64_t notes_read;
    _Atomic uint64_t circle_read;
    alignas(APART) _Atomic int reader_sleeps; /* on either ring: the doorbell is one per process */
    alignas(APART) struct note notes[NOTE_COUNT];
    char circle[];
};

struct shm_link {
    struct link link;
    char *window;
    struct ring *out, *in;
    int64_t ring_bytes, circle_bytes, piece_bytes;
    int64_t min_room; /* below this, a writer waits */
    struct position written;
    struct position freed; /* the partner's reading position when last looked at */
    struct position read;
    uint64_t notes_of_run; /* that are read as one */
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
                             .circle_bytes = window_for_pieces(piece_bytes),
                             .piece_bytes = piece_bytes,
                             .min_room = COPY_BYTES};
    return &shm->link;
}

static int64_t offset_of(const struct shm_link *shm, uint64_t position)
{
    return (int64_t)(position & (uint64_t)(shm->circle_bytes - 1));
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
    if (shm->written.note - shm->freed.note >= NOTE_COUNT)
        return 0;
    return shm->circle_bytes - (int64_t)(shm->written.circle - shm->freed.circle);
}

/* Contiguous bytes that may be written now. The partner's line is read only when room is short. */
static int64_t room(struct shm_link *shm)
{
    if (known_room(shm) < shm->min_room) {
        shm->freed.note = atomic_load_explicit(&shm->out->notes_read, memory_order_acquire);
        shm->freed.circle = atomic_load_explicit(&shm->out->circle_read, memory_order_acquire);
    }
    const int64_t to_end = shm->circle_bytes - offset_of(shm, shm->written.circle);
    return known_room(shm) < shm->min_room ? 0 : smaller(known_room(shm), to_end);
}

static struct note *next_note(const struct shm_link *shm)
{
    return &shm->out->notes[shm->written.note % NOTE_COUNT];
}

static char *next_slot(const struct shm_link *shm)
{
    return shm->out->circle + offset_of(shm, shm->written.circle);
}

static uint64_t circle_share(int64_t bytes)
{
    return bytes > NOTE_BYTES ? (uint64_t)round_up(bytes, LINE_BYTES) : 0;
}

static void publish(struct shm_link *shm, int64_t bytes)
{
    struct note *const note = next_note(shm);
    note->bytes = (uint32_t)bytes;
    shm->written.circle += circle_share(bytes);
    atomic_store_explicit(&note->number, (uint32_t)++shm->written.note, memory_order_release);
    wake_partner(shm);
}

static int64_t send_part(struct shm_link *shm, const void *data, int64_t bytes)
{
    bytes = smaller(smaller(bytes, COPY_BYTES), room(shm));
    if (bytes > 0) {
        memcpy(bytes > NOTE_BYTES ? next_slot(shm) : next_note(shm)->data, data, (size_t)bytes);
        publish(shm, bytes);
    }
    return bytes;
}

static int64_t shm_send(struct link *link, const void *head, int64_t head_bytes, const void *body,
                        int64_t body_bytes, struct error *error)
{
    struct shm_link *const shm = (struct shm_link *)link;
    if (shm->partner_gone || room(shm) == 0)
        return stalled(shm, error);
    if (head_bytes > 0 && body_bytes > 0 && head_bytes + body_bytes <= NOTE_BYTES) {
        memcpy(next_note(shm)->data, head, (size_t)head_bytes);
        memcpy(next_note(shm)->data + head_bytes, body, (size_t)body_bytes);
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
    if (bytes <= NOTE_BYTES)
        memcpy(next_note(shm)->data, next_slot(shm), (size_t)bytes);
    if (bytes > 0)
        publish(shm, bytes);
}

static const struct note *arrived_note(const struct shm_link *shm, uint64_t ahead)
{
    const struct note *const note = &shm->in->notes[(shm->read.note + ahead) % NOTE_COUNT];
    const uint32_t number = atomic_load_explicit(&note->number, memory_order_acquire);
    return number == (uint32_t)(shm->read.note + ahead + 1) ? note : NULL;
}

/* With `merges`, it takes in the following notes too while their payload lies right behind. */
static int64_t unread(struct shm_link *shm, bool merges, const void **slot, struct error *error)
{
    const struct note *note = arrived_note(shm, 0);
    if (note == NULL)
        return stalled(shm, error);
    const int64_t offset = offset_of(shm, shm->read.circle);
    if (shm->read_of_run == 0) {
        shm->bytes_of_run = note->bytes;
        shm->notes_of_run = 1;
    }
    *slot =
        (shm->bytes_of_run > NOTE_BYTES ? shm->in->circle + offset : note->data) + shm->read_of_run;
    while (merges && shm->bytes_of_run > 0 && shm->bytes_of_run % LINE_BYTES == 0 &&
           (note = arrived_note(shm, shm->notes_of_run)) != NULL) {
        const int64_t more = note->bytes;
        if (more <= NOTE_BYTES ||
            shm->bytes_of_run + more > smaller(shm->piece_bytes, shm->circle_bytes - offset))
            break;
        shm->bytes_of_run += more;
        shm->notes_of_run++;
    }
    if (shm->bytes_of_run > 0 && shm->bytes_of_run <= shm->circle_bytes - offset)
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
    shm->read.circle += circle_share(shm->bytes_of_run);
    shm->read.note += shm->notes_of_run;
    atomic_store_explicit(&shm->in->circle_read, shm->read.circle, memory_order_release);
    atomic_store_explicit(&shm->in->notes_read, shm->read.note, memory_order_release);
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

static short shm_arm(struct link *link, int wants)
{
    struct shm_link *const shm = (struct shm_link *)link;
    atomic_store(&shm->in->reader_sleeps, 1);
    atomic_thread_fence(memory_order_seq_cst);
    const bool ready = ((wants & WANT_RECEIVE) && arrived_note(shm, 0) != NULL) ||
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
