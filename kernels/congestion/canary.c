#include "kernels/congestion/canary.h"

#include "common/memory.h"
#include "kernels/congestion/payload.h"
#include "kernels/congestion/roles.h"

#include <stdlib.h>
#include <string.h>

enum { TAG = 9300, SIDES = 2 };

struct canary canary_open(const struct group *group, enum canary_test test, int64_t bytes)
{
    struct canary it = {.group = group,
                        .test = test,
                        .words = test == CANARY_BANDWIDTH ? bytes / 8 : 1,
                        .window = test == CANARY_BANDWIDTH ? BANDWIDTH_WINDOW : 1};
    it.out = allocate(it.words, sizeof *it.out);
    it.in = allocate(it.words * SIDES * it.window, sizeof *it.in);
    return it;
}

void canary_close(struct canary *canary)
{
    free(canary->out);
    free(canary->in);
}

/* On a ring of two, both neighbours are one rank, and the tag tells the sides apart. */
static void exchange(struct canary *it, int window, int64_t words)
{
    MPI_Request requests[2 * SIDES * BANDWIDTH_WINDOW];
    const int count = SIDES * window;
    for (int i = 0; i < count; i++)
        group_receive(it->group, it->in + i * it->words, 8 * words, it->neighbours[i % SIDES],
                      TAG + i % SIDES, &requests[i]);
    for (int i = 0; i < count; i++)
        group_send(it->group, it->out, 8 * words, it->neighbours[i % SIDES], TAG + 1 - i % SIDES,
                   &requests[count + i]);
    group_wait(it->group, 2 * count, requests);
}

static void step_on_ring(struct canary *it)
{
    const int64_t last = it->words - 1;
    it->out[0] = payload_word(it->group->rank, it->step, 0);
    it->out[last] = payload_word(it->group->rank, it->step, last);
    exchange(it, it->window, it->words);
    for (int i = 0; i < SIDES * it->window; i++) {
        const uint64_t *const message = it->in + i * it->words;
        const int sender = it->neighbours[i % SIDES];
        it->wrong_messages += message[0] != payload_word(sender, it->step, 0) ||
                              message[last] != payload_word(sender, it->step, last);
    }
}

void canary_step(struct canary *canary)
{
    canary->step++;
    if (canary->test == CANARY_ALLREDUCE)
        canary->wrong_messages += !group_sum_is_right(canary->group, canary->step);
    else
        step_on_ring(canary);
    if (canary->test == CANARY_BANDWIDTH)
        group_barrier(canary->group);
}

void canary_reset(struct canary *canary, uint64_t ring_seed)
{
    const int size = canary->group->size;
    int *const ring = shuffled_numbers(size, ring_seed);
    int place = 0;
    while (ring[place] != canary->group->rank)
        place++;
    canary->neighbours[0] = ring[(place + size - 1) % size];
    canary->neighbours[1] = ring[(place + 1) % size];
    free(ring);
    exchange(canary, 1, canary->words);
    canary->first_step = canary->step;
    payload_fill(canary->out, canary->words, canary->group->rank, canary->first_step);
    memset(canary->in, 0, (size_t)(canary->words * SIDES * canary->window) * sizeof *canary->in);
}

int64_t canary_check(struct canary *canary)
{
    for (int i = 0; canary->step > canary->first_step && i < SIDES * canary->window; i++)
        canary->wrong_messages +=
            !payload_is_right(canary->in + i * canary->words, 1, canary->words - 1,
                              canary->neighbours[i % SIDES], canary->first_step);
    return canary->wrong_messages;
}
