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
        if (at + 8 <= traffic->bytes) /* a constant length saves a call for each word */
            memcpy(data + at, &word, 8);
        else
            memcpy(data + at, &word, (size_t)(traffic->bytes - at));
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

static bool pass_over_link(struct traffic *traffic, bool sends, unsigned char *payload,
                           intercube_status *status, struct error *error)
{
    struct request request = {.header = {.tag = status->tag, .bytes = (int64_t)status->bytes},
                              .payload = payload,
                              .capacity = (int64_t)status->bytes};
    if (sends)
        return message_send(traffic->link, &request, &traffic->waiter, error);
    const bool received = message_receive(traffic->link, &request, &traffic->waiter, error);
    *status = (intercube_status){0, request.header.tag, (size_t)request.header.bytes};
    return received;
}

/* `status` describes the message that is sent or expected, and then the one that came. */
static __attribute__((noinline)) bool pass_without_library(struct traffic *traffic, bool sends,
                                                           unsigned char *payload,
                                                           intercube_status *status,
                                                           struct error *error)
{
    return traffic->plain != NULL ? pass_plainly(traffic, sends, payload, (int64_t)status->bytes)
                                  : pass_over_link(traffic, sends, payload, status, error);
}

static inline void check_arrival(struct traffic *traffic, const unsigned char *payload,
                                 int64_t bytes, const intercube_status *status)
{
    const int64_t number = traffic->received++;
    const unsigned char stamp = (unsigned char)number;
    if (status->tag != tag_of(number) || status->bytes != (size_t)bytes ||
        (bytes > 0 && (payload[0] != stamp || payload[bytes - 1] != stamp)))
        traffic->wrong_messages++;
}

struct pending {
    unsigned char *payload;
    intercube_request *request;
    MPI_Request plain;
};

static int start_pending(struct traffic *it, int64_t offset, struct pending *pending)
{
    unsigned char *const payload = pending->payload = (it->leads ? it->out : it->in) + offset;
    const int64_t number = it->leads ? it->sent++ : 0;
    if (it->leads)
        traffic_stamp(it, payload, it->bytes, number);
    if (it->plain == NULL)
        return it->leads ? intercube_isend(it->partner, payload, (size_t)it->bytes, it->rank,
                                           tag_of(number), &pending->request)
                         : intercube_ireceive(it->partner, payload, (size_t)it->bytes, it->rank,
                                              INTERCUBE_ANY_TAG, &pending->request);
    if (it->leads)
        group_send(it->plain, payload, it->bytes, it->rank, 0, &pending->plain);
    else
        group_receive(it->plain, payload, it->bytes, it->rank, 0, &pending->plain);
    return INTERCUBE_OK;
}

static int finish_pending(struct traffic *it, struct pending *pending)
{
    intercube_status status = {0, tag_of(it->received), (size_t)it->bytes};
    int code = INTERCUBE_OK;
    if (it->plain != NULL)
        group_wait(it->plain, 1, &pending->plain);
    else
        code = intercube_wait(&pending->request, &status);
    if (!it->leads)
        check_arrival(it, pending->payload, it->bytes, &status);
    return code;
}

/* Starts `in_flight` messages, waits for them all, and goes on with the next. */
static bool stream_in_batches(struct traffic *it, int64_t messages, int64_t compared,
                              struct error *error)
{
    struct pending batch[MAX_IN_FLIGHT];
    int code = INTERCUBE_OK;
    for (int64_t first = 0; code == INTERCUBE_OK && first < messages; first += it->in_flight) {
        const int64_t count = smaller(it->in_flight, messages - first);
        for (int64_t i = 0; code == INTERCUBE_OK && i < count; i++)
            code = start_pending(it, first + i == compared ? 0 : cold_offset(it->pool, it->bytes),
                                 &batch[i]);
        for (int64_t i = 0; code == INTERCUBE_OK && i < count; i++)
            code = finish_pending(it, &batch[i]);
    }
    return code == INTERCUBE_OK || FAIL(error, "%s", intercube_error(it->program));
}

/* A short message through shared memory takes some nanoseconds, and whatever this loop adds counts
 * against it. So the next three are compiled once for each route and role. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED bool send_next(struct traffic *traffic, bool by_library, unsigned char *payload,
                           int64_t bytes, struct error *error)
{
    const int64_t number = traffic->sent++;
    traffic_stamp(traffic, payload, bytes, number);
    if (!by_library)
        return pass_without_library(traffic, true, payload,
                                    &(intercube_status){0, tag_of(number), (size_t)bytes}, error);
    return intercube_send(traffic->partner, payload, (size_t)bytes, traffic->rank,
                          tag_of(number)) == INTERCUBE_OK ||
           FAIL(error, "%s", intercube_error(traffic->program));
}

SPECIALISED bool receive_next(struct traffic *traffic, bool by_library, unsigned char *payload,
                              int64_t bytes, struct error *error)
{
    intercube_status status = {0, by_library ? INTERCUBE_ANY_TAG : tag_of(traffic->received),
                               (size_t)bytes};
    if (!by_library && !pass_without_library(traffic, false, payload, &status, error))
        return false;
    if (by_library && intercube_receive(traffic->partner, payload, (size_t)bytes, traffic->rank,
                                        INTERCUBE_ANY_TAG, &status) != INTERCUBE_OK)
        return FAIL(error, "%s", intercube_error(traffic->program));
    check_arrival(traffic, payload, bytes, &status);
    return true;
}

SPECIALISED bool pass_all(struct traffic *it, bool by_library, bool leads, bool returns,
                          int64_t iterations, int64_t compared, struct error *error)
{
    const int64_t bytes = it->bytes;
    const bool echoes = returns && traffic_echoes(it);
    struct cold_pool *const pool = it->pool != NULL && it->pool->bytes > 0 ? it->pool : NULL;
    for (int64_t i = 0; i < iterations; i++) {
        const int64_t offset = pool == NULL || i == compared ? 0 : cold_offset(pool, bytes);
        if (!leads && !receive_next(it, by_library, it->in + offset, bytes, error))
            return false;
        if ((leads || returns) &&
            !send_next(it, by_library, echoes && it->received > 0 ? it->in : it->out + offset,
                       bytes, error))
            return false;
        if (leads && returns && !receive_next(it, by_library, it->in + offset, bytes, error))
            return false;
    }
    return true;
}

/* Only the start of each buffer holds the payload that is compared, so the last message of a sample
 * goes there even if the data is cold. */
bool traffic_run(struct traffic *traffic, int64_t iterations, struct error *error)
{
    const bool by_library = traffic->plain == NULL && traffic->partner != NULL;
    const bool returns = traffic->pattern == PATTERN_PINGPONG;
    const int64_t compared = traffic->sent == 0 ? iterations - 1 : -1;
    const bool passed =
        traffic->in_flight > 1 ? stream_in_batches(traffic, iterations, compared, error)
        : !by_library
            ? pass_all(traffic, false, traffic->leads, returns, iterations, compared, error)
        : returns ? pass_all(traffic, true, traffic->leads, true, iterations, compared, error)
        : traffic->leads ? pass_all(traffic, true, true, false, iterations, compared, error)
                         : pass_all(traffic, true, false, false, iterations, compared, error);
    if (!passed || returns)
        return passed;
    return traffic->leads ? receive_next(traffic, by_library, traffic->in, 0, error)
                          : send_next(traffic, by_library, traffic->out, 0, error);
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
