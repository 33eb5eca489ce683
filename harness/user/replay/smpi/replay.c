#include "harness/user/replay/smpi/replay.h"

#include "common/json_file.h"
#include "common/memory.h"
#include "common/status.h"
#include "harness/user/replay/smpi/internals.h"
#include "harness/user/replay/smpi/player.h"

#include <stdlib.h>
#include <unistd.h>

static _Noreturn void give_up(const char *reason)
{
    _exit(complain(EXIT_FAILED, "%s", reason));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI prescribes the type */
static void do_no_arithmetic(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
}

static struct numbers zeroed(struct arena *arena, int64_t count)
{
    return (struct numbers){.items = arena_allocate(arena, count, sizeof(double)), .count = count};
}

/* SimGrid folds a shared buffer onto a few pages, and copies nothing from or into it. */
static struct replay *open_replay(const char *folder)
{
    struct replay *const it = allocate(1, sizeof *it);
    struct arena *const arena = &it->arena;
    struct error error;
    int players = 0;
    if (!json_file_read(folder, REPLAY_ORDERS_FILE, &REPLAY_ORDERS_CODEC, arena, &it->orders,
                        &error))
        give_up(error.text);
    if (!internals_are_there())
        give_up("this release of SimGrid cannot replay a recording; 3.32 can");
    MPI_Comm_size(MPI_COMM_WORLD, &players);
    it->barrier = sg_barrier_init((unsigned)players);
    const int64_t ranks = it->orders.ranks;
    it->messages =
        (struct messages){&it->orders, arena_allocate(arena, ranks, sizeof(sg_host_t)),
                          .connections = allocate(ranks * ranks, sizeof(struct connection *))};
    it->zeros = arena_allocate(arena, it->orders.ranks, sizeof *it->zeros);
    it->orders.largest_bytes = larger(it->orders.largest_bytes, 1);
    it->sent = SMPI_SHARED_MALLOC((size_t)it->orders.largest_bytes);
    it->received = SMPI_SHARED_MALLOC((size_t)it->orders.largest_bytes);
    MPI_Op_create(do_no_arithmetic, true, &it->no_arithmetic);
    it->times = arena_allocate(arena, NO_TALLY, sizeof *it->times);
    it->result.compute_seconds = zeroed(arena, it->orders.ranks);
    it->result.link_bytes = zeroed(arena, it->orders.links);
    return it;
}

static void write_result(const struct player *player, const char *folder)
{
    struct replay *const it = player->replay;
    messages_count_links(&it->messages);
    for (int tally = 0; tally < NO_TALLY; tally++) {
        const struct call_times times = it->times[tally];
        if (times.was_called)
            APPEND(&it->arena, &it->result.calls,
                   (struct replayed_calls){player->trace.names[tally / SIZE_CLASSES].text,
                                           (INT64_C(1) << tally % SIZE_CLASSES) / 2, times.seconds,
                                           times.fastest_seconds, times.least_seconds});
    }
    struct error error;
    if (!json_file_write(folder, REPLAY_RESULT_FILE, &REPLAY_RESULT_CODEC, &it->result, &error))
        give_up(error.text);
}

/* The process ends with the result, since the program may have left messages that nobody takes. */
int replay_main(const char *folder)
{
    int number = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &number);
    struct replay *replay = number == 0 ? open_replay(folder) : NULL;
    MPI_Bcast(&replay, sizeof(struct replay *), MPI_BYTE, 0, MPI_COMM_WORLD);
    if (replay == NULL)
        return EXIT_FAILED;
    const int ranks = replay->orders.ranks;
    struct player player = {replay,
                            {&replay->messages, number % ranks, {.semaphore = sg_sem_init(0)}},
                            .is_deputy = number >= ranks};
    struct error error;
    if (!trace_file_open(&player.trace, replay->orders.trace_folder, number % ranks, &error))
        give_up(error.text);
    replay->messages.hosts[number % ranks] = sg_host_self();
    player_make_comms(&player);
    sg_barrier_wait(replay->barrier);
    if (number == 0)
        count_link_bytes(replay->result.link_bytes.items, replay->orders.links);
    sg_barrier_wait(replay->barrier);
    player_play(&player);
    sg_barrier_wait(replay->barrier);
    if (number == 0) {
        write_result(&player, folder);
        _exit(EXIT_FINE);
    }
    return sg_barrier_wait(replay->barrier);
}
