/* Finds a program's time and the proof of its result in what it printed. */
#include "harness/user/wrapper.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/pattern.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LINE_BYTES (64 * KIBI) /* a longer line counts as several */

static bool take_number(const char *line, const regmatch_t *group, struct wrapper_result *result,
                        struct error *error)
{
    char *const text =
        text_format("%.*s", (int)(group->rm_eo - group->rm_so), line + larger(0, group->rm_so));
    char *const exponent = strpbrk(text, "dD"); /* as Fortran writes it */
    if (exponent != NULL)
        *exponent = 'e';
    char *end = NULL;
    const double number = strtod(text, &end);
    const bool good = end > text && end[strspn(end, " \t")] == '\0' && number >= 0 && number < 1e30;
    result->numbers_differ |= result->has_number && result->number != number;
    result->has_number = true;
    result->number = number;
    if (!good)
        error_set(error, "the pattern found '%.40s', which is no time or rate, in: %.200s", text,
                  line);
    free(text);
    return good;
}

/* The first line from `line` on that matches, or NULL. Each line ends with a zero byte. */
static const char *next_match(const regex_t *pattern, const char *line, const char *end,
                              size_t group_count, regmatch_t *groups)
{
    while (line < end && (*line == '\0' || regexec(pattern, line, group_count, groups, 0) != 0))
        line += strlen(line) + 1;
    return line < end ? line : NULL;
}

static bool scan_for_number(const char *line, const char *end, const struct wrapper_orders *orders,
                            struct wrapper_result *result, struct error *error)
{
    regex_t pattern;
    if (!pattern_compile(&pattern, orders->number, error))
        return false;
    bool good = true;
    regmatch_t groups[2];
    for (; good && !(orders->match == MATCH_FIRST && result->has_number) &&
           (line = next_match(&pattern, line, end, COUNT_OF(groups), groups)) != NULL;
         line += strlen(line) + 1)
        good = take_number(line, &groups[1], result, error);
    regfree(&pattern);
    return good;
}

bool program_output_scan(struct arena *arena, char *text, size_t bytes,
                         const struct wrapper_orders *orders, struct wrapper_result *result,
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
    if (orders->number != NULL && !scan_for_number(text, text + bytes, orders, result, error))
        return false;
    FOR_EACH_POINTER (const char, check, orders->checks) {
        regex_t pattern;
        if (!pattern_compile(&pattern, check, error))
            return false;
        if (next_match(&pattern, text, text + bytes, 0, NULL) != NULL)
            texts_add_once(arena, &result->checks, "%s", check);
        regfree(&pattern);
    }
    return true;
}
