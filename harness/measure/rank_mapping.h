/* Works out which members of a team share a host, a node or their processors. */
#ifndef HARNESS_MEASURE_RANK_MAPPING_H
#define HARNESS_MEASURE_RANK_MAPPING_H

#include <stdint.h>

/* What every member learns of every other. It is small, and is dropped once the ranks are bound. */
struct member {
    uint64_t host;    /* equal under one kernel */
    uint64_t node;    /* equal where MPI says that two ranks share memory */
    uint64_t allowed; /* equal where two ranks may use the same processors */
    double clock;
};

/* One member's place. Hosts and nodes are numbered from 0 in the order of their first members. */
struct rank_mapping {
    int host, hosts, members_on_host, place_on_host;
    int node, nodes, members_on_node;

    /* Members of a host with the same allowed processors share them out in order, whichever job
     * they belong to. A member that its launcher confined keeps to its own. */
    int sharers, place_among_sharers;
};

struct rank_mapping rank_mapping_of(const struct member *members, int count, int member);

#endif
