#include "harness/user/profile/yielding.h"

#include "harness/user/profile/emulation.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define YIELD_SIGNAL (SIGRTMAX - 3)
#define SPIN_NANOSECONDS 50000L
#define POLLS_BEFORE_SLEEP 100

/* With this sleep, the ranks that wait take at most half of their core. */
static struct timespec nap;
static bool has_signal;

static _Thread_local struct {
    timer_t timer;
    bool has_timer;
    volatile sig_atomic_t is_armed;
    int polls;
} thread;

static void set_timer(long nanoseconds)
{
    timer_settime(thread.timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}

static void take_nap(int signal)
{
    (void)signal;
    const int error = errno;
    if (thread.is_armed) {
        nanosleep(&nap, NULL);
        set_timer(SPIN_NANOSECONDS);
    }
    errno = error;
}

bool yielding_start(int ranks_per_core)
{
    struct sigaction before;
    const struct sigaction action = {.sa_handler = take_nap, .sa_flags = SA_RESTART};
    nap.tv_nsec = 2 * SPIN_NANOSECONDS * ranks_per_core;
    has_signal = ranks_per_core > 1 && sigaction(YIELD_SIGNAL, NULL, &before) == 0 &&
                 before.sa_handler == SIG_DFL && sigaction(YIELD_SIGNAL, &action, NULL) == 0;
    if (emulation_is_on())
        emulation_start(ranks_per_core);
    return has_signal || emulation_is_on();
}

void yielding_enter(const struct function *function)
{
    /* MPI_Waitsome is counted as a poll, but it blocks. */
    const bool is_poll = function->kind == CALL_POLL && function != &FUNCTIONS[FUNCTION_Waitsome];
    if (emulation_enter(function, is_poll) || !has_signal)
        return;
    thread.polls = is_poll ? thread.polls + 1 : 0;
    if (thread.polls > 0 && thread.polls % POLLS_BEFORE_SLEEP == 0)
        nanosleep(&nap, NULL);
    const char *const verb = function->name + sizeof "MPI";
    if (is_poll || (function->kind == CALL_TRANSFER && *verb == 'I'))
        return; /* it does not wait */
    if (!thread.has_timer) {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = YIELD_SIGNAL};
        event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
        thread.has_timer = timer_create(CLOCK_MONOTONIC, &event, &thread.timer) == 0;
    }
    thread.is_armed = thread.has_timer;
    if (thread.is_armed)
        set_timer(SPIN_NANOSECONDS);
}

void yielding_leave(void)
{
    emulation_leave();
    if (!thread.is_armed)
        return;
    thread.is_armed = false;
    set_timer(0);
}
