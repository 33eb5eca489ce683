#include "transports/shm_reader.h"

#include "transports/message.h"
#include "transports/shm_ring.h"

#include <string.h>

/* Polling a line in the own cache takes a cycle or two, so a wait here lasts a few microseconds. */
enum { POLLS = 8192, MAX_LAGGING_POLLS = POLLS / 2, LAGGING_POLLS_PER_LINE = 2 };
enum { LAG_LINES = 64 };

static void report(struct shm_link *shm)
{
    atomic_store_explicit(&shm->in->payload_read, shm->read.payload, memory_order_release);
    atomic_store_explicit(&shm->in->lines_read, shm->read.line, memory_order_release);
    shm->next_report = (struct shm_position){shm->read.line + SHM_LINE_COUNT / SHM_REPORTS_PER_LAP,
                                             shm->read.payload + (uint64_t)shm->payload_bytes /
                                                                     SHM_REPORTS_PER_LAP};
    shm_wake_partner(shm);
}

static void read_up_to(struct shm_link *shm, struct shm_position position)
{
    shm->read = position;
    shm->next_in = &shm->in->lines[position.line % SHM_LINE_COUNT];
    if (position.line >= shm->next_report.line || position.payload >= shm->next_report.payload)
        report(shm);
}

static const struct shm_line *arrived_line(const struct shm_link *shm, uint64_t position)
{
    const struct shm_line *const line = &shm->in->lines[position % SHM_LINE_COUNT];
    return shm_has_arrived(line, position) ? line : NULL;
}

/* With `merges`, it takes in the following lines too while their payload lies right behind. */
static int64_t unread(struct shm_link *shm, bool merges, const void **slot, struct error *error)
{
    const struct shm_line *line = arrived_line(shm, shm->read.line);
    if (line == NULL)
        return shm_stalled(shm, error);
    const int64_t offset = shm_offset_of(shm, shm->read.payload);
    if (shm->read_of_run == 0) {
        shm->bytes_of_run = line->bytes;
        shm->lines_of_run = 1;
    }
    *slot = (shm->bytes_of_run > SHM_LINE_BYTES ? shm->in->payload + offset : line->data) +
            shm->read_of_run;
    while (merges && shm->bytes_of_run > 0 && shm->bytes_of_run % LINE_BYTES == 0 &&
           (line = arrived_line(shm, shm->read.line + shm->lines_of_run)) != NULL) {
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

int64_t shm_lend_full(struct link *link, const void **slot, struct error *error)
{
    return unread((struct shm_link *)link, true, slot, error);
}

void shm_release(struct link *link, int64_t bytes)
{
    struct shm_link *const shm = (struct shm_link *)link;
    shm->read_of_run += bytes;
    if (shm->read_of_run < shm->bytes_of_run)
        return;
    shm->read_of_run = 0;
    read_up_to(shm,
               (struct shm_position){shm->read.line + shm->lines_of_run,
                                     shm->read.payload + shm_payload_share(shm->bytes_of_run)});
}

int64_t shm_receive(struct link *link, void *data, int64_t capacity, struct error *error)
{
    const void *slot = NULL;
    const int64_t bytes = smaller(unread((struct shm_link *)link, false, &slot, error), capacity);
    if (bytes > 0) {
        memcpy(data, slot, (size_t)bytes);
        shm_release(link, bytes);
    }
    return bytes;
}

static inline const struct shm_line *await_line(const struct shm_link *shm, uint64_t position,
                                                uint64_t polls)
{
    const struct shm_line *const line = &shm->in->lines[position % SHM_LINE_COUNT];
    while (!shm_has_arrived(line, position)) {
        if (polls-- == 0)
            return NULL;
    }
    return line;
}

/* A reader right behind the writer takes away each line that the writer is about to fill. So one
 * that has caught up with a stream leaves those lines alone until the writer is well ahead. That
 * pause grows with the stream, so it costs a short burst little and a reply nothing. */
bool shm_await_line(struct shm_link *shm)
{
    if (shm->read_of_run > 0)
        return false;
    if (shm_has_arrived(shm->next_in, shm->read.line))
        return true;
    if (shm->stream.written_line != shm->written.line) {
        shm->stream.written_line = shm->written.line;
        shm->stream.start = shm->read;
    }
    const uint64_t lines = shm->read.line - shm->stream.start.line +
                           (shm->read.payload - shm->stream.start.payload) / LINE_BYTES;
    if (lines > 0)
        await_line(shm, shm->read.line + LAG_LINES,
                   (uint64_t)smaller(LAGGING_POLLS_PER_LINE * (int64_t)lines, MAX_LAGGING_POLLS));
    if (await_line(shm, shm->read.line, POLLS) == NULL) {
        shm->stream.start = shm->read;
        return false;
    }
    /* A partner that awaits a reply polls its line. Taking that back now overlaps with the caller's
     * work. A longer reply would lose the line again while its payload is copied. */
    if (shm->next_in->bytes <= SHM_LINE_BYTES)
        prefetch_for_writing(shm->next_out);
    return true;
}

static inline const char *data_of(const struct shm_link *shm, const struct shm_line *line,
                                  int64_t bytes, uint64_t payload)
{
    return bytes > SHM_LINE_BYTES ? shm->in->payload + shm_offset_of(shm, payload) : line->data;
}

bool shm_peek(struct link *link, struct message_header *header)
{
    struct shm_link *const shm = (struct shm_link *)link;
    if (!shm_await_line(shm))
        return false;
    const struct shm_line *const line = shm->next_in;
    const int64_t written = line->bytes;
    if (written < HEADER_BYTES)
        return false;
    memcpy(header, data_of(shm, line, written, shm->read.payload), sizeof *header);
    return true;
}

bool shm_take_whole(struct link *link, void *body, int64_t body_bytes)
{
    struct shm_link *const shm = (struct shm_link *)link;
    if (body_bytes > SHM_WHOLE_BYTES)
        return false;
    struct shm_position at = shm->read;
    for (int64_t taken = -HEADER_BYTES; taken < body_bytes;) {
        const struct shm_line *const line = await_line(shm, at.line, POLLS);
        const int64_t part = line != NULL ? line->bytes : 0;
        const int64_t of_head = larger(0, -taken);
        if (part < larger(1, of_head) ||
            part > smaller(body_bytes - taken, shm_bytes_to_end(shm, at.payload)))
            return false;
        if (part > of_head)
            memcpy((char *)body + taken + of_head, data_of(shm, line, part, at.payload) + of_head,
                   (size_t)(part - of_head));
        taken += part;
        at = (struct shm_position){at.line + 1, at.payload + shm_payload_share(part)};
    }
    read_up_to(shm, at);
    return true;
}
