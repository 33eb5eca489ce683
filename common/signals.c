#include "common/signals.h"

#include "common/numbers.h"

#include <signal.h>
#include <stddef.h>
#include <sys/signalfd.h>

/* Schedulers warn with SIGUSR1 or SIGUSR2, and Flux sends SIGALRM at a job's time limit. */
static const int STOPPING[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};

int signals_open(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(STOPPING); i++)
        sigaddset(&set, STOPPING[i]);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN)
        sigdelset(&set, SIGHUP); /* under nohup */
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

int signals_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(STOPPING); i++) {
        if (sigismember(&pending, STOPPING[i]))
            return STOPPING[i];
    }
    return 0;
}
