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

/* Whose payload arrives at this end. */
static bool receives_leaders(const struct traffic *traffic)
{
    return !traffic->leads || traffic_echoes(traffic);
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
        fill(traffic, traffic->in, receives_leaders(traffic), UINT64_MAX);
}

static int32_t tag_of(int64_t number)
{
    return (int32_t)(number & INT32_MAX);
}

/* MPI programs receive a known tag, so here only the payload carries the message's number. */
static bool pass_plainly(const struct traffic *traffic, bool sends, unsigned char *payload,
                         int64_t bytes)
{
    MPI_Request request;
    if (sends)
        group_send(traffic->plain, payload, bytes, traffic->rank, 0, &request);
    else
        group_receive(traffic->plain, payload, bytes, traffic->rank, 0, &request);
    group_wait(traffic->plain, 1, &request);
    return true;
}

static bool send_next(struct traffic *traffic, int64_t offset, int64_t bytes, struct error *error)
{
    const int64_t number = traffic->sent++;
    unsigned char *const payload =
        traffic_echoes(traffic) && traffic->received > 0 ? traffic->in : traffic->out + offset;
    traffic_stamp(traffic, payload, bytes, number);
    if (traffic->plain != NULL)
        return pass_plainly(traffic, true, payload, bytes);
    if (traffic->partner != NULL)
        return intercube_send(traffic->partner, payload, (size_t)bytes, traffic->rank,
                              tag_of(number)) == INTERCUBE_OK ||
               FAIL(error, "%s", intercube_error(traffic->program));
    struct request request = {.header = {.tag = tag_of(number), .bytes = bytes},
                              .payload = payload};
    return message_send(traffic->link, &request, &traffic->waiter, error);
}

static bool receive(struct traffic *traffic, unsigned char *payload, int64_t bytes,
                    intercube_status *status, struct error *error)
{
    if (traffic->plain != NULL)
        return pass_plainly(traffic, false, payload, bytes);
    if (traffic->partner != NULL)
        return intercube_receive(traffic->partner, payload, (size_t)bytes, traffic->rank,
                                 INTERCUBE_ANY_TAG, status) == INTERCUBE_OK ||
               FAIL(error, "%s", intercube_error(traffic->program));
    struct request request = {.payload = payload, .capacity = bytes};
    const bool received = message_receive(traffic->link, &request, &traffic->waiter, error);
    *status = (intercube_status){0, request.header.tag, (size_t)request.header.bytes};
    return received;
}

static bool receive_next(struct traffic *traffic, int64_t offset, int64_t bytes,
                         struct error *error)
{
    const int64_t number = traffic->received++;
    const unsigned char stamp = (unsigned char)number;
    unsigned char *const payload = traffic->in + offset;
    intercube_status status = {0, tag_of(number), (size_t)bytes};
    if (!receive(traffic, payload, bytes, &status, error))
        return false;
    traffic->wrong_messages += status.tag != tag_of(number) || status.bytes != (size_t)bytes ||
                               (bytes > 0 && (payload[0] != stamp || payload[bytes - 1] != stamp));
    return true;
}

static bool pass(struct traffic *traffic, bool from_leader, int64_t offset, int64_t bytes,
                 struct error *error)
{
    return from_leader == traffic->leads ? send_next(traffic, offset, bytes, error)
                                         : receive_next(traffic, offset, bytes, error);
}

/* Only the start of each buffer holds the payload that is compared, so the last message of a sample
 * goes there even if the data is cold. */
bool traffic_run(struct traffic *traffic, int64_t iterations, struct error *error)
{
    const bool returns = traffic->pattern == PATTERN_PINGPONG;
    const int64_t compared = traffic->sent == 0 ? iterations - 1 : -1;
    for (int64_t i = 0; i < iterations; i++) {
        const int64_t offset = i == compared ? 0 : cold_offset(traffic->pool, traffic->bytes);
        if (!pass(traffic, true, offset, traffic->bytes, error) ||
            (returns && !pass(traffic, false, offset, traffic->bytes, error)))
            return false;
    }
    return returns || pass(traffic, false, 0, 0, error);
}

int64_t traffic_wrong_messages(const struct traffic *traffic)
{
    if (!sends_payload(traffic, !traffic->leads))
        return traffic->wrong_messages;
    const bool stamps_lines = traffic->data == DATA_FRESH && traffic->pattern == PATTERN_STREAM;
    bool changed = false;
    for (int64_t at = 0; at < traffic->bytes - 1; at += 8) { /* both ends were checked on arrival */
        const uint64_t word = payload_word(traffic, receives_leaders(traffic), at / 8);
        unsigned char expected[sizeof word];
        memcpy(expected, &word, sizeof word);
        if (at == 0)
            expected[0] = traffic->in[0];
        else if (stamps_lines && at % LINE_BYTES == 0)
            expected[0] = (unsigned char)(traffic->received - 1);
        changed |=
            memcmp(traffic->in + at, expected, (size_t)smaller(8, traffic->bytes - 1 - at)) != 0;
    }
    return traffic->wrong_messages + changed;
}
