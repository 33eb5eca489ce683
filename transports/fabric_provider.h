/* Decides which of libfabric's providers may be tried, and in what order. */
#ifndef TRANSPORTS_FABRIC_PROVIDER_H
#define TRANSPORTS_FABRIC_PROVIDER_H

#include <rdma/fabric.h>
#include <stdbool.h>

#define MAX_PROVIDERS 16

/* The first offer of each provider. */
struct providers {
    struct fi_info *offers[MAX_PROVIDERS];
    int count;
};

/* Looks at the lowest layer of a name such as "verbs;ofi_rxm". */
bool fabric_provider_is(const struct fi_info *offer, const char *name);
bool fabric_provider_is_same(const struct fi_info *one, const struct fi_info *other);
/* Whether the provider has the card move the data. That rules out the kernel's sockets, and psm3
 * and ofi_rxd, which copy it through the card's datagrams. */
bool fabric_provider_is_rdma(const struct fi_info *offer);
/* Those with RDMA come first. On a host with an RDMA card, up or down, any other must be asked for
 * by `named`, which may be NULL. */
struct providers fabric_providers_to_try(struct fi_info *offers, const char *named, bool has_card);

#endif
