#include "harness/user/profile_listener.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "harness/machine/usage.h"
#include "harness/user/profiling.h"
#include "transports/socket.h"

#include <stdlib.h>
#include <unistd.h>

#define NOTE_SECONDS 10 /* that a process may take to send the whole of a note */

struct profile_listener profile_listener_open(struct arena *arena,
                                              const struct wrapper_orders *orders,
                                              struct counters *counters,
                                              struct wrapper_result *result)
{
    struct profile_listener it = {arena, -1, orders, .counters = counters, .result = result};
    struct address address = {SOCKET_LOCAL, ""};
    struct error error;
    if (orders->profiles && !profile_preload(arena))
        result->no_profile = NO_PROFILE_LIBRARY;
    else if (orders->profiles && (it.socket = socket_listen(&address, &error)) < 0)
        result->no_profile = arena_text(arena, error.text);
    if (it.socket >= 0)
        setenv(PROFILE_SOCKET_VARIABLE, address.port, 1);
    counters_resume_inherited(counters);
    it.start = it.counting_since = clock_seconds();
    return it;
}

static void stop_counting(struct profile_listener *it)
{
    if (it->counting_since == 0)
        return;
    counters_pause_inherited(it->counters, clock_seconds() - it->counting_since);
    it->counting_since = 0;
}

static void start_counting(struct profile_listener *it)
{
    counters_resume_inherited(it->counters);
    it->counting_since = clock_seconds();
}

/* The start-up is counted apart, so that a mark can drop it. */
static bool take_start(struct profile_listener *it, pid_t process, int64_t ranks)
{
    if (it->process != 0)
        return false;
    if (ranks != it->orders->rank_count) {
        it->result->no_profile = arena_format(it->arena, "its MPI world has %lld of the %lld ranks",
                                              (long long)ranks, (long long)it->orders->rank_count);
        return false;
    }
    it->process = process;
    it->result->start_seconds = clock_seconds() - it->start;
    it->result->start_file_bytes = usage_resident(arena_format(it->arena, "%d", process)).files;
    it->result->no_profile = "it ended without calling MPI_Finalize";
    stop_counting(it);
    start_counting(it);
    return true;
}

/* The same rule as the library's: the first mark drops the start-up, and if it starts the counting,
 * all that came before. */
static void take_mark(struct profile_listener *it, bool starts)
{
    if (starts)
        stop_counting(it);
    if (!it->is_marked)
        counters_drop_credit(it->counters);
    it->is_marked = true;
    if (starts)
        start_counting(it);
    else
        stop_counting(it);
}

static void take_totals(struct profile_listener *it, int connection, int64_t bytes)
{
    if (bytes < (int64_t)sizeof(struct profile_totals) || bytes > GIBI)
        return;
    struct profile_totals *const totals = arena_allocate(it->arena, 1, bytes);
    if (recv(connection, totals, (size_t)bytes, MSG_WAITALL) != bytes ||
        profile_totals_bytes(totals) != bytes)
        it->result->no_profile = PROFILE_LIBRARY " belongs to another build of headroom";
    else if (totals->has_lost_calls)
        it->result->no_profile = "an exception or a jump left an MPI call, so calls were missed";
    else
        it->result->profile = profile_of_totals(it->arena, totals, 1);
    it->result->gather_seconds = totals->gather_seconds;
}

static bool take_note(struct profile_listener *it, int connection, pid_t process)
{
    struct note note;
    if (recv(connection, &note, sizeof note, MSG_WAITALL) != sizeof note)
        return false;
    if (note.kind == NOTE_STARTED)
        return take_start(it, process, note.value);
    if (note.kind == NOTE_OTHER_MPI && it->process == 0)
        it->result->no_profile = "it loads another kind of MPI library than headroom's";
    if (note.kind == NOTE_MARK && process == it->process)
        take_mark(it, note.value == 1);
    if (note.kind == NOTE_TOTALS && process == it->process)
        take_totals(it, connection, note.value);
    if (it->testbed != NULL && (process == it->process || it->process == 0))
        testbed_rank_take_note(it->testbed, note, connection);
    return true;
}

void profile_listener_serve(struct profile_listener *it)
{
    const int connection = accept4(it->socket, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return;
    const struct timeval patience = {.tv_sec = NOTE_SECONDS};
    struct ucred caller;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &caller, &(socklen_t){sizeof caller}) ==
            0 &&
        caller.uid == geteuid() &&
        setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0)
        send(
            connection,
            &(char){(char)(take_note(it, connection, caller.pid) ? it->orders->ranks_per_core : 0)},
            1, MSG_NOSIGNAL);
    close(connection);
}

void profile_listener_close(struct profile_listener *it)
{
    stop_counting(it);
    if (it->socket >= 0)
        close(it->socket);
}
