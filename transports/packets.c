#include "transports/packets.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "transports/copy_short.h"
#include "transports/socket.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define ROOM ((int64_t)sizeof((struct packet *)NULL)->data)
#define WHOLE_ROOM ((int64_t)sizeof((struct whole_packet *)NULL)->payload)
#define LINGER_SECONDS 0.3 /* the socket's end can overtake the carrier's last packets */
#define FINISH_SECONDS 2
#define PEEK_SECONDS 10e-6
#define RING_SECONDS 0.02 /* a sender rings this often, and its partner stays awake for longer */
#define AWAKE_SECONDS 0.1

/* A carrier may buffer any number of unexpected packets, so we bound them with credit. */
enum { PACKETS_AHEAD = 256, PACKETS_PER_CREDIT = 128 };

static const char CREDIT = 'c';
static const char DOORBELL = 'd';

void packets_start(struct packet_link *link, const struct transport *transport,
                   const struct carrier *carrier, const struct link_options *options)
{
    socket_tune(options->socket);
    link->link = (struct link){transport, .socket = options->socket};
    link->carrier = carrier;
    link->overlaps = options->overlaps;
    link->longest = options->piece_bytes > 0 ? options->piece_bytes : GIBI;
}

static bool tell(const struct packet_link *it, const char *control)
{
    return send(it->link.socket, control, 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
}

static void hear_control(struct packet_link *it)
{
    char control[64];
    const ssize_t heard = recv(it->link.socket, control, sizeof control,
                               MSG_DONTWAIT | (it->carrier_reads_socket ? MSG_PEEK : 0));
    if (it->gone_since == 0 && (heard == 0 || (heard < 0 && errno != EAGAIN && errno != EINTR)))
        it->gone_since = clock_seconds();
    if (heard > 0)
        it->awake_until = clock_seconds() + AWAKE_SECONDS;
    for (ssize_t i = 0; i < heard && !it->carrier_reads_socket; i++)
        it->credit_heard += control[i] == CREDIT ? PACKETS_PER_CREDIT : 0;
}

static bool has_credit(struct packet_link *it)
{
    if (it->sent >= it->credit_heard + PACKETS_AHEAD)
        hear_control(it);
    return it->sent < it->credit_heard + PACKETS_AHEAD;
}

static bool owes_credit(const struct packet_link *it)
{
    return it->read >= it->credit_given + PACKETS_PER_CREDIT;
}

/* Wakes the partner even if the post must be retried, because the carrier may need both ends to set
 * up its connection. */
static int post(struct packet_link *it, int slot, void *data, int64_t bytes, struct error *error)
{
    const int posted = it->carrier->post(it, slot, data, bytes, error);
    it->busy[slot] = posted > 0;
    if (slot_sends(slot) && clock_seconds() > it->rang_at + RING_SECONDS) {
        it->rang_at = clock_seconds();
        tell(it, &DOORBELL);
    }
    return posted;
}

static int is_free(struct packet_link *it, int slot, struct error *error)
{
    const int done = it->busy[slot] ? it->carrier->test(it, slot, error) : 1;
    it->busy[slot] = done <= 0;
    return done;
}

static int64_t stalled(const struct packet_link *it, int outcome, struct error *error)
{
    if (outcome < 0 || it->gone_since == 0 || clock_seconds() < it->gone_since + LINGER_SECONDS)
        return outcome;
    error_set(error, "the partner closed the %s link", it->link.transport->name);
    return -1;
}

static struct transfers *transfers_of(struct packet_link *it, int first_slot)
{
    return first_slot == SLOT_LONG_SEND ? &it->link.sends : &it->link.receives;
}

/* Returns 1 once at most `allowed` transfers of this direction are under way, else 0, or -1. */
static int finish_down_to(struct packet_link *it, int first_slot, int64_t allowed,
                          struct error *error)
{
    struct transfers *const transfers = transfers_of(it, first_slot);
    while (transfers->started - transfers->finished > allowed) {
        const int done =
            is_free(it, first_slot + (int)(transfers->finished % MAX_TRANSFERS), error);
        if (done <= 0)
            return done;
        transfers->finished++;
    }
    return 1;
}

/* Starts a transfer unless *started says that it has been. Returns 1 when the caller may go on: at
 * once, or with `waits` when the transfer has finished. */
static int transfer(struct packet_link *it, int first_slot, void *data, int64_t bytes, bool waits,
                    bool *started, struct error *error)
{
    struct transfers *const transfers = transfers_of(it, first_slot);
    if (!*started) {
        if (transfers->started - transfers->finished == MAX_TRANSFERS)
            return 0;
        const int posted =
            post(it, first_slot + (int)(transfers->started % MAX_TRANSFERS), data, bytes, error);
        if (posted <= 0)
            return posted;
        transfers->started++;
        *started = true;
    }
    return waits ? finish_down_to(it, first_slot, 0, error) : 1;
}

bool packets_finish_transfers(struct link *link, struct error *error)
{
    struct packet_link *const it = (struct packet_link *)link;
    const int sends = finish_down_to(it, SLOT_LONG_SEND, 0, error);
    const int receives = sends < 0 ? sends : finish_down_to(it, SLOT_LONG_RECEIVE, 0, error);
    return (sends > 0 && receives > 0) || stalled(it, receives < 0 ? -1 : 0, error) == 0;
}

static int64_t send_long(struct packet_link *it, const void *body, struct error *error)
{
    const int outcome = transfer(it, SLOT_LONG_SEND, (void *)body, it->long_out, !it->overlaps,
                                 &it->long_out_started, error);
    if (outcome <= 0)
        return stalled(it, outcome, error);
    const int64_t bytes = it->long_out;
    it->long_out = 0;
    it->long_out_started = false;
    return bytes;
}

int64_t packets_send(struct link *link, const void *head, int64_t head_bytes, const void *body,
                     int64_t body_bytes, struct error *error)
{
    struct packet_link *const it = (struct packet_link *)link;
    if (it->long_out > 0)
        return send_long(it, body, error);
    const int slot = SLOT_SEND + (int)(it->sent % PACKET_DEPTH);
    int outcome = is_free(it, slot, error);
    if (outcome > 0 && !has_credit(it))
        outcome = 0;
    if (outcome <= 0)
        return stalled(it, outcome, error);
    struct packet *const packet = &it->packets[slot].plain;
    const bool fits = head_bytes + body_bytes <= ROOM;
    packet->bytes = (int32_t)(fits ? head_bytes + body_bytes : smaller(head_bytes, ROOM));
    packet->long_bytes = fits || head_bytes > ROOM ? 0 : (int32_t)smaller(body_bytes, it->longest);
    if (head_bytes > 0)
        memcpy(packet->data, head, (size_t)smaller(head_bytes, ROOM));
    if (fits && body_bytes > 0)
        memcpy(packet->data + head_bytes, body, (size_t)body_bytes);
    outcome = post(it, slot, packet, (int64_t)offsetof(struct packet, data) + packet->bytes, error);
    if (outcome <= 0)
        return stalled(it, outcome, error);
    it->sent++;
    it->long_out = packet->long_bytes;
    return packet->bytes;
}

static int64_t receive_long(struct packet_link *it, void *data, int64_t capacity,
                            struct error *error)
{
    if (!it->long_in_started && capacity < it->long_in && it->spill == NULL &&
        (it->spill = malloc((size_t)it->long_in)) == NULL) {
        error_set(error, "out of memory");
        return -1;
    }
    const int outcome =
        transfer(it, SLOT_LONG_RECEIVE, it->spill != NULL ? it->spill : data, it->long_in,
                 !it->overlaps || it->spill != NULL, &it->long_in_started, error);
    if (outcome <= 0)
        return stalled(it, outcome, error);
    const int64_t bytes = smaller(capacity, it->long_in - it->read_of_spill);
    if (it->spill != NULL)
        memcpy(data, it->spill + it->read_of_spill, (size_t)bytes);
    it->read_of_spill += bytes;
    if (it->read_of_spill == it->long_in) {
        free(it->spill);
        it->spill = NULL;
        it->long_in = it->read_of_spill = 0;
        it->long_in_started = false;
    }
    return bytes;
}

/* A receive is posted again only when the reader has to wait, so that posting never delays a reply.
 */
static inline int await_packet(struct packet_link *it, int slot, struct error *error)
{
    if (owes_credit(it) && tell(it, &CREDIT))
        it->credit_given += PACKETS_PER_CREDIT;
    int outcome = it->read < it->posted ? is_free(it, slot, error) : 0;
    while (outcome == 0 && it->posted < it->read + PACKET_DEPTH) {
        const int next = SLOT_RECEIVE + (int)(it->posted % PACKET_DEPTH);
        const int posted = post(it, next, &it->packets[next], sizeof(struct packet), error);
        if (posted <= 0)
            return posted;
        it->posted++;
    }
    return outcome;
}

static bool is_whole(const union any_packet *packet)
{
    return packet->whole.inverted_bytes < 0 && ~packet->whole.inverted_bytes <= WHOLE_ROOM;
}

static struct message_header header_of(const struct whole_packet *it)
{
    return (struct message_header){it->source, it->destination, it->context, it->tag,
                                   ~it->inverted_bytes};
}

static void make_plain(union any_packet *packet)
{
    const struct message_header header = header_of(&packet->whole);
    memmove(packet->plain.data + HEADER_BYTES, packet->whole.payload, (size_t)header.bytes);
    memcpy(packet->plain.data, &header, sizeof header);
    packet->plain.bytes = (int32_t)(HEADER_BYTES + header.bytes);
    packet->plain.long_bytes = 0;
}

int64_t packets_receive(struct link *link, void *data, int64_t capacity, struct error *error)
{
    struct packet_link *const it = (struct packet_link *)link;
    if (it->long_in > 0)
        return receive_long(it, data, capacity, error);
    const int slot = SLOT_RECEIVE + (int)(it->read % PACKET_DEPTH);
    const int outcome = await_packet(it, slot, error);
    if (outcome <= 0)
        return stalled(it, outcome, error);
    if (is_whole(&it->packets[slot]))
        make_plain(&it->packets[slot]);
    const struct packet *const packet = &it->packets[slot].plain;
    if (packet->bytes < 0 || packet->bytes > ROOM || packet->long_bytes < 0 ||
        packet->long_bytes > it->longest) {
        error_set(error, "the partner sent a packet of an impossible length");
        return -1;
    }
    const int64_t bytes = smaller(capacity, packet->bytes - it->read_of_packet);
    memcpy(data, packet->data + it->read_of_packet, (size_t)bytes);
    it->read_of_packet += bytes;
    if (it->read_of_packet == packet->bytes) {
        it->read++;
        it->read_of_packet = 0;
        it->long_in = packet->long_bytes;
    }
    return bytes;
}

bool packets_send_whole(struct link *link, const struct message_header *header, const void *payload)
{
    struct packet_link *const it = (struct packet_link *)link;
    const int slot = SLOT_SEND + (int)(it->sent % PACKET_DEPTH);
    const int64_t bytes = header->bytes;
    struct error ignored;
    if (!it->partner_reads_whole || bytes > WHOLE_ROOM || it->long_out > 0 ||
        is_free(it, slot, &ignored) <= 0 || !has_credit(it))
        return false;
    struct whole_packet *const packet = &it->packets[slot].whole;
    packet->inverted_bytes = ~(int32_t)bytes;
    packet->source = header->source;
    packet->destination = header->destination;
    packet->context = header->context;
    packet->tag = header->tag;
    copy_any(packet->payload, payload, bytes);
    if (post(it, slot, packet, (int64_t)offsetof(struct whole_packet, payload) + bytes, &ignored) <=
        0)
        return false;
    /* While this packet travels, getting ready for the next costs nothing. */
    is_free(it, SLOT_SEND + (int)(++it->sent % PACKET_DEPTH), &ignored);
    has_credit(it);
    return true;
}

bool packets_peek(struct link *link, struct message_header *header)
{
    struct packet_link *const it = (struct packet_link *)link;
    if (it->long_in > 0 || it->read_of_packet > 0)
        return false;
    const int slot = SLOT_RECEIVE + (int)(it->read % PACKET_DEPTH);
    struct error ignored;
    int outcome = await_packet(it, slot, &ignored);
    const double until = outcome == 0 ? clock_seconds() + PEEK_SECONDS : 0;
    while (outcome == 0 && backoff_space_polls() < until)
        outcome = await_packet(it, slot, &ignored);
    if (outcome <= 0 || !is_whole(&it->packets[slot]))
        return false;
    *header = header_of(&it->packets[slot].whole);
    return true;
}

bool packets_take_whole(struct link *link, void *payload, int64_t bytes)
{
    struct packet_link *const it = (struct packet_link *)link;
    copy_any(payload, it->packets[SLOT_RECEIVE + it->read++ % PACKET_DEPTH].whole.payload, bytes);
    return true;
}

/* Carriers move a message only while they are polled, at both ends. */
short packets_arm(struct link *link, int wants)
{
    struct packet_link *const it = (struct packet_link *)link;
    struct error ignored;
    const bool receiving = it->long_in > 0 || link->receives.started > link->receives.finished;
    bool busy = it->long_out > 0 || link->sends.started > link->sends.finished || owes_credit(it) ||
                ((wants & WANT_SEND) && has_credit(it));
    for (int slot = SLOT_SEND; slot < SLOT_RECEIVE && !busy; slot++)
        busy = is_free(it, slot, &ignored) == 0;
    link->must_be_polled = busy || clock_seconds() < it->awake_until;
    return receiving && (wants & WANT_RECEIVE) ? 0 : POLLIN;
}

void packets_disarm(struct link *link)
{
    hear_control((struct packet_link *)link);
}

void packets_finish(struct packet_link *link)
{
    const double deadline = clock_seconds() + FINISH_SECONDS;
    struct error ignored;
    for (int slot = SLOT_SEND; slot < SLOT_RECEIVE; slot++) {
        while (is_free(link, slot, &ignored) == 0 && link->gone_since == 0 &&
               clock_seconds() < deadline) {
            packets_disarm(&link->link);
            sched_yield();
        }
    }
    close(link->link.socket);
}
