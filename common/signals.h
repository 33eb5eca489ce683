/* Ctrl-C, SIGTERM and hang-up as something to poll, so that a run can stop in order. */
#ifndef COMMON_SIGNALS_H
#define COMMON_SIGNALS_H

/* From here on these signals only make the returned descriptor readable, and a closed pipe or a
 * file-size limit is an error to handle, not a signal. */
int signals_open(void);
/* The signal that has come, or 0. It stays pending. */
int signals_pending(void);

#endif
