#include "harness/measure/baton.h"

#include "common/clock.h"
#include "common/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define DROPPED (UINT32_C(1) << 30) /* is added to the passes, which ends every wait */
/* An OpenMP thread spins for some milliseconds before it sleeps. */
#define SETTLE_SECONDS 0.05

struct baton_state *baton_map(const char *path, bool creates, struct error *error)
{
    const int file = open(path, O_RDWR | O_CLOEXEC | (creates ? O_CREAT | O_TRUNC : 0), 0600);
    void *state = MAP_FAILED;
    if (file >= 0 &&
        (!creates || (errno = posix_fallocate(file, 0, sizeof(struct baton_state))) == 0))
        state = mmap(NULL, sizeof(struct baton_state), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (state == MAP_FAILED)
        error_set_errno(error, "cannot share %s", path);
    if (file >= 0)
        close(file);
    return state != MAP_FAILED ? state : NULL;
}

void baton_unmap(struct baton_state *state)
{
    if (state != NULL)
        munmap(state, sizeof *state);
}

static void wake_all(struct baton_state *state)
{
    syscall(SYS_futex, &state->passes, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static bool await_passes(struct baton_state *state, uint32_t passes, double deadline)
{
    for (uint32_t seen; (seen = state->passes) < passes;) {
        const double left = fmin(deadline - clock_seconds(), 0.999);
        if (left <= 0)
            return false;
        syscall(SYS_futex, &state->passes, FUTEX_WAIT, seen,
                &(struct timespec){.tv_nsec = (long)(1e9 * left)}, NULL, 0);
    }
    return true;
}

void baton_drop(struct baton_state *state)
{
    state->passes |= DROPPED;
    wake_all(state);
}

bool baton_was_passed(struct baton_state *state, double seconds)
{
    return await_passes(state, 1, clock_seconds() + seconds);
}

struct baton baton_take(const char *path, struct team *team)
{
    if (path == NULL)
        return (struct baton){0};
    struct error error;
    struct baton_state *const state = baton_map(path, false, &error);
    if (state == NULL)
        team_abort(team, error.text);
    const int place = (int)team_max(team, state->passes % 2);
    return (struct baton){state, place, .held = (uint32_t)place};
}

void baton_pass(struct baton *baton, struct team *team)
{
    if (baton->state == NULL)
        return;
    const double start = clock_seconds();
    const double runqueue_seconds = usage_runqueue_seconds();
    bool is_busy = false;
    while ((is_busy = usage_running_threads() > 1) && clock_seconds() < start + SETTLE_SECONDS)
        sleep_seconds(5e-4);
    if (is_busy)
        baton->state->has_busy_threads = true;
    team_barrier(team);
    if (team_member(team) == 0) {
        baton->state->passes++;
        wake_all(baton->state);
    }
    baton->held += 2;
    if (!await_passes(baton->state, baton->held, team->deadline))
        team_abort(team, "the other side of --against did not end its sample by the deadline");
    baton->waited_seconds += clock_seconds() - start;
    baton->runqueue_seconds += usage_runqueue_seconds() - runqueue_seconds;
}

struct sampling baton_agree(struct baton *baton, struct team *team, struct sampling own)
{
    if (baton->state == NULL)
        return own;
    baton->state->wishes[baton->place] = own;
    baton_pass(baton, team);
    const struct sampling other = baton->state->wishes[1 - baton->place];
    const bool is_alike =
        other.iterations < own.iterations && 2 * other.iterations >= own.iterations;
    return (struct sampling){(int64_t)team_max(team, (double)larger(own.samples, other.samples)),
                             (int64_t)team_max(team, (double)(is_alike ? other : own).iterations)};
}

bool baton_is_shared(const struct baton *baton)
{
    return baton->state != NULL && baton->state->wishes[1 - baton->place].samples > 0 &&
           (baton->state->passes & ~DROPPED) + 1 >= baton->held && !baton->state->has_busy_threads;
}
