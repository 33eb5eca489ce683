#include "harness/user/program_output.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/pattern.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LINE_BYTES (64 * KIBI) /* a longer line counts as several */

static bool take_number(const char *line, const regmatch_t *group, const json_t *orders,
                        json_t *result, struct error *error)
{
    if (entry_is(orders, "match", "first") && entry_is_set(result, "number"))
        return true;
    char *const text =
        text_format("%.*s", (int)(group->rm_eo - group->rm_so), line + larger(0, group->rm_so));
    char *const exponent = strpbrk(text, "dD"); /* as Fortran writes it */
    if (exponent != NULL)
        *exponent = 'e';
    char *end = NULL;
    const double number = strtod(text, &end);
    const bool good = end > text && end[strspn(end, " \t")] == '\0' && number >= 0 && number < 1e30;
    if (good && entry_is_set(result, "number") && entry_number(result, "number") != number)
        json_object_set_new(result, "numbers_differ", json_true());
    if (good)
        json_object_set_new(result, "number", json_real(number));
    else
        error_set(error, "the pattern found '%.40s', which is no time or rate, in: %.200s", text,
                  line);
    free(text);
    return good;
}

/* `check` is the pattern's own text if it is a check, and NULL if it finds the number. */
static bool scan_for(const char *pattern, const char *check, const char *text, const char *end,
                     const json_t *orders, json_t *result, struct error *error)
{
    regex_t compiled;
    if (!pattern_compile(&compiled, pattern, error))
        return false;
    bool good = true;
    for (const char *line = text; good && line < end; line += strlen(line) + 1) {
        regmatch_t groups[2];
        if (*line == '\0' || regexec(&compiled, line, check != NULL ? 0 : 2, groups, 0) != 0)
            continue;
        if (check != NULL) {
            json_object_set_new(json_object_get(result, "checks"), check, json_true());
            break;
        }
        good = take_number(line, &groups[1], orders, result, error);
    }
    regfree(&compiled);
    return good;
}

bool program_output_scan(char *text, size_t bytes, const json_t *orders, json_t *result,
                         struct error *error)
{
    for (size_t i = 0, length = 0; i < bytes; i++) {
        const bool is_long =
            length >= MAX_LINE_BYTES && (text[i] == ' ' || length >= 2 * MAX_LINE_BYTES);
        if (text[i] == '\n' || text[i] == '\r' || is_long)
            text[i] = '\0';
        length = text[i] == '\0' ? 0 : length + 1;
    }
    text[bytes] = '\0';
    bool good =
        !entry_is_set(orders, "number") ||
        scan_for(entry_text(orders, "number"), NULL, text, text + bytes, orders, result, error);
    for (size_t i = 0; good && i < json_array_size(entry_get(orders, "check")); i++) {
        const char *const check = json_string_value(json_array_get(entry_get(orders, "check"), i));
        good = scan_for(check, check, text, text + bytes, orders, result, error);
    }
    return good;
}
