/* Finds the gateways that lead to a partner, and divides the pairs of ranks among them. */
#ifndef LIBINTERCUBE_GATEWAYS_H
#define LIBINTERCUBE_GATEWAYS_H

#include "libintercube/state.h"

#define MAX_GATEWAYS 1024

/* Lists the gateways that answer now, given the partner's token. False if INTERCUBE_GATEWAYS asks
 * for more. */
bool gateways_find(intercube_partner *partner, const char *token, struct error *error);
/* Returns a socket to rank greeting->to through the pair's gateway, or -1. A gateway that does not
 * answer is dropped from the list, and another is tried. It sets the greeting's piece_power, and
 * its transport unless that is GREETING_CONTROL. */
int gateways_dial(intercube_partner *partner, struct greeting *greeting, double deadline,
                  struct error *error);
/* Chooses the gateway for a pair. `first_rank` belongs to the program whose name sorts first. */
int gateway_of_pair(int first_rank, int second_rank, int gateways);

#endif
