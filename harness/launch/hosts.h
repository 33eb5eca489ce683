/* The hosts that a run may use. */
#ifndef HARNESS_LAUNCH_HOSTS_H
#define HARNESS_LAUNCH_HOSTS_H

#include "common/error.h"

#include <jansson.h>

/* Reads lines of `host`, `host:cores` or `host slots=cores`; a host named on several lines has
 * their sum, as in a PBS node file. Returns an object of host to cores, in the file's order, with 0
 * where the file gives none; or NULL. Changes the text. */
json_t *hosts_parse(char *text, const char *file_name, struct error *error);

#endif
