#include "benchmarks/coupling.h"

#include "benchmarks/findings.h"
#include "benchmarks/messages.h"
#include "common/numbers.h"
#include "kernels/traffic/bare_socket.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool coupling_is_pingpong(const struct params *params)
{
    return param_is(params, "pattern", "pingpong");
}

bool coupling_leaves_traces(const char *transport)
{
    return strncmp(transport, "fabric", strlen("fabric")) == 0 || strcmp(transport, "ports") == 0;
}

/* Only intercube has this key. */
static int in_flight_of(const struct context *context)
{
    return param_exists(context->params, "in_flight")
               ? (int)param_integer(context->params, "in_flight")
               : 0;
}

/* Messages that are in flight together need separate buffers, which a pool gives them. */
static int64_t pool_bytes(const struct context *context)
{
    const int64_t stride = cold_stride(param_integer(context->params, "bytes"));
    return larger(cold_pool_bytes(context),
                  in_flight_of(context) > 1 ? in_flight_of(context) * stride : 0);
}

int64_t coupling_buffer_bytes(const struct context *context)
{
    const int64_t message_bytes = larger(param_integer(context->params, "bytes"), BARE_READ_BYTES);
    return round_up(cold_buffer_bytes(pool_bytes(context), message_bytes), 4 * KIBI);
}

double coupling_memory_bytes(const struct context *context)
{
    return 2 * (double)coupling_buffer_bytes(context);
}

bool coupling_prepare(const struct context *context, struct coupling_buffers *buffers,
                      struct traffic *traffic, struct error *error)
{
    const int64_t bytes = coupling_buffer_bytes(context);
    if (!pages_map(&buffers->pages, 2 * bytes, error))
        return false;
    memset(buffers->pages.data, 1, (size_t)(2 * bytes));
    buffers->pool.bytes = pool_bytes(context);
    *traffic = (struct traffic){.pattern = param_is(context->params, "pattern", "stream")
                                               ? PATTERN_STREAM
                                               : PATTERN_PINGPONG,
                                .bytes = param_integer(context->params, "bytes"),
                                .in_flight = in_flight_of(context),
                                .data = data_state_of(context->params),
                                .pool = &buffers->pool,
                                .out = buffers->pages.data,
                                .in = (unsigned char *)buffers->pages.data + bytes,
                                .waiter = team_waiter(context->team)};
    return true;
}

static void reset_traffic(void *state)
{
    struct traffic *const traffic = state;
    if (traffic->link != NULL || traffic->partner != NULL)
        traffic_reset(traffic);
}

static bool run_traffic(void *state, int64_t iterations, struct error *error)
{
    struct traffic *const traffic = state;
    return (traffic->link == NULL && traffic->partner == NULL) ||
           traffic_run(traffic, iterations, error);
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

bool coupling_socket(struct team *team, int first, int pairs, const char *transport, int *socket,
                     struct error *error)
{
    struct rendezvous rendezvous = team_rendezvous(team, first);
    char *const path = text_format("%s-%d", rendezvous.path, team->group.rank);
    free((char *)rendezvous.path);
    rendezvous.path = path;
    rendezvous.host = NULL; /* this rank's own host, as libintercube names it */
    const bool takes_part =
        (team->job == first || team->job == first + 1) && team->group.rank < pairs;
    *socket = takes_part ? rendezvous_socket(&rendezvous, transport, error) : -1;
    free(path);
    return !takes_part || *socket >= 0;
}

bool coupling_link(struct team *team, int first, int pairs, const char *transport,
                   struct link **link, struct error *error)
{
    struct link_options options = {.creates = team->job == first, .deadline = team->deadline};
    if (!coupling_socket(team, first, pairs, transport, &options.socket, error))
        return false;
    *link = options.socket >= 0 ? link_open(transport, options, error) : NULL;
    return options.socket < 0 || *link != NULL;
}

bool coupling_join(const struct context *context, const char *name, const char *partner,
                   const char *run, const char *transport, struct traffic *traffic,
                   struct error *error)
{
    const struct team *const team = context->team;
    const intercube_options options = {.folder = team->folder,
                                       .run = run,
                                       .transport = transport,
                                       .timeout_seconds = context->params->deadline};
    traffic->rank = team->group.rank;
    return (intercube_join(name, team->group.comm, &options, &traffic->program) == INTERCUBE_OK &&
            intercube_connect(traffic->program, partner, &traffic->partner) == INTERCUBE_OK) ||
           FAIL(error, "%s", intercube_error(traffic->program));
}

struct description {
    char provider[96], device[96];
    struct port port;
};

static void describe(const struct link *link, struct description *it)
{
    snprintf(it->provider, sizeof it->provider, "%s", link->provider);
    socket_port(link->socket, &it->port);
    if (link->transport != &tcp_transport) /* its socket carries no payload */
        it->port.bytes_per_second = link->port_rate;
    snprintf(it->device, sizeof it->device, "%s",
             link->transport == &tcp_transport ? it->port.device
             : link->device != NULL            ? link->device
                                               : "");
}

struct port coupling_describe(struct team *team, const struct link *link, const char *name,
                              struct findings *findings)
{
    struct description own;
    struct description *const all = allocate(team_size(team), sizeof own);
    memset(&own, 0, sizeof own);
    if (link != NULL)
        describe(link, &own);
    /* A veth pair states a rate that has nothing to do with its shaper. */
    if (team->testbed != NULL)
        own.port = (struct port){0};
    team_gather(team, &own, sizeof own, all);
    for (int member = team_size(team) - 1; member >= 0; member--)
        own = all[member].provider[0] != '\0' ? all[member] : own;
    free(all);
    const double rate = own.port.bytes_per_second;
    detail_set(findings, name,
               json_pack("{s:o, s:o, s:o}", "provider", text_json(own.provider), "device",
                         text_json(own.device[0] != '\0' ? own.device : NULL), "port_rate",
                         rate > 0 ? json_real(rate) : json_null()));
    if (rate > 0 && own.port.fastest_bytes_per_second > rate)
        findings_warn(findings, WARNING_PORT,
                      "it used %s at %g Gbit/s, while %s at %g Gbit/s sat unused", own.device,
                      rate * 8e-9, own.port.fastest, own.port.fastest_bytes_per_second * 8e-9);
    return own.port;
}

bool coupling_verify(struct team *team, int64_t wrong, struct findings *findings,
                     struct error *error)
{
    return verify_count(team, wrong, "wrong_messages", "messages arrived changed or out of order",
                        findings, error);
}
