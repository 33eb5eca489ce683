#include "kernels/matching/pingpong.h"

#include <string.h>

enum { ANSWER_TAG = 0, WORD_BYTES = sizeof(uint64_t) };

/* The start of the memory. The entries' three arrays follow. */
struct buffers {
    uint64_t out, answer;
    uint64_t long_number;
    uint64_t long_message[RALLY_LONG_BYTES / WORD_BYTES];
    uint64_t arrays[];
};

enum { ANSWER_SLOT, FIRST_ENTRY_SLOT };

int rally_slots(int depth)
{
    return FIRST_ENTRY_SLOT + depth + 1;
}

int64_t rally_memory_bytes(int depth)
{
    return (int64_t)sizeof(struct buffers) + INT64_C(3) * (depth + 1) * WORD_BYTES;
}

static bool send_entry(struct rally *it, int entry, struct error *error)
{
    struct buffers *const buffers = it->memory;
    buffers->out = it->next_sent[entry]++;
    return it->box->send(it->box, &buffers->out, WORD_BYTES, workload_tag(&it->workload, entry),
                         error);
}

static bool post_entry(struct rally *it, int entry, struct error *error)
{
    return it->box->post(it->box, FIRST_ENTRY_SLOT + entry, &it->inbox[entry], WORD_BYTES,
                         workload_tag(&it->workload, entry), workload_is_wild(&it->workload, entry),
                         error);
}

static bool await_entry(struct rally *it, int entry, struct error *error)
{
    if (!it->box->wait(it->box, FIRST_ENTRY_SLOT + entry, error))
        return false;
    it->wrong_matches += it->inbox[entry] != it->next_received[entry]++;
    return true;
}

static bool answer(struct rally *it, struct error *error)
{
    return it->box->send(it->box, &((struct buffers *)it->memory)->out, WORD_BYTES, ANSWER_TAG,
                         error);
}

static bool await_answer(struct rally *it, struct error *error)
{
    return it->box->post(it->box, ANSWER_SLOT, &((struct buffers *)it->memory)->answer, WORD_BYTES,
                         ANSWER_TAG, false, error) &&
           it->box->wait(it->box, ANSWER_SLOT, error);
}

/* Afterwards the second rank has taken in all that the first has sent. */
static bool shake_hands(struct rally *it, struct error *error)
{
    return it->leads ? answer(it, error) && await_answer(it, error)
                     : await_answer(it, error) && answer(it, error);
}

static bool is_mutual(const struct rally *it)
{
    return rally_matches_per_step(&it->workload) == 2;
}

bool rally_fill(struct rally *rally, const struct workload *workload, struct error *error)
{
    const int count = workload->depth + 1;
    rally->workload = *workload;
    rally->filled = true;
    rally->sending = rally->receiving = (struct cursor){0};
    rally->inbox = ((struct buffers *)rally->memory)->arrays;
    rally->next_sent = rally->inbox + count;
    rally->next_received = rally->next_sent + count;
    rally->vacant = workload->depth;
    bool good = true;
    for (int entry = 0; good && entry < count; entry++) {
        rally->inbox[entry] = 0;
        rally->next_sent[entry] = rally->next_received[entry] = first_stamp(entry);
        if (workload->unexpected && rally->leads && entry != rally->vacant)
            good = send_entry(rally, entry, error);
        else if (!workload->unexpected && (!rally->leads || is_mutual(rally)))
            good = post_entry(rally, entry, error);
    }
    return good && shake_hands(rally, error);
}

/* An unexpected message takes the place of the one that the step before received. */
static bool send_step(struct rally *it, struct error *error)
{
    const int next = workload_next(&it->workload, &it->sending);
    const int entry = it->workload.unexpected ? it->vacant : next;
    it->vacant = next;
    return send_entry(it, entry, error);
}

static bool receive_step(struct rally *it, struct error *error)
{
    const int entry = workload_next(&it->workload, &it->receiving);
    return it->workload.unexpected ? post_entry(it, entry, error) && await_entry(it, entry, error)
                                   : await_entry(it, entry, error) && post_entry(it, entry, error);
}

bool rally_run(struct rally *rally, int64_t steps, struct error *error)
{
    const int window = rally->workload.streams ? WORKLOAD_WINDOW : 1;
    const bool mutual = is_mutual(rally);
    for (int64_t step = 1; step <= steps; step++) {
        if (!(rally->leads ? send_step(rally, error) : receive_step(rally, error)))
            return false;
        if (step % window != 0 && step != steps)
            continue;
        if (!(rally->leads ? mutual ? receive_step(rally, error) : await_answer(rally, error)
              : mutual ? send_step(rally, error)
                           : answer(rally, error)))
            return false;
    }
    return true;
}

/* One way, in windows, so that no completion queue overflows. */
static bool drain_posted(struct rally *it, bool sends, struct error *error)
{
    bool good = true;
    for (int entry = 0; good && entry <= it->workload.depth; entry++) {
        good = sends ? send_entry(it, entry, error) : await_entry(it, entry, error);
        if (good && (entry % WORKLOAD_WINDOW == 0 || entry == it->workload.depth))
            good = sends ? await_answer(it, error) : answer(it, error);
    }
    return good;
}

bool rally_drain(struct rally *rally, struct error *error)
{
    if (!rally->filled)
        return true;
    rally->filled = false;
    if (!rally->workload.unexpected)
        return drain_posted(rally, rally->leads, error) &&
               (!is_mutual(rally) || drain_posted(rally, !rally->leads, error));
    bool good = !rally->leads || send_entry(rally, rally->vacant, error);
    for (int entry = 0; good && !rally->leads && entry <= rally->workload.depth; entry++)
        good = post_entry(rally, entry, error) && await_entry(rally, entry, error);
    return good && shake_hands(rally, error);
}

bool rally_start_long(struct rally *rally, struct error *error)
{
    struct buffers *const buffers = rally->memory;
    uint64_t *const message = buffers->long_message;
    message[COUNT_OF(buffers->long_message) - 1] = ++buffers->long_number * rally->leads;
    if (rally->leads)
        return await_answer(rally, error) &&
               rally->box->send(rally->box, message, RALLY_LONG_BYTES, ANSWER_TAG + 1, error);
    return rally->box->post(rally->box, FIRST_ENTRY_SLOT, message, RALLY_LONG_BYTES, ANSWER_TAG + 1,
                            false, error) &&
           answer(rally, error);
}

bool rally_long_has_landed(const struct rally *rally)
{
    const volatile struct buffers *const buffers = rally->memory;
    return buffers->long_message[COUNT_OF(buffers->long_message) - 1] == buffers->long_number;
}

bool rally_finish_long(struct rally *rally, struct error *error)
{
    if (!rally->leads && !rally->box->wait(rally->box, FIRST_ENTRY_SLOT, error))
        return false;
    rally->wrong_matches += !rally_long_has_landed(rally);
    return true;
}
