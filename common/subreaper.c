#include "common/subreaper.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/openmp.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_SECONDS 2 /* for a launcher to stop its ranks, on other hosts too */

static _Noreturn void become(const struct command_line *command)
{
    for (char **setting = command->settings; setting != NULL && *setting != NULL; setting++) {
        char *value = text_format("%s", *setting);
        const char *const name = strsep(&value, "=");
        if (value != NULL)
            setenv(name, value, 0);
        else
            unsetenv(name);
    }
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* in case the subreaper is killed */
    signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (command->folder == NULL || chdir(command->folder) == 0)
        execvp(command->words[0], command->words);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command->words[0], strerror(errno));
    _exit(EXIT_NOT_FOUND);
}

static pid_t parent_of(const char *process)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%s/stat", process);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t bytes = read(file, text, sizeof text - 1);
    close(file);
    text[bytes > 0 ? bytes : 0] = '\0';
    const char *const name_end = strrchr(text, ')'); /* pid (name) state parent ... */
    return name_end != NULL ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

/* Signals only our own children, whose ids cannot be reused before we reap them. We adopt their
 * children when they end, and signal those on the next call. */
static void signal_children(int signal)
{
    DIR *const processes = opendir("/proc");
    if (processes == NULL)
        return;
    for (const struct dirent *entry = readdir(processes); entry; entry = readdir(processes)) {
        const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0 && parent_of(entry->d_name) == getpid())
            kill(id, signal);
    }
    closedir(processes);
}

/* Returns whether any child is left. */
static bool reap_children(pid_t child, int *child_status)
{
    for (;;) {
        int status = 0;
        const pid_t ended = waitpid(-1, &status, WNOHANG);
        if (ended <= 0)
            return ended == 0;
        if (ended == child)
            *child_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
}

void subreaper_end_children(double grace_seconds)
{
    const double start = clock_seconds();
    while (reap_children(0, &(int){0}) && clock_seconds() < start + grace_seconds + GRACE_SECONDS) {
        if (clock_seconds() > start + grace_seconds)
            signal_children(SIGKILL);
        sleep_seconds(2e-3);
    }
}

static void run_cancel(char **words, double deadline)
{
    const pid_t child = fork();
    if (child == 0) {
        const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        become(&(struct command_line){.words = words});
    }
    while (reap_children(0, &(int){0}) && clock_seconds() < deadline)
        sleep_seconds(2e-3);
    signal_children(SIGKILL);
}

void subreaper_main(const struct command_line *command, pid_t parent, int output)
{
    setsid(); /* Ctrl-C reaches the supervisor alone, which then stops things in order */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGCHLD, SIG_DFL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    const pid_t child = getppid() == parent ? fork() : -1;
    /* LLVM's OpenMP runtime registers each forked child in /dev/shm, until this or exit(). */
    openmp_pause(OPENMP_PAUSE_HARD);
    if (child < 0)
        _exit(1);
    if (child == 0)
        become(command);

    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    int status = -1;
    while (status < 0 && sigwaitinfo(&awaited, NULL) != SIGTERM)
        reap_children(child, &status);
    const bool succeeded = status == 0;
    if (status < 0)
        kill(child, SIGTERM);
    const double start = clock_seconds();
    while (reap_children(child, &status) && clock_seconds() < start + SUBREAPER_MAX_SECONDS - 1) {
        /* A rank that is still starting MPI holds SIGTERM off: SIGKILL would leave its files. */
        if (clock_seconds() > start + GRACE_SECONDS)
            signal_children(SIGKILL);
        else if (status >= 0)
            signal_children(SIGTERM);
        sleep_seconds(2e-3);
    }
    if (!succeeded && command->cancel != NULL)
        run_cancel(command->cancel, start + SUBREAPER_MAX_SECONDS - 1);
    _exit(status < 0 ? 1 : status);
}
