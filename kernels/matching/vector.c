/* An associative memory: each entry is 32 match bits and 32 mask bits, packed in order. The bits
 * are a digest of the envelope, so a hit is confirmed against the entry itself. A removed entry
 * stays as a cell that matches nothing, until such cells are a fair share of all. */
#include "kernels/matching/match.h"

#include "common/numbers.h"
#include "kernels/matching/search.h"

#include <stdlib.h>
#include <string.h>

#define LIVE UINT32_C(0x80000000)
#define CONTEXT_BITS UINT32_C(0x78000000)
#define SOURCE_BITS UINT32_C(0x07fc0000)
#define TAG_BITS UINT32_C(0x0003ffff)

static uint32_t digest(int value, uint32_t field)
{
    return (uint32_t)value * UINT32_C(0x9e3779b1) >> __builtin_clz(field) & field;
}

static uint32_t bits_of(struct envelope envelope)
{
    return LIVE | digest(envelope.context, CONTEXT_BITS) | digest(envelope.source, SOURCE_BITS) |
           digest(envelope.tag, TAG_BITS);
}

static uint32_t mask_of(struct envelope envelope)
{
    return LIVE | CONTEXT_BITS | (envelope.source < 0 ? 0 : SOURCE_BITS) |
           (envelope.tag < 0 ? 0 : TAG_BITS);
}

static void start(struct match_queue *queue, enum simd simd)
{
    static const struct searcher *const BUILDS[] = {SIMD_BUILDS(searcher)};
    queue->packed.search = BUILDS[simd]->search;
}

static void release(struct match_queue *queue)
{
    free(queue->packed.bits);
}

/* Closes the gaps, into these arrays: new ones, or the same. */
static void pack_into(struct match_queue *queue, uint32_t *bits, uint32_t *masks,
                      struct match_entry **entries, int clear_up_to)
{
    int kept = 0;
    for (int place = queue->packed.start; place < queue->packed.end; place++) {
        if (queue->packed.bits[place] == 0)
            continue;
        bits[kept] = queue->packed.bits[place];
        masks[kept] = queue->packed.masks[place];
        entries[kept] = queue->packed.entries[place];
        entries[kept]->place = kept;
        kept++;
    }
    for (int place = kept; place < clear_up_to; place++) {
        bits[place] = 0;
        masks[place] = LIVE;
    }
    queue->packed.start = 0;
    queue->packed.end = kept;
}

static bool make_room(struct match_queue *queue)
{
    const int capacity = (int)round_up(INT64_C(2) * queue->count + 1, SEARCH_BLOCK);
    uint32_t *const bits = aligned_alloc(
        SEARCH_BLOCK, (size_t)capacity * (2 * sizeof(uint32_t) + sizeof(struct match_entry *)));
    if (bits == NULL)
        return false;
    uint32_t *const masks = bits + capacity;
    struct match_entry **const entries = (struct match_entry **)(masks + capacity);
    pack_into(queue, bits, masks, entries, capacity);
    release(queue);
    queue->packed.bits = bits;
    queue->packed.masks = masks;
    queue->packed.entries = entries;
    queue->packed.capacity = capacity;
    return true;
}

static bool add(struct match_queue *queue, struct match_entry *entry)
{
    const int gaps = queue->packed.end - queue->packed.start - queue->count;
    const bool full = queue->packed.end == queue->packed.capacity;
    if (full && 2 * queue->count >= queue->packed.capacity) {
        if (!make_room(queue))
            return false;
    } else if (full || gaps > SEARCH_BLOCK + queue->count / 4) {
        pack_into(queue, queue->packed.bits, queue->packed.masks, queue->packed.entries,
                  queue->packed.end);
    }
    entry->place = queue->packed.end++;
    queue->packed.bits[entry->place] = bits_of(entry->envelope);
    queue->packed.masks[entry->place] = mask_of(entry->envelope);
    queue->packed.entries[entry->place] = entry;
    queue->count++;
    return true;
}

static struct match_entry *find(struct match_queue *queue, int context, int source, int tag)
{
    const struct envelope envelope = {context, source, tag};
    for (int place = queue->packed.start;; place++) {
        place = queue->packed.search(queue->packed.bits, queue->packed.masks, place,
                                     queue->packed.end, bits_of(envelope), mask_of(envelope));
        if (place >= queue->packed.end)
            return NULL;
        if (envelopes_fit(queue->packed.entries[place]->envelope, envelope))
            return queue->packed.entries[place];
    }
}

static void remove_entry(struct match_queue *queue, struct match_entry *entry)
{
    uint32_t *const bits = queue->packed.bits;
    bits[entry->place] = 0;
    queue->count--;
    while (queue->packed.end > queue->packed.start && bits[queue->packed.end - 1] == 0)
        queue->packed.end--;
    while (queue->packed.start < queue->packed.end && bits[queue->packed.start] == 0)
        queue->packed.start++;
}

const struct match_engine vector_engine = {.name = "vector",
                                           .start = start,
                                           .add = add,
                                           .find = find,
                                           .remove = remove_entry,
                                           .release = release};
