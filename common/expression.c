#include "common/expression.h"

#include "common/numbers.h"
#include "common/suggest.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 64

static const struct function {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} FUNCTIONS[] = {{"sqrt", sqrt, NULL}, {"log2", log2, NULL}, {"floor", floor, NULL},
                 {"ceil", ceil, NULL}, {"min", NULL, fmin},  {"max", NULL, fmax}};

struct parser {
    const char *next;
    struct settings variables;
    int depth;
    bool failed;
    struct error *error;
};

static double parse_sum(struct parser *it);

static bool accept(struct parser *it, char letter)
{
    it->next += strspn(it->next, " \t");
    const bool found = !it->failed && *it->next == letter;
    it->next += found;
    return found;
}

static double expected(struct parser *it, const char *what)
{
    if (!it->failed && *it->next == '\0')
        error_set(it->error, "expected %s at the end", what);
    else if (!it->failed)
        error_set(it->error, "expected %s at '%.20s'", what, it->next);
    it->failed = true;
    return 0;
}

static double parse_call(struct parser *it, const char *name)
{
    for (const struct function *each = FUNCTIONS; each < FUNCTIONS + COUNT_OF(FUNCTIONS); each++) {
        if (strcmp(each->name, name) != 0)
            continue;
        const double first = parse_sum(it);
        const double value = each->of_one != NULL ? each->of_one(first)
                             : accept(it, ',')    ? each->of_two(first, parse_sum(it))
                                                  : expected(it, "','");
        return accept(it, ')') ? value : expected(it, "')'");
    }
    it->failed = !error_set(
        it->error, "unknown function '%s'; there are sqrt, log2, floor, ceil, min and max", name);
    return 0;
}

static double look_up(struct parser *it, const char *name)
{
    const struct value *const value = settings_find(it->variables, name);
    if (value != NULL && (value->type == VALUE_INTEGER || value->type == VALUE_REAL))
        return value->number;
    if (value != NULL) {
        char *end = NULL;
        const char *const text = value->type == VALUE_TEXT ? value->text : "";
        const double number = strtod(text, &end);
        if (end == text || *end != '\0')
            it->failed = !error_set(it->error, "%s=%.40s is not a number", name, text);
        return number;
    }
    struct suggestion suggestion = {.typed = name};
    FOR_EACH (const struct setting, variable, it->variables)
        suggestion_offer(&suggestion, variable->name);
    it->failed = !error_set(it->error, "unknown key '%s'; the nearest is '%s'", name,
                            suggestion.nearest != NULL ? suggestion.nearest : "");
    return 0;
}

static double parse_atom(struct parser *it)
{
    if (accept(it, '(')) {
        const double value = parse_sum(it);
        return accept(it, ')') ? value : expected(it, "')'");
    }
    char name[64] = "";
    size_t length = 0;
    if (isdigit((unsigned char)*it->next) ||
        (*it->next == '.' && isdigit((unsigned char)it->next[1]))) {
        char *end = NULL;
        const double value = strtod(it->next, &end);
        it->next = end;
        return value;
    }
    while (length + 1 < sizeof name && (isalnum((unsigned char)*it->next) || *it->next == '_'))
        name[length++] = *it->next++;
    if (length == 0 || it->failed)
        return expected(it, "a number, a key or '('");
    text_lower(name);
    return accept(it, '(') ? parse_call(it, name) : look_up(it, name);
}

/* A power binds tighter than a sign, and groups to the right: -2^3^2 is -(2^(3^2)). */
static double parse_factor(struct parser *it)
{
    if (it->depth == MAX_DEPTH)
        return expected(it, "less deep nesting");
    it->depth++;
    const bool negated = accept(it, '-');
    double value = negated ? -parse_factor(it) : parse_atom(it);
    if (!negated && accept(it, '^'))
        value = pow(value, parse_factor(it));
    it->depth--;
    return value;
}

static double parse_product(struct parser *it)
{
    for (double value = parse_factor(it);;) {
        if (accept(it, '*'))
            value *= parse_factor(it);
        else if (accept(it, '/'))
            value /= parse_factor(it);
        else
            return value;
    }
}

static double parse_sum(struct parser *it)
{
    for (double value = parse_product(it);;) {
        if (accept(it, '+'))
            value += parse_product(it);
        else if (accept(it, '-'))
            value -= parse_product(it);
        else
            return value;
    }
}

bool expression_evaluate(const char *text, struct settings variables, double *value,
                         struct error *error)
{
    struct parser it = {.next = text, .variables = variables, .error = error};
    *value = parse_sum(&it);
    if (*it.next != '\0')
        expected(&it, "one of + - * / ^");
    return !it.failed;
}

static bool print_value(FILE *out, char *name, struct settings variables, enum fill_mode mode,
                        struct error *error)
{
    text_lower(name);
    const struct value *const value = settings_find(variables, name);
    double number = 0;
    if (value != NULL && value->type == VALUE_TEXT) {
        for (const char *letter = value->text; *letter != '\0'; letter++)
            fprintf(out, "%s%c",
                    mode == FILL_PATTERN && strchr("\\^$.|?*+()[{", *letter) ? "\\" : "", *letter);
    } else if (value != NULL && value->type == VALUE_INTEGER) {
        fprintf(out, "%lld", (long long)value->integer);
    } else if (expression_evaluate(name, variables, &number, error) &&
               (isfinite(number) || FAIL(error, "it comes to %g", number))) {
        fprintf(out, "%.15g", number);
    } else {
        return FAIL(error, "{%.60s}: %s", name, error->text);
    }
    return true;
}

char *expression_fill_in(struct arena *arena, const char *text, struct settings variables,
                         enum fill_mode mode, struct error *error)
{
    char *filled = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&filled, &bytes);
    bool good = true;
    for (; good && *text != '\0'; text++) {
        const bool is_doubled =
            mode == FILL_TEXT && (*text == '{' || *text == '}') && text[1] == *text;
        const bool is_escape = mode == FILL_PATTERN && *text == '\\' && text[1] != '\0';
        if (*text != '{' || is_doubled ||
            (mode == FILL_PATTERN && !isalpha((unsigned char)text[1]))) {
            fputc(*text, out);
            if (is_escape)
                fputc(*++text, out);
            text += is_doubled;
            continue;
        }
        const size_t length = strcspn(text, "}");
        char *const name = arena_format(arena, "%.*s", (int)length - 1, text + 1);
        good = text[length] == '}' ? print_value(out, name, variables, mode, error)
                                   : FAIL(error, "a { is not closed; write {{ for a brace");
        text += good ? length : 0;
    }
    fclose(out);
    arena_adopt(arena, filled);
    return good ? filled : NULL;
}
