/* The process that process.h puts between us and a child program. */
#ifndef COMMON_SUBREAPER_H
#define COMMON_SUBREAPER_H

#include <sys/types.h>

#define EXIT_NOT_FOUND 127

struct command_line {
    char **words;    /* these lists end with NULL */
    char **settings; /* NAME=value where NAME is not set yet, or NAME alone to unset; may be NULL */
    const char *folder; /* to run in, or NULL */
    /* Runs after the command has failed or been stopped, to end what it had a daemon start. May be
     * NULL. */
    char **cancel;
};

/* From SIGTERM to its exit. */
#define SUBREAPER_MAX_SECONDS 15

/* Call after fork, with every signal blocked. Exits with the command's status once all of the
 * command's descendants are gone. SIGTERM, or the end of `parent`, ends the command. */
_Noreturn void subreaper_main(const struct command_line *command, pid_t parent, int output);

/* For any process that has made itself a subreaper: kills and reaps all that descend from it and
 * have not ended by themselves within that time. */
void subreaper_end_children(double grace_seconds);

#endif
