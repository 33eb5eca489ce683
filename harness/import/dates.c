#include "harness/import/dates.h"

#include "common/list.h"
#include "common/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DAY_SECONDS 86400

static const char *spell(struct arena *arena, time_t moment)
{
    char text[32];
    struct tm parts;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&moment, &parts));
    return arena_text(arena, text);
}

/* Moves past the first format that fits, and adds what it reads to the parts. */
static bool take(const char **text, struct texts formats, struct tm *parts)
{
    FOR_EACH_POINTER (const char, format, formats) {
        struct tm tried = *parts;
        const char *const end = strptime(*text, format, &tried);
        if (end != NULL && !isdigit((unsigned char)*end) && tried.tm_year >= 70) {
            *parts = tried;
            *text = end + strspn(end, " ,");
            return true;
        }
    }
    return false;
}

static bool take_time(const char **text, struct tm *parts)
{
    const char *rest = *text + (**text == 'T' || **text == '_');
    if (!take(&rest, TEXTS("%I:%M:%S %p", "%I:%M %p", "%T", "%R"), parts))
        return false;
    *text = rest + (*rest == '.' ? strspn(rest, ".0123456789") : 0);
    *text += strspn(*text, " ");
    return true;
}

/* Names such as CST mean several zones, so only this machine's own are known. */
static bool take_zone(const char **text, struct tm *parts)
{
    const struct texts names = TEXTS("UTC", "GMT", "Z", tzname[0], tzname[1]);
    for (int i = 0; i < names.count; i++) {
        const size_t length = strlen(names.items[i]);
        if (isalpha((unsigned char)**text) && strncasecmp(*text, names.items[i], length) == 0) {
            *text += length + strspn(*text + length, " ");
            parts->tm_isdst = i == 4;
            return take(text, TEXTS("%z"), parts) || i < 3;
        }
    }
    return take(text, TEXTS("%z"), parts);
}

static bool is_real_day(struct tm parts)
{
    const int day = parts.tm_mday;
    timegm(&parts);
    return parts.tm_mday == day;
}

static const char *read_date(struct arena *arena, const char *text)
{
    struct tm parts = {.tm_year = 70, .tm_isdst = -1};
    tzset();
    take(&text, TEXTS("%a"), &parts);
    const bool has_year = take(&text,
                               TEXTS("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y",
                                     "%m/%d/%Y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y", "%b %d %Y"),
                               &parts) ||
                          (strspn(text, "0123456789") == 8 && take(&text, TEXTS("%Y%m%d"), &parts));
    if (!has_year && !take(&text, TEXTS("%b %d"), &parts))
        return NULL;
    const bool has_time = take_time(&text, &parts);
    bool has_offset = take_zone(&text, &parts);
    if (!has_year && !take(&text, TEXTS("%Y"), &parts)) /* date(1) and git put it after the time */
        return NULL;
    has_offset = has_offset || take_zone(&text, &parts);
    if (*text != '\0' || !is_real_day(parts))
        return NULL;
    const long offset = parts.tm_gmtoff;
    return spell(arena, has_time && !has_offset ? mktime(&parts) : timegm(&parts) - offset);
}

static bool is_ambiguous(const char *text)
{
    struct tm parts = {0};
    struct tm swapped = {0};
    return strptime(text, "%d/%m/", &parts) && strptime(text, "%m/%d/", &swapped) &&
           parts.tm_mon != swapped.tm_mon;
}

const char *date_parse(struct arena *arena, const char *text, struct error *error)
{
    text += strspn(text, " ");
    if (strcasecmp(text, "now") == 0 || strcasecmp(text, "today") == 0)
        return spell(arena, time(NULL));
    if (strcasecmp(text, "yesterday") == 0)
        return spell(arena, time(NULL) - DAY_SECONDS);
    const char *const seconds = text + (*text == '@');
    if (strlen(seconds) == 10 && strspn(seconds, "0123456789") == 10)
        return spell(arena, strtoll(seconds, NULL, 10));
    const char *const date = is_ambiguous(text) ? NULL : read_date(arena, text);
    if (date == NULL)
        error_set(error, "'%.60s' %s: write it as 2026-03-14, or as '2026-03-14 18:30 +01:00'",
                  text,
                  is_ambiguous(text) ? "could have the day or the month first" : "is no date");
    return date;
}

/* Whether the text starts with this shape, in which 0 is a digit and - is any mark or a T. */
static bool has_shape(const char *text, const char *shape, char *digits)
{
    for (; *shape != '\0'; shape++, text++) {
        if (*text == '\0' || strchr(*shape == '0' ? "0123456789" : "-_.:T ", *text) == NULL)
            return false;
        if (*shape == '0')
            *digits++ = *text;
    }
    *digits = '\0';
    return !isdigit((unsigned char)*text);
}

const char *date_in_name(struct arena *arena, const char *name)
{
    static const char *const SHAPES[] = {"0000-00-00-00-00-00", "0000-00-00-000000",
                                         "00000000-000000", "0000-00-00-00-00", "0000-00-00"};
    for (const char *start = name; *start != '\0'; start++) {
        if (strncmp(start, "20", 2) != 0 || (start > name && isdigit((unsigned char)start[-1])))
            continue;
        for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
            char digits[16];
            if (!has_shape(start, SHAPES[i], digits))
                continue;
            const size_t count = strlen(digits);
            char *const text =
                arena_format(arena, "%.8s %.2s:%.2s:%.2s", digits, count > 8 ? digits + 8 : "",
                             count > 8 ? digits + 10 : "", count > 12 ? digits + 12 : "00");
            if (count == 8)
                text[count] = '\0';
            const char *const date = read_date(arena, text);
            if (date != NULL)
                return date;
        }
    }
    return NULL;
}
