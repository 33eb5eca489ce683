#include "common/quantity.h"

#include "common/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char PREFIXES[] = "KMGTPE";

/* 1 for K, 2 for M and so on; 0 for any other letter. */
static int prefix_power(char letter)
{
    const char *const found = letter ? strchr(PREFIXES, toupper((unsigned char)letter)) : NULL;
    return found != NULL ? (int)(found - PREFIXES) + 1 : 0;
}

bool parse_size(const char *text, int64_t *value, struct error *error)
{
    if (*text == '-')
        return FAIL(error, "'%s' is negative", text);
    if (!isdigit((unsigned char)*text))
        return FAIL(error, "'%s' is not a whole number", text);
    char *suffix = NULL;
    errno = 0;
    *value = strtoll(text, &suffix, 10);
    bool overflows = errno == ERANGE;
    if (*suffix == '.')
        return FAIL(error, "'%s' is not a whole number: use a smaller unit, as 1536K for 1.5M",
                    text);
    const int power = prefix_power(*suffix);
    const char *const unit = suffix + (power > 0);
    const bool decimal = strcasecmp(unit, "B") == 0;
    if (*unit != '\0' && !decimal && (power == 0 || strcasecmp(unit, "iB") != 0))
        return FAIL(error, "'%s' has the unknown suffix '%s': use K, M, G, T, or KiB, MB and so on",
                    text, suffix);
    for (int i = 0; i < power; i++)
        overflows |= __builtin_mul_overflow(*value, decimal ? 1000 : 1024, value);
    return !overflows || FAIL(error, "'%s' is too large: it overflows 64 bits", text);
}

static bool leading_number(const char *text, double *value, const char **suffix,
                           struct error *error)
{
    char *end = NULL;
    *value = strtod(text, &end);
    *suffix = end;
    if (end == text || strpbrk(text, "xX") != NULL || isnan(*value))
        return FAIL(error, "'%s' is not a number", text);
    if (*value <= 0)
        return FAIL(error, "'%s' must be above zero", text);
    return *value < 1e30 || FAIL(error, "'%s' is too large", text);
}

bool parse_number(const char *text, double *value, struct error *error)
{
    const char *suffix = NULL;
    return leading_number(text, value, &suffix, error) &&
           (*suffix == '\0' || strcmp(suffix, "%") == 0 ||
            FAIL(error, "'%s' is not a number", text));
}

struct unit {
    const char *name;
    double factor;
};

static bool apply_unit(const char *name, const struct unit *units, size_t count, double *value)
{
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(name, units[i].name) == 0) {
            *value *= units[i].factor;
            return true;
        }
    }
    return false;
}

bool parse_seconds(const char *text, double *value, struct error *error)
{
    static const struct unit units[] = {{"", 1},  {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3},
                                        {"s", 1}, {"m", 60},    {"min", 60},  {"h", 3600}};
    const char *suffix = NULL;
    return leading_number(text, value, &suffix, error) &&
           (apply_unit(suffix, units, COUNT_OF(units), value) ||
            FAIL(error, "'%s' has the unknown unit '%s': use ns, us, ms, s, m or h", text, suffix));
}

/* Where a rate's unit starts, after its number and any prefix. Sets the prefix's factor. */
static const char *split_rate(const char *suffix, double *factor)
{
    const int power =
        strncasecmp(suffix, "matches", strlen("matches")) == 0 ? 0 : prefix_power(*suffix);
    const bool binary = power > 0 && tolower((unsigned char)suffix[1]) == 'i';
    *factor = pow(binary ? 1024 : 1000, power);
    return suffix + (power > 0) + binary;
}

static const struct rate_unit {
    const char *typed;
    const char *unit; /* as records spell it */
    double factor;
} RATE_UNITS[] = {{"", NULL, 1},
                  {"B", "B/s", 1},
                  {"B/s", "B/s", 1},
                  {"bit", "B/s", 0.125},
                  {"bit/s", "B/s", 0.125},
                  {"flop", "flop/s", 1},
                  {"flops", "flop/s", 1},
                  {"flop/s", "flop/s", 1},
                  {"unknowns/s", "unknowns/s", 1},
                  {"matches/s", "matches/s", 1},
                  {"calls/s", "calls/s", 1}};

static const struct rate_unit *find_rate_unit(const char *typed)
{
    for (size_t i = 0; i < COUNT_OF(RATE_UNITS); i++) {
        if (strcasecmp(typed, RATE_UNITS[i].typed) == 0)
            return &RATE_UNITS[i];
    }
    return NULL;
}

bool parse_rate(const char *text, double *value, struct error *error)
{
    const char *suffix = NULL;
    if (!leading_number(text, value, &suffix, error))
        return false;
    double factor = 1;
    const char *const typed = split_rate(suffix, &factor);
    if (strcmp(typed, "b") == 0 || strcmp(typed, "b/s") == 0 || strcasecmp(typed, "bps") == 0)
        return FAIL(error, "'%s' could mean bits or bytes: write B/s or bit", text);
    const struct rate_unit *const unit = find_rate_unit(typed);
    if (unit == NULL)
        return FAIL(error,
                    "'%s' has the unknown unit '%s': write it like 12.5G, 12.5GB/s or 100Gbit",
                    text, suffix);
    *value *= factor * unit->factor;
    return true;
}

const char *rate_unit_of(const char *text)
{
    char *suffix = NULL;
    strtod(text, &suffix);
    const struct rate_unit *const unit = find_rate_unit(split_rate(suffix, &(double){0}));
    return unit != NULL ? unit->unit : NULL;
}

struct short_text format_size(int64_t bytes)
{
    int power = 0;
    for (; bytes != 0 && bytes % 1024 == 0; bytes /= 1024)
        power++;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%.*s", bytes, power > 0,
             &PREFIXES[larger(power - 1, 0)]);
    return out;
}

struct short_text format_link_rate(double rate)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t power = 0;
    for (rate *= 8; rate >= 1000 && power + 1 < COUNT_OF(prefixes); power++)
        rate /= 1000;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.12g%sbit", rate, prefixes[power]);
    return out;
}

struct short_text format_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t power = 0;
    for (; bytes >= 1024 && power + 1 < COUNT_OF(units); power++)
        bytes /= 1024;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.*g %s", bytes < 999 ? 3 : 4, bytes, units[power]);
    return out;
}

static struct short_text format_scaled(double value, const char *const *prefixes, const char *gap,
                                       const char *unit)
{
    for (; value >= 999.5 && prefixes[1] != NULL; prefixes++)
        value /= 1000;
    const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s%s%s", decimals, value, *prefixes,
             **prefixes ? gap : "", unit);
    return out;
}

struct short_text format_rate(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E", NULL};
    const bool symbol = strcmp(unit, "B/s") == 0 || strcmp(unit, "flop/s") == 0;
    return format_scaled(value, prefixes, symbol ? "" : " ", unit);
}

struct short_text format_seconds(double seconds)
{
    static const char *const prefixes[] = {"n", "u", "m", "", NULL};
    return format_scaled(seconds * 1e9, prefixes, "", "s");
}

struct short_text format_bare_percent(double percent, int decimals)
{
    const double size = fabs(percent);
    if (size < 1e-9) /* what rounding left of a zero */
        percent = 0;
    while (percent != 0 && size < 0.95 * pow(10, -decimals))
        decimals++;
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.*f", decimals, percent);
    return text;
}

struct short_text format_percent(double percent, int decimals)
{
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.40s%%", format_bare_percent(percent, decimals).text);
    return text;
}
