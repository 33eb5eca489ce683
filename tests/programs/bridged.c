/* Scenes for tests/cli/gateway.bats. They tell it of their progress by making files, and wait for
 * the file `go`. */
#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "tests/programs/stage.h"

#include <fcntl.h>
#include <unistd.h>

static void mark(const struct stage *it, const char *what)
{
    char *const name = text_format("%s.%c%d", what, it->is_a ? 'a' : 'b', it->rank);
    close(creat(name, 0600));
    free(name);
}

static void await_go(const struct stage *it)
{
    for (const double deadline = clock_seconds() + 90; access("go", F_OK) != 0; sleep_seconds(0.05))
        EXPECT(clock_seconds() < deadline);
}

/* A mebibyte each way at once. A message is whole and right, or else an error. */
static int trade(const struct stage *it, int other, int round)
{
    static char out[MEBI];
    static char in[MEBI];
    intercube_request *sending = NULL;
    intercube_status status;
    memset(out, round, sizeof out);
    MUST(intercube_isend(it->partner, out, sizeof out, other, 0, &sending));
    const int received = intercube_receive(it->partner, in, sizeof in, other, 0, &status);
    EXPECT(received != INTERCUBE_OK || (status.bytes == MEBI && memcmp(in, out, sizeof in) == 0));
    const int sent = intercube_wait(&sending, NULL);
    return received != INTERCUBE_OK ? received : sent;
}

void scene_twins(const struct stage *it)
{
    for (int round = 0; round < 5; round++)
        MUST(trade(it, it->rank, round));
}

/* Every rank of a sends far more than fits to every rank of b, and only b's first one reads. */
void scene_stall(const struct stage *it)
{
    enum { EACH = 8 };
    char *const data = allocate(1, MEBI);
    intercube_request **const sends = allocate(it->others, EACH * sizeof(intercube_request *));
    for (int other = 0; other < it->others; other++)
        MUST(it->is_a ? intercube_send(it->partner, NULL, 0, other, 1)
                      : intercube_receive(it->partner, NULL, 0, other, 1, NULL));
    MUST(intercube_barrier(it->partner));
    for (int i = 0; it->is_a && i < it->others * EACH; i++)
        MUST(intercube_isend(it->partner, data, MEBI, i / EACH, 0, &sends[i]));
    if (!it->is_a && it->rank > 0)
        await_go(it);
    for (int i = 0; i < it->others * EACH; i++)
        MUST(it->is_a ? intercube_wait(&sends[i], NULL)
                      : intercube_receive(it->partner, data, MEBI, i / EACH, 0, NULL));
    mark(it, "done");
    free(sends);
    free(data);
}

/* Twins trade until their gateway dies or a says that it is over. Then all meet their neighbour. */
void scene_outlive(const struct stage *it)
{
    int code = INTERCUBE_OK;
    for (int round = 0, over = 0; code == INTERCUBE_OK && !over; round++) {
        code = trade(it, it->rank, round);
        over = access("go", F_OK) == 0;
        if (code == INTERCUBE_OK)
            code = it->is_a ? intercube_send(it->partner, &over, sizeof over, it->rank, 1)
                            : intercube_receive(it->partner, &over, sizeof over, it->rank, 1, NULL);
        if (round == 1)
            mark(it, "trading");
    }
    EXPECT(code == INTERCUBE_OK || code == INTERCUBE_GONE);
    mark(it, code == INTERCUBE_OK ? "spared" : "lost");
    if (it->size > 1)
        MUST(trade(it, it->rank ^ 1, 0));
}

void scene_rest(const struct stage *it)
{
    MUST(trade(it, it->rank, 0));
    MUST(intercube_barrier(it->partner));
    mark(it, "resting");
    await_go(it);
    MUST(trade(it, it->rank, 1));
}
