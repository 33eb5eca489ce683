/* `headroom-simgrid FOLDER replay` is one player of a replay. */
#ifndef HARNESS_USER_REPLAY_SMPI_REPLAY_H
#define HARNESS_USER_REPLAY_SMPI_REPLAY_H

/* Follows the orders in the folder, and leaves the result there. Returns the exit status. */
int replay_main(const char *folder);

#endif
