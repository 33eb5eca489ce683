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

void fabric_describe_rdma(char *text, size_t capacity)
{
    (void)capacity;
    text[0] = '\0';
}

int fabric_list_cards(struct card cards[MAX_CARDS])
{
    (void)cards;
    return 0;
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
