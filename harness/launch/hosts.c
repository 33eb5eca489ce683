#include "harness/launch/hosts.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Names go onto the launcher's command line and to its remote shell. */
static bool check_name(char *name, struct error *error)
{
    bool valid = isalnum((unsigned char)*name) && strlen(name) < 254;
    for (const char *letter = name; *letter != '\0'; letter++)
        valid &= isalnum((unsigned char)*letter) || strchr(".-_", *letter) != NULL;
    if (!valid)
        return FAIL(error, "'%s' is not a host name: write one host a line", name);
    text_lower(name);
    return true;
}

static bool add_host(json_t *hosts, char *const *words, struct error *error)
{
    char *count = words[0];
    char *const name = strsep(&count, ":");
    for (char *const *word = words + 1; *word != NULL; word++) {
        if (count == NULL && strncasecmp(*word, "slots=", 6) == 0)
            count = *word + 6;
        else if ((count == NULL && **word == ':') || (count != NULL && *count == '\0'))
            count = *word + (**word == ':');
        else if (strncasecmp(*word, "max_slots=", 10) != 0)
            return FAIL(error, "unexpected '%s': write host, host:cores or host slots=cores",
                        *word);
    }
    int64_t cores = 0;
    if (!check_name(name, error) || (count != NULL && !parse_size(count, &cores, error)))
        return false;
    if (count != NULL && (cores < 1 || cores > 65536))
        return FAIL(error, "a host has from 1 to 65536 cores, not %s", count);
    const json_t *const before = json_object_get(hosts, name);
    if (before != NULL)
        cores = larger(cores, 1) + larger(json_integer_value(before), 1);
    return json_object_set_new(hosts, name, json_integer(cores)) == 0;
}

json_t *hosts_parse(char *text, const char *file_name, struct error *error)
{
    json_t *const hosts = json_object();
    struct lines lines = {.rest = text};
    bool good = true;
    for (char *line = lines_next(&lines); good && line != NULL; line = lines_next(&lines)) {
        char **const words = text_words(line);
        if (!add_host(hosts, words, error))
            good = FAIL(error, "%s:%d: %s", file_name, lines.number, error->text);
        free(words);
    }
    if (good && (json_object_size(hosts) > 0 || FAIL(error, "%s names no host", file_name)))
        return hosts;
    json_decref(hosts);
    return NULL;
}
