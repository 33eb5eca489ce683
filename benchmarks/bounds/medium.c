#include "benchmarks/bounds/medium.h"

#include "benchmarks/coupling.h"
#include "harness/network/testbed/testbed.h"
#include "transports/endpoint_address.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

bool medium_can_share_memory(const struct context *context)
{
    struct endpoint_address own = {0};
    endpoint_address_locate(&own);
    const double place = (double)(text_hash(own.place, 0) >> 12);
    double extremes[2] = {place, -place};
    team_reduce(context->team, extremes, 2, MPI_MAX);
    return context->nodes == 1 || extremes[0] == -extremes[1];
}

static const char *choose_method(void *state, int candidate)
{
    struct medium *const it = state;
    it->method = candidate;
    return bare_memory_choose(&it->memory, candidate);
}

static void use_chosen_method(void *state)
{
    struct medium *const it = state;
    bare_memory_choose(&it->memory, it->method);
}

static void use_usual_ring(void *state)
{
    bare_memory_choose(&((struct medium *)state)->memory, BARE_USUAL_RING);
}

static bool run_exchange(void *state, int64_t iterations, struct error *error)
{
    struct medium *const it = state;
    return !it->takes_part || bare_memory_run(&it->memory, &it->like, iterations, error);
}

static bool run_hand_off(void *state, int64_t iterations, struct error *error)
{
    struct medium *const it = state;
    const int64_t bytes = it->like.bytes <= BARE_LINE_BYTES ? it->like.bytes : 0;
    return !it->takes_part || bare_memory_hand_off(&it->memory, bytes, iterations, error);
}

static const char *choose_mode(void *state, int candidate)
{
    static const char *const NAMES[] = {"spin", "sleep", "spin, corked", "sleep, corked"};
    ((struct medium *)state)->socket.mode = (enum socket_mode)candidate;
    return NAMES[candidate];
}

static bool run_socket(void *state, int64_t iterations, struct error *error)
{
    const struct medium *const it = state;
    return !it->takes_part || bare_socket_run(&it->socket, it->like.bytes, iterations, error);
}

static bool run_socket_byte(void *state, int64_t iterations, struct error *error)
{
    const struct medium *const it = state;
    return !it->takes_part || bare_socket_run(&it->socket, 1, iterations, error);
}

static const char *choose_polling(void *state, int candidate)
{
    const struct medium *const it = state;
    if (it->mailbox != NULL)
        it->mailbox->spaces_polls = candidate == 0;
    return candidate == 0 ? "spaced polls" : "spin";
}

static bool run_fabric(void *state, int64_t iterations, struct error *error)
{
    const struct medium *const it = state;
    return !it->takes_part ||
           bare_fabric_run(it->mailbox, &it->like, (int)it->like.bytes, iterations, error);
}

static bool run_fabric_byte(void *state, int64_t iterations, struct error *error)
{
    const struct medium *const it = state;
    return !it->takes_part || bare_fabric_run(it->mailbox, &it->like, 1, iterations, error);
}

static bool open_mailbox(struct medium *it, struct error *error)
{
    const char *const colon = strchr(it->fabric, ':');
    it->pair = (struct group){.rank = !it->like.leads,
                              .size = 2,
                              .oversubscribed = it->like.waiter.backoff.oversubscribed};
    const struct mailbox_settings settings = {.group = &it->pair,
                                              .slots = BARE_FABRIC_SLOTS,
                                              .memory = it->like.out,
                                              .memory_bytes =
                                                  2 * coupling_buffer_bytes(it->context),
                                              .deadline = it->like.waiter.deadline,
                                              .socket = &it->socket.socket};
    it->mailbox = fabric_mailbox_open(&settings, colon != NULL ? colon + 1 : NULL, error);
    return it->mailbox != NULL;
}

