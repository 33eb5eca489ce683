#include "harness/user/profile/session.h"

#include "common/clock.h"
#include "harness/user/profile/emulation.h"
#include "harness/user/profile/recorder.h"
#include "harness/user/profile/totals.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un wrapper; /* its family is 0 where there is none */

static bool send_whole(int socket, const char *data, size_t bytes)
{
    while (bytes > 0) {
        const ssize_t sent = send(socket, data, bytes, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        data += sent > 0 ? sent : 0;
        bytes -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

/* Returns the wrapper's answer. No file stays open, since the program may close or reuse any. */
static int tell(enum note_kind kind, int64_t value, const void *data)
{
    if (wrapper.sun_family == 0)
        return 0;
    const struct note note = {kind, value};
    const socklen_t address_bytes =
        (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(wrapper.sun_path + 1));
    const int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (file < 0)
        return 0;
    char answer = 0;
    const bool is_sent = TEMP_FAILURE_RETRY(connect(file, &wrapper, address_bytes)) == 0 &&
                         send_whole(file, (const char *)&note, sizeof note) &&
                         (data == NULL || send_whole(file, data, (size_t)value));
    const bool is_answered = is_sent && TEMP_FAILURE_RETRY(recv(file, &answer, 1, 0)) == 1;
    close(file);
    return is_answered ? answer : 0;
}

void session_announce(void)
{
    const char *const name = getenv(PROFILE_SOCKET_VARIABLE);
    if (name == NULL || strlen(name) + 2 > sizeof wrapper.sun_path)
        return;
    wrapper.sun_family = AF_UNIX;
    memcpy(wrapper.sun_path + 1, name, strlen(name) + 1);
    if (emulation_is_on())
        tell(NOTE_STARTING, (int64_t)(1e9 * clock_seconds()), NULL);
}

int session_ask(void)
{
    if (wrapper.sun_family == 0)
        return 0;
    if (!real_mpi_is_ours()) {
        tell(NOTE_OTHER_MPI, 0, NULL);
        return 0;
    }
    int ranks = 0;
    REAL(Comm_size)(MPI_COMM_WORLD, &ranks);
    return tell(NOTE_STARTED, ranks, NULL);
}

/* Collective, on a testbed. The first rank's wrapper reads the links' counters. */
static void count_links(bool is_end)
{
    emulation_meet();
    if (recorder.rank == 0)
        tell(NOTE_LINKS, is_end, NULL);
    emulation_meet();
}

void session_begin(void)
{
    if (!emulation_is_on())
        return;
    count_links(false);
    emulation_open_span();
}

/* MPI counts from its start. A program whose first mark starts the counting means that what came
 * before is not to count. */
void session_mark(int level)
{
    recorder_lock();
    const bool is_first = !recorder.is_marked;
    if (recorder.is_open && (level == 0 || level == 1) &&
        (is_first || recorder.is_counting != (level == 1))) {
        recorder.is_marked = true;
        recorder_pause();
        const uint64_t start = ticks_now();
        tell(NOTE_MARK, level, NULL);
        recorder.marking_ticks += ticks_now() - start;
        if (level == 1)
            (is_first ? recorder_open : recorder_resume)();
    }
    recorder_unlock();
}

void session_end(void)
{
    if (recorder.is_marked)
        session_mark(0);
    recorder_pause();
    const bool is_emulated = recorder.is_open && emulation_is_on();
    if (is_emulated) {
        const struct rank_span span = emulation_close_span();
        count_links(true);
        tell(NOTE_SPAN, sizeof span, &span);
    }
    struct profile_totals *const totals = recorder.is_open ? totals_gather() : NULL;
    if (totals != NULL)
        tell(NOTE_TOTALS, profile_totals_bytes(totals), totals);
    free(totals);
    if (is_emulated)
        emulation_meet();
    recorder.is_watching = false;
}

void session_leave(void)
{
    if (emulation_is_on())
        tell(NOTE_FINALIZED, 0, NULL);
}
