#include "harness/api/parameter.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/suggest.h"
#include "common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define ROUNDING 1e-12

static bool check_integer(const struct parameter *parameter, int64_t value, struct error *error)
{
    if (value < parameter->min)
        return FAIL(error, "%" PRId64 " is too small: the least is %" PRId64, value,
                    parameter->min);
    if (value > parameter->max)
        return FAIL(error, "%" PRId64 " is too large: the most is %" PRId64, value, parameter->max);
    return parameter->accept == NULL || parameter->accept(value, error);
}

static bool parse_integers(struct arena *arena, const struct parameter *parameter, char *text,
                           struct values *values, struct error *error)
{
    if (parameter->takes_auto && strcasecmp(text, "auto") == 0) {
        APPEND(arena, values, integer_value(AUTO_COUNT));
        return true;
    }
    char *const dots = strstr(text, "..");
    if (dots != NULL)
        *dots = '\0';
    int64_t first = 0;
    int64_t last = 0;
    if (dots != NULL && parameter->reaches_all && strcasecmp(dots + 2, "all") == 0) {
        if (!parse_size(text, &first, error) || !check_integer(parameter, first, error))
            return false;
        APPEND(arena, values, integer_value(-first));
        return true;
    }
    if (!parse_size(text, &first, error) || !parse_size(dots ? dots + 2 : text, &last, error))
        return false;
    if (dots != NULL && last < first)
        return FAIL(error, "the range runs backward: write %s..%s", dots + 2, text);
    if (first == 0 && last > 0 && parameter->min == 0)
        return FAIL(error, "a range doubles, so it cannot start at 0: write 0,1..%s", dots + 2);
    for (int64_t value = first;; value *= 2) {
        if (!check_integer(parameter, value, error))
            return false;
        APPEND(arena, values, integer_value(value));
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

/* Changes the text into its plain spelling, or returns that of the table. NULL on failure. */
static const char *parse_choice(const struct parameter *parameter, char *text, struct error *error)
{
    const size_t length = strcspn(text, ":");
    if (text[length] == ':' && parameter->qualified != NULL &&
        strlen(parameter->qualified) == length &&
        strncasecmp(text, parameter->qualified, length) == 0) {
        text_lower(text);
        const char *const name = text + length + 1;
        const size_t plain = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_;");
        if (plain > 0 && plain <= 48 && name[plain] == '\0')
            return text;
        error_set(error, "after '%s:' comes a name of letters, digits, _ and ;",
                  parameter->qualified);
        return NULL;
    }
    struct suggestion suggestion = {.typed = plain_choice(parameter, text)};
    struct error listed = {""};
    for (const char *const *choice = parameter->choices; *choice != NULL; choice++) {
        if (strcasecmp(suggestion.typed, *choice) == 0)
            return *choice;
        suggestion_offer(&suggestion, *choice);
        error_set(&listed, "%s%s%s", listed.text, *listed.text ? ", " : "", *choice);
    }
    error_set(error, "unknown value '%s'; the nearest is '%s' (%s takes %s)", suggestion.typed,
              suggestion.nearest, parameter->name, listed.text);
    return NULL;
}

static bool check_names(const char *text, struct error *error)
{
    for (const char *letter = text; *letter != '\0'; letter++) {
        if (!isalnum((unsigned char)*letter) && strchr("_:-.=/,", *letter) == NULL)
            return FAIL(error, "a name holds only letters, digits and _ : - . = /");
        if (*letter == ',' && (letter == text || letter[1] == ',' || letter[1] == '\0'))
            return FAIL(error, "the list has an empty entry");
    }
    return true;
}

static bool check_text(const char *text, struct error *error)
{
    for (const char *letter = text; *letter != '\0'; letter++) {
        if (iscntrl((unsigned char)*letter))
            return FAIL(error, "a value cannot hold a line break or another control character");
    }
    return text_is_utf8(text) || FAIL(error, "it is not UTF-8");
}

static bool parse_real(enum parameter_kind kind, const char *text, struct value *value,
                       struct error *error)
{
    if (kind == KIND_LINK_RATE && strcasestr(text, "bit") == NULL && strchr(text, 'B') == NULL)
        return FAIL(error, "'%s' could mean bits or bytes: write it like 10Gbit or 1.25GB/s", text);
    double number = 0;
    const bool parsed = kind == KIND_SECONDS  ? parse_seconds(text, &number, error)
                        : kind == KIND_NUMBER ? parse_number(text, &number, error)
                                              : parse_rate(text, &number, error);
    *value = real_value(number);
    if (parsed && kind == KIND_RATE)
        value->text = rate_unit_of(text);
    return parsed;
}

/* A range doubles, and then ends with exactly its last value. */
static bool parse_reals(struct arena *arena, enum parameter_kind kind, char *text,
                        struct values *values, struct error *error)
{
    char *const dots = strstr(text, "..");
    if (dots != NULL)
        *dots = '\0';
    struct value first = NO_VALUE;
    struct value last = NO_VALUE;
    if (!parse_real(kind, text, &first, error) ||
        !parse_real(kind, dots != NULL ? dots + 2 : text, &last, error))
        return false;
    if (dots != NULL && last.number < (1 - ROUNDING) * first.number)
        return FAIL(error, "the range runs backward: write %s..%s", dots + 2, text);
    if (!(first.number > 0))
        return FAIL(error, "'%s' is too small", text);
    for (; first.number < (1 - ROUNDING) * last.number; first = real_value(2 * first.number))
        APPEND(arena, values, first);
    APPEND(arena, values, last);
    return true;
}

/* The text must be the arena's, since a value may point into it. */
static bool parse_entry(struct arena *arena, const struct parameter *parameter, char *text,
                        struct values *values, struct error *error)
{
    if (*text == '\0')
        return FAIL(error, "the list has an empty entry");
    struct value value = text_value(text);
    bool good = false;
    switch (parameter->kind) {
    case KIND_COUNT:
    case KIND_BYTES:
        return parse_integers(arena, parameter, text, values, error);
    case KIND_LINK_RATE:
    case KIND_SECONDS:
        return parse_reals(arena, parameter->kind, text, values, error);
    case KIND_CHOICE:
        value = text_value(parse_choice(parameter, text, error));
        good = value.type != VALUE_NONE;
        break;
    case KIND_WORD:
        text_lower(text);
        good = parameter->accept_word(text, error);
        break;
    case KIND_TEXT:
        good = check_text(text, error);
        break;
    case KIND_NAMES:
        good = check_names(text, error);
        break;
    default:
        good = parse_real(parameter->kind, text, &value, error);
    }
    if (good)
        APPEND(arena, values, value);
    return good;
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

bool parameter_parse(struct arena *arena, const struct parameter *parameter, const char *text,
                     struct values *values, struct error *error)
{
    if (*text == '\0')
        return FAIL(error, "the value is missing");
    if (parameter->kind == KIND_VARIABLES)
        return FAIL(error, "write a variable as env.NAME=value");
    char *rest = arena_text(arena, text);
    const bool is_control = parameter->role == ROLE_CONTROL;
    if (parameter->kind == KIND_NAMES || (is_control && parameter->kind == KIND_TEXT))
        return parse_entry(arena, parameter, rest, values, error);
    if (is_control && (strchr(text, ',') || strstr(text, "..")))
        return FAIL(error, "%s takes one value, not a list or range (a decimal point is '.')",
                    parameter->name);
    bool parsed = check_commas(parameter, text, error);
    while (parsed && rest != NULL)
        parsed = parse_entry(arena, parameter, strsep(&rest, ","), values, error);
    return parsed;
}

bool parameter_parse_one(struct arena *arena, const struct parameter *parameter, const char *text,
                         struct value *value, struct error *error)
{
    struct values values = {.items = value, .capacity = 1};
    return parameter_parse(arena, parameter, text, &values, error) &&
           (values.count == 1 || FAIL(error, "it takes one value"));
}

const char *parameter_fallback(const struct parameter *parameter)
{
    if (parameter->kind == KIND_CHOICE && parameter->derived == NULL)
        return parameter->choices[0];
    return parameter->fallback;
}

struct value parameter_default(const struct parameter *parameter)
{
    const char *const text = parameter_fallback(parameter);
    const enum parameter_kind kind = parameter->kind;
    if (text == NULL || kind == KIND_CHOICE || kind == KIND_WORD || kind == KIND_TEXT ||
        kind == KIND_NAMES)
        return text_value(text);
    struct arena scratch = {0};
    struct value value = NO_VALUE;
    parameter_parse_one(&scratch, parameter, text, &value, &(struct error){0});
    arena_release(&scratch);
    return value;
}

const char *parameter_format(struct arena *arena, const struct parameter *parameter,
                             struct value value)
{
    if (value.type == VALUE_TEXT)
        return value.text;
    if (parameter->takes_auto && value.integer == AUTO_COUNT)
        return "auto";
    if (parameter->kind == KIND_LINK_RATE)
        return arena_text(arena, format_link_rate(value.number).text);
    if (value.type == VALUE_REAL)
        return arena_format(arena, "%.15g", value.number);
    if (parameter->kind == KIND_BYTES)
        return arena_text(arena, format_size(value.integer).text);
    return arena_format(arena, "%" PRId64, value.integer);
}

const char *variable_name(const char *word)
{
    static const char PREFIX[] = ENVIRONMENT_KEY ".";
    return strncasecmp(word, PREFIX, strlen(PREFIX)) == 0 ? word + strlen(PREFIX) : NULL;
}
