/* A bin holds the entries of one key, oldest first, and a table holds the bins of one kind of
 * pattern: exact, any source, any tag, or both. A receive lies in the table of its own kind, and a
 * message looks into each table in use and takes the oldest of what it finds. A message lies in
 * every table that a receive has asked for so far, so a receive looks into just one.
 *
 * A short queue has no tables and is searched as a list, which is faster. So is one whose tables
 * find no memory. */
#include "kernels/matching/list.h"

#include <stdlib.h>

enum { LONGEST_LIST = 12, MIN_BITS = 6, BUCKETS_PER_BIN = 4 };
enum { ANY_SOURCE = 1, ANY_TAG = 2 };

static inline int kind_of(struct envelope envelope)
{
    return (envelope.source < 0 ? ANY_SOURCE : 0) | (envelope.tag < 0 ? ANY_TAG : 0);
}

static inline struct envelope key_of(struct envelope envelope, int kind)
{
    return (struct envelope){envelope.context, kind & ANY_SOURCE ? MATCH_ANY : envelope.source,
                             kind & ANY_TAG ? MATCH_ANY : envelope.tag};
}

/* A receive is in one table only, and uses the links next to its envelope. */
static inline struct bin_links *links_of(const struct match_queue *queue, struct match_entry *entry,
                                         int kind)
{
    return &entry->bins[queue->of_receives ? 0 : kind];
}

/* Multiplying alone spreads consecutive tags well, but piles up those of certain strides. */
static inline struct match_entry **bucket_of(const struct bin_table *table, struct envelope key)
{
    uint64_t mixed =
        ((uint64_t)(uint32_t)key.source << 32 | (uint32_t)key.tag) * UINT64_C(0x9e3779b97f4a7c15) +
        (uint32_t)key.context * UINT64_C(0xc2b2ae3d27d4eb4f);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return &table->buckets[mixed >> (64 - table->bits)];
}

/* The pointer to the oldest entry with that key, which is NULL at the end of a bucket's chain. */
static inline struct match_entry **bin_of(struct match_queue *queue, struct envelope envelope,
                                          int kind)
{
    const struct envelope key = key_of(envelope, kind);
    struct match_entry **bin = bucket_of(&queue->hashed.tables[kind], key);
    while (*bin != NULL && !envelopes_fit((*bin)->envelope, key))
        bin = &links_of(queue, *bin, kind)->next_bin;
    return bin;
}

/* A bin is a ring. Only its oldest entry has a `next_bin` that counts. */
static inline void enter(struct match_queue *queue, struct match_entry *entry, int kind)
{
    struct match_entry **const bin = bin_of(queue, entry->envelope, kind);
    if (*bin == NULL) {
        *links_of(queue, entry, kind) = (struct bin_links){NULL, entry, entry};
        *bin = entry;
        queue->hashed.tables[kind].bins++;
        return;
    }
    struct bin_links *const oldest = links_of(queue, *bin, kind);
    *links_of(queue, entry, kind) = (struct bin_links){NULL, oldest->earlier, *bin};
    links_of(queue, oldest->earlier, kind)->later = entry;
    oldest->earlier = entry;
}

static inline void leave(struct match_queue *queue, struct match_entry *entry, int kind)
{
    struct match_entry **const bin = bin_of(queue, entry->envelope, kind);
    const struct bin_links own = *links_of(queue, entry, kind);
    if (own.later == entry) {
        *bin = own.next_bin;
        queue->hashed.tables[kind].bins--;
        return;
    }
    links_of(queue, own.earlier, kind)->later = own.later;
    links_of(queue, own.later, kind)->earlier = own.earlier;
    if (*bin == entry) {
        links_of(queue, own.later, kind)->next_bin = own.next_bin;
        *bin = own.later;
    }
}

static void drop_tables(struct match_queue *queue)
{
    for (int kind = 0; kind < PATTERN_KINDS; kind++) {
        free(queue->hashed.tables[kind].buckets);
        queue->hashed.tables[kind] = (struct bin_table){0};
    }
    queue->hashed.kinds = 0;
}

