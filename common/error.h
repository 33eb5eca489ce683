/* The reason for a refusal, carried up to the one place that reports it. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

struct error {
    char text[640];
};

/* Both return false. The arguments may include error->text, to add context to it. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Appends the system's words for errno. */
bool error_set_errno(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For `return FAIL(...)`: unlike the functions, these are false to a static analyser too. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)

#endif
