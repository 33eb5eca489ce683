#include "harness/launch/progress.h"

#include "common/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct progress_line progress_start(int64_t steps)
{
    const char *const terminal = getenv("TERM");
    const bool dumb = terminal != NULL && strcmp(terminal, "dumb") == 0;
    return (struct progress_line){
        .steps = steps, .start = clock_seconds(), .on_terminal = isatty(STDERR_FILENO) && !dumb};
}

void progress_show(const struct progress_line *progress, const char *label, bool new_step)
{
    if (!progress->on_terminal && !new_step)
        return;
    char left[32] = "-:--";
    if (progress->measured > 0) {
        const double each = (clock_seconds() - progress->start) / (double)progress->measured;
        const int64_t seconds = (int64_t)(each * (double)(progress->steps - progress->done)) + 1;
        snprintf(left, sizeof left, "%" PRId64 ":%02" PRId64, seconds / 60, seconds % 60);
    }
    char line[400];
    snprintf(line, sizeof line, "[%" PRId64 "/%" PRId64 "] %s left  %s", progress->done + 1,
             progress->steps, left, label);
    progress_show_line(progress, line);
}

void progress_show_line(const struct progress_line *progress, const char *line)
{
    struct winsize window = {0};
    if (!progress->on_terminal)
        fprintf(stderr, "%s\n", line);
    else if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0)
        fprintf(stderr, "\r%.*s\033[K", window.ws_col > 1 ? window.ws_col - 1 : 79, line);
}

void progress_clear(const struct progress_line *progress)
{
    if (progress->on_terminal)
        fputs("\r\033[K", stderr);
}
