/* The program's exit statuses, and its one-line messages on standard error. */
#ifndef COMMON_STATUS_H
#define COMMON_STATUS_H

enum { EXIT_FINE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_UNDECIDED = 3, EXIT_SIGNAL = 128 };

/* Prints one line to standard error, and returns `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
