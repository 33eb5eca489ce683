#include "harness/user/printed_number.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_METRIC 1e200 /* so that no sum overflows */
#define DIGITS "0123456789"
#define SEPARATORS ",:'_" /* of decimals, of thousands, and of minutes from seconds */

static const struct time_unit {
    const char *name;
    double seconds;
} TIME_UNITS[] = {{"ns", 1e-9},      {"nsec", 1e-9},        {"nanosecond", 1e-9},
                  {"us", 1e-6},      {"usec", 1e-6},        {"microsecond", 1e-6},
                  {"µs", 1e-6},      {"μs", 1e-6},          {"ms", 1e-3},
                  {"msec", 1e-3},    {"millisecond", 1e-3}, {"s", 1},
                  {"sec", 1},        {"second", 1},         {"m", 60},
                  {"min", 60},       {"minute", 60},        {"h", 3600},
                  {"hr", 3600},      {"hour", 3600},        {"day", 86400},
                  {"nanosec", 1e-9}, {"microsec", 1e-6},    {"millisec", 1e-3},
                  {"µsec", 1e-6},    {"μsec", 1e-6}};

static bool is_digit(char letter)
{
    return isdigit((unsigned char)letter) != 0;
}

/* The seconds in the unit that follows, after any spaces; or 0. Sets *end to the unit's end. */
static double unit_at(const char *text, const char **end)
{
    text += strspn(text, " ");
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++) {
        const size_t length = strlen(TIME_UNITS[i].name);
        if ((length > 1 ? strncasecmp : strncmp)(text, TIME_UNITS[i].name, length) != 0)
            continue;
        *end = text + length + (length > 1 && (text[length] == 's' || text[length] == 'S'));
        const bool may_be_speed = **end == '/' && length == 1; /* m/s, unlike ms/step */
        if (!isalpha((unsigned char)**end) && **end != '=' && **end != '_' && !may_be_speed)
            return TIME_UNITS[i].seconds;
    }
    return 0;
}

/* The end of the decimal number that starts here. Fortran writes its exponent with a D. */
static const char *number_end(const char *start)
{
    const char *end = start + strspn(start, DIGITS);
    if (*end == '.')
        end += 1 + strspn(end + 1, DIGITS);
    if (end == start + (*start == '.'))
        return start;
    if (*end == '\0' || strchr("eEdD", *end) == NULL)
        return end;
    const char *const digits = end + 1 + (end[1] == '+' || end[1] == '-');
    return is_digit(*digits) ? digits + strspn(digits, DIGITS) : end;
}

/* If the number that ends here is minutes or more, and a smaller part of the same time follows, as
 * in 1m2.5s or 1 min 2.5 s: the start of that part. Otherwise NULL. */
static const char *smaller_part(const char *end)
{
    const char *next = NULL;
    const double unit = unit_at(end, &next);
    if (unit < 60)
        return NULL;
    if (*end != ' ' && is_digit(*next))
        return next;
    next += strspn(next, ", ");
    const double next_unit = is_digit(*next) ? unit_at(number_end(next), &(const char *){0}) : 0;
    return next_unit > 0 && next_unit < unit ? next : NULL;
}

static bool follows_larger_part(const char *line, const char *start)
{
    for (const char *part = line; (part += strcspn(part, "123456789")) < start;
         part = number_end(part)) {
        if (smaller_part(number_end(part)) == start)
            return true;
    }
    return false;
}

/* A separator that the pattern itself matched stands between two fields, as in a CSV. */
static bool starts_earlier(const char *line, const char *match, const char *start)
{
    const char *const reversed = (const char[]){(char)(start - line > 0 ? start[-1] : ' '),
                                                (char)(start - line > 1 ? start[-2] : ' '),
                                                (char)(start - line > 2 ? start[-3] : ' ')};
    const bool is_signed = reversed[0] == '-' || reversed[0] == '+';
    return is_digit(reversed[0]) || (reversed[0] == '.' && is_digit(reversed[1])) ||
           (strchr("eEdD", reversed[is_signed]) != NULL && is_digit(reversed[is_signed + 1])) ||
           (start == match &&
            (reversed[0] == '-' || (reversed[0] == '.' && reversed[1] != '.') ||
             (strchr(SEPARATORS, reversed[0]) != NULL && is_digit(reversed[1])))) ||
           follows_larger_part(line, start);
}

