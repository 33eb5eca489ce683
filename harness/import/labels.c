#include "harness/import/labels.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define STREAM "<stdout>:"
#define MAX_LABELS 4

static void drop_colours(char *line)
{
    char *end = line;
    for (; *line != '\0'; line++) {
        const size_t length =
            *line == '\033' && line[1] == '[' ? 2 + strspn(line + 2, "0123456789;") : 0;
        if (length > 0 && isalpha((unsigned char)line[length]))
            line += length;
        else
            *end++ = *line;
    }
    *end = '\0';
}

static bool has_time_of_day(const char *text, size_t length)
{
    for (size_t i = 1; i + 4 < length; i++) {
        if (text[i] == ':' && text[i + 3] == ':' && isdigit((unsigned char)text[i - 1]) &&
            isdigit((unsigned char)text[i + 1]) && isdigit((unsigned char)text[i + 4]))
            return true;
    }
    return false;
}

/* The length of `[0]`, `[1,0]<stdout>:`, `0:`, `node7:`, `>` or a time at the start, or else 0. */
static size_t label_length(const char *line)
{
    const size_t word = strcspn(line, " \t");
    const char *const bracket = strchr(line, ']');
    const char *const stream = strstr(line, STREAM);
    if (*line == '#' || word == 0)
        return 0;
    if (*line == '[' && bracket != NULL)
        return (size_t)(bracket + 1 - line) +
               (stream == bracket + 1 ? strlen(STREAM) : bracket[1] == ':');
    if (stream != NULL && isalpha((unsigned char)*line) &&
        has_time_of_day(line, (size_t)(stream - line)))
        return memchr(line, '[', (size_t)(stream - line))
                   ? strcspn(line, "[")
                   : (size_t)(stream - line) + strlen(STREAM);
    if (line[word - 1] == ':' || (*line == '>' && word == 1))
        return word;
    const size_t day = word == 10 && line[4] == '-' && line[word] == ' ' ? word + 1 : 0;
    const size_t stamp = day + strcspn(line + day, " \t");
    return strspn(line, "0123456789-:.,+TZ ") >= stamp && has_time_of_day(line, stamp) ? stamp : 0;
}

struct labelled_line line_unlabel(struct arena *arena, char *line)
{
    drop_colours(line);
    const char *whole = "";
    line += strspn(line, " \t");
    for (size_t count = 0, length = 0; count < MAX_LABELS && (length = label_length(line)) > 0;
         count++) {
        const char *const label = arena_format(arena, "%.*s", (int)length, line);
        line += length + strspn(line + length, " \t");
        if (has_time_of_day(label, length))
            continue;
        whole = arena_format(arena, "%s%s", whole, label);
        /* mpiexec labels each piece of a line that was flushed in pieces. */
        for (char *again = line; *label == '[' && (again = strstr(again, label)) != NULL;
             again += length) {
            if (strncmp(again + length, " NCCL ", 6) != 0) /* that is the number of a device */
                memset(again, ' ', length);
        }
        line += strspn(line, " \t");
    }
    return (struct labelled_line){whole, line};
}
