#include "harness/user/program_output.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/pattern.h"
#include "harness/user/printed_number.h"

#include <string.h>

#define MAX_LINE_BYTES (64 * KIBI) /* a longer line counts as several */

/* Each line ends with a zero byte. */
struct output {
    const char *start, *end;
};

/* The length of the terminal's control sequence that starts here, such as a colour; or 0. */
static size_t control_bytes(const char *text)
{
    if (text[0] != '\033')
        return 0;
    if (text[1] == '(' && text[2] != '\0')
        return 3;
    if (text[1] != '[')
        return 0;
    const size_t last = 2 + strspn(text + 2, "0123456789;:?");
    return text[last] >= '@' && text[last] <= '~' ? last + 1 : 0;
}

static struct output split_into_lines(char *text, size_t bytes)
{
    char *to = text;
    text[bytes] = '\0';
    for (size_t from = 0, length = 0; from < bytes;) {
        const size_t skipped = control_bytes(text + from);
        from += skipped;
        if (skipped > 0)
            continue;
        const char letter = text[from++];
        const bool is_long =
            length >= MAX_LINE_BYTES && (letter == ' ' || length >= 2 * MAX_LINE_BYTES);
        *to = (char)(letter == '\n' || letter == '\r' || is_long ? '\0' : letter);
        length = *to++ == '\0' ? 0 : length + 1;
    }
    *to = '\0';
    return (struct output){text, to};
}

/* The first line from `line` on that matches, or NULL. */
static const char *next_match(const regex_t *pattern, const char *line, const char *end,
                              regmatch_t groups[2])
{
    while (line < end && (*line == '\0' || regexec(pattern, line, 2, groups, 0) != 0))
        line += strlen(line) + 1;
    return line < end ? line : NULL;
}

/* Sets *line to NULL if none matches. */
static bool find_line(struct output output, const char *text, const char **line,
                      regmatch_t groups[2], struct error *error)
{
    regex_t pattern;
    if (!pattern_compile(&pattern, text, error))
        return false;
    *line = next_match(&pattern, output.start, output.end, groups);
    regfree(&pattern);
    return true;
}

static bool scan_for_number(struct output output, const struct wrapper_orders *orders,
                            struct wrapper_result *result, struct error *error)
{
    regex_t pattern;
    if (!pattern_compile(&pattern, orders->number, error))
        return false;
    bool good = true;
    regmatch_t groups[2];
    for (const char *line = output.start;
         good && !(orders->match == MATCH_FIRST && result->has_number) &&
         (line = next_match(&pattern, line, output.end, groups)) != NULL;
         line += strlen(line) + 1) {
        double number = 0;
        good = printed_number(line, groups, orders->unit, &number, error);
        result->numbers_differ |= result->has_number && result->number != number;
        result->has_number = true;
        result->number = number;
    }
    regfree(&pattern);
    return good;
}

/* A line that cannot be read spoils the metric, unless another line counts in its place. */
static bool scan_for_metric(struct arena *arena, struct output output,
                            const struct metric_rule *rule, struct metric_tally *tally,
                            struct error *error)
{
    regex_t pattern;
    if (!pattern_compile(&pattern, rule->pattern, error))
        return false;
    regmatch_t groups[2];
    struct error problem = {""};
    bool is_spoilt = tally->reason != NULL;
    for (const char *line = output.start;
         (rule->lines == COMBINE_LAST || !is_spoilt) &&
         (rule->lines != COMBINE_FIRST || tally->count == 0) &&
         (line = next_match(&pattern, line, output.end, groups)) != NULL;
         line += strlen(line) + 1) {
        double number = 0;
        is_spoilt = !printed_metric(line, groups, rule->unit, &number, &problem);
        tally->reason = NULL;
        if (!is_spoilt)
            metric_tally_add(tally, rule->lines, number);
    }
    if (is_spoilt && tally->reason == NULL)
        tally->reason = arena_text(arena, problem.text);
    regfree(&pattern);
    return true;
}

bool program_output_scan(struct arena *arena, char *text, size_t bytes,
                         const struct wrapper_orders *orders, struct wrapper_result *result,
                         struct error *error)
{
    const struct output output = split_into_lines(text, bytes);
    const char *line = NULL;
    regmatch_t groups[2];
    FOR_EACH_POINTER (const char, fail, orders->fails) {
        if (!find_line(output, fail, &line, groups, error))
            return false;
        if (line != NULL)
            return FAIL(error, "the program reported a failure: %.300s", line);
    }
    FOR_EACH_POINTER (const char, check, orders->checks) {
        if (!find_line(output, check, &line, groups, error))
            return false;
        if (line != NULL)
            texts_add_once(arena, &result->checks, "%s", check);
    }
    FOR_EACH (const struct named_text, fact, orders->printed) {
        double number = 0;
        if (!find_line(output, fact->text, &line, groups, error) ||
            (line != NULL && !printed_number(line, groups, UNIT_PLAIN, &number, error)))
            return false;
        if (line != NULL)
            settings_set(arena, &result->printed, fact->name, real_value(number));
    }
    FOR_EACH (const struct metric_rule, rule, orders->metrics) {
        if (!scan_for_metric(arena, output, rule,
                             metric_tally_of(arena, &result->metrics, rule->name), error))
            return false;
    }
    return orders->number == NULL || scan_for_number(output, orders, result, error);
}