/* A power of ten in a form that is not read: 0.5-101, as Fortran writes three digits, 5.0 E-02
 * or 5*10^-2. */
static bool is_odd_exponent(const char *end)
{
    if ((*end == '-' || *end == '+') && strspn(end + 1, DIGITS) == 3 && end[4] != '.')
        return true;
    const char *const next = end + strspn(end, " ");
    if (*next != '\0' && strchr("eEdD", *next) != NULL)
        return (next[1] == '-' || next[1] == '+') && is_digit(next[2]);
    return strncmp(next + strspn(next, "*x× "), "10^", 3) == 0;
}

/* In "1 234 us", a space may set thousands apart, unless the pattern itself goes on. */
static bool has_spaced_thousands(const char *match_end, const char *end)
{
    static const char *const SPACES[] = {" ", "\u00a0", "\u2009", "\u202f"};
    for (size_t i = 0; end >= match_end && i < COUNT_OF(SPACES); i++) {
        const size_t length = strlen(SPACES[i]);
        const char *group = end;
        while (strncmp(group, SPACES[i], length) == 0 && strspn(group + length, DIGITS) == 3)
            group += length + 3;
        if (group > end && (i > 0 || unit_at(number_end(group - 3), &(const char *){0}) > 0))
            return true;
    }
    return false;
}

/* As in 15k, 4 MiB, 2.5 GB/s or 40 Gflop/s, but not in "256 Mesh". */
static bool has_prefix(const char *end)
{
    static const char *const UNITS[] = {"iB", "B", "byte", "bit", "bps", "flop", "op", "lup", "up"};
    const char *const next = end + strspn(end, " ");
    if (*next == '\0' || strchr("kKMGTP", *next) == NULL)
        return false;
    bool found = !isalpha((unsigned char)next[1]) && next[1] != '=' && next[1] != ':' &&
                 (next == end || next[1] != ' ' || isalpha((unsigned char)next[2]));
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        found |= strncasecmp(next + 1, UNITS[i], strlen(UNITS[i])) == 0;
    const size_t word = strcspn(next, " ,;");
    return found || (word > 3 && strncmp(next + word - 2, "/s", 2) == 0);
}

static bool ends_later(const char *match_end, const char *end)
{
    const bool is_separator =
        *end == '.' || (*end != '\0' && end >= match_end && strchr(SEPARATORS, *end) != NULL);
    return (is_separator && is_digit(end[1])) || smaller_part(end) != NULL || is_odd_exponent(end);
}

/* In "30 +/- 1 ms", the unit is that of both numbers. */
static const char *past_tolerance(const char *end)
{
    static const char *const SIGNS[] = {"±", "+/-", "+-"};
    const char *const next = end + strspn(end, " ");
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        const size_t length = strlen(SIGNS[i]);
        if (strncmp(next, SIGNS[i], length) == 0)
            return number_end(next + length + strspn(next + length, " "));
    }
    return end;
}

/* In "avg 1.5 min 1.2", the word names the next number, and "(min)" is a minimum. Returns `none` if
 * no unit follows. */
static double seconds_in_unit(const char *end, double none)
{
    const char *text = past_tolerance(end);
    text += strspn(text, " ");
    const bool is_bracketed = *text == '(' || *text == '[';
    const char *next = NULL;
    const double unit = unit_at(text + is_bracketed, &next);
    if (unit != 0 && is_bracketed)
        return *next != '\0' && strchr(")]/", *next) != NULL && (unit != 60 || next - text > 4)
                   ? unit
                   : none;
    return unit == 0 || (unit >= 60 && is_digit(next[strspn(next, " :=")])) ? none : unit;
}

double unit_seconds(const char *text)
{
    return unit_at(text, &(const char *){0});
}

/* What a pattern's group holds. */
struct found {
    const char *line, *match, *match_end, *group, *group_end;
    const char *start, *end; /* of the number, without its sign */
};

