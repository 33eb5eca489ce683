#include "harness/api/parameter.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/quantity.h"
#include "common/status.h"
#include "common/suggest.h"
#include "common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

static bool check_integer(const struct parameter *parameter, int64_t value, struct error *error)
{
    if (value < parameter->min)
        return FAIL(error, "%" PRId64 " is too small: the least is %" PRId64, value,
                    parameter->min);
    if (value > parameter->max)
        return FAIL(error, "%" PRId64 " is too large: the most is %" PRId64, value, parameter->max);
    return parameter->accept == NULL || parameter->accept(value, error);
}

static bool parse_integers(const struct parameter *parameter, char *text, json_t *values,
                           struct error *error)
{
    char *const dots = strstr(text, "..");
    if (dots != NULL)
        *dots = '\0';
    int64_t first = 0;
    int64_t last = 0;
    if (dots != NULL && parameter->reaches_all && strcasecmp(dots + 2, "all") == 0)
        return parse_size(text, &first, error) && check_integer(parameter, first, error) &&
               json_array_append_new(values, json_integer(-first)) == 0;
    if (!parse_size(text, &first, error) || !parse_size(dots ? dots + 2 : text, &last, error))
        return false;
    if (dots != NULL && last < first)
        return FAIL(error, "the range runs backward: write %s..%s", dots + 2, text);
    if (first == 0 && last > 0 && parameter->min == 0)
        return FAIL(error, "a range doubles, so it cannot start at 0: write 0,1..%s", dots + 2);
    for (int64_t value = first;; value *= 2) {
        if (!check_integer(parameter, value, error))
            return false;
        json_array_append_new(values, json_integer(value));
        if (value == 0 || value > last / 2)
            return true;
    }
}

/* Gives yes or no for the other words that mean them, where the key takes those two. */
static const char *plain_choice(const struct parameter *parameter, const char *text)
{
    static const char *const SYNONYMS[][2] = {{"true", "yes"}, {"on", "yes"}, {"1", "yes"},
                                              {"false", "no"}, {"off", "no"}, {"0", "no"}};
    const bool is_switch =
        strcmp(parameter->choices[0], "no") == 0 || strcmp(parameter->choices[0], "yes") == 0;
    for (size_t i = 0; is_switch && i < COUNT_OF(SYNONYMS); i++) {
        if (strcasecmp(text, SYNONYMS[i][0]) == 0)
            return SYNONYMS[i][1];
    }
    return text;
}

static bool parse_choice(const struct parameter *parameter, const char *text, json_t *values,
                         struct error *error)
{
    struct suggestion suggestion = {.typed = text};
    struct error listed = {""};
    const size_t length = strcspn(text, ":");
    const char *const name = text + length + 1;
    if (text[length] == ':' && parameter->qualified != NULL &&
        strlen(parameter->qualified) == length &&
        strncasecmp(text, parameter->qualified, length) == 0) {
        char *const lowered = text_format("%s", text);
        text_lower(lowered);
        const size_t plain = strspn(lowered + length + 1, "abcdefghijklmnopqrstuvwxyz0123456789_;");
        const bool good = plain > 0 && plain <= 48 && name[plain] == '\0' &&
                          json_array_append_new(values, json_string(lowered)) == 0;
        free(lowered);
        return good || FAIL(error, "after '%s:' comes a name of letters, digits, _ and ;",
                            parameter->qualified);
    }
    for (const char *const *choice = parameter->choices; *choice != NULL; choice++) {
        if (strcasecmp(text, *choice) == 0)
            return json_array_append_new(values, json_string(*choice)) == 0;
        suggestion_offer(&suggestion, *choice);
        error_set(&listed, "%s%s%s", listed.text, *listed.text ? ", " : "", *choice);
    }
    return FAIL(error, "unknown value '%s'; the nearest is '%s' (%s takes %s)", text,
                suggestion.nearest, parameter->name, listed.text);
}

