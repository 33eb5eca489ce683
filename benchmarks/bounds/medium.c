#include "benchmarks/bounds/medium.h"

#include "benchmarks/coupling.h"
#include "transports/window.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *choose_lines(void *state, int candidate)
{
    ((struct medium *)state)->bare.two_lines = candidate == 1;
    return candidate == 1 ? "two lines" : "one line";
}

static bool run_hand_off(void *state, int64_t iterations, struct error *error)
{
    struct medium *const it = state;
    return !it->takes_part || bare_hand_off(&it->bare, iterations, error);
}

static bool run_copy(void *state, int64_t iterations, struct error *error)
{
    const struct medium *const it = state;
    (void)error;
    bare_copy(&it->bare, it->takes_part ? iterations : 0);
    return true;
}

static const char *choose_mode(void *state, int candidate)
{
    static const char *const NAMES[] = {"spin", "sleep", "spin, Nagle", "sleep, Nagle"};
    ((struct medium *)state)->bare.mode = (enum socket_mode)candidate;
    return NAMES[candidate];
}

static bool run_socket(void *state, int64_t iterations, struct error *error)
{
    const struct medium *const it = state;
    return !it->takes_part ||
           bare_socket_run(&it->bare, it->like.pattern, it->like.bytes, iterations, error);
}

static bool run_socket_byte(void *state, int64_t iterations, struct error *error)
{
    const struct medium *const it = state;
    return !it->takes_part || bare_socket_run(&it->bare, it->like.pattern, 1, iterations, error);
}

static void add_probes(struct medium *it, struct operations *operations)
{
    const bool streams = it->like.pattern == PATTERN_STREAM;
    const int messages = streams ? 1 : 2;
    struct operation whole = {"copy", it, .run = run_copy};
    struct operation latency = {
        "hand_off", it, 2, choose_lines, NULL, run_hand_off, .operations_per_iteration = 2};
    if (!it->shared_memory) {
        whole = (struct operation){"socket",
                                   it,
                                   streams ? 4 : 2,
                                   choose_mode,
                                   NULL,
                                   run_socket,
                                   .operations_per_iteration = messages};
        latency = (struct operation){"socket_one_byte",
                                     it,
                                     0,
                                     NULL,
                                     NULL,
                                     run_socket_byte,
                                     .operations_per_iteration = messages};
    }
    it->whole_probe = operations_add_probe(operations, whole);
    it->latency_probe = operations_add_probe(operations, latency);
}

bool medium_connect(struct medium *medium, struct operations *operations, struct error *error)
{
    struct team *const team = medium->context->team;
    medium->bare = (struct bare){.like = &medium->like};
    coupling_socket(team, 0, medium->takes_part ? team->group.size : 0,
                    medium->shared_memory ? "shm" : "tcp", &medium->bare.socket, error);
    add_probes(medium, operations);
    medium->is_open = medium->bare.socket >= 0;
    if (!medium->is_open)
        return !medium->takes_part;
    if (!medium->shared_memory) {
        socket_tune(medium->bare.socket);
        return true;
    }
    medium->bare.window =
        window_share(medium->bare.socket, team->job == 0, BARE_WINDOW_BYTES, team->deadline, error);
    return medium->bare.window != NULL;
}

struct work medium_work(const struct medium *medium, const struct timings *timings)
{
    double min = timings->probes[medium->whole_probe];
    double latency = timings->probes[medium->latency_probe];
    const char *limit = "network";
    if (medium->shared_memory) {
        /* A stream's hand-offs overlap, so only the copy bounds it. */
        latency = medium->like.pattern == PATTERN_STREAM ? 0 : latency;
        min += latency;
        limit = (double)medium->like.bytes * medium->context->members_on_node <=
                        medium->context->cache_on_node
                    ? "cache"
                    : "memory";
    }
    return (struct work){.unit = "B/s",
                         .min_seconds = min,
                         .limit = latency >= min / 2 ? "latency" : limit,
                         .source = "measured"};
}

void medium_release(struct medium *medium)
{
    if (medium->bare.window != NULL)
        munmap(medium->bare.window, BARE_WINDOW_BYTES);
    if (medium->is_open)
        close(medium->bare.socket);
}
