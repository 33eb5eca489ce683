/* Reads the members of JSON objects that may lack them, such as records and stored runs. A path is
 * a member's name, or names joined by dots, as in "rate.value". */
#ifndef COMMON_ENTRY_H
#define COMMON_ENTRY_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A member that is missing reads as NULL, 0, "" or false. */
json_t *entry_get(const json_t *entry, const char *path);
double entry_number(const json_t *entry, const char *path);
int64_t entry_integer(const json_t *entry, const char *path);
const char *entry_text(const json_t *entry, const char *path);
bool entry_is(const json_t *entry, const char *path, const char *text);
/* Whether the member exists and is not null. */
bool entry_is_set(const json_t *entry, const char *path);
/* Whether a record or a summary's entry has the status "ok". */
bool entry_is_ok(const json_t *entry);
void entry_set_integer(json_t *entry, const char *name, int64_t value);
/* Appends the entry to the array `name` in the object `groups`, and makes that array if need be. */
void group_add(json_t *groups, const char *name, const json_t *entry);

#endif
