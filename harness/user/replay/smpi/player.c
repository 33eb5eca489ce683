#include "harness/user/replay/smpi/player.h"

#include "common/memory.h"

#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <stdlib.h>
#include <string.h>

#define TO_DEPUTY (-2) /* channels that nothing else has */
#define FROM_DEPUTY (-4)

struct playing {
    struct player *player;
    struct transfer *slots;
    struct call_times *times;
    uint16_t tally; /* of the current call */
    double call_seconds;
    bool is_counting, is_marked;
    double counted_since, counted_seconds, compute_seconds;
};

static void signal_to(struct endpoint *own, int32_t channel)
{
    endpoint_send(own, STEP_BUFFERED_SEND, own->rank, channel, 0);
}

static void serve_as_deputy(struct player *it)
{
    for (int64_t i = 0; i < it->trace.header->step_count; i++) {
        const struct step *const step = &it->trace.steps[i];
        if (step->kind < STEP_BARRIER || step->slot == NO_SLOT)
            continue;
        transfer_await(endpoint_receive(&it->endpoint, it->endpoint.rank, TO_DEPUTY));
        player_collective(it, step);
        signal_to(&it->endpoint, FROM_DEPUTY);
    }
}

static struct transfer start_transfer(struct endpoint *own, const struct step *step)
{
    if (step->kind == STEP_RECEIVE)
        return endpoint_receive(own, step->peer, step->channel);
    if (step->kind < STEP_BARRIER)
        return endpoint_send(own, step->kind, step->peer, step->channel, step->bytes);
    signal_to(own, TO_DEPUTY);
    return endpoint_receive(own, own->rank, FROM_DEPUTY);
}

static void communicate(struct playing *it, const struct step *step)
{
    if (step->kind == STEP_WAIT)
        transfer_await(it->slots[step->slot]);
    else if (step->slot != NO_SLOT)
        it->slots[step->slot] = start_transfer(&it->player->endpoint, step);
    else if (step->kind >= STEP_BARRIER)
        player_collective(it->player, step);
    else
        transfer_await(start_transfer(&it->player->endpoint, step));
}

static int64_t tally_count(const struct player *player)
{
    return player->trace.header->function_count * SIZE_CLASSES;
}

static void add_times(struct call_times *sum, double seconds, double fastest)
{
    sum->fastest_seconds = sum->was_called ? fmin(sum->fastest_seconds, fastest) : fastest;
    sum->least_seconds = sum->was_called ? fmin(sum->least_seconds, seconds) : seconds;
    sum->seconds += seconds;
    sum->was_called = true;
}

static void end_call(struct playing *it)
{
    if (it->tally != NO_TALLY)
        add_times(&it->times[it->tally], it->call_seconds, it->call_seconds);
    it->call_seconds = 0;
}

/* The same rule as the profile's: a first mark that starts the counting drops what came before. */
static void mark(struct playing *it, int level)
{
    if (level != 0 && level != 1)
        return;
    const double now = simgrid_get_clock();
    it->counted_seconds += it->is_counting ? now - it->counted_since : 0;
    it->counted_since = now;
    if (level == 1 && !it->is_marked) {
        memset(it->times, 0, (size_t)tally_count(it->player) * sizeof *it->times);
        it->counted_seconds = it->compute_seconds = 0;
    }
    it->is_marked = true;
    it->is_counting = level == 1;
}

static void take_step(struct playing *it, const struct step *step)
{
    if (step->starts_call) {
        end_call(it);
        it->tally = step->tally;
    }
    if (step->compute_seconds > 0)
        sg_actor_sleep_for(step->compute_seconds);
    it->compute_seconds += it->is_counting ? step->compute_seconds : 0;
    const double start = simgrid_get_clock();
    if (step->kind == STEP_MARK)
        mark(it, step->peer);
    else if (step->kind != STEP_NOTHING)
        communicate(it, step);
    it->call_seconds += simgrid_get_clock() - start;
}

void player_play(struct player *player)
{
    if (player->is_deputy) {
        serve_as_deputy(player);
        return;
    }
    struct replay *const replay = player->replay;
    const double start = simgrid_get_clock();
    struct playing it = {player,
                         allocate(player->trace.header->slots + 1, sizeof(struct transfer)),
                         allocate(tally_count(player), sizeof(struct call_times)),
                         NO_TALLY,
                         .is_counting = true,
                         .counted_since = start};
    for (int64_t i = 0; i < player->trace.header->step_count; i++)
        take_step(&it, &player->trace.steps[i]);
    end_call(&it);
    mark(&it, 0);
    struct replay_result *const result = &replay->result;
    result->seconds = fmax(result->seconds, simgrid_get_clock() - start);
    result->counted_seconds = fmax(result->counted_seconds, it.counted_seconds);
    result->compute_seconds.items[player->endpoint.rank] = it.compute_seconds;
    for (int64_t tally = 0; tally < tally_count(player); tally++) {
        if (it.times[tally].was_called)
            add_times(&replay->times[tally], it.times[tally].seconds,
                      it.times[tally].fastest_seconds);
    }
    free(it.slots);
    free(it.times);
}
