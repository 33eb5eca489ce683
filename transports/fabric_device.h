/* Chooses the network card among libfabric's offers, and gives it the key that two separately
 * launched jobs need. */
#ifndef TRANSPORTS_FABRIC_DEVICE_H
#define TRANSPORTS_FABRIC_DEVICE_H

#include "transports/transport.h"

#include <rdma/fabric.h>

/* True for cards without IPv4 addresses too, unless their kinds of address differ. */
bool fabric_device_shares_subnet(const struct fi_info *one, const struct fi_info *other);
struct card fabric_device_card(const struct fi_info *offer);
/* Chooses among the offers of the first provider. One that uses sockets takes the interface with
 * the socket's own address. Any other takes the fastest card, and among equals one near this
 * process's core. */
struct fi_info *fabric_device_choose(struct fi_info *offers, int socket);
/* The first provider's offer of a card, or NULL. */
struct fi_info *fabric_device_named(struct fi_info *offers, const char *card);
/* Lists the first provider's cards that are up, each once, and returns how many there are. */
int fabric_device_list(struct fi_info *offers, struct card cards[MAX_CARDS]);
/* The Slingshot network (VNI) that the steps of this job share, or -1 if the environment names
 * none. */
int fabric_job_vni(void);
bool fabric_device_set_key(struct fi_info *offer, struct error *error);

#endif
