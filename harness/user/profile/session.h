/* The profile of a program, from MPI_Init to MPI_Finalize, and what its wrapper is told of it. */
#ifndef HARNESS_USER_PROFILE_SESSION_H
#define HARNESS_USER_PROFILE_SESSION_H

#include <stdbool.h>

/* Before MPI starts. */
void session_announce(void);
/* Asks the wrapper, once MPI has started. Returns the ranks that share a core, or 0 if no profile
 * is wanted. */
int session_ask(void);
/* Collective, just before the profile opens. */
void session_begin(void);
/* The level 0 stops the counting, and 1 starts it. Other levels mean nothing here. */
void session_mark(int level);
/* Collective, if the profile is open. */
void session_end(void);
/* After MPI has ended. */
void session_leave(void);

#endif
