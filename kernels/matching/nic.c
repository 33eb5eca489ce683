#include "kernels/matching/nic.h"

#include "common/memory.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#define APART 128 /* prefetchers fetch lines in pairs */

/* A slot carries its own number, so a reader touches no other line to find it filled. Each side
 * keeps to lines of its own, and the writer looks at the reader's only when it runs short of room.
 */
struct ring {
    char before[APART];
    uint64_t written, known_read;
    char between[APART];
    _Atomic uint64_t read;
    char after[APART];
    struct slot {
        struct card_note note;
        _Atomic uint64_t number;
    } slots[CARD_QUEUE_SLOTS];
};

struct match_card {
    struct matcher matcher;
    struct ring headers, commands, completions;
    char apart[APART];
    atomic_bool pausing;
};

static bool has_room(struct ring *ring)
{
    if (ring->written - ring->known_read == CARD_QUEUE_SLOTS)
        ring->known_read = atomic_load_explicit(&ring->read, memory_order_acquire);
    return ring->written - ring->known_read < CARD_QUEUE_SLOTS;
}

static void push(struct ring *ring, struct card_note note)
{
    struct slot *const slot = &ring->slots[ring->written % CARD_QUEUE_SLOTS];
    slot->note = note;
    atomic_store_explicit(&slot->number, ++ring->written, memory_order_release);
}

static const struct card_note *peek(const struct ring *ring)
{
    const uint64_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);
    const struct slot *const slot = &ring->slots[read % CARD_QUEUE_SLOTS];
    return atomic_load_explicit(&slot->number, memory_order_acquire) == read + 1 ? &slot->note
                                                                                 : NULL;
}

static void pop(struct ring *ring)
{
    atomic_store_explicit(&ring->read, atomic_load_explicit(&ring->read, memory_order_relaxed) + 1,
                          memory_order_release);
}

struct match_card *card_open(const struct match_engine *engine, enum simd simd)
{
    struct match_card *const card = allocate(1, sizeof *card);
    matcher_open(&card->matcher, engine, simd);
    return card;
}

void card_close(struct match_card *card)
{
    if (card != NULL)
        matcher_close(&card->matcher);
    free(card);
}

/* Answers once at most. */
static void obey(struct match_card *card, struct card_note note)
{
    struct matcher *const matcher = &card->matcher;
    if (note.verb == CARD_PROBE) {
        note = (struct card_note){CARD_PROBED, note.receive,
                                  matcher_probe(matcher, note.receive->envelope)};
    } else if (note.verb == CARD_CANCEL) {
        note.verb = note.receive->queued ? CARD_CANCELLED : CARD_TOO_LATE;
        if (note.receive->queued)
            matcher_cancel(matcher, note.receive);
    } else {
        const bool held = note.verb == CARD_POST
                              ? matcher_post(matcher, note.receive, &note.message)
                              : matcher_arrive(matcher, note.message, &note.receive);
        note.verb = held ? CARD_MATCHED : CARD_NO_MEMORY;
    }
    const bool waits = note.verb == CARD_MATCHED && (note.receive == NULL || note.message == NULL);
    if (note.receive != NULL)
        note.receive->queued = waits;
    if (!waits)
        push(&card->completions, note);
}

static bool step(struct match_card *card, struct ring *ring)
{
    const struct card_note *const note = peek(ring);
    if (note == NULL || !has_room(&card->completions))
        return false;
    obey(card, *note);
    pop(ring);
    return true;
}

/* Commands go first, so that a receive that was posted before its message was sent is found. */
void card_serve(struct match_card *card, bool yields)
{
    for (;;) {
        const bool pausing = atomic_load_explicit(&card->pausing, memory_order_acquire);
        const bool has_header = peek(&card->headers) != NULL;
        bool busy = false;
        for (int i = 0; i < CARD_QUEUE_SLOTS && step(card, &card->commands); i++)
            busy = true;
        busy |= has_header && step(card, &card->headers);
        if (!busy && pausing)
            break;
        if (!busy && yields)
            sched_yield();
    }
    atomic_store(&card->pausing, false);
}

void card_pause(struct match_card *card)
{
    atomic_store(&card->pausing, true);
}

bool card_submit(struct match_card *card, struct card_note note)
{
    struct ring *const ring = note.verb == CARD_ARRIVE ? &card->headers : &card->commands;
    if (!has_room(ring))
        return false;
    push(ring, note);
    return true;
}

bool card_poll(struct match_card *card, struct card_note *answer)
{
    const struct card_note *const note = peek(&card->completions);
    if (note == NULL)
        return false;
    *answer = *note;
    pop(&card->completions);
    return true;
}

bool card_is_idle(const struct match_card *card)
{
    return atomic_load(&card->headers.read) == card->headers.written &&
           atomic_load(&card->commands.read) == card->commands.written;
}
