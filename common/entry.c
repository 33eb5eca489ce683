#include "common/entry.h"

#include <stdio.h>
#include <string.h>

json_t *entry_get(const json_t *entry, const char *path)
{
    json_t *const member = json_object_get(entry, path); /* a name may hold dots itself */
    const char *const dot = strchr(path, '.');
    if (member != NULL || dot == NULL)
        return member;
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(dot - path), path);
    return entry_get(json_object_get(entry, name), dot + 1);
}

double entry_number(const json_t *entry, const char *path)
{
    return json_number_value(entry_get(entry, path));
}

int64_t entry_integer(const json_t *entry, const char *path)
{
    return json_integer_value(entry_get(entry, path));
}

const char *entry_text(const json_t *entry, const char *path)
{
    const char *const text = json_string_value(entry_get(entry, path));
    return text != NULL ? text : "";
}

bool entry_is(const json_t *entry, const char *path, const char *text)
{
    const char *const value = json_string_value(entry_get(entry, path));
    return value != NULL && strcmp(value, text) == 0;
}

bool entry_is_set(const json_t *entry, const char *path)
{
    const json_t *const value = entry_get(entry, path);
    return value != NULL && !json_is_null(value);
}

bool entry_is_ok(const json_t *entry)
{
    return entry_is(entry, "status", "ok");
}

void entry_set_integer(json_t *entry, const char *name, int64_t value)
{
    json_object_set_new(entry, name, json_integer(value));
}

void group_add(json_t *groups, const char *name, const json_t *entry)
{
    if (json_object_get(groups, name) == NULL)
        json_object_set_new(groups, name, json_array());
    json_array_append(json_object_get(groups, name), (json_t *)entry);
}
