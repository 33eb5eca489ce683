/* The codecs of values that have no parts. */
#include "common/codec.h"

#include "common/memory.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WRITER(name)                                                                               \
    json_t *name(__attribute__((unused)) const struct codec *codec, const void *value)
#define READER(name)                                                                               \
    bool name(__attribute__((unused)) const struct codec *codec,                                   \
              __attribute__((unused)) struct arena *arena, const json_t *json, void *value,        \
              __attribute__((unused)) struct error *error)

static WRITER(write_bool)
{
    return json_boolean(*(const bool *)value);
}

static READER(read_bool)
{
    *(bool *)value = json_is_true(json);
    return json_is_boolean(json) || json_is_null(json) || FAIL(error, "it is not true or false");
}

static WRITER(write_int64)
{
    return json_integer(*(const int64_t *)value);
}

/* Tools such as jq write a large integer with an exponent. */
static READER(read_int64)
{
    const double real = json_real_value(json);
    if (!(json_is_number(json) || json_is_null(json)) || real != floor(real) || fabs(real) > 9e18)
        return FAIL(error, "it is no whole number");
    *(int64_t *)value = json_integer_value(json) + (int64_t)real;
    return true;
}

static WRITER(write_int)
{
    const int number = *(const int *)value;
    return codec == &INT_OR_NONE_CODEC && number == -1 ? json_null() : json_integer(number);
}

static READER(read_int)
{
    int64_t number = 0;
    if (!read_int64(codec, arena, json, &number, error))
        return false;
    *(int *)value = codec == &INT_OR_NONE_CODEC && json_is_null(json) ? -1 : (int)number;
    return (number >= INT_MIN && number <= INT_MAX) || FAIL(error, "it is too large");
}

static WRITER(write_number)
{
    return isfinite(*(const double *)value) ? json_real(*(const double *)value) : json_null();
}

static READER(read_number)
{
    *(double *)value = json_is_null(json) ? NAN : json_number_value(json);
    return json_is_number(json) || json_is_null(json) || FAIL(error, "it is no number");
}

json_t *text_json(const char *text)
{
    json_t *string = text != NULL ? json_string(text) : json_null();
    if (string != NULL)
        return string;
    char *const plain = text_format("%s", text);
    for (char *letter = plain; *letter != '\0'; letter++)
        *letter = (char)(isascii(*letter) ? *letter : '?');
    string = json_string(plain);
    free(plain);
    return string;
}

char *storable_text(struct arena *arena, const char *text)
{
    json_t *const storable = text_json(text);
    char *const copy = arena_text(arena, json_string_value(storable));
    json_decref(storable);
    return copy;
}

bool text_is_utf8(const char *text)
{
    json_t *const string = json_string(text);
    json_decref(string);
    return string != NULL;
}

static WRITER(write_text)
{
    return text_json(*(const char *const *)value);
}

static READER(read_text)
{
    *(const char **)value = arena_shared_text(arena, json_string_value(json));
    return json_is_string(json) || json_is_null(json) || FAIL(error, "it is no text");
}

WRITER(codec_write_enum)
{
    return json_string(codec->names[*(const int *)value]);
}

READER(codec_read_enum)
{
    if (!json_is_string(json))
        return FAIL(error, "it is no text");
    for (int i = 0; codec->names[i] != NULL; i++) {
        if (strcmp(codec->names[i], json_string_value(json)) == 0) {
            *(int *)value = i;
            return true;
        }
    }
    return FAIL(error, "'%.40s' is unknown", json_string_value(json));
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *arena_hold_json(struct arena *arena, json_t *value)
{
    arena_defer(arena, release_json, value);
    return value;
}

struct carried carry(struct arena *arena, json_t *value)
{
    char *const text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    const struct carried carried = {arena_text(arena, text)};
    free(text);
    json_decref(value);
    return carried;
}

static WRITER(write_carried)
{
    const char *const text = ((const struct carried *)value)->json;
    return text != NULL ? json_loads(text, JSON_DECODE_ANY, NULL) : json_null();
}

json_t *carried_open(struct arena *arena, struct carried carried)
{
    return carried.json != NULL ? arena_hold_json(arena, write_carried(NULL, &carried)) : NULL;
}

static READER(read_carried)
{
    *(struct carried *)value = carry(arena, json_incref((json_t *)json));
    return true;
}

const struct codec BOOL_CODEC = {sizeof(bool), write_bool, .read = read_bool};
const struct codec INT_CODEC = {sizeof(int), write_int, .read = read_int};
const struct codec INT_OR_NONE_CODEC = {sizeof(int), write_int, .read = read_int};
const struct codec INT64_CODEC = {sizeof(int64_t), write_int64, .read = read_int64};
const struct codec NUMBER_CODEC = {sizeof(double), write_number, .read = read_number};
const struct codec TEXT_CODEC = {sizeof(const char *), write_text, .read = read_text};
const struct codec CARRIED_CODEC = {sizeof(struct carried), write_carried, .read = read_carried};
