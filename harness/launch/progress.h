/* Progress on standard error: one line redrawn on a terminal, otherwise a plain line a step. */
#ifndef HARNESS_LAUNCH_PROGRESS_H
#define HARNESS_LAUNCH_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* A step is one case in one launch. */
struct progress_line {
    int64_t steps, done;
    int64_t measured; /* of those done, the ones that took time */
    double start;
    bool on_terminal;
};

struct progress_line progress_start(int64_t steps);
/* With `new_step` false, only a terminal's line is brought up to date. */
void progress_show(const struct progress_line *progress, const char *label, bool new_step);
/* Shows a line of the caller's own. */
void progress_show_line(const struct progress_line *progress, const char *line);
/* Clears a terminal's line, before anything else is printed. */
void progress_clear(const struct progress_line *progress);

#endif
