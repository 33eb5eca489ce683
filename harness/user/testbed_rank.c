#include "harness/user/testbed_rank.h"

#include "common/clock.h"
#include "common/json_file.h"
#include "harness/user/profiling.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

struct testbed_rank *testbed_rank_join(struct arena *arena, const char *folder, int rank,
                                       const struct wrapper_orders *orders, struct error *error)
{
    struct testbed_rank *const it =
        NEW(arena, struct testbed_rank, .arena = arena, .threads = orders->threads,
            .user = geteuid(), .group = getegid());
    if (!json_file_read(folder, TESTBED_FILE, &TESTBED_PLAN_CODEC, arena, &it->plan, error) ||
        testbed_join_world(&it->plan, rank, error) == NULL)
        return NULL;
    profile_name_meeting(arena, folder);
    return it;
}

void testbed_rank_follow(struct testbed_rank *it, struct program_watch *watch, double start)
{
    it->watch = watch;
    it->started.seconds = start;
}

static struct rank_moment moment_of(const struct testbed_rank *it, double seconds)
{
    struct rank_moment moment = {.seconds = seconds};
    FOR_EACH (const struct watched_thread, thread, it->watch->threads) {
        moment.ran_seconds += thread->ran_seconds / it->threads;
        moment.waited_seconds += thread->waited_seconds / it->threads;
    }
    return moment;
}

/* The time between two moments, less that for which the rank waited for a core. */
static double own_seconds(struct rank_moment from, struct rank_moment to)
{
    const double seconds = fmax(0, to.seconds - from.seconds);
    return fmax(seconds - (to.waited_seconds - from.waited_seconds),
                fmin(seconds, to.ran_seconds - from.ran_seconds));
}

void testbed_rank_take_note(struct testbed_rank *it, struct note note, int connection)
{
    struct emulated_rank *const result = &it->result;
    if (note.kind == NOTE_STARTING && !result->has_span) {
        watch_sample(it->watch);
        result->before_seconds = own_seconds(it->started, moment_of(it, 1e-9 * (double)note.value));
    } else if (note.kind == NOTE_LINKS) {
        struct port_counts now = {0};
        struct error error;
        if (!testbed_count_ports(&it->plan, it->arena, &now, &error))
            result->failure = arena_text(it->arena, error.text);
        else if (note.value > 0)
            port_counts_subtract(&now, result->sent);
        result->sent = now;
    } else if (note.kind == NOTE_SPAN) {
        result->has_span = note.value == sizeof result->span &&
                           recv(connection, &result->span, sizeof result->span, MSG_WAITALL) ==
                               sizeof result->span;
    } else if (note.kind == NOTE_FINALIZED && it->finalized.seconds == 0) {
        watch_sample(it->watch);
        it->finalized = moment_of(it, clock_seconds());
    }
}

struct emulated_rank *testbed_rank_finish(struct testbed_rank *it, double wall_seconds)
{
    struct emulated_rank *const result = &it->result;
    const struct rank_moment end = moment_of(it, it->started.seconds + wall_seconds);
    if (!result->has_span)
        *result =
            (struct emulated_rank){.span = {.seconds = wall_seconds,
                                            .compute_seconds = usage_cpu_seconds(RUSAGE_CHILDREN)}};
    else if (it->finalized.seconds > 0)
        result->after_seconds = own_seconds(it->finalized, end);
    return result;
}
