/* The match unit: joins messages to receives by MPI's rules. A message goes to the earliest posted
 * receive that fits it, and a receive takes the earliest unexpected message that fits it, so
 * nothing overtakes. The caller owns the entries, which stay in place while they are queued. */
#ifndef KERNELS_MATCHING_MATCH_H
#define KERNELS_MATCHING_MATCH_H

#include "common/simd.h"

#include <stddef.h>
#include <stdint.h>

#define MATCH_ANY (-1) /* as the source or the tag of a receive */

struct envelope {
    int context, source, tag;
};

static inline bool envelopes_fit(struct envelope a, struct envelope b)
{
    return (a.tag == b.tag || (a.tag | b.tag) < 0) &&
           (a.source == b.source || (a.source | b.source) < 0) && a.context == b.context;
}

/* Which of source and tag are wildcards. */
enum { PATTERN_KINDS = 4 };

/* A receive, or an unexpected message. All but the envelope is the engine's. */
struct match_entry {
    struct envelope envelope;
    int place;
    uint64_t number;
    struct match_entry *earlier, *later;
    struct bin_links {
        struct match_entry *next_bin, *earlier, *later;
    } bins[PATTERN_KINDS];
    bool queued; /* kept by a card */
};

struct match_queue {
    bool of_receives;
    int count;
    struct match_entry *first, *last; /* list and hashed */
    union {
        struct {
            uint32_t *bits, *masks;
            struct match_entry **entries;
            int start, end, capacity;
            int (*search)(const uint32_t *bits, const uint32_t *masks, int start, int end,
                          uint32_t key, uint32_t key_mask);
        } packed;
        struct {
            uint64_t next_number;
            unsigned kinds; /* a bit for each table that is in use */
            struct bin_table {
                struct match_entry **buckets;
                int bits, bins;
            } tables[PATTERN_KINDS];
        } hashed;
    };
};

struct match_engine {
    const char *name;
    void (*start)(struct match_queue *queue, enum simd simd); /* optional */
    /* Only `vector` can fail, for lack of memory. */
    bool (*add)(struct match_queue *queue, struct match_entry *entry);
    /* Not an envelope: compilers pass that through the stack, where reading it stalls. */
    struct match_entry *(*find)(struct match_queue *queue, int context, int source, int tag);
    void (*remove)(struct match_queue *queue, struct match_entry *entry);
    void (*release)(struct match_queue *queue);
};

extern const struct match_engine list_engine;
extern const struct match_engine vector_engine;
extern const struct match_engine hashed_engine;

struct matcher {
    const struct match_engine *engine;
    struct match_queue posted, unexpected;
};

static inline void matcher_open(struct matcher *matcher, const struct match_engine *engine,
                                enum simd simd)
{
    *matcher = (struct matcher){engine, .posted = {.of_receives = true}};
    if (engine->start != NULL) {
        engine->start(&matcher->posted, simd);
        engine->start(&matcher->unexpected, simd);
    }
}

static inline void matcher_close(struct matcher *matcher)
{
    matcher->engine->release(&matcher->posted);
    matcher->engine->release(&matcher->unexpected);
}

/* Takes the earliest entry that fits out of one of the matcher's queues. NULL if none does. */
static inline struct match_entry *matcher_take(const struct matcher *matcher,
                                               struct match_queue *queue, struct envelope envelope)
{
    struct match_entry *const entry =
        queue->count > 0
            ? matcher->engine->find(queue, envelope.context, envelope.source, envelope.tag)
            : NULL;
    if (entry != NULL)
        matcher->engine->remove(queue, entry);
    return entry;
}

/* These two set *partner to the entry that matched, or else to NULL and queue theirs. */
static inline bool matcher_post(struct matcher *matcher, struct match_entry *receive,
                                struct match_entry **partner)
{
    *partner = matcher_take(matcher, &matcher->unexpected, receive->envelope);
    return *partner != NULL || matcher->engine->add(&matcher->posted, receive);
}

static inline bool matcher_arrive(struct matcher *matcher, struct match_entry *message,
                                  struct match_entry **partner)
{
    *partner = matcher_take(matcher, &matcher->posted, message->envelope);
    return *partner != NULL || matcher->engine->add(&matcher->unexpected, message);
}

/* The message that such a receive would take, or NULL. */
static inline struct match_entry *matcher_probe(struct matcher *matcher, struct envelope envelope)
{
    return matcher->engine->find(&matcher->unexpected, envelope.context, envelope.source,
                                 envelope.tag);
}

/* Of a receive that is still posted. */
static inline void matcher_cancel(struct matcher *matcher, struct match_entry *receive)
{
    matcher->engine->remove(&matcher->posted, receive);
}

/* Of a message that is still unexpected. */
static inline void matcher_withdraw(struct matcher *matcher, struct match_entry *message)
{
    matcher->engine->remove(&matcher->unexpected, message);
}

#endif
