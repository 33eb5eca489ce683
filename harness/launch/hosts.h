/* Reads host files and node lists, in the forms that launchers and schedulers write them. */
#ifndef HARNESS_LAUNCH_HOSTS_H
#define HARNESS_LAUNCH_HOSTS_H

#include "common/error.h"

#include <jansson.h>

#define MAX_HOSTS 262144

/* A line is `host`, `host:N`, `host slots=N` or `host max_slots=N`. The host may be `user@host`, an
 * IPv6 address, or a list with ranges such as `node[01-04,07],gpu1`. A host on several lines gets
 * their sum, and one with no slots is left out. A line without a count has `slots_per_line`.
 *
 * Returns an object from each host, as it was typed, to its slots, in the file's order; or NULL on
 * failure. A host has 0 where neither the file nor `slots_per_line` gives a count. `options` may be
 * NULL; otherwise it gets, for each host that has any, an object of its `user`, `ifhn`, `binding`
 * and `port`. The text is changed. */
json_t *hosts_parse(char *text, const char *file_name, int slots_per_line, json_t *options,
                    struct error *error);

#endif
