/* One thread serves all pairs in turn, a piece each way at a time, and never waits for any one of
 * them. Pairs that have just moved something are stepped in every round, and the rest in a sweep
 * now and then, so idle pairs do not slow the busy ones. */
#include "libintercube/gateway/gateway.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "libintercube/gateway/state.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define SPIN_SECONDS 50e-6 /* before it sleeps: about what waking costs */
#define BUSY_SECONDS 1e-3
#define SWEEP_SECONDS 200e-6
#define SWEEP_SECONDS_PER_PAIR 5e-6
#define LOOK_SECONDS 0.25

enum { FILES_PER_PAIR = 16, SPARE_FILES = 4 * LISTENER_SOCKETS };

static int pairs_allowed(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return (int)larger(2, (smaller((int64_t)files.rlim_max, GIBI) - SPARE_FILES) / FILES_PER_PAIR);
}

struct gateway *gateway_open(const struct gateway_settings *settings, struct error *error)
{
    struct gateway *const gateway = allocate(1, sizeof *gateway);
    gateway->settings = *settings;
    gateway->max_pairs = pairs_allowed();
    for (int i = 0; i < 2; i++)
        gateway->sides[i] = (struct side){.gateway = gateway,
                                          .other = &gateway->sides[1 - i],
                                          .settings = settings->sides[i],
                                          .file = -1};
    char id[TOKEN_BYTES];
    if ((strcmp(settings->sides[0].program, settings->sides[1].program) != 0 ||
         FAIL(error, "the two programs need different names")) &&
        rendezvous_prefix(settings->folder, settings->run, gateway->prefix, error) ==
            RENDEZVOUS_OK &&
        token_draw(id, error) && side_open(&gateway->sides[0], id, error) &&
        side_open(&gateway->sides[1], id, error))
        return gateway;
    gateway_close(gateway);
    return NULL;
}

static void drop_pair(struct gateway *gateway, int index)
{
    pair_close(&gateway->pairs[index]);
    gateway->pairs[index] = gateway->pairs[--gateway->pair_count];
}

/* Opening a link can take milliseconds, so the traffic gets a turn after each pair. */
static bool open_one_pair(struct gateway *gateway)
{
    for (int i = 0; i < gateway->pair_count; i++) {
        struct pair *const pair = &gateway->pairs[i];
        struct error error;
        if (pair_is_open(pair))
            continue;
        if (!pair_try_open(pair, &error)) {
            gateway_report(gateway, &pair->greeting, &error);
            drop_pair(gateway, i);
            return true;
        }
        if (pair_is_open(pair))
            return true;
    }
    return false;
}

static bool step_pairs(struct gateway *gateway, double now, bool all)
{
    const int64_t before = gateway->handled_bytes;
    for (int i = gateway->pair_count - 1; i >= 0; i--) {
        struct pair *const pair = &gateway->pairs[i];
        if (!pair_is_open(pair) || (!all && now > pair->last_moved + BUSY_SECONDS))
            continue;
        const int64_t moved = pair_step(pair);
        gateway->handled_bytes += moved;
        if (moved > 0)
            pair->last_moved = now;
        if (pair_is_over(pair))
            drop_pair(gateway, i);
    }
    return gateway->handled_bytes > before;
}

static int list_listeners(const struct gateway *gateway, int stop, struct pollfd *sockets)
{
    int count = 0;
    sockets[count++] = (struct pollfd){stop, POLLIN, 0};
    for (int i = 0; i < 2; i++)
        count += listener_sockets(&gateway->sides[i].listener, sockets + count);
    return count;
}

static void sleep_on_pairs(const struct gateway *gateway, int stop, double deadline)
{
    struct watch *const watches = allocate(2 * (int64_t)gateway->pair_count + 1, sizeof *watches);
    struct pollfd *const sockets =
        allocate(2 * (int64_t)(gateway->pair_count + LISTENER_SOCKETS) + 1, sizeof *sockets);
    int others = list_listeners(gateway, stop, sockets);
    int count = 0;
    for (int i = 0; i < gateway->pair_count; i++) {
        if (pair_is_open(&gateway->pairs[i]))
            count += pair_watches(&gateway->pairs[i], watches + count);
        else
            sockets[others++] = (struct pollfd){gateway->pairs[i].sockets[CALLED], POLLOUT, 0};
    }
    sleep_on_links(watches, count, sockets, others, deadline);
    free(watches);
    free(sockets);
}

/* Returns whether it is to stop. */
static bool serve_listeners(struct gateway *gateway, int stop)
{
    struct pollfd sockets[2 * LISTENER_SOCKETS + 1];
    if (poll(sockets, (nfds_t)list_listeners(gateway, stop, sockets), 0) <= 0)
        return false;
    for (int i = 0; i < 2; i++)
        listener_serve(&gateway->sides[i].listener);
    return sockets[0].revents != 0;
}

bool gateway_serve(struct gateway *gateway, int stop, double deadline)
{
    double now = clock_seconds();
    double last_moved = now;
    double next_sweep = 0;
    double next_look = now + LOOK_SECONDS;
    while (now < deadline) {
        const bool idle = now > last_moved + SPIN_SECONDS;
        const bool sweeps = idle || now >= next_sweep;
        bool moved = step_pairs(gateway, now, sweeps);
        if (sweeps) {
            if (serve_listeners(gateway, stop))
                return true;
            moved |= open_one_pair(gateway);
            next_sweep = now + SWEEP_SECONDS + SWEEP_SECONDS_PER_PAIR * gateway->pair_count;
        }
        if (!moved)
            sched_yield();
        if (!moved && idle)
            sleep_on_pairs(gateway, stop, deadline);
        now = clock_seconds();
        last_moved = moved ? now : last_moved;
        if (now < next_look)
            continue;
        for (int i = 0; i < gateway->pair_count; i++) {
            if (pair_is_open(&gateway->pairs[i]))
                pair_look_for_ends(&gateway->pairs[i]);
        }
        next_look = now + LOOK_SECONDS;
    }
    return false;
}

struct gateway_totals gateway_totals(const struct gateway *gateway)
{
    struct gateway_totals totals = gateway->totals;
    totals.bytes = gateway->handled_bytes / 2;
    return totals;
}

void gateway_close(struct gateway *gateway)
{
    if (gateway == NULL)
        return;
    for (int i = 0; i < 2; i++)
        side_close(&gateway->sides[i]);
    while (gateway->pair_count > 0)
        drop_pair(gateway, 0);
    free(gateway->pairs);
    free(gateway);
}
