/* Catches libfabric's first warning, which says why a call failed where its code says only "Invalid
 * argument". */
#ifndef TRANSPORTS_FABRIC_LOG_H
#define TRANSPORTS_FABRIC_LOG_H

/* `library` comes from dlopen. Nothing is caught if it is too old, if the program has a logger of
 * its own, or if the user has asked for the log with FI_LOG_LEVEL. */
void fabric_log_start(void *library);
/* Returns this thread's first warning since the start, or "". */
const char *fabric_log_stop(void);

#endif
