#include "common/process.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_LINE (64 * MEBI)

char **process_words(struct arena *arena, struct texts words)
{
    char **const list = arena_allocate(arena, words.count + 1, sizeof *list);
    for (int64_t i = 0; i < words.count; i++)
        list[i] = (char *)words.items[i];
    return list;
}

bool process_start(struct process *process, const struct command_line *command, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot start %s", command->words[0]);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    const pid_t parent = getpid();
    const pid_t subreaper = fork();
    if (subreaper == 0) {
        close(ends[0]);
        subreaper_main(command, parent, ends[1]);
    }
    if (subreaper < 0)
        error_set_errno(error, "cannot start %s", command->words[0]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (subreaper < 0) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *process = (struct process){subreaper, ends[0], .buffer = allocate(LONGEST_LINE + 1, 1)};
    return true;
}

static void reap(struct process *process)
{
    int status = 0;
    close(process->output);
    waitpid(process->subreaper, &status, 0);
    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    process->subreaper = 0;
    process->output = -1;
}

void process_read(struct process *process)
{
    if (process->subreaper == 0)
        return;
    process->filled -= process->consumed;
    memmove(process->buffer, process->buffer + process->consumed, (size_t)process->filled);
    process->consumed = 0;
    if (process->filled == LONGEST_LINE)
        process->filled = 0;
    const ssize_t bytes = read(process->output, process->buffer + process->filled,
                               (size_t)(LONGEST_LINE - process->filled));
    if (bytes > 0) {
        process->filled += bytes;
    } else if (bytes == 0 || (errno != EAGAIN && errno != EINTR)) {
        process->buffer[process->filled++] = '\n';
        reap(process);
    }
}

const char *process_line(struct process *process)
{
    char *const line = process->buffer + process->consumed;
    char *const end = memchr(line, '\n', (size_t)(process->filled - process->consumed));
    if (end == NULL)
        return NULL;
    *end = '\0';
    process->consumed = end + 1 - process->buffer;
    return line;
}

void process_interrupt(const struct process *process)
{
    if (process->subreaper > 0)
        kill(process->subreaper, SIGTERM);
}

void process_release(struct process *process)
{
    process_interrupt(process);
    /* The pipe stays open meanwhile: a launcher that dies of SIGPIPE cannot stop remote ranks. */
    const double deadline = clock_seconds() + SUBREAPER_MAX_SECONDS;
    while (process->subreaper > 0 && clock_seconds() < deadline &&
           poll_until(process->output, POLLIN, deadline)) {
        process->consumed = process->filled;
        process_read(process);
    }
    if (process->subreaper > 0) {
        kill(process->subreaper, SIGKILL);
        reap(process);
    }
    free(process->buffer);
    process->buffer = NULL;
}

static char *capture(const struct command_line *command, double seconds, int *status)
{
    struct process process = {0};
    struct error error;
    *status = -1;
    if (!process_start(&process, command, &error))
        return text_format("%s", error.text);
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    const double deadline = clock_seconds() + seconds;
    while (process.subreaper > 0 && clock_seconds() < deadline && signals_pending() == 0) {
        poll_until(process.output, POLLIN, clock_seconds() + 0.2);
        process_read(&process);
        for (const char *line = process_line(&process); line; line = process_line(&process)) {
            if (line[strspn(line, " \t^")] != '\0' && ftell(out) < LONGEST_LINE)
                fprintf(out, "%s%s", ftell(out) > 0 ? "\n" : "", line);
        }
    }
    if (process.subreaper > 0)
        fprintf(out, "%s%s was ended after %.0f s", ftell(out) > 0 ? "\n" : "", command->words[0],
                seconds - (deadline - clock_seconds()));
    else
        *status = process.status;
    process_release(&process);
    fclose(out);
    return text;
}

bool process_run(const struct command_line *command, double seconds, int *status,
                 struct error *error)
{
    char *const text = capture(command, seconds, status);
    const char *const last = strrchr(text, '\n');
    error_set(error, *text == '\0' ? "%s failed" : "%s",
              *text == '\0' ? command->words[0]
              : last        ? last + 1
                            : text);
    free(text);
    return *status == 0;
}

char *process_capture(struct texts words, const char *folder, double seconds, int *status)
{
    struct arena arena = {0};
    char *const text =
        capture(&(struct command_line){.words = process_words(&arena, words), .folder = folder},
                seconds, status);
    arena_release(&arena);
    return text;
}