static struct found find_number(const char *line, const regmatch_t groups[2], const char *signs)
{
    const bool has_group = groups[1].rm_so >= 0;
    struct found it = {line, line + groups[0].rm_so, line + groups[0].rm_eo,
                       .group = line + (has_group ? groups[1].rm_so : 0),
                       .group_end = line + (has_group ? groups[1].rm_eo : 0)};
    it.start = it.group + strspn(it.group, " \t");
    it.start += *it.start != '\0' && strchr(signs, *it.start) != NULL;
    it.end = number_end(it.start);
    return it;
}

/* NaN if the group holds no number, or more than one. */
static double magnitude_of(const struct found *it)
{
    if (it->start >= it->group_end || it->end == it->start ||
        it->end + strspn(it->end, ". \t") < it->group_end)
        return NAN;
    char *const text = text_format("%.*s", (int)(it->end - it->start), it->start);
    char *const exponent = strpbrk(text, "dD");
    if (exponent != NULL)
        *exponent = 'e';
    const double number = strtod(text, NULL);
    free(text);
    return number;
}

static bool refuse(const struct found *it, const char *why, struct error *error)
{
    return FAIL(error, "the pattern found '%.*s', %s, in: %.200s",
                (int)smaller(it->group_end - it->group, 40), it->group, why, it->line);
}

static bool is_whole(const struct found *it, struct error *error)
{
    const size_t length = (size_t)(it->end - it->start);
    const bool is_short_integer = length <= 3 && strspn(it->start, DIGITS) == length;
    return (!starts_earlier(it->line, it->match, it->start) &&
            !(is_short_integer && has_spaced_thousands(it->match_end, it->end)) &&
            !ends_later(it->match_end, it->end)) ||
           refuse(it, "which is only a part of a number", error);
}

bool printed_number(const char *line, const regmatch_t groups[2], enum unit_reading unit,
                    double *number, struct error *error)
{
    const struct found it = find_number(line, groups, "+");
    *number = magnitude_of(&it) * (unit == UNIT_OF_TIME ? seconds_in_unit(it.end, 1) : 1);
    if (!(*number < 1e30))
        return refuse(&it, "which is no time or rate", error);
    if (unit == UNIT_PLAIN && has_prefix(it.end))
        return refuse(&it, "whose unit has a prefix that would be lost (a rate needs rate_scale)",
                      error);
    return is_whole(&it, error);
}

/* A hyphen before the group is a sign unless it ends a word or a row of hyphens, as in step-3. */
static bool is_negative(const struct found *it)
{
    const char *const sign = it->start - 1;
    return it->start > it->line && *sign == '-' &&
           (sign >= it->group || sign == it->line ||
            (!isalnum((unsigned char)sign[-1]) && sign[-1] != '-'));
}

/* Whether the printed unit has another prefix than the metric's: GB/s or B/s against MB/s. */
static bool has_other_prefix(const char *end, const char *unit)
{
    const char *const next = end + strspn(end, " ");
    const size_t length = strlen(unit);
    if (length > 0 && strncmp(next, unit, length) == 0 && !isalpha((unsigned char)next[length]))
        return false;
    if (has_prefix(end))
        return toupper((unsigned char)*next) != toupper((unsigned char)*unit) ||
               !has_prefix(unit) || (next[1] == 'i') != (unit[1] == 'i');
    return length > 1 && has_prefix(unit) && strncmp(next, unit + 1, length - 1) == 0;
}

bool printed_metric(const char *line, const regmatch_t groups[2], const char *unit, double *number,
                    struct error *error)
{
    struct found it = find_number(line, groups, "+-");
    const double own_seconds = unit != NULL ? unit_seconds(unit) : 0;
    *number = magnitude_of(&it);
    if (own_seconds > 0)
        *number *= seconds_in_unit(it.end, own_seconds) / own_seconds;
    if (!(*number < MAX_METRIC))
        return refuse(&it, "which is no number", error);
    if (unit == NULL && seconds_in_unit(it.end, 1) != 1)
        return refuse(&it, "whose unit of time would be lost (give the metric a unit)", error);
    if (has_other_prefix(it.end, unit != NULL ? unit : ""))
        return refuse(&it, "whose unit has another prefix than the metric's unit", error);
    if (is_negative(&it)) {
        *number = 0 - *number; /* never -0 */
        it.match -= it.match == it.start;
    }
    return is_whole(&it, error);
}
