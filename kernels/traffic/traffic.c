#include "kernels/traffic/traffic.h"

#include "common/numbers.h"

#include <string.h>

/* Word `index` of the payload that one end sends in this round. */
static uint64_t payload_word(const struct traffic *traffic, bool of_leader, int64_t index)
{
    uint64_t state = ((2 * traffic->round + of_leader) << 40) + ((uint64_t)traffic->rank << 32) +
                     (uint64_t)index;
    return random_next(&state);
}

static void fill(const struct traffic *traffic, unsigned char *data, bool of_leader, uint64_t flip)
{
    for (int64_t at = 0; at < traffic->bytes; at += 8) {
        const uint64_t word = payload_word(traffic, of_leader, at / 8) ^ flip;
        memcpy(data + at, &word, (size_t)smaller(8, traffic->bytes - at));
    }
}

static bool sends_payload(const struct traffic *traffic, bool leader)
{
    return leader || traffic->pattern == PATTERN_PINGPONG;
}

void traffic_reset(struct traffic *traffic)
{
    traffic->round++;
    traffic->sent = traffic->received = traffic->wrong_messages = 0;
    if (sends_payload(traffic, traffic->leads))
        fill(traffic, traffic->out, traffic->leads, 0);
    if (sends_payload(traffic, !traffic->leads))
        fill(traffic, traffic->in, !traffic->leads, UINT64_MAX);
}

static int32_t tag_of(int64_t number)
{
    return (int32_t)(number & INT32_MAX);
}

/* MPI users name the tag, so here only the payload's ends carry the message's number. */
static bool pass_plainly(struct traffic *traffic, bool sends, int64_t bytes)
{
    MPI_Request request;
    if (sends)
        group_send(traffic->plain, traffic->out, bytes, traffic->rank, 0, &request);
    else
        group_receive(traffic->plain, traffic->in, bytes, traffic->rank, 0, &request);
    group_wait(traffic->plain, 1, &request);
    return true;
}

static bool send_next(struct traffic *traffic, int64_t bytes, struct error *error)
{
    const int64_t number = traffic->sent++;
    if (bytes > 0)
        traffic->out[0] = traffic->out[bytes - 1] = (unsigned char)number;
    if (traffic->plain != NULL)
        return pass_plainly(traffic, true, bytes);
    if (traffic->partner != NULL)
        return intercube_send(traffic->partner, traffic->out, (size_t)bytes, traffic->rank,
                              tag_of(number)) == INTERCUBE_OK ||
               FAIL(error, "%s", intercube_error(traffic->program));
    struct request request = {.header = {.tag = tag_of(number), .bytes = bytes},
                              .payload = traffic->out};
    return message_send(traffic->link, &request, &traffic->waiter, error);
}

static bool receive(struct traffic *traffic, int64_t bytes, intercube_status *status,
                    struct error *error)
{
    if (traffic->plain != NULL)
        return pass_plainly(traffic, false, bytes);
    if (traffic->partner != NULL)
        return intercube_receive(traffic->partner, traffic->in, (size_t)bytes, traffic->rank,
                                 INTERCUBE_ANY_TAG, status) == INTERCUBE_OK ||
               FAIL(error, "%s", intercube_error(traffic->program));
    struct request request = {.payload = traffic->in, .capacity = bytes};
    const bool received = message_receive(traffic->link, &request, &traffic->waiter, error);
    *status = (intercube_status){0, request.header.tag, (size_t)request.header.bytes};
    return received;
}

static bool receive_next(struct traffic *traffic, int64_t bytes, struct error *error)
{
    const int64_t number = traffic->received++;
    const unsigned char stamp = (unsigned char)number;
    intercube_status status = {0, tag_of(number), (size_t)bytes};
    if (!receive(traffic, bytes, &status, error))
        return false;
    traffic->wrong_messages +=
        status.tag != tag_of(number) || status.bytes != (size_t)bytes ||
        (bytes > 0 && (traffic->in[0] != stamp || traffic->in[bytes - 1] != stamp));
    return true;
}

static bool pass(struct traffic *traffic, bool from_leader, int64_t bytes, struct error *error)
{
    return from_leader == traffic->leads ? send_next(traffic, bytes, error)
                                         : receive_next(traffic, bytes, error);
}

bool traffic_run(struct traffic *traffic, int64_t iterations, struct error *error)
{
    const bool returns = traffic->pattern == PATTERN_PINGPONG;
    for (int64_t i = 0; i < iterations; i++) {
        if (!pass(traffic, true, traffic->bytes, error) ||
            (returns && !pass(traffic, false, traffic->bytes, error)))
            return false;
    }
    return returns || pass(traffic, false, 0, error);
}

int64_t traffic_wrong_messages(const struct traffic *traffic)
{
    if (!sends_payload(traffic, !traffic->leads))
        return traffic->wrong_messages;
    bool changed = false;
    for (int64_t at = 0; at < traffic->bytes; at += 8) {
        const uint64_t word = payload_word(traffic, !traffic->leads, at / 8);
        const int64_t first = at == 0;
        const int64_t end = smaller(8, traffic->bytes - 1 - at);
        changed |= end > first && memcmp(traffic->in + at + first, (const char *)&word + first,
                                         (size_t)(end - first)) != 0;
    }
    return traffic->wrong_messages + changed;
}
