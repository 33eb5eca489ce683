#include "harness/measure/rank_mapping.h"

#include "common/memory.h"

#include <stdlib.h>

struct keyed {
    uint64_t key;
    int member;
};

static int by_key_then_member(const void *left, const void *right)
{
    const struct keyed *const a = left;
    const struct keyed *const b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->member - b->member;
}

/* Returns the number of distinct hosts or nodes, and sets *own to the number of the member's. */
static int count_distinct(const struct member *members, int count, int member, bool of_nodes,
                          int *own)
{
    struct keyed *const sorted = allocate(count, sizeof *sorted);
    int first = member;
    for (int i = count - 1; i >= 0; i--) {
        sorted[i] = (struct keyed){of_nodes ? members[i].node : members[i].host, i};
        first =
            sorted[i].key == (of_nodes ? members[member].node : members[member].host) ? i : first;
    }
    qsort(sorted, (size_t)count, sizeof *sorted, by_key_then_member);
    int distinct = 0;
    *own = 0;
    for (int i = 0; i < count; i++) {
        const bool is_new = i == 0 || sorted[i].key != sorted[i - 1].key;
        distinct += is_new;
        *own += is_new && sorted[i].member < first;
    }
    free(sorted);
    return distinct;
}

struct rank_mapping rank_mapping_of(const struct member *members, int count, int member)
{
    const struct member *const own = &members[member];
    struct rank_mapping mapping = {0};
    mapping.hosts = count_distinct(members, count, member, false, &mapping.host);
    mapping.nodes = count_distinct(members, count, member, true, &mapping.node);
    for (int i = 0; i < count; i++) {
        const bool same_host = members[i].host == own->host;
        const bool shares = same_host && members[i].allowed == own->allowed;
        mapping.members_on_node += members[i].node == own->node;
        mapping.members_on_host += same_host;
        mapping.place_on_host += same_host && i < member;
        mapping.sharers += shares;
        mapping.place_among_sharers += shares && i < member;
    }
    return mapping;
}
