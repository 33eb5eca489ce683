#include "harness/bounds/injection.h"

#include "common/numbers.h"
#include "harness/network/testbed/testbed.h"

#include <stdlib.h>
#include <string.h>

#define MESSAGE_BYTES MEBI

enum { IN_FLIGHT = 4, INJECTION_TAG = 9000 };

int64_t injection_memory_bytes(const struct context *context)
{
    return context->nodes > 1 ? MESSAGE_BYTES * 2 * IN_FLIGHT : 0;
}

bool injection_prepare(struct injection *injection, const struct context *context,
                       struct error *error)
{
    *injection = (struct injection){.context = context};
    return context->nodes == 1 ||
           pages_map(&injection->buffers, injection_memory_bytes(context), error);
}

static void shift(const struct injection *injection, int64_t messages, int64_t bytes)
{
    const struct group *const group = &injection->context->team->group;
    char *const buffers = injection->buffers.data;
    MPI_Request requests[2 * IN_FLIGHT];
    for (int64_t i = 0; i < 2 * messages; i += 2) {
        group_receive(group, buffers + i * MESSAGE_BYTES, bytes, injection->previous, INJECTION_TAG,
                      &requests[i]);
        group_send(group, buffers + (i + 1) * MESSAGE_BYTES, bytes, injection->next, INJECTION_TAG,
                   &requests[i + 1]);
    }
    group_wait(group, (int)(2 * messages), requests);
}

static bool run_rate(void *state, int64_t iterations, struct error *error)
{
    const struct injection *const injection = state;
    (void)error;
    for (int64_t i = 0; injection->place < injection->senders && i < iterations; i++)
        shift(injection, IN_FLIGHT, MESSAGE_BYTES);
    return true;
}

static bool run_latency(void *state, int64_t iterations, struct error *error)
{
    const struct injection *const injection = state;
    (void)error;
    for (int64_t i = 0; injection->place == 0 && i < iterations; i++)
        shift(injection, 1, 8);
    return true;
}

static void find_counterparts(struct injection *injection)
{
    const struct context *const context = injection->context;
    const int ranks = team_size(context->team);
    int *const node_of = allocate(ranks, sizeof *node_of);
    int *const seen = allocate(context->nodes, sizeof *seen);
    team_gather(context->team, &context->node, sizeof *node_of, node_of);
    for (int rank = 0; rank < team_member(context->team); rank++)
        injection->place += node_of[rank] == context->node;
    for (int rank = 0; rank < ranks; rank++) {
        if (seen[node_of[rank]]++ != injection->place)
            continue;
        if (node_of[rank] == (context->node + 1) % context->nodes)
            injection->next = rank;
        if ((node_of[rank] + 1) % context->nodes == context->node)
            injection->previous = rank;
    }
    injection->senders = (int)-team_max(context->team, -context->members_on_node);
    free(node_of);
    free(seen);
}

void injection_connect(struct injection *injection, struct operations *operations)
{
    if (injection->context->nodes == 1)
        return;
    memset(injection->buffers.data, 1, (size_t)injection->buffers.bytes);
    find_counterparts(injection);
    injection->rate_probe = operations_add_probe(
        operations, (struct operation){.name = "injection",
                                       .state = injection,
                                       .run = run_rate,
                                       .min_sample_seconds = testbed_sample_seconds(
                                           injection->context->params->link_rate)});
    injection->latency_probe = operations_add_probe(
        operations, (struct operation){.name = "latency", .state = injection, .run = run_latency});
}

double injection_rate(const struct injection *injection, const struct timings *timings)
{
    return (double)(MESSAGE_BYTES * IN_FLIGHT * injection->senders) /
           timings->probes[injection->rate_probe];
}

double injection_latency(const struct injection *injection, const struct timings *timings)
{
    return timings->probes[injection->latency_probe];
}

void injection_release(struct injection *injection)
{
    pages_unmap(&injection->buffers);
}
