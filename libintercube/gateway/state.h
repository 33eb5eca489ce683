/* The gateway's internal state. admission.c creates pairs, and gateway.c moves their traffic. */
#ifndef LIBINTERCUBE_GATEWAY_STATE_H
#define LIBINTERCUBE_GATEWAY_STATE_H

#include "libintercube/gateway/pair.h"
#include "libintercube/gateway/settings.h"
#include "transports/listener.h"
#include "transports/rendezvous_file.h"

struct side {
    struct gateway *gateway;
    struct side *other;
    struct gateway_side settings;
    struct listener listener;
    struct endpoint_address endpoint;
    char file_name[3 * NAME_BYTES];
    int file;
    struct directory registered; /* the program's ranks, once its file has been read */
};

struct gateway {
    struct gateway_settings settings;
    char prefix[PATH_MAX];
    struct side sides[2];
    struct shared_endpoint *endpoints;
    struct pair *pairs;
    int pair_count, max_pairs;
    struct gateway_totals totals;
    int64_t handled_bytes; /* taken in and given out */
};

/* `side->gateway`, `other` and `settings` are set, and `file` is negative. */
bool side_open(struct side *side, const char *id, struct error *error);
void side_close(struct side *side);
void gateway_report(const struct gateway *gateway, const struct greeting *greeting,
                    const struct error *error);

#endif
