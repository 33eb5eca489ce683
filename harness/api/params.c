#include "harness/api/params.h"

#include "common/status.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A misspelt key is a mistake in the program, and must not turn into a wrong number. */
static _Noreturn void abort_for_key(const char *name, const char *mistake)
{
    complain(EXIT_FAILED, "internal error: the key '%s' %s", name, mistake);
    abort();
}

const struct common_key *common_key_named(const char *name)
{
    const struct common_key *common = COMMON_KEYS;
    while (common->key.name != NULL &&
           (*common->key.name != *name || strcmp(common->key.name, name) != 0))
        common++;
    return common->key.name != NULL ? common : NULL;
}

static const struct common_key *declared_common(const char *name)
{
    const struct common_key *const common = common_key_named(name);
    if (common == NULL)
        abort_for_key(name, "was never declared");
    return common;
}

/* -1 if the value is not among them. */
static int place_among(const char *const *choices, struct value value)
{
    for (int place = 0; value.type == VALUE_TEXT && choices[place] != NULL; place++) {
        if (strcmp(choices[place], value.text) == 0)
            return place;
    }
    return -1;
}

static uint64_t bit_of(const struct common_key *common)
{
    return UINT64_C(1) << (common - COMMON_KEYS);
}

struct value common_key_value(const struct params *params, const struct common_key *common)
{
    const void *const member = (const char *)params + common->offset;
    struct value value;
    switch (common->key.kind) {
    case KIND_VARIABLES:
        return NO_VALUE;
    case KIND_WORD:
    case KIND_NAMES:
        return text_value(*(const char *const *)member);
    case KIND_CHOICE:
        if (*(const int *)member == 0 && (params->set_to_zero & bit_of(common)) == 0)
            return NO_VALUE;
        return text_value(common->key.choices[*(const int *)member - common->first_choice]);
    case KIND_COUNT:
    case KIND_BYTES:
        value = integer_value(*(const int64_t *)member);
        break;
    case KIND_RATE:
        value = real_value(((const struct stated_rate *)member)->value);
        value.text = ((const struct stated_rate *)member)->unit;
        break;
    default:
        value = real_value(*(const double *)member);
    }
    return value.number != 0 || (params->set_to_zero & bit_of(common)) != 0 ? value : NO_VALUE;
}

bool common_key_set(struct params *params, const struct common_key *common, struct value value)
{
    void *const member = (char *)params + common->offset;
    const bool is_set = value.type != VALUE_NONE;
    bool is_zero = value.number == 0;
    bool fits = value.type != VALUE_TEXT;
    switch (common->key.kind) {
    case KIND_VARIABLES:
        params->env = (struct named_texts){0};
        return !is_set;
    case KIND_WORD:
    case KIND_NAMES:
        *(const char **)member = value.text;
        return !is_set || value.type == VALUE_TEXT;
    case KIND_CHOICE: {
        const int place = place_among(common->key.choices, value);
        fits = place >= 0;
        *(int *)member = fits ? place + common->first_choice : 0;
        is_zero = common->first_choice == 0;
        break;
    }
    case KIND_COUNT:
    case KIND_BYTES:
        fits = value.type == VALUE_INTEGER;
        *(int64_t *)member = value.integer;
        break;
    case KIND_RATE:
        *(struct stated_rate *)member = (struct stated_rate){value.number, value.text};
        break;
    default:
        *(double *)member = value.number;
    }
    params->set_to_zero &= ~bit_of(common);
    params->set_to_zero |= is_set && is_zero ? bit_of(common) : 0;
    return fits || !is_set;
}

struct value param_value(const struct params *params, const char *name)
{
    const struct value *const own = settings_find(params->own, name);
    return own != NULL ? *own : common_key_value(params, declared_common(name));
}

void param_set(struct params *params, const char *name, struct value value)
{
    struct value *const own = settings_find(params->own, name);
    if (own != NULL)
        *own = value;
    else if (!common_key_set(params, declared_common(name), value))
        abort_for_key(name, "cannot hold its value");
}

bool param_exists(const struct params *params, const char *name)
{
    return settings_find(params->own, name) != NULL || common_key_named(name) != NULL;
}

bool param_is_set(const struct params *params, const char *name)
{
    return strcmp(name, ENVIRONMENT_KEY) == 0 ? params->env.count > 0
                                              : param_value(params, name).type != VALUE_NONE;
}

int64_t param_integer(const struct params *params, const char *name)
{
    return param_value(params, name).integer;
}

double param_number(const struct params *params, const char *name)
{
    return param_value(params, name).number;
}

const char *param_text(const struct params *params, const char *name)
{
    const struct value value = param_value(params, name);
    return value.type == VALUE_TEXT ? value.text : NULL;
}

bool param_is(const struct params *params, const char *name, const char *text)
{
    const char *const value = param_text(params, name);
    return value != NULL && strcmp(value, text) == 0;
}

int param_choice(const struct params *params, const char *name, const char *const *choices)
{
    const int place = place_among(choices, param_value(params, name));
    if (place < 0)
        abort_for_key(name, "has a value that is none of its choices");
    return place;
}

const char *param_format(struct arena *arena, const struct params *params,
                         const struct parameter *key)
{
    if (key->kind != KIND_VARIABLES)
        return parameter_format(arena, key, param_value(params, key->name));
    struct texts words = {0};
    FOR_EACH (const struct named_text, variable, params->env) {
        const char *const text = variable->text;
        const bool is_plain = *text != '\0' && *text != '[' && strchr(text, ',') == NULL;
        texts_add(arena, &words, is_plain ? "%s=%s" : "%s=[%s]", variable->name, text);
    }
    return texts_join(arena, words, " " ENVIRONMENT_KEY ".");
}

struct params params_copy(struct arena *arena, const struct params *params)
{
    struct params copy = *params;
    copy.own.items =
        arena_copy(arena, params->own.items, params->own.count, sizeof(struct setting));
    copy.own.capacity = copy.env.capacity = 0;
    return copy;
}

const struct parameter *parameter_at(const struct parameter *keys, int index)
{
    for (; keys != NULL && keys->name != NULL; keys++) {
        if (index-- == 0)
            return keys;
    }
    const struct common_key *common = COMMON_KEYS;
    for (; index > 0 && common->key.name != NULL; index--)
        common++;
    return common->key.name != NULL ? &common->key : NULL;
}

const struct parameter *parameter_named(const struct parameter *keys, const char *name)
{
    for (int i = 0;; i++) {
        const struct parameter *const key = parameter_at(keys, i);
        if (key == NULL || strcasecmp(key->name, name) == 0)
            return key;
    }
}

struct params params_defaults(struct arena *arena, const struct parameter *keys)
{
    struct params params = {0};
    for (; keys != NULL && keys->name != NULL; keys++)
        APPEND(arena, &params.own, (struct setting){keys->name, parameter_default(keys)});
    for (const struct common_key *common = COMMON_KEYS; common->key.name != NULL; common++)
        common_key_set(&params, common, parameter_default(&common->key));
    return params;
}
