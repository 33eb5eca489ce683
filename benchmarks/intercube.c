/* Two jobs, started by two launcher commands, exchange messages. The peak is the bare medium. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/coupling.h"
#include "kernels/intercube/bare.h"
#include "transports/window.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct parameter PARAMETERS[] = {
    {"transport", KIND_CHOICE, ROLE_WORK, .choices = (const char *const[]){"shm", "tcp", NULL},
     .help = "what joins the two jobs"},
    {"pattern", KIND_CHOICE, ROLE_WORK,
     .choices = (const char *const[]){"pingpong", "stream", NULL},
     .help = "one message at a time, or many in one direction"},
    {"bytes", KIND_BYTES, ROLE_SIZE, "8", .least = 1, .most = MOST_MESSAGE_BYTES,
     .help = "payload of one message"},
    {.name = NULL},
};

struct intercube {
    const struct context *context;
    struct pages buffers;
    struct traffic traffic;
    struct bare bare;
    int whole_probe;   /* a copy, or a bare socket, with this size of message */
    int latency_probe; /* a cache line, or a bare socket, with next to nothing */
};

static bool over_shm(const json_t *params)
{
    return param_is(params, "transport", "shm");
}

static bool shares_memory_with_previous(const json_t *params, int job)
{
    (void)job;
    return over_shm(params);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct intercube *const it = state;
    it->context = context;
    return coupling_prepare(context, &it->buffers, &it->traffic, error);
}

static const char *choose_lines(void *state, int candidate)
{
    ((struct bare *)state)->two_lines = candidate == 1;
    return candidate == 1 ? "two lines" : "one line";
}

static bool run_hand_off(void *state, int64_t iterations, struct error *error)
{
    return bare_hand_off(state, iterations, error);
}

static bool run_copy(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    bare_copy(state, iterations);
    return true;
}

static const char *choose_manner(void *state, int candidate)
{
    static const char *const NAMES[] = {"spin", "sleep", "spin, Nagle", "sleep, Nagle"};
    ((struct bare *)state)->manner = (enum socket_manner)candidate;
    return NAMES[candidate];
}

static bool run_socket(void *state, int64_t iterations, struct error *error)
{
    const struct bare *const bare = state;
    return bare_socket_run(bare, bare->like->pattern, bare->like->bytes, iterations, error);
}

static bool run_socket_byte(void *state, int64_t iterations, struct error *error)
{
    const struct bare *const bare = state;
    return bare_socket_run(bare, bare->like->pattern, 1, iterations, error);
}

static void add_probes(struct intercube *it, struct operations *operations)
{
    const int messages = operations->subject.operations_per_iteration;
    void *const bare = &it->bare;
    struct operation whole = {"copy", bare, .run = run_copy};
    struct operation latency = {"hand_off", bare, 2, choose_lines, NULL, run_hand_off, 2};
    if (!over_shm(it->context->params)) {
        const int manners = it->traffic.pattern == PATTERN_STREAM ? 4 : 2;
        whole =
            (struct operation){"socket", bare, manners, choose_manner, NULL, run_socket, messages};
        latency =
            (struct operation){"socket_one_byte", bare, 0, NULL, NULL, run_socket_byte, messages};
    }
    it->whole_probe = operations_add_probe(operations, whole);
    it->latency_probe = operations_add_probe(operations, latency);
}

/* The bare socket is the link's own connection: a second one would have tuned its buffers and its
 * congestion window apart. */
static bool open_bare_medium(struct intercube *it, struct error *error)
{
    it->bare = (struct bare){&it->traffic, .socket = it->traffic.link->socket};
    if (!over_shm(it->context->params))
        return true;
    const struct rendezvous rendezvous = team_rendezvous(it->context->team, 0);
    const int socket = rendezvous_socket(&rendezvous, true, error);
    free((char *)rendezvous.path);
    if (socket < 0)
        return false;
    it->bare.window =
        window_share(socket, rendezvous.accepts, BARE_WINDOW_BYTES, rendezvous.deadline, error);
    close(socket);
    return it->bare.window != NULL;
}

static bool connect_jobs(void *state, struct operations *operations, struct error *error)
{
    struct intercube *const it = state;
    struct team *const team = it->context->team;
    it->traffic.leads = team->job == 0;
    if (!coupling_link(team, 0, param_text(it->context->params, "transport"), &it->traffic.link,
                       error) ||
        !open_bare_medium(it, error))
        return false;
    operations->subject = traffic_operation("intercube", &it->traffic);
    add_probes(it, operations);
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct intercube *const it = state;
    struct team *const team = it->context->team;
    coupling_describe(team, it->traffic.link, "link", findings);
    return coupling_verify(team, traffic_wrong_messages(&it->traffic), findings, error);
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct intercube *const it = state;
    const double bytes = (double)it->traffic.bytes;
    double least = timings->probes[it->whole_probe];
    double latency = timings->probes[it->latency_probe];
    const char *medium = "network";
    if (over_shm(it->context->params)) {
        /* A stream's hand-offs overlap, so only the copy bounds it. */
        latency = it->traffic.pattern == PATTERN_STREAM ? 0 : latency;
        least += latency;
        medium = 2 * bytes <= it->context->cache_on_node ? "cache" : "memory";
    }
    return (struct work){bytes, "B/s", least, latency >= least / 2 ? "latency" : medium,
                         "measured"};
}

static void release(void *state)
{
    struct intercube *const it = state;
    link_close(it->traffic.link);
    if (it->bare.window != NULL)
        munmap(it->bare.window, BARE_WINDOW_BYTES);
    pages_unmap(&it->buffers);
}

const struct benchmark intercube_benchmark = {
    .name = "intercube",
    .summary = "messages between two separately launched MPI jobs",
    .parameters = PARAMETERS,
    .jobs = {"first", "second"},
    .size_label = "message size",
    .size_in_bytes = true,
    .size = coupling_size,
    .shares_memory_with_previous = shares_memory_with_previous,
    .memory_bytes = coupling_memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct intercube),
    .connect = connect_jobs,
    .verify = verify,
    .work = work,
    .release = release,
};