static bool parse_names(const char *text, json_t *values, struct error *error)
{
    for (const char *letter = text; *letter != '\0'; letter++) {
        if (!isalnum((unsigned char)*letter) && strchr("_:-.=/,", *letter) == NULL)
            return FAIL(error, "a name holds only letters, digits and _ : - . = /");
        if (*letter == ',' && (letter == text || letter[1] == ',' || letter[1] == '\0'))
            return FAIL(error, "the list has an empty entry");
    }
    return json_array_append_new(values, json_string(text)) == 0;
}

static bool parse_text(const char *text, json_t *values, struct error *error)
{
    for (const char *letter = text; *letter != '\0'; letter++) {
        if (iscntrl((unsigned char)*letter))
            return FAIL(error, "a value cannot hold a line break or another control character");
    }
    return json_array_append_new(values, json_string(text)) == 0 || FAIL(error, "it is not UTF-8");
}

static bool parse_entry(const struct parameter *parameter, char *text, json_t *values,
                        struct error *error)
{
    if (*text == '\0')
        return FAIL(error, "the list has an empty entry");
    if (parameter->kind == KIND_TEXT)
        return parse_text(text, values, error);
    if (parameter->kind == KIND_WORD) {
        text_lower(text);
        return parameter->accept_word(text, error) &&
               json_array_append_new(values, json_string(text)) == 0;
    }
    if (parameter->kind == KIND_CHOICE)
        return parse_choice(parameter, plain_choice(parameter, text), values, error);
    if (parameter->kind == KIND_COUNT || parameter->kind == KIND_BYTES)
        return parse_integers(parameter, text, values, error);
    if (parameter->kind == KIND_LINK_RATE && strcasestr(text, "bit") == NULL &&
        strchr(text, 'B') == NULL)
        return FAIL(error, "'%s' could mean bits or bytes: write it like 10Gbit or 1.25GB/s", text);
    double value = 0;
    const bool parsed = parameter->kind == KIND_SECONDS  ? parse_seconds(text, &value, error)
                        : parameter->kind == KIND_NUMBER ? parse_number(text, &value, error)
                                                         : parse_rate(text, &value, error);
    return parsed && json_array_append_new(values, json_real(value)) == 0;
}

/* Whether the digits from `start` on look like one number with commas between its thousands. Most
 * such lists are real ones, as in n=64,128, so there must be a further sign: a group that starts
 * with 0, or a whole that is a power of two. */
static bool has_thousands_commas(const char *start)
{
    const size_t lead = strspn(start, DIGITS);
    uint64_t whole = strtoull(start, NULL, 10);
    for (const char *comma = start + lead;
         lead >= 1 && lead <= 3 && *comma == ',' && strspn(comma + 1, DIGITS) == 3 &&
         whole < GIBI * GIBI / 1000;
         comma += 4) {
        whole = 1000 * whole + strtoull(comma + 1, NULL, 10);
        if (comma[1] == '0' || (whole >= 1024 && (whole & (whole - 1)) == 0))
            return true;
    }
    return false;
}

static bool check_commas(const struct parameter *parameter, const char *text, struct error *error)
{
    const bool is_integer = parameter->kind == KIND_COUNT || parameter->kind == KIND_BYTES;
    const bool has_units = parameter->kind == KIND_SECONDS || parameter->kind == KIND_RATE;
    for (const char *start = text; *start != '\0'; start++) {
        if (start > text && start[-1] != ',' && start[-1] != '.')
            continue;
        const char *const comma = start + strspn(start, DIGITS);
        if (is_integer && has_thousands_commas(start))
            return FAIL(error, "it is ambiguous, since a comma separates the values of a sweep: "
                               "write one number without commas, or the list in another order");
        if (has_units && (start == text || start[-1] == ',') && comma > start && comma[0] == ',' &&
            isdigit((unsigned char)comma[1]) &&
            isalpha((unsigned char)comma[1 + strspn(comma + 1, DIGITS)]))
            return FAIL(error, "it is ambiguous, since a comma separates the values of a sweep: "
                               "write a decimal point as '.', or give each value its unit");
    }
    return true;
}

