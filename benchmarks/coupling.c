#include "benchmarks/coupling.h"

#include "common/numbers.h"
#include "harness/text.h"
#include "kernels/intercube/bare.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double coupling_size(const json_t *params)
{
    return (double)param_integer(params, "bytes");
}

static int64_t buffer_bytes(const struct context *context)
{
    return round_up(larger(param_integer(context->params, "bytes"), BARE_READ_BYTES), 4 * KIBI);
}

double coupling_memory_bytes(const struct context *context)
{
    return 2 * (double)buffer_bytes(context);
}

bool coupling_prepare(const struct context *context, struct pages *buffers, struct traffic *traffic,
                      struct error *error)
{
    if (!pages_map(buffers, 2 * buffer_bytes(context), error))
        return false;
    memset(buffers->data, 1, (size_t)(2 * buffer_bytes(context)));
    *traffic = (struct traffic){.pattern = param_is(context->params, "pattern", "stream")
                                               ? PATTERN_STREAM
                                               : PATTERN_PINGPONG,
                                .bytes = param_integer(context->params, "bytes"),
                                .out = buffers->data,
                                .in = (unsigned char *)buffers->data + buffer_bytes(context),
                                .waiter = team_waiter(context->team)};
    return true;
}

static void reset_traffic(void *state)
{
    struct traffic *const traffic = state;
    if (traffic->link != NULL)
        traffic_reset(traffic);
}

static bool run_traffic(void *state, int64_t iterations, struct error *error)
{
    struct traffic *const traffic = state;
    return traffic->link == NULL || traffic_run(traffic, iterations, error);
}

struct operation traffic_operation(const char *name, struct traffic *traffic)
{
    return (struct operation){.name = name,
                              .state = traffic,
                              .reset = reset_traffic,
                              .run = run_traffic,
                              .operations_per_iteration =
                                  traffic->pattern == PATTERN_PINGPONG ? 2 : 1};
}

bool coupling_link(struct team *team, int first, const char *transport, struct link **link,
                   struct error *error)
{
    const struct rendezvous rendezvous = team_rendezvous(team, first);
    const bool takes_part = team->job == first || team->job == first + 1;
    *link = takes_part ? rendezvous_link(&rendezvous, transport_named(transport), error) : NULL;
    free((char *)rendezvous.path);
    return !takes_part || *link != NULL;
}

void coupling_describe(struct team *team, const struct link *link, const char *name,
                       struct findings *findings)
{
    if (json_object_get(findings->details, name) != NULL)
        return;
    struct description {
        char provider[32];
        struct port port;
    } own, all[MOST_JOBS];
    memset(&own, 0, sizeof own);
    if (link != NULL) {
        snprintf(own.provider, sizeof own.provider, "%s", link->transport->name);
        socket_port(link->socket, &own.port);
    }
    team_gather(team, &own, sizeof own, all);
    const struct description *found = all;
    while (found->provider[0] == '\0' && found + 1 < all + team->jobs)
        found++;
    const double rate = found->port.bytes_per_second;
    json_object_set_new(
        findings->details, name,
        json_pack("{s:s, s:o, s:o}", "provider", found->provider, "device",
                  found->port.device[0] ? text_json(found->port.device) : json_null(), "port_rate",
                  rate > 0 ? json_real(rate) : json_null()));
}

bool coupling_verify(struct team *team, int64_t wrong, struct findings *findings,
                     struct error *error)
{
    const double total = team_sum(team, (double)wrong);
    json_object_set_new(findings->checks, "wrong_messages", json_integer((json_int_t)total));
    return total == 0 || FAIL(error, "%.0f messages arrived changed or out of order", total);
}
