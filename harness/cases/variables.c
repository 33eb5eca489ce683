#include "harness/cases/variables.h"

#include "common/memory.h"
#include "harness/api/parameter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX ENVIRONMENT_KEY "."

const char *variable_name(const char *key)
{
    return strncasecmp(key, PREFIX, strlen(PREFIX)) == 0 ? key + strlen(PREFIX) : NULL;
}

static bool check_name(const char *name, struct error *error)
{
    bool valid = *name != '\0' && !isdigit((unsigned char)*name);
    for (; valid && *name != '\0'; name++)
        valid = isalnum((unsigned char)*name) || *name == '_';
    return valid ||
           FAIL(error, "a variable's name has letters, digits and _, and starts with no digit");
}

/* A value becomes part of the case's id, which must paste back as it is. */
static bool add_value(json_t *values, const char *value, size_t length, struct error *error)
{
    for (size_t i = 0; i < length; i++) {
        if (!isgraph((unsigned char)value[i]) || strchr("\"'\\#]", value[i]) != NULL)
            return FAIL(error, "a value may hold no spaces, quotes, #, \\ or ], and only ASCII");
    }
    return json_array_append_new(values, json_stringn(value, length)) == 0;
}

static bool parse_values(const char *text, json_t *values, struct error *error)
{
    for (;; text++) {
        const bool is_bracketed = *text == '[';
        const size_t length = strcspn(text += is_bracketed, is_bracketed ? "]" : ",");
        if (is_bracketed &&
            (text[length] != ']' || (text[length + 1] != ',' && text[length + 1] != '\0')))
            return FAIL(error, "a value that starts with [ must end with ]");
        if (!is_bracketed && length == 0)
            return FAIL(error, "the list has an empty entry: write [] for an empty value");
        if (!add_value(values, text, length, error))
            return false;
        text += length + is_bracketed;
        if (*text == '\0')
            return true;
    }
}

bool variable_sweep(json_t *sweep_values, const char *name, const char *text, struct error *error)
{
    json_t *const values = json_array();
    char *const key = text_format(PREFIX "%s", name);
    const bool good = (check_name(name, error) && parse_values(text, values, error)) ||
                      FAIL(error, "%.80s=%.80s: %s", key, text, error->text);
    if (good)
        json_object_set(sweep_values, key, values);
    json_decref(values);
    free(key);
    return good;
}

void variable_set(json_t *params, const char *name, json_t *value)
{
    json_t *const variables = json_object();
    json_object_update(variables, json_object_get(params, ENVIRONMENT_KEY));
    json_object_set(variables, name, value);
    char *const sorted = json_dumps(variables, JSON_SORT_KEYS);
    json_object_set_new(params, ENVIRONMENT_KEY, json_loads(sorted, 0, NULL));
    free(sorted);
    json_decref(variables);
}
