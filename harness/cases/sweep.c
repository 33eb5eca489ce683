#include "harness/cases/sweep.h"

#include <ctype.h>
#include <string.h>

struct values sweep_values(const struct sweep *sweep, const char *name)
{
    FOR_EACH (const struct swept_key, given, sweep->given) {
        if (strcmp(given->key->name, name) == 0)
            return given->values;
    }
    return (struct values){0};
}

void sweep_set(struct arena *arena, struct sweep *sweep, struct swept_key given)
{
    FOR_EACH (struct swept_key, earlier, sweep->given) {
        if (earlier->key == given.key &&
            (given.variable == NULL || strcmp(earlier->variable, given.variable) == 0)) {
            *earlier = given;
            return;
        }
    }
    APPEND(arena, &sweep->given, given);
}

static bool check_variable_name(const char *name, struct error *error)
{
    bool valid = *name != '\0' && !isdigit((unsigned char)*name);
    for (; valid && *name != '\0'; name++)
        valid = isalnum((unsigned char)*name) || *name == '_';
    return valid ||
           FAIL(error, "a variable's name has letters, digits and _, and starts with no digit");
}

static bool parse_variable_values(struct arena *arena, const char *text, struct values *values,
                                  struct error *error)
{
    for (;; text++) {
        const bool is_bracketed = *text == '[';
        const size_t length = strcspn(text += is_bracketed, is_bracketed ? "]" : ",");
        if (is_bracketed &&
            (text[length] != ']' || (text[length + 1] != ',' && text[length + 1] != '\0')))
            return FAIL(error, "a value that starts with [ must end with ]");
        if (!is_bracketed && length == 0)
            return FAIL(error, "the list has an empty entry: write [] for an empty value");
        /* A value becomes part of the case's id, which must paste back as it is. */
        for (size_t i = 0; i < length; i++) {
            if (!isgraph((unsigned char)text[i]) || strchr("\"'\\#]", text[i]) != NULL)
                return FAIL(error,
                            "a value may hold no spaces, quotes, #, \\ or ], and only ASCII");
        }
        APPEND(arena, values, text_value(arena_format(arena, "%.*s", (int)length, text)));
        text += length + is_bracketed;
        if (*text == '\0')
            return true;
    }
}

bool sweep_set_variable(struct arena *arena, struct sweep *sweep, const char *name,
                        const char *text, struct error *error)
{
    struct swept_key given = {&common_key_named(ENVIRONMENT_KEY)->key, .variable = name};
    if (!check_variable_name(name, error) ||
        !parse_variable_values(arena, text, &given.values, error))
        return FAIL(error, ENVIRONMENT_KEY ".%.76s=%.80s: %s", name, text, error->text);
    sweep_set(arena, sweep, given);
    return true;
}

static bool is_among(struct value value, struct values values)
{
    FOR_EACH (const struct value, other, values) {
        if (values_equal(value, *other))
            return true;
    }
    return false;
}

bool sweep_selects(const struct sweep *sweep, const struct params *params)
{
    FOR_EACH (const struct swept_key, given, sweep->given) {
        const char *const name = given->key->name;
        struct value value = given->variable != NULL
                                 ? text_value(named_text(params->env, given->variable))
                             : param_exists(params, name) ? param_value(params, name)
                                                          : NO_VALUE;
        if (value.type == VALUE_REAL && given->values.items[0].text == NULL)
            value.text = NULL; /* a rate without a unit selects any unit */
        if (!is_among(value, given->values))
            return false;
    }
    return true;
}

double sweep_case_count(const struct sweep *sweep)
{
    double count = 1;
    FOR_EACH (const struct swept_key, given, sweep->given)
        count *= (double)given->values.count;
    return count;
}

bool sweeps_have_native_case(struct sweeps sweeps)
{
    FOR_EACH (const struct sweep, sweep, sweeps) {
        const struct values backends = sweep_values(sweep, "on");
        if (backends.count == 0 || is_among(text_value(BACKEND_NAMES[BACKEND_NATIVE]), backends))
            return true;
    }
    return false;
}

bool sweeps_check_count(struct sweeps sweeps, struct error *error)
{
    double total = 0;
    FOR_EACH (const struct sweep, sweep, sweeps) {
        total += sweep_case_count(sweep);
        if (total > MAX_CASES)
            return FAIL(error, "%sthis makes %.0f cases, and the most in one run is 100,000",
                        sweep->origin, total);
    }
    return true;
}
