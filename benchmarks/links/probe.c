#include "benchmarks/links/links.h"

#include "harness/measure/timing.h"
#include "harness/network/testbed/testbed.h"
#include "transports/message.h"

#include <math.h>
#include <string.h>

enum { TAG = 9200, PATTERN_BYTES = 127 };

#define CARD_TRANSFER_SECONDS 30
#define MIN_BURSTS 4

struct traffic {
    const struct path_probe *probe;
    int ends[2];
    int64_t messages;  /* in one stream */
    struct link *link; /* through a card; it is NULL once it has broken */
};

static void transfer_on_link(struct traffic *it, bool sends, char *buffer, int64_t bytes)
{
    struct waiter waiter = team_waiter(it->probe->team);
    waiter.deadline = clock_seconds() + CARD_TRANSFER_SECONDS;
    struct request request = {.header.bytes = bytes, .capacity = bytes};
    request.payload = buffer;
    struct error ignored;
    if (it->link != NULL &&
        !(sends ? message_send : message_receive)(it->link, &request, &waiter, &ignored)) {
        link_close(it->link);
        it->link = NULL;
    }
}

/* From the end with this index to the other. */
static void transfer(struct traffic *it, int sender, char *buffer, int64_t bytes)
{
    const struct group *const group = &it->probe->team->group;
    const bool sends = group->rank == it->ends[sender];
    if (it->probe->port != NULL) {
        transfer_on_link(it, sends, buffer, bytes);
        return;
    }
    MPI_Request request;
    if (sends)
        group_send(group, buffer, bytes, it->ends[!sender], TAG, &request);
    else if (group->rank == it->ends[!sender])
        group_receive(group, buffer, bytes, it->ends[sender], TAG, &request);
    else
        return;
    group_wait(group, 1, &request);
}

static bool run_ping(void *state, int64_t iterations, struct error *error)
{
    (void)error;
    for (int64_t i = 0; i < 2 * iterations; i++)
        transfer(state, (int)(i % 2), &(char){0}, 1);
    return true;
}

static bool run_stream(void *state, int64_t iterations, struct error *error)
{
    struct traffic *const it = state;
    (void)error;
    for (int64_t i = 0; i < iterations * it->messages; i++)
        transfer(it, 0, it->probe->buffer.data, it->probe->bytes);
    transfer(it, 1, &(char){0}, 1);
    return true;
}

static char byte_of(const int ends[2], int64_t index)
{
    return (char)((index + INT64_C(31) * ends[0] + ends[1]) % PATTERN_BYTES + 1);
}

void probe_prepare_stream(const struct path_probe *probe, const int ends[2])
{
    const int rank = probe->team->group.rank;
    char *const buffer = probe->buffer.data;
    for (int64_t i = 0; rank == ends[0] && i < probe->bytes; i++)
        buffer[i] = (char)(i < PATTERN_BYTES ? byte_of(ends, i) : buffer[i - PATTERN_BYTES]);
    if (rank == ends[1])
        memset(buffer, 0, (size_t)probe->bytes);
}

void probe_stream(const struct path_probe *probe, const int ends[2], int64_t messages)
{
    run_stream(&(struct traffic){.probe = probe, .ends = {ends[0], ends[1]}, .messages = messages},
               1, NULL);
}

void probe_check_stream(struct path_probe *probe, const int ends[2])
{
    const char *const buffer = probe->buffer.data;
    if (probe->team->group.rank != ends[1])
        return;
    bool right = memcmp(buffer, buffer + PATTERN_BYTES, (size_t)probe->bytes - PATTERN_BYTES) == 0;
    for (int i = 0; i < PATTERN_BYTES; i++)
        right &= buffer[i] == byte_of(ends, i);
    probe->wrong_messages += !right;
}

struct extremes {
    double best, worst;
};

/* The first run may set up a connection or register memory, so it is never the worst. */
static struct extremes time_runs(const struct operation *operation, int runs, double rest_seconds,
                                 const struct team *team)
{
    struct extremes seconds = {INFINITY, 0};
    for (int run = 0; run == 0 || run < runs; run++) {
        if (rest_seconds > 0)
            sleep_seconds(rest_seconds);
        const double one = timing_best_of(operation, 1, team);
        seconds =
            (struct extremes){fmin(seconds.best, one), run > 0 ? fmax(seconds.worst, one) : 0};
    }
    return seconds;
}

/* It keeps the best of the tries, since noise can only slow a path. A testbed's link that has
 * rested passes a burst in no time, so those bytes do not count, and the stream is several bursts
 * long. */
struct reading probe_measure(struct path_probe *probe, int from, int to, int pings, int tries)
{
    const double burst = probe->shaped_rate > 0 ? testbed_burst_bytes(probe->shaped_rate) : 0;
    const double messages = fmax(1, ceil(MIN_BURSTS * burst / (double)probe->bytes));
    const double share = (double)probe->bytes / (messages * (double)probe->bytes - burst);
    struct traffic it = {probe,
                         {from, to},
                         (int64_t)messages,
                         probe->port != NULL ? card_port_connect(probe->port, from, to) : NULL};
    probe_prepare_stream(probe, it.ends);
    const struct extremes ping =
        time_runs(&(struct operation){.state = &it, .run = run_ping}, pings, 0, probe->team);
    const struct extremes stream =
        time_runs(&(struct operation){.state = &it, .run = run_stream}, tries,
                  burst > 0 ? burst / probe->shaped_rate : 0, probe->team);
    if (probe->port != NULL && it.link == NULL)
        return (struct reading){.rate = DEAD_RATE, .latency = CARD_TRANSFER_SECONDS};
    link_close(it.link);
    probe_check_stream(probe, it.ends);
    return (struct reading){.rate = (double)probe->bytes /
                                    (share * fmax(stream.best - ping.best, stream.best / 2)),
                            .latency = ping.best / 2,
                            .transfer_jitter = share * (stream.worst - stream.best),
                            .latency_jitter = (ping.worst - ping.best) / 2};
}
