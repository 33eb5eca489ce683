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
        struct nic_entry note;
        _Atomic uint64_t number;
    } slots[NIC_QUEUE_SLOTS];
};

struct nic {
    struct matcher matcher;
    struct ring headers, commands, completions;
    char apart[APART];
    atomic_bool pausing;
};

static bool has_room(struct ring *ring)
{
    if (ring->written - ring->known_read == NIC_QUEUE_SLOTS)
        ring->known_read = atomic_load_explicit(&ring->read, memory_order_acquire);
    return ring->written - ring->known_read < NIC_QUEUE_SLOTS;
}

static void push(struct ring *ring, struct nic_entry note)
{
    struct slot *const slot = &ring->slots[ring->written % NIC_QUEUE_SLOTS];
    slot->note = note;
    atomic_store_explicit(&slot->number, ++ring->written, memory_order_release);
}

static const struct nic_entry *peek(const struct ring *ring)
{
    const uint64_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);
    const struct slot *const slot = &ring->slots[read % NIC_QUEUE_SLOTS];
    return atomic_load_explicit(&slot->number, memory_order_acquire) == read + 1 ? &slot->note
                                                                                 : NULL;
}

static void pop(struct ring *ring)
{
    atomic_store_explicit(&ring->read, atomic_load_explicit(&ring->read, memory_order_relaxed) + 1,
                          memory_order_release);
}

struct nic *nic_open(const struct match_engine *engine, enum simd simd)
{
    struct nic *const nic = allocate(1, sizeof *nic);
    matcher_open(&nic->matcher, engine, simd);
    return nic;
}

void nic_close(struct nic *nic)
{
    if (nic != NULL)
        matcher_close(&nic->matcher);
    free(nic);
}

/* Answers once at most. */
static void execute(struct nic *nic, struct nic_entry note)
{
    struct matcher *const matcher = &nic->matcher;
    if (note.opcode == NIC_PROBE) {
        note = (struct nic_entry){NIC_PROBED, note.receive,
                                  matcher_probe(matcher, note.receive->envelope)};
    } else if (note.opcode == NIC_CANCEL) {
        note.opcode = note.receive->queued ? NIC_CANCELLED : NIC_TOO_LATE;
        if (note.receive->queued)
            matcher_cancel(matcher, note.receive);
    } else {
        const bool held = note.opcode == NIC_POST
                              ? matcher_post(matcher, note.receive, &note.message)
                              : matcher_arrive(matcher, note.message, &note.receive);
        note.opcode = held ? NIC_MATCHED : NIC_NO_MEMORY;
    }
    const bool waits = note.opcode == NIC_MATCHED && (note.receive == NULL || note.message == NULL);
    if (note.receive != NULL)
        note.receive->queued = waits;
    if (!waits)
        push(&nic->completions, note);
}

static bool step(struct nic *nic, struct ring *ring)
{
    const struct nic_entry *const note = peek(ring);
    if (note == NULL || !has_room(&nic->completions))
        return false;
    execute(nic, *note);
    pop(ring);
    return true;
}

/* Commands go first, so that a receive that was posted before its message was sent is found. */
void nic_serve(struct nic *nic, bool yields)
{
    for (;;) {
        const bool pausing = atomic_load_explicit(&nic->pausing, memory_order_acquire);
        const bool has_header = peek(&nic->headers) != NULL;
        bool busy = false;
        for (int i = 0; i < NIC_QUEUE_SLOTS && step(nic, &nic->commands); i++)
            busy = true;
        busy |= has_header && step(nic, &nic->headers);
        if (!busy && pausing)
            break;
        if (!busy && yields)
            sched_yield();
    }
    atomic_store(&nic->pausing, false);
}

void nic_pause(struct nic *nic)
{
    atomic_store(&nic->pausing, true);
}

bool nic_submit(struct nic *nic, struct nic_entry note)
{
    struct ring *const ring = note.opcode == NIC_ARRIVE ? &nic->headers : &nic->commands;
    if (!has_room(ring))
        return false;
    push(ring, note);
    return true;
}

bool nic_poll(struct nic *nic, struct nic_entry *answer)
{
    const struct nic_entry *const note = peek(&nic->completions);
    if (note == NULL)
        return false;
    *answer = *note;
    pop(&nic->completions);
    return true;
}

bool nic_is_idle(const struct nic *nic)
{
    return atomic_load(&nic->headers.read) == nic->headers.written &&
           atomic_load(&nic->commands.read) == nic->commands.written;
}
