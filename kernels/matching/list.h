/* A doubly linked list of a queue's entries in order of arrival. The `list` engine is only this,
 * and `hashed` keeps it beside its tables. */
#ifndef KERNELS_MATCHING_LIST_H
#define KERNELS_MATCHING_LIST_H

#include "kernels/matching/match.h"

static inline bool list_add(struct match_queue *queue, struct match_entry *entry)
{
    entry->earlier = queue->last;
    entry->later = NULL;
    *(queue->last != NULL ? &queue->last->later : &queue->first) = entry;
    queue->last = entry;
    queue->count++;
    return true;
}

static inline struct match_entry *list_find(struct match_queue *queue, struct envelope envelope)
{
    struct match_entry *entry = queue->first;
    while (entry != NULL && !envelopes_fit(entry->envelope, envelope))
        entry = entry->later;
    return entry;
}

static inline void list_remove(struct match_queue *queue, struct match_entry *entry)
{
    *(entry->earlier != NULL ? &entry->earlier->later : &queue->first) = entry->later;
    *(entry->later != NULL ? &entry->later->earlier : &queue->last) = entry->earlier;
    queue->count--;
}

#endif
