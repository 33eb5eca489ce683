/* Runs a child program so that it leaves nothing behind. A subreaper process stands between it and
 * us, and adopts its orphans. The subreaper ends them all when the child exits, when we ask, or
 * when we die. */
#ifndef COMMON_PROCESS_H
#define COMMON_PROCESS_H

#include "common/error.h"
#include "common/list.h"
#include "common/subreaper.h"

#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t subreaper; /* 0 once it has ended */
    int output;      /* standard output and error together: poll this */
    int status;      /* once it has ended: the exit status, or 128 + signal */
    char *buffer;
    int64_t filled, consumed;
};

/* The words as a command line takes them. The texts are not copied. */
char **process_words(struct arena *arena, struct texts words);

bool process_start(struct process *process, const struct command_line *command,
                   struct error *error);
/* Takes in what output is ready, and notices the end. */
void process_read(struct process *process);
/* The next whole line taken in, valid until the next read; or NULL. */
const char *process_line(struct process *process);
/* Asks it to end, without waiting. */
void process_interrupt(const struct process *process);
/* Ends it if need be, within seconds. Accepts a zeroed struct. */
void process_release(struct process *process);

/* Runs a command to its end. Unless it exits with 0 in time, fails with its last line of output. */
bool process_run(const struct command_line *command, double seconds, int *status,
                 struct error *error);
/* The same for an array of words, in `folder` if that is not NULL. Returns its output, on one line
 * after another, for the caller to free. The status is -1 after a timeout or a pending signal. */
char *process_capture(struct texts words, const char *folder, double seconds, int *status);

#endif
