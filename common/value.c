#include "common/value.h"

#include <math.h>
#include <string.h>

struct value integer_value(int64_t integer)
{
    return (struct value){.type = VALUE_INTEGER, .integer = integer, .number = (double)integer};
}

struct value real_value(double number)
{
    return isfinite(number) ? (struct value){.type = VALUE_REAL, .number = number} : NO_VALUE;
}

struct value text_value(const char *text)
{
    return text != NULL ? (struct value){.type = VALUE_TEXT, .text = text} : NO_VALUE;
}

bool values_equal(struct value a, struct value b)
{
    return a.type == b.type && a.integer == b.integer && a.number == b.number &&
           (a.type != VALUE_TEXT || strcmp(a.text, b.text) == 0);
}

static json_t *write_value(const struct codec *codec, const void *value)
{
    const struct value *const it = value;
    (void)codec;
    return it->type == VALUE_INTEGER ? json_integer(it->integer)
           : it->type == VALUE_REAL  ? json_real(it->number)
                                     : text_json(it->text);
}

static bool read_value(const struct codec *codec, struct arena *arena, const json_t *json,
                       void *value, struct error *error)
{
    (void)codec;
    *(struct value *)value = json_is_integer(json) ? integer_value(json_integer_value(json))
                             : json_is_real(json)
                                 ? real_value(json_real_value(json))
                                 : text_value(arena_shared_text(arena, json_string_value(json)));
    return json_is_null(json) || ((struct value *)value)->type != VALUE_NONE ||
           FAIL(error, "it is neither a number nor a text");
}

const struct codec VALUE_CODEC = {sizeof(struct value), write_value, .read = read_value};
const struct codec SETTINGS_CODEC =
    MAP_CODEC(struct setting, FIELD_AS(struct setting, value, &VALUE_CODEC));

struct value *settings_find(struct settings settings, const char *name)
{
    FOR_EACH (struct setting, setting, settings) {
        if (strcmp(setting->name, name) == 0)
            return &setting->value;
    }
    return NULL;
}

void settings_set(struct arena *arena, struct settings *settings, const char *name,
                  struct value value)
{
    struct value *const known = settings_find(*settings, name);
    if (known != NULL)
        *known = value;
    else
        APPEND(arena, settings, (struct setting){name, value});
}
