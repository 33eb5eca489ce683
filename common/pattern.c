#include "common/pattern.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PATTERN_BYTES 1000
#define MAX_COPIES 1000

/* glibc copies a part of the pattern for each repeat, and twice for a + after a group, so nested
 * repeats multiply. This is an upper bound on the copies of any one part. */
static double count_copies(const char *pattern)
{
    double most = 1;
    double nested = 1;
    for (const char *letter = pattern + (*pattern != '\0'); *letter != '\0'; letter++) {
        char *end = NULL;
        double repeats = *letter == '+' ? 2 : 1;
        if (*letter == '{') {
            repeats = (double)strtoul(letter + 1, &end, 10) + 1;
            repeats = *end == ',' ? fmax(repeats, (double)strtoul(end + 1, NULL, 10)) : repeats;
        }
        if (strchr(")}+*?", letter[-1]) != NULL)
            nested *= repeats;
        else
            most = fmax(most, repeats);
    }
    return most * nested;
}

bool pattern_compile(regex_t *compiled, const char *pattern, struct error *error)
{
    if (strlen(pattern) > MAX_PATTERN_BYTES || count_copies(pattern) > MAX_COPIES)
        return FAIL(error, "the pattern is past the limit of %d bytes or %d repeats",
                    MAX_PATTERN_BYTES, MAX_COPIES);
    for (const char *letter = pattern; *letter != '\0'; letter++) {
        if ((*letter == '*' || *letter == '+' || *letter == '?' || *letter == '}') &&
            (letter[1] == '*' || letter[1] == '?') && letter > pattern && letter[-1] != '\\' &&
            strchr(letter, ']') == NULL)
            return FAIL(error, "the pattern has %.2s, and POSIX has no lazy or doubled repeats",
                        letter);
        if (*letter != '\\' || letter[1] == '\0')
            continue;
        if (*++letter == 'd')
            return FAIL(error, "the pattern has \\d, which POSIX lacks: write [0-9]");
        if (isdigit((unsigned char)*letter))
            return FAIL(error, "the pattern has a back-reference, which POSIX lacks");
    }
    const int status = regcomp(compiled, pattern, REG_EXTENDED);
    char reason[128] = "";
    if (status != 0)
        regerror(status, compiled, reason, sizeof reason);
    return status == 0 || FAIL(error, "bad pattern '%.100s': %s", pattern, reason);
}
