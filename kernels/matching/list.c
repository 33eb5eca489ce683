/* The reference: one entry after another. */
#include "kernels/matching/list.h"

static struct match_entry *find(struct match_queue *queue, int context, int source, int tag)
{
    return list_find(queue, (struct envelope){context, source, tag});
}

static void release(struct match_queue *queue)
{
    (void)queue;
}

const struct match_engine list_engine = {
    .name = "list", .add = list_add, .find = find, .remove = list_remove, .release = release};