/* With room for every entry of the queue to have a bin of its own, twice over. */
static bool build_table(struct match_queue *queue, int kind)
{
    struct bin_table *const table = &queue->hashed.tables[kind];
    free(table->buckets);
    *table = (struct bin_table){.bits = MIN_BITS};
    while ((INT64_C(1) << table->bits) < INT64_C(2) * BUCKETS_PER_BIN * queue->count)
        table->bits++;
    table->buckets = calloc((size_t)1 << table->bits, sizeof(struct match_entry *));
    if (table->buckets == NULL) {
        drop_tables(queue);
        return false;
    }
    queue->hashed.kinds |= 1U << kind;
    for (struct match_entry *entry = queue->first; entry != NULL; entry = entry->later) {
        if (!queue->of_receives || kind_of(entry->envelope) == kind)
            enter(queue, entry, kind);
    }
    return true;
}

static inline unsigned tables_of(const struct match_queue *queue, const struct match_entry *entry)
{
    return queue->of_receives ? 1U << kind_of(entry->envelope) : queue->hashed.kinds;
}

static __attribute__((noinline)) void add_to_tables(struct match_queue *queue,
                                                    struct match_entry *entry)
{
    for (unsigned kinds = tables_of(queue, entry); kinds != 0; kinds &= kinds - 1) {
        const int kind = __builtin_ctz(kinds);
        const struct bin_table *const table = &queue->hashed.tables[kind];
        if ((int64_t)table->bins * BUCKETS_PER_BIN < (INT64_C(1) << table->bits) - 1)
            enter(queue, entry, kind);
        else if (!build_table(queue, kind))
            return;
    }
}

static bool add(struct match_queue *queue, struct match_entry *entry)
{
    entry->number = queue->hashed.next_number++;
    list_add(queue, entry);
    if (queue->hashed.kinds != 0)
        add_to_tables(queue, entry);
    return true;
}

static inline struct match_entry *find_receive(struct match_queue *queue, struct envelope message)
{
    if (queue->hashed.kinds == 0) {
        for (const struct match_entry *entry = queue->first; entry != NULL; entry = entry->later) {
            if ((queue->hashed.kinds & tables_of(queue, entry)) == 0 &&
                !build_table(queue, kind_of(entry->envelope)))
                return list_find(queue, message);
        }
    }
    struct match_entry *oldest = NULL;
    for (unsigned kinds = queue->hashed.kinds; kinds != 0; kinds &= kinds - 1) {
        struct match_entry *const entry = *bin_of(queue, message, __builtin_ctz(kinds));
        if (oldest == NULL || (entry != NULL && entry->number < oldest->number))
            oldest = entry;
    }
    return oldest;
}

static __attribute__((noinline)) struct match_entry *
find_in_tables(struct match_queue *queue, int context, int source, int tag)
{
    const struct envelope envelope = {context, source, tag};
    if (queue->of_receives)
        return find_receive(queue, envelope);
    const int kind = kind_of(envelope);
    return (queue->hashed.kinds & 1U << kind) != 0 || build_table(queue, kind)
               ? *bin_of(queue, envelope, kind)
               : list_find(queue, envelope);
}

static struct match_entry *find(struct match_queue *queue, int context, int source, int tag)
{
    return queue->count <= LONGEST_LIST ? list_find(queue, (struct envelope){context, source, tag})
                                        : find_in_tables(queue, context, source, tag);
}

/* Tables go only well below the length at which they come, so building them costs O(1) an entry. */
static __attribute__((noinline)) void remove_from_tables(struct match_queue *queue,
                                                         struct match_entry *entry)
{
    for (unsigned kinds = tables_of(queue, entry); kinds != 0; kinds &= kinds - 1)
        leave(queue, entry, __builtin_ctz(kinds));
    if (queue->count <= LONGEST_LIST / 3)
        drop_tables(queue);
}

static void remove_entry(struct match_queue *queue, struct match_entry *entry)
{
    list_remove(queue, entry);
    if (queue->hashed.kinds != 0)
        remove_from_tables(queue, entry);
}

const struct match_engine hashed_engine = {
    .name = "hashed", .add = add, .find = find, .remove = remove_entry, .release = drop_tables};
