/* The process that process.h puts between us and a child program. */
#ifndef COMMON_SUBREAPER_H
#define COMMON_SUBREAPER_H

#include "common/process.h"

/* From SIGTERM to its exit. */
#define SUBREAPER_MAX_SECONDS 15

/* Call after fork, with every signal blocked. Exits with the command's status once all of the
 * command's descendants are gone. SIGTERM, or the end of `parent`, ends the command. */
_Noreturn void subreaper_main(const struct command_line *command, pid_t parent, int output);

#endif
