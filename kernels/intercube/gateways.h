/* A program's side of the gateways to a partner: finding them, and sharing the pairs among them. */
#ifndef KERNELS_INTERCUBE_GATEWAYS_H
#define KERNELS_INTERCUBE_GATEWAYS_H

#include "kernels/intercube/state.h"

#define MAX_GATEWAYS 1024

/* Lists the gateways that answer now, given the partner's token. False if INTERCUBE_GATEWAYS asks
 * for more. */
bool gateways_find(intercube_partner *partner, const char *token, struct error *error);
/* A socket to rank greeting->to through the pair's gateway, or -1. A gateway that does not answer
 * is struck off, and the pair gets another. Fills in the greeting's transport, unless that is
 * MEETING, and its piece. */
int gateways_dial(intercube_partner *partner, struct greeting *greeting, double deadline,
                  struct error *error);
/* The gateway for these ranks of the program with the earlier name and of the other. */
int gateway_of_pair(int first_rank, int second_rank, int gateways);

#endif
