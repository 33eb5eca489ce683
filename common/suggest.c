#include "common/suggest.h"

#include "common/numbers.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

enum { LONGEST = 48 };

/* Insertions, deletions, replacements and swaps of neighbours, without regard to letter case. */
static int edit_distance(const char *a, const char *b)
{
    const int rows = (int)strnlen(a, LONGEST);
    const int columns = (int)strnlen(b, LONGEST);
    int64_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                smaller(cost[i - 1][j - 1] + differ, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return (int)cost[rows][columns];
}

void suggestion_offer(struct suggestion *suggestion, const char *word)
{
    const size_t length = strlen(suggestion->typed);
    const bool abbreviates = length >= 3 && strncasecmp(word, suggestion->typed, length) == 0;
    const int distance = abbreviates ? 1 : edit_distance(suggestion->typed, word);
    if (suggestion->nearest == NULL || distance < suggestion->distance) {
        suggestion->nearest = word;
        suggestion->distance = distance;
    }
}
