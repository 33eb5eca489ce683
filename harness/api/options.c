#include "harness/api/options.h"

#include "common/memory.h"
#include "common/suggest.h"
#include "harness/api/parameter.h"

#include <stdlib.h>
#include <string.h>

bool options_parse(int count, char **arguments, const struct option *options, const char **values,
                   int *first, struct error *error)
{
    unsetenv("POSIXLY_CORRECT"); /* options may follow the cases */
    for (;;) {
        int index = 0;
        const int found = getopt_long(count, arguments, ":", options, &index);
        *first = optind;
        if (found == -1)
            return true;
        if (found == ':' || (found == 0 && optarg != NULL && *optarg == '\0'))
            return FAIL(error, "--%s needs a value",
                        found == ':' ? arguments[optind - 1] + 2 : options[index].name);
        if (found == OPTION_REPEATS) {
            char *const before = (char *)values[index];
            values[index] = text_format("%s%s%s", before ? before : "", before ? "\n" : "", optarg);
            free(before);
            continue;
        }
        if (found == 0 && values[index] != NULL)
            return FAIL(error, "--%s is given twice", options[index].name);
        if (found == 0) {
            values[index] = optarg != NULL ? optarg : "";
            continue;
        }
        const char letter[] = {'-', (char)optopt, '\0'};
        const char *const typed = optopt != 0 ? letter : arguments[optind - 1];
        struct suggestion suggestion = {.typed = typed + strspn(typed, "-")};
        suggestion_offer(&suggestion, "help");
        for (const struct option *option = options; option->name != NULL; option++)
            suggestion_offer(&suggestion, option->name);
        return FAIL(error, "unknown option '%s'; the nearest is '--%s'", typed, suggestion.nearest);
    }
}

int options_end(int count, char *const *arguments)
{
    int end = 0;
    while (end < count && strcmp(arguments[end], "--") != 0)
        end++;
    return end;
}

bool option_choice(const char *name, const char *value, const char *const *choices, int *choice,
                   struct error *error)
{
    struct arena scratch = {0};
    const struct parameter key = {name, KIND_CHOICE, ROLE_CONTROL, .choices = choices};
    struct value chosen = text_value(choices[0]);
    const bool good = value == NULL || parameter_parse_one(&scratch, &key, value, &chosen, error);
    for (*choice = 0; strcmp(choices[*choice], chosen.text) != 0;)
        ++*choice;
    arena_release(&scratch);
    return good;
}
