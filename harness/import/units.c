#include "harness/import/units.h"

#include "common/list.h"
#include "common/numbers.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

double time_unit_seconds(const char *text)
{
    static const struct named_number TIMES[] = {
        {"ns", 1e-9},   {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6},   {"usec", 1e-6}, {"ms", 1e-3},
        {"msec", 1e-3}, {"s", 1},     {"sec", 1},   {"second", 1},  {"seconds", 1}, {"min", 60},
        {"minute", 60}, {"h", 3600},  {"hr", 3600}, {"hour", 3600}, {"day", 86400}};
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        if (strcasecmp(text, TIMES[i].name) == 0)
            return TIMES[i].number;
    }
    return 0;
}

/* Bytes, bits and flops, after any prefix. */
static bool read_known(const char *text, double factor, struct work_unit *unit)
{
    const bool is_bytes = strcmp(text, "B") == 0 || strcmp(text, "Bps") == 0 ||
                          strcasecmp(text, "byte") == 0 || strcasecmp(text, "bytes") == 0;
    const bool is_bits =
        strcmp(text, "bps") == 0 || strcasecmp(text, "bit") == 0 || strcasecmp(text, "bits") == 0;
    if (!is_bytes && !is_bits && strcasecmp(text, "flop") != 0 && strcasecmp(text, "flops") != 0)
        return false;
    unit->name = is_bytes || is_bits ? "B/s" : "flop/s";
    unit->scale = is_bits ? factor / 8 : factor;
    return true;
}

static char *trimmed(char *text)
{
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text + strspn(text, " ");
}

bool work_unit_parse(struct arena *arena, const char *text, struct work_unit *unit,
                     struct error *error)
{
    static const char PREFIXES[] = "KMGTPE";
    char *per = arena_text(arena, text);
    char *const word = strcasestr(per, " per ");
    if (word != NULL) {
        memset(word, ' ', strlen(" per "));
        *word = '/';
    }
    const char *const work = trimmed(strsep(&per, "/"));
    char name[25];
    utf8_copy(name, sizeof name, work);
    *unit = (struct work_unit){arena_format(arena, "%s/s", name), 1,
                               per != NULL ? time_unit_seconds(trimmed(per)) : 1};
    const char *const prefix =
        *work != '\0' ? strchr(PREFIXES, toupper((unsigned char)*work)) : NULL;
    const bool is_binary = prefix != NULL && work[1] == 'i';
    const char *const rest = trimmed(arena_text(arena, work + (prefix != NULL) + is_binary));
    const double power = prefix != NULL ? (double)(prefix - PREFIXES + 1) : 0;
    return read_known(rest, pow(is_binary ? 1024 : 1000, power), unit) ||
           (strcmp(rest, "b") != 0 && strcasecmp(rest, "bps") != 0) ||
           FAIL(error, "the unit '%.40s' could mean bits or bytes: write B/s or bit/s", text);
}
