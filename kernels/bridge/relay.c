#include "kernels/bridge/relay.h"

#include "common/numbers.h"

#include <stddef.h>

/* One direction. */
struct lane {
    struct link *from, *to;
    int64_t left; /* not yet delivered */
    char *buffer;
    int64_t start, end;
    struct watch obstacle; /* what stopped the last step */
};

/* Each step returns the bytes that it moved, 0 if it would wait, or -1. */
static int64_t step_into_window(struct lane *lane, struct error *error)
{
    void *slot = NULL;
    lane->obstacle = (struct watch){lane->to, WANT_SEND};
    const int64_t room = lane->to->transport->lend_empty(lane->to, &slot, error);
    if (room <= 0)
        return room;
    lane->obstacle = (struct watch){lane->from, WANT_RECEIVE};
    const int64_t bytes =
        lane->from->transport->receive(lane->from, slot, smaller(room, lane->left), error);
    if (bytes > 0) {
        lane->to->transport->commit(lane->to, bytes);
        lane->left -= bytes;
    }
    return bytes;
}

static int64_t step_out_of_window(struct lane *lane, struct error *error)
{
    const void *slot = NULL;
    lane->obstacle = (struct watch){lane->from, WANT_RECEIVE};
    const int64_t ready = lane->from->transport->lend_full(lane->from, &slot, error);
    if (ready <= 0)
        return ready;
    lane->obstacle = (struct watch){lane->to, WANT_SEND};
    const int64_t bytes =
        lane->to->transport->send(lane->to, NULL, 0, slot, smaller(ready, lane->left), error);
    if (bytes > 0) {
        lane->from->transport->release(lane->from, bytes);
        lane->left -= bytes;
    }
    return bytes;
}

static int64_t step_through_buffer(struct lane *lane, struct error *error)
{
    if (lane->start == lane->end) {
        lane->obstacle = (struct watch){lane->from, WANT_RECEIVE};
        const int64_t arrived = lane->from->transport->receive(
            lane->from, lane->buffer, smaller(RELAY_BUFFER_BYTES, lane->left), error);
        if (arrived <= 0)
            return arrived;
        lane->start = 0;
        lane->end = arrived;
    }
    lane->obstacle = (struct watch){lane->to, WANT_SEND};
    const int64_t bytes = lane->to->transport->send(lane->to, NULL, 0, lane->buffer + lane->start,
                                                    lane->end - lane->start, error);
    if (bytes > 0) {
        lane->start += bytes;
        lane->left -= bytes;
    }
    return bytes;
}

static int64_t step(struct lane *lane, struct error *error)
{
    if (lane->to->transport->lend_empty != NULL)
        return step_into_window(lane, error);
    if (lane->from->transport->lend_full != NULL)
        return step_out_of_window(lane, error);
    return step_through_buffer(lane, error);
}

bool relay_run(struct relay *relay, int64_t outward_bytes, int64_t homeward_bytes,
               struct error *error)
{
    struct lane lanes[2] = {
        {relay->near, relay->far, outward_bytes, .buffer = relay->buffers},
        {relay->far, relay->near, homeward_bytes, .buffer = relay->buffers + RELAY_BUFFER_BYTES},
    };
    while (lanes[0].left > 0 || lanes[1].left > 0) {
        struct watch obstacles[2];
        int stopped = 0;
        bool moved = false;
        for (int i = 0; i < 2; i++) {
            if (lanes[i].left == 0)
                continue;
            const int64_t bytes = step(&lanes[i], error);
            if (bytes < 0)
                return false;
            moved |= bytes > 0;
            obstacles[stopped++] = lanes[i].obstacle;
        }
        if (moved)
            waiter_saw_progress(&relay->waiter);
        else if (!waiter_idle(&relay->waiter, obstacles, stopped, error))
            return false;
    }
    return true;
}
