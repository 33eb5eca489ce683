/* MPICH's barrier, scan and binomial trees. SimGrid lacks the second, and in its trees a rank that
 * only sends would run ahead, with messages that do not keep their order; see messages.h. */
#include "harness/user/replay/smpi/player.h"

struct tree {
    struct endpoint *endpoint;
    const int32_t *members;
    int size, root, place; /* the last counts from the root */
    int32_t channel;
};

static struct transfer send_to(const struct tree *it, int place, int64_t bytes)
{
    return endpoint_send(it->endpoint, STEP_SEND, it->members[(place + it->root) % it->size],
                         it->channel, bytes);
}

static struct transfer receive_from(const struct tree *it, int place)
{
    return endpoint_receive(it->endpoint, it->members[(place + it->root) % it->size], it->channel);
}

static void disseminate(const struct tree *it)
{
    for (int distance = 1; distance < it->size; distance *= 2) {
        const struct transfer sent = send_to(it, it->place + distance, 0);
        transfer_await(receive_from(it, it->place + it->size - distance));
        transfer_await(sent);
    }
}

static void double_recursively(const struct tree *it, int64_t bytes)
{
    for (int bit = 1; bit < it->size; bit *= 2) {
        if ((it->place ^ bit) >= it->size)
            continue;
        const struct transfer sent = send_to(it, it->place ^ bit, bytes);
        transfer_await(receive_from(it, it->place ^ bit));
        transfer_await(sent);
    }
}

/* The ranks under a place lie within its lowest bit. */
static int span_of(const struct tree *it, int place)
{
    int span = 1;
    while (span < it->size && (place & span) == 0)
        span *= 2;
    return span;
}

static int64_t branch_bytes(const struct tree *it, const struct step *step, int place)
{
    const bool has_blocks = step->kind == STEP_GATHER || step->kind == STEP_SCATTER;
    return step->bytes * (has_blocks ? smaller(span_of(it, place), it->size - place) : 1);
}

static void pass_down(const struct tree *it, const struct step *step)
{
    const int span = span_of(it, it->place);
    if (it->place > 0)
        transfer_await(receive_from(it, it->place - span));
    for (int distance = span / 2; distance > 0; distance /= 2) {
        const int child = it->place + distance;
        if (child < it->size)
            transfer_await(send_to(it, child, branch_bytes(it, step, child)));
    }
}

static void pass_up(const struct tree *it, const struct step *step)
{
    const int span = span_of(it, it->place);
    for (int distance = 1; distance < span && it->place + distance < it->size; distance *= 2)
        transfer_await(receive_from(it, it->place + distance));
    if (it->place > 0)
        transfer_await(send_to(it, it->place - span, branch_bytes(it, step, it->place)));
}

/* The trace's channels are even, and none is negative. */
void player_pass_tree(struct player *player, const struct step *step)
{
    const struct traced_group *const group = &player->trace.groups[step->channel];
    const int32_t channel = (int32_t)(group->hash >> 34) | 1;
    int rank = 0;
    MPI_Comm_rank(player->comms[step->channel], &rank);
    const struct tree it = {&player->endpoint,
                            player->trace.numbers + group->members,
                            group->size,
                            step->peer,
                            (rank + group->size - step->peer) % group->size,
                            player->is_deputy ? -channel : channel};
    if (step->kind == STEP_BARRIER)
        disseminate(&it);
    else if (step->kind == STEP_SCAN)
        double_recursively(&it, step->bytes);
    else if (step->kind == STEP_BCAST || step->kind == STEP_SCATTER)
        pass_down(&it, step);
    else
        pass_up(&it, step);
}
