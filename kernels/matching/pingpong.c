#include "kernels/matching/pingpong.h"

#include <string.h>

enum { ANSWER_TAG = 0, WORD_BYTES = sizeof(uint64_t) };

/* The start of the memory. The entries' three arrays follow. */
struct buffers {
    uint64_t out, answer;
    uint64_t long_number;
    uint64_t long_message[PINGPONG_LONG_BYTES / WORD_BYTES];
    uint64_t arrays[];
};

enum { ANSWER_SLOT, FIRST_ENTRY_SLOT };

int pingpong_slots(int depth)
{
    return FIRST_ENTRY_SLOT + depth + 1;
}

int64_t pingpong_memory_bytes(int depth)
{
    return (int64_t)sizeof(struct buffers) + INT64_C(3) * (depth + 1) * WORD_BYTES;
}

static bool send_entry(struct pingpong *it, int entry, struct error *error)
{
    struct buffers *const buffers = it->memory;
    buffers->out = it->next_sent[entry]++;
    return it->box->send(it->box, &buffers->out, WORD_BYTES, workload_tag(&it->workload, entry),
                         error);
}

static bool post_entry(struct pingpong *it, int entry, struct error *error)
{
    return it->box->post(it->box, FIRST_ENTRY_SLOT + entry, &it->inbox[entry], WORD_BYTES,
                         workload_tag(&it->workload, entry), workload_is_wild(&it->workload, entry),
                         error);
}

static bool await_entry(struct pingpong *it, int entry, struct error *error)
{
    if (!it->box->wait(it->box, FIRST_ENTRY_SLOT + entry, error))
        return false;
    it->wrong_matches += it->inbox[entry] != it->next_received[entry]++;
    return true;
}

static bool answer(struct pingpong *it, struct error *error)
{
    return it->box->send(it->box, &((struct buffers *)it->memory)->out, WORD_BYTES, ANSWER_TAG,
                         error);
}

static bool await_answer(struct pingpong *it, struct error *error)
{
    return it->box->post(it->box, ANSWER_SLOT, &((struct buffers *)it->memory)->answer, WORD_BYTES,
                         ANSWER_TAG, false, error) &&
           it->box->wait(it->box, ANSWER_SLOT, error);
}

/* Afterwards the second rank has taken in all that the first has sent. */
static bool shake_hands(struct pingpong *it, struct error *error)
{
    return it->leads ? answer(it, error) && await_answer(it, error)
                     : await_answer(it, error) && answer(it, error);
}

static bool is_mutual(const struct pingpong *it)
{
    return pingpong_matches_per_step(&it->workload) == 2;
}

bool pingpong_fill(struct pingpong *pingpong, const struct queue_workload *workload,
                   struct error *error)
{
    const int count = workload->depth + 1;
    pingpong->workload = *workload;
    pingpong->filled = true;
    pingpong->sending = pingpong->receiving = (struct cursor){0};
    pingpong->inbox = ((struct buffers *)pingpong->memory)->arrays;
    pingpong->next_sent = pingpong->inbox + count;
    pingpong->next_received = pingpong->next_sent + count;
    pingpong->vacant = workload->depth;
    bool good = true;
    for (int entry = 0; good && entry < count; entry++) {
        pingpong->inbox[entry] = 0;
        pingpong->next_sent[entry] = pingpong->next_received[entry] = first_stamp(entry);
        if (workload->unexpected && pingpong->leads && entry != pingpong->vacant)
            good = send_entry(pingpong, entry, error);
        else if (!workload->unexpected && (!pingpong->leads || is_mutual(pingpong)))
            good = post_entry(pingpong, entry, error);
    }
    return good && shake_hands(pingpong, error);
}

/* An unexpected message takes the place of the one that the step before received. */
static bool send_step(struct pingpong *it, struct error *error)
{
    const int next = workload_next(&it->workload, &it->sending);
    const int entry = it->workload.unexpected ? it->vacant : next;
    it->vacant = next;
    return send_entry(it, entry, error);
}

static bool receive_step(struct pingpong *it, struct error *error)
{
    const int entry = workload_next(&it->workload, &it->receiving);
    return it->workload.unexpected ? post_entry(it, entry, error) && await_entry(it, entry, error)
                                   : await_entry(it, entry, error) && post_entry(it, entry, error);
}

bool pingpong_run(struct pingpong *pingpong, int64_t steps, struct error *error)
{
    const int window = pingpong->workload.streams ? WORKLOAD_WINDOW : 1;
    const bool mutual = is_mutual(pingpong);
    for (int64_t step = 1; step <= steps; step++) {
        if (!(pingpong->leads ? send_step(pingpong, error) : receive_step(pingpong, error)))
            return false;
        if (step % window != 0 && step != steps)
            continue;
        if (!(pingpong->leads
                  ? mutual ? receive_step(pingpong, error) : await_answer(pingpong, error)
              : mutual ? send_step(pingpong, error)
                       : answer(pingpong, error)))
            return false;
    }
    return true;
}

/* One way, in windows, so that no completion queue overflows. */
static bool drain_posted(struct pingpong *it, bool sends, struct error *error)
{
    bool good = true;
    for (int entry = 0; good && entry <= it->workload.depth; entry++) {
        good = sends ? send_entry(it, entry, error) : await_entry(it, entry, error);
        if (good && (entry % WORKLOAD_WINDOW == 0 || entry == it->workload.depth))
            good = sends ? await_answer(it, error) : answer(it, error);
    }
    return good;
}

bool pingpong_drain(struct pingpong *pingpong, struct error *error)
{
    if (!pingpong->filled)
        return true;
    pingpong->filled = false;
    if (!pingpong->workload.unexpected)
        return drain_posted(pingpong, pingpong->leads, error) &&
               (!is_mutual(pingpong) || drain_posted(pingpong, !pingpong->leads, error));
    bool good = !pingpong->leads || send_entry(pingpong, pingpong->vacant, error);
    for (int entry = 0; good && !pingpong->leads && entry <= pingpong->workload.depth; entry++)
        good = post_entry(pingpong, entry, error) && await_entry(pingpong, entry, error);
    return good && shake_hands(pingpong, error);
}

bool pingpong_start_long(struct pingpong *pingpong, struct error *error)
{
    struct buffers *const buffers = pingpong->memory;
    uint64_t *const message = buffers->long_message;
    message[COUNT_OF(buffers->long_message) - 1] = ++buffers->long_number * pingpong->leads;
    if (pingpong->leads)
        return await_answer(pingpong, error) &&
               pingpong->box->send(pingpong->box, message, PINGPONG_LONG_BYTES, ANSWER_TAG + 1,
                                   error);
    return pingpong->box->post(pingpong->box, FIRST_ENTRY_SLOT, message, PINGPONG_LONG_BYTES,
                               ANSWER_TAG + 1, false, error) &&
           answer(pingpong, error);
}

bool pingpong_long_has_landed(const struct pingpong *pingpong)
{
    const volatile struct buffers *const buffers = pingpong->memory;
    return buffers->long_message[COUNT_OF(buffers->long_message) - 1] == buffers->long_number;
}

bool pingpong_finish_long(struct pingpong *pingpong, struct error *error)
{
    if (!pingpong->leads && !pingpong->box->wait(pingpong->box, FIRST_ENTRY_SLOT, error))
        return false;
    pingpong->wrong_matches += !pingpong_long_has_landed(pingpong);
    return true;
}
