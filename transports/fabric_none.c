/* Stands in for the other fabric files where libfabric's headers are missing. */
#include "transports/mailbox.h"
#include "transports/transport.h"

#include <stddef.h>
#include <unistd.h>

static bool fabric_works(const char *provider, struct error *error)
{
    (void)provider;
    return FAIL(error, "this build has no libfabric: install libfabric-dev, and build again");
}

static struct link *fabric_open(const struct link_options *options, struct error *error)
{
    close(options->socket);
    fabric_works(options->provider, error);
    return NULL;
}

bool fabric_try(const char *provider, struct card *card, struct error *error)
{
    (void)card;
    return fabric_works(provider, error);
}

bool fabric_describe_rdma(char *text, size_t capacity, struct error *error)
{
    (void)text, (void)capacity;
    return fabric_works(NULL, error);
}

bool fabric_list_cards(struct card cards[MAX_CARDS], int *count, struct error *error)
{
    (void)cards, (void)count;
    return fabric_works(NULL, error);
}

bool fabric_mailbox_holds(const char *provider, int entries, struct error *error)
{
    (void)entries;
    return fabric_works(provider, error);
}

struct mailbox *fabric_mailbox_open(const struct mailbox_settings *settings, const char *provider,
                                    struct error *error)
{
    (void)settings;
    fabric_works(provider, error);
    return NULL;
}

const struct transport fabric_transport = {
    .name = "fabric", .works = fabric_works, .open = fabric_open};