static void add_probes(struct medium *it, struct operations *operations)
{
    const bool streams = it->like.pattern == PATTERN_STREAM;
    const int messages = streams ? 1 : 2;
    const struct operation exchange = {.name = "exchange",
                                       .state = it,
                                       .candidates = bare_memory_methods(it->like.bytes),
                                       .choose = choose_method,
                                       .reset = use_chosen_method,
                                       .run = run_exchange,
                                       .operations_per_iteration = messages};
    const struct operation hand_off = {
        .name = "hand_off", .state = it, .run = run_hand_off, .operations_per_iteration = 2};
    const struct operation socket = {.name = "socket",
                                     .state = it,
                                     .candidates = streams ? 4 : 2,
                                     .choose = choose_mode,
                                     .run = run_socket,
                                     .operations_per_iteration = messages};
    const struct operation one_byte = {.name = "socket_one_byte",
                                       .state = it,
                                       .run = run_socket_byte,
                                       .operations_per_iteration = messages};
    const struct operation fabric = {.name = "fabric",
                                     .state = it,
                                     .candidates = 2,
                                     .choose = choose_polling,
                                     .run = run_fabric,
                                     .operations_per_iteration = messages};
    const struct operation fabric_byte = {.name = "fabric_one_byte",
                                          .state = it,
                                          .run = run_fabric_byte,
                                          .operations_per_iteration = messages};
    struct operation whole = it->fabric != NULL ? fabric : it->shared_memory ? exchange : socket;
    whole.min_sample_seconds = testbed_sample_seconds(it->context->params->link_rate);
    it->whole_probe = operations_add_probe(operations, whole);
    it->latency_probe = operations_add_probe(operations, it->fabric != NULL  ? fabric_byte
                                                         : it->shared_memory ? hand_off
                                                                             : one_byte);
    /* Which method is fastest changes with the distance between the cores, and a hypervisor may
     * move them after the choice. So a ring that does well at any distance takes turns too. */
    it->has_ring_probe =
        it->fabric == NULL && it->shared_memory && exchange.candidates > BARE_USUAL_RING;
    if (it->has_ring_probe)
        it->ring_probe = operations_add_probe(
            operations, (struct operation){.name = "ring",
                                           .state = it,
                                           .reset = use_usual_ring,
                                           .run = run_exchange,
                                           .operations_per_iteration = messages});
}

bool medium_connect(struct medium *medium, struct operations *operations, struct error *error)
{
    struct team *const team = medium->context->team;
    medium->socket = (struct bare_socket){.like = &medium->like};
    coupling_socket(team, medium->first_job, medium->takes_part ? team->group.size : 0,
                    medium->fabric != NULL  ? medium->fabric
                    : medium->shared_memory ? "shm"
                                            : "tcp",
                    &medium->socket.socket, error);
    add_probes(medium, operations);
    medium->is_open = medium->socket.socket >= 0;
    if (!medium->is_open)
        return !medium->takes_part;
    if (medium->fabric != NULL)
        return open_mailbox(medium, error);
    if (medium->shared_memory)
        return bare_memory_open(&medium->memory, medium->socket.socket, medium->like.leads,
                                coupling_buffer_bytes(medium->context), medium->like.waiter, error);
    socket_tune(medium->socket.socket);
    return true;
}

static struct work memory_work(const struct medium *medium, double seconds, double hand_off)
{
    const struct traffic *const like = &medium->like;
    const bool streams = like->pattern == PATTERN_STREAM;
    if (!streams && like->bytes <= BARE_LINE_BYTES && like->data != DATA_COLD)
        seconds = fmin(seconds, hand_off);
    const bool in_cache =
        like->data != DATA_COLD &&
        (double)like->bytes * medium->context->members_on_node <= medium->context->cache_on_node;
    const bool by_latency = !streams && hand_off >= seconds / 2;
    return (struct work){.unit = "B/s",
                         .min_seconds = seconds,
                         .limit = by_latency ? LIMIT_LATENCY
                                  : in_cache ? LIMIT_CACHE
                                             : LIMIT_MEMORY,
                         .definition = "v2",
                         .source = PEAK_MEASURED};
}

struct work medium_work(const struct medium *medium, const struct timings *timings)
{
    const double seconds = timings->probes[medium->whole_probe];
    const double latency = timings->probes[medium->latency_probe];
    if (medium->shared_memory && medium->fabric == NULL)
        return memory_work(
            medium,
            medium->has_ring_probe ? fmin(seconds, timings->probes[medium->ring_probe]) : seconds,
            latency);
    return (struct work){
        .unit = "B/s",
        .min_seconds = seconds,
        .limit = latency >= seconds / 2 ? LIMIT_LATENCY : LIMIT_NETWORK,
        .source = PEAK_MEASURED,
        .definition =
            medium->fabric == NULL && medium->like.pattern == PATTERN_STREAM ? "v2" : NULL};
}

struct work medium_port_work(enum pattern pattern, double bytes, double port_rate,
                             double small_seconds)
{
    const double on_wire = bytes / port_rate;
    const bool by_latency = small_seconds >= on_wire;
    return (struct work){.amount = bytes,
                         .unit = "B/s",
                         .min_seconds = pattern == PATTERN_STREAM ? fmax(small_seconds, on_wire)
                                                                  : small_seconds + on_wire,
                         .limit = by_latency ? LIMIT_LATENCY : LIMIT_NETWORK,
                         .source = by_latency ? PEAK_SELF : PEAK_STATED};
}

void medium_release(struct medium *medium)
{
    bare_memory_close(&medium->memory);
    if (medium->mailbox != NULL)
        medium->mailbox->close(medium->mailbox);
    if (medium->is_open)
        close(medium->socket.socket);
}
