/* The key `slow`, which plants faults: parts joined by '+', each NODE[:CARD][@PERCENT]. A part
 * keeps that percent of its rate, or half if none is given. */
#ifndef HARNESS_NETWORK_SLOWDOWN_H
#define HARNESS_NETWORK_SLOWDOWN_H

#include "harness/network/network.h"

#include <jansson.h>

bool slowdown_is_valid(const char *text, struct error *error);
/* Gives each node the case's `cards`, and slows down what the case's `slow` names. */
bool slowdown_apply(struct network *network, const json_t *params, struct error *error);

#endif