bool parameter_parse(const struct parameter *parameter, const char *text, json_t *values,
                     struct error *error)
{
    if (*text == '\0')
        return FAIL(error, "the value is missing");
    if (parameter->kind == KIND_VARIABLES)
        return FAIL(error, "write a variable as env.NAME=value");
    if (parameter->kind == KIND_NAMES)
        return parse_names(text, values, error);
    if (parameter->role == ROLE_CONTROL && parameter->kind == KIND_TEXT)
        return parse_text(text, values, error);
    if (parameter->role == ROLE_CONTROL && (strchr(text, ',') || strstr(text, "..")))
        return FAIL(error, "%s takes one value, not a list or range (a decimal point is '.')",
                    parameter->name);
    char *const copy = text_format("%s", text);
    bool parsed = check_commas(parameter, text, error);
    for (char *rest = copy; parsed && rest != NULL;)
        parsed = parse_entry(parameter, strsep(&rest, ","), values, error);
    free(copy);
    return parsed;
}

const char *parameter_fallback(const struct parameter *parameter)
{
    if (parameter->kind == KIND_CHOICE && parameter->derived == NULL)
        return parameter->choices[0];
    return parameter->fallback;
}

json_t *parameter_default(const struct parameter *parameter)
{
    json_t *const values = json_array();
    if (parameter_fallback(parameter) != NULL)
        parameter_parse(parameter, parameter_fallback(parameter), values, &(struct error){0});
    json_t *const value = json_incref(json_array_get(values, 0));
    json_decref(values);
    return value != NULL ? value : json_null();
}

/* Gives what follows the first "env.", as in `A=1 env.B=[x,y]`. */
static char *format_variables(const json_t *variables)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    const char *name = NULL;
    const json_t *unused = NULL;
    json_object_foreach ((json_t *)variables, name, unused) {
        const char *const value = entry_text(variables, name);
        const bool is_plain = *value != '\0' && *value != '[' && strchr(value, ',') == NULL;
        fprintf(out, is_plain ? "%s%s=%s" : "%s%s=[%s]",
                ftell(out) > 0 ? " " ENVIRONMENT_KEY "." : "", name, value);
    }
    fclose(out);
    return text;
}

char *parameter_format(const struct parameter *parameter, const json_t *value)
{
    if (parameter->kind == KIND_VARIABLES)
        return format_variables(value);
    if (json_is_string(value))
        return text_format("%s", json_string_value(value));
    if (parameter->kind == KIND_LINK_RATE)
        return text_format("%s", format_link_rate(json_number_value(value)).text);
    if (json_is_real(value))
        return text_format("%.15g", json_real_value(value));
    if (parameter->kind == KIND_BYTES)
        return text_format("%s", format_size(json_integer_value(value)).text);
    return text_format("%lld", (long long)json_integer_value(value));
}

/* A misspelt key is a mistake in the program, and must not turn into a wrong number. */
static const json_t *declared(const json_t *params, const char *name)
{
    const json_t *const value = json_object_get(params, name);
    if (value == NULL) {
        complain(EXIT_FAILED, "internal error: the key '%s' was never declared", name);
        abort();
    }
    return value;
}

bool param_is_set(const json_t *params, const char *name)
{
    return !json_is_null(declared(params, name));
}

int64_t param_integer(const json_t *params, const char *name)
{
    return json_integer_value(declared(params, name));
}

double param_number(const json_t *params, const char *name)
{
    return json_number_value(declared(params, name));
}

const char *param_text(const json_t *params, const char *name)
{
    return json_string_value(declared(params, name));
}

bool param_is(const json_t *params, const char *name, const char *text)
{
    const char *const value = param_text(params, name);
    return value != NULL && strcmp(value, text) == 0;
}

int param_choice(const json_t *params, const char *name, const char *const *choices)
{
    for (int index = 0; choices[index] != NULL; index++) {
        if (param_is(params, name, choices[index]))
            return index;
    }
    complain(EXIT_FAILED, "internal error: the value of the key '%s' is none of its choices", name);
    abort();
}

void param_set_integer(json_t *params, const char *name, int64_t value)
{
    declared(params, name);
    entry_set_integer(params, name, value);
}

const char *param_unit(const json_t *params, const char *name)
{
    char key[64];
    snprintf(key, sizeof key, "%s" UNIT_SUFFIX, name);
    return entry_text(params, key);
}
