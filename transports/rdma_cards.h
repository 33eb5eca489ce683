/* This host's RDMA cards as the kernel shows them, whatever libfabric can do with them. */
#ifndef TRANSPORTS_RDMA_CARDS_H
#define TRANSPORTS_RDMA_CARDS_H

#include "transports/transport.h"

/* Lists the cards that have a port up, and returns how many there are. */
int rdma_cards_up(struct card cards[MAX_CARDS]);
int rdma_cards_down(struct card cards[MAX_CARDS]); /* the others */
/* Whether some cards are up, and all of those are the kernel's Soft-RoCE. */
bool rdma_cards_are_soft(void);

#endif
