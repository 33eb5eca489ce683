/* Networks by name, with the parts that have failed or are slow. */
#ifndef HARNESS_NETWORK_NAMING_H
#define HARNESS_NETWORK_NAMING_H

#include "harness/network/network.h"

#define MAX_NETWORK_NODES (1 << 17)
#define MAX_NODES_WITH_FAILURES 4096
#define MAX_SWITCH_CABLES (1 << 20)
#define MAX_SWITCH_CABLES_WITH_FAILURES (1 << 16)
#define NETWORK_FORMS                                                                              \
    "crossbar:N, torus:XxYxZ, hypercube:D, threequads:N, fattree:LEAVESxNODESxSPINES or "          \
    "dragonfly:GROUPSxROUTERSxNODES"

/* Both take lower case. Failures are `none`, or parts joined by '+': node5, switch2, or a cable by
 * its ends, as in node0-node1. A node with one port fails with its switch. */
bool network_name_is_valid(const char *name, struct error *error);
bool network_failures_are_valid(const char *failures, struct error *error);

/* `failures` may be NULL. Refuses failures that cut the network in two. With any, call
 * network_find_routes before asking for a route. Release the network either way. */
bool network_open(struct network *network, const char *name, const char *failures, double rate,
                  struct error *error);

/* The key `slow` plants faults: parts joined by '+', each NODE[:CARD][@PERCENT]. A part keeps that
 * percent of its rate, or half if none is given. */
bool slowdown_is_valid(const char *slow, struct error *error);
/* Gives each node that many cards, or one for 0, and slows down what `slow` names. It may be NULL.
 */
bool slowdown_apply(struct network *network, int64_t cards, const char *slow, struct error *error);

/* These move past a word or a number, if the text starts with one. A larger number than any network
 * has reads as one past the largest. */
bool take_word(const char **text, const char *word);
bool take_number(const char **text, int64_t *number);

struct vertex_name {
    char text[24];
};

struct vertex_name network_vertex_name(const struct network *network, int vertex);

#endif
