#include "harness/user/replay/smpi/player.h"

#include "common/memory.h"

#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <stdlib.h>
#include <string.h>

/* The eager messages to one peer that may be under way, as in a library's buffers. Without a limit,
 * SimGrid would have a long stream of them share the link, and all arrive at its end. */
#define BUFFERED_BYTES 262144.0
#define BUFFERED_MESSAGES 64
#define DEPUTY_TAG 0

struct playing {
    const struct player *player;
    MPI_Request *slots;
    double *drained; /* by peer: when a free link would have sent all that is buffered for it */
    struct call_times *times;
    uint16_t tally; /* of the current call */
    double call_seconds;
    bool is_counting, is_marked;
    double counted_since, counted_seconds, compute_seconds;
};

static void await_buffer(struct playing *it, const struct step *step)
{
    const struct replay *const replay = it->player->replay;
    if (replay->hosts[step->peer] == replay->hosts[it->player->rank])
        return;
    const double now = simgrid_get_clock();
    const int64_t sent = step->bytes + SIMGRID_ENVELOPE_BYTES;
    const double bytes = (double)(sent + divide_up(sent, replay->orders.packet_payload) *
                                             replay->orders.packet_header);
    const double room_seconds =
        fmin(BUFFERED_BYTES, BUFFERED_MESSAGES * bytes) / replay->orders.link_rate;
    double *const drained = &it->drained[step->peer];
    if (*drained - room_seconds > now)
        sg_actor_sleep_for(*drained - room_seconds - now);
    *drained = fmax(*drained, now) + bytes / replay->orders.link_rate;
}

/* SimGrid keeps eager messages in a queue of their own, and may pair a receive wrongly if one tag
 * has messages in both. */
static void start_message(struct playing *it, const struct step *step, MPI_Request *request)
{
    const struct replay *const replay = it->player->replay;
    const bool is_eager = step->bytes <= replay->orders.eager_limit;
    const int tag = step->channel + is_eager;
    if (step->kind == STEP_RECEIVE) {
        MPI_Irecv(replay->received,
                  (int)(is_eager ? replay->orders.eager_limit : replay->orders.largest_bytes),
                  MPI_BYTE, step->peer, tag, MPI_COMM_WORLD, request);
        return;
    }
    if (is_eager && step->kind == STEP_SEND)
        await_buffer(it, step);
    (step->kind == STEP_SYNCHRONOUS_SEND ? MPI_Issend : MPI_Isend)(
        replay->sent, step->bytes, MPI_BYTE, step->peer, tag, MPI_COMM_WORLD, request);
    if (step->kind == STEP_BUFFERED_SEND && !is_eager) /* it goes on by itself */
        *request = MPI_REQUEST_NULL;
}

static void start_deputy(const struct player *player, MPI_Request *request)
{
    const int deputy = player->rank + player->replay->orders.ranks;
    MPI_Send(NULL, 0, MPI_BYTE, deputy, DEPUTY_TAG, MPI_COMM_WORLD);
    MPI_Irecv(NULL, 0, MPI_BYTE, deputy, DEPUTY_TAG, MPI_COMM_WORLD, request);
}

static void serve_as_deputy(const struct player *it)
{
    for (int64_t i = 0; i < it->trace.header->step_count; i++) {
        const struct step *const step = &it->trace.steps[i];
        if (step->kind < STEP_BARRIER || step->slot == NO_SLOT)
            continue;
        MPI_Recv(NULL, 0, MPI_BYTE, it->rank, DEPUTY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        player_collective(it, step);
        MPI_Send(NULL, 0, MPI_BYTE, it->rank, DEPUTY_TAG, MPI_COMM_WORLD);
    }
}

static void communicate(struct playing *it, const struct step *step)
{
    MPI_Request own = MPI_REQUEST_NULL;
    MPI_Request *const request = step->slot != NO_SLOT ? &it->slots[step->slot] : &own;
    if (step->kind >= STEP_BARRIER && step->slot == NO_SLOT)
        player_collective(it->player, step);
    else if (step->kind >= STEP_BARRIER)
        start_deputy(it->player, request);
    else if (step->kind != STEP_WAIT)
        start_message(it, step, request);
    if ((step->kind == STEP_WAIT || step->slot == NO_SLOT) && *request != MPI_REQUEST_NULL)
        MPI_Wait(request, MPI_STATUS_IGNORE);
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

void player_play(const struct player *player)
{
    if (player->is_deputy) {
        serve_as_deputy(player);
        return;
    }
    struct replay *const replay = player->replay;
    const double start = simgrid_get_clock();
    struct playing it = {player,
                         allocate(player->trace.header->slots + 1, sizeof(MPI_Request)),
                         allocate(replay->orders.ranks, sizeof(double)),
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
    result->compute_seconds.items[player->rank] = it.compute_seconds;
    for (int64_t tally = 0; tally < tally_count(player); tally++) {
        if (it.times[tally].was_called)
            add_times(&replay->times[tally], it.times[tally].seconds,
                      it.times[tally].fastest_seconds);
    }
    free(it.slots);
    free(it.drained);
    free(it.times);
}
