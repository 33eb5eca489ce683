#include "harness/cases/case.h"

#include "common/quantity.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>
#include <string.h>

/* A rate's unit is stored as a key of its own, such as min_rate_unit, so that the rate stays a
 * number. */
#define UNIT_SUFFIX "_unit"
#define USUAL_OWN_KEYS 40

static const struct codec SOURCE_POINTER_CODEC = POINTER_CODEC(&SOURCE_CODEC);

static struct short_text unit_key(const struct common_key *rate)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%s" UNIT_SUFFIX, rate->key.name);
    return name;
}

static json_t *write_common_key(const struct params *params, const struct common_key *common)
{
    if (common->key.kind == KIND_VARIABLES && params->env.count > 0)
        return codec_write(&NAMED_TEXTS_CODEC, &params->env);
    const struct value value = common_key_value(params, common);
    /* A lone slow node is stored as a number. */
    if (common->offset == offsetof(struct params, slow) && value.text != NULL &&
        value.text[strspn(value.text, "0123456789")] == '\0')
        return json_integer(strtoll(value.text, NULL, 10));
    return codec_write(&VALUE_CODEC, &value);
}

static json_t *write_params(const struct codec *codec, const void *value)
{
    (void)codec;
    const struct params *const params = value;
    json_t *const json = codec_write(&SETTINGS_CODEC, &params->own);
    for (const struct common_key *common = COMMON_KEYS; common->key.name != NULL; common++) {
        if (settings_find(params->own, common->key.name) == NULL)
            json_object_set_new_nocheck(json, common->key.name, write_common_key(params, common));
    }
    if (params->source != NULL)
        json_object_set_new(json, "source", codec_write(&SOURCE_CODEC, params->source));
    for (const struct common_key *common = COMMON_KEYS; common->key.name != NULL; common++) {
        if (common->key.kind == KIND_RATE && common_key_value(params, common).text != NULL)
            json_object_set_new(json, unit_key(common).text,
                                text_json(common_key_value(params, common).text));
    }
    return json;
}

/* Tries `likely` first, since stored keys mostly come in the table's order. */
static const struct common_key *common_key_of(const char *name, const struct common_key *likely)
{
    return likely->key.name != NULL && strcmp(likely->key.name, name) == 0 ? likely
                                                                           : common_key_named(name);
}

static bool read_common_key(struct arena *arena, const json_t *all, const json_t *json,
                            const struct common_key *common, struct params *params,
                            struct error *error)
{
    const enum parameter_kind kind = common->key.kind;
    if (json_is_null(json))
        return true;
    if (kind == KIND_VARIABLES)
        return codec_read(&NAMED_TEXTS_CODEC, arena, json, &params->env, error);
    struct value value = NO_VALUE;
    if (kind == KIND_CHOICE && json_is_string(json))
        value = text_value(json_string_value(json)); /* only its place is kept */
    else if (!codec_read(&VALUE_CODEC, arena, json, &value, error))
        return false;
    if (kind == KIND_WORD && value.type == VALUE_INTEGER)
        value = text_value(parameter_format(arena, &common->key, value));
    if (kind == KIND_RATE)
        value.text =
            arena_text(arena, json_string_value(json_object_get(all, unit_key(common).text)));
    return common_key_set(params, common, value) || FAIL(error, "the key has no such value");
}

static bool names_unit(const char *name)
{
    if (strstr(name, UNIT_SUFFIX) == NULL)
        return false;
    for (const struct common_key *common = COMMON_KEYS; common->key.name != NULL; common++) {
        if (common->key.kind == KIND_RATE && strcmp(name, unit_key(common).text) == 0)
            return true;
    }
    return false;
}

static bool read_params(const struct codec *codec, struct arena *arena, const json_t *json,
                        void *value, struct error *error)
{
    (void)codec;
    if (!json_is_object(json))
        return FAIL(error, "it is not an object");
    struct params *const params = value;
    const struct common_key *next = COMMON_KEYS;
    uint64_t stored = 0;
    struct setting own[USUAL_OWN_KEYS]; /* so that the arena gets no more than is needed */
    struct settings read = {.items = own, .capacity = USUAL_OWN_KEYS};
    const json_t *const declared = json_object_get(json_object_get(json, "source"), "keys");
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach ((json_t *)json, name, member) {
        /* A stored source may have its own key with a name that all benchmarks have taken since. */
        const struct common_key *const common =
            json_object_get(declared, name) == NULL ? common_key_of(name, next) : NULL;
        bool good = true;
        if (common != NULL) {
            good = read_common_key(arena, json, member, common, params, error);
            stored |= UINT64_C(1) << (common - COMMON_KEYS);
            next = common + 1;
        } else if (strcmp(name, "source") == 0) {
            good = codec_read(&SOURCE_POINTER_CODEC, arena, member, &params->source, error);
        } else if (!names_unit(name)) {
            APPEND(arena, &read, (struct setting){.name = arena_shared_text(arena, name)});
            good =
                codec_read(&VALUE_CODEC, arena, member, &read.items[read.count - 1].value, error);
        }
        if (!good)
            return FAIL(error, "%s: %s", name, error->text);
    }
    params->own.items = arena_copy(arena, read.items, read.count, sizeof *own);
    params->own.count = read.count;
    for (const struct common_key *common = COMMON_KEYS; common->key.name != NULL; common++) {
        if ((stored >> (common - COMMON_KEYS) & 1) == 0)
            common_key_set(params, common, parameter_default(&common->key));
    }
    return true;
}

const struct codec PARAMS_CODEC = {
    .bytes = sizeof(struct params), .write = write_params, .read = read_params};

static const struct codec_field CASE_FIELDS[] = {
    {FIELD(struct case_spec, id), .is_required = true},
    {FIELD(struct case_spec, label), .is_required = true},
    {FIELD(struct case_spec, benchmark), .is_required = true},
    {FIELD(struct case_spec, tool), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct case_spec, params, &PARAMS_CODEC), .is_required = true},
    {0}};
const struct codec CASE_CODEC = STRUCT_CODEC(struct case_spec, CASE_FIELDS);
const struct codec CASES_CODEC = LIST_CODEC(&CASE_CODEC);

const char *case_text_without(struct arena *arena, const struct case_spec *spec, const char *text,
                              const char *key)
{
    if (!param_is_set(&spec->params, key))
        return text;
    const char *const word = arena_format(
        arena, "%s=%s", key, param_format(arena, &spec->params, &common_key_named(key)->key));
    const size_t length = strlen(word);
    for (const char *at = strstr(text, word); at != NULL; at = strstr(at + 1, word)) {
        if (at == text && at[length] == ' ')
            return at + length + 1;
        if (at > text && at[-1] == ' ' && (at[length] == ' ' || at[length] == '\0'))
            return arena_format(arena, "%.*s%s", (int)(at - 1 - text), text, at + length);
    }
    return text;
}
