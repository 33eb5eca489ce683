/* The names that an anonymous export hides, and their replacement in a text. */
#include "harness/output/export/export.h"

#include "common/memory.h"
#include "common/secrets.h"
#include "harness/user/leftovers.h"
#include "harness/user/source.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MIN_HIDDEN_LETTERS = 4 };

/* The caller frees it. NULL if the name is not known, with or without its domain. */
char *alias_of(const struct aliases *aliases, const char *text, size_t length)
{
    char *const name = text_format("%.*s", (int)length, text);
    text_lower(name);
    char *alias = NULL;
    for (int attempt = 0; alias == NULL && attempt < 2; attempt++) {
        const int64_t host = index_find(&aliases->hosts, name);
        if (aliases->user != NULL && strcasecmp(name, aliases->user) == 0)
            alias = text_format("user");
        else if (host >= 0)
            alias = text_format("host%lld", (long long)host);
        name[strcspn(name, ".")] = '\0';
    }
    free(name);
    return alias;
}

/* A host goes by its short name too. An address has none. */
static void add_host(struct arena *arena, struct aliases *aliases, const char *host)
{
    char *const name = arena_text(arena, text_or_empty(host));
    text_lower(name);
    if (!isdigit((unsigned char)*name))
        name[strcspn(name, ".")] = '\0';
    if (*name != '\0')
        index_add(arena, &aliases->hosts, name);
}

static void add_hosts(struct arena *arena, struct aliases *aliases, struct texts hosts)
{
    FOR_EACH_POINTER (const char, host, hosts)
        add_host(arena, aliases, host);
}

/* An imported run knows its hosts only from columns such as `host` or `node_name`. */
static void add_hosts_of_keys(struct arena *arena, struct aliases *aliases, struct settings keys)
{
    const struct texts names = TEXTS("host", "node", "machine", "server", "cluster");
    FOR_EACH (const struct setting, key, keys) {
        FOR_EACH_POINTER (const char, name, names) {
            if (key->value.type == VALUE_TEXT && strcasestr(key->name, name) != NULL &&
                !source_is_whole_number(key->value.text))
                add_host(arena, aliases, key->value.text);
        }
    }
}

struct aliases aliases_for(struct arena *arena, const struct summary *summary)
{
    const struct run *const run = &summary->run;
    const struct passwd *const user = getpwuid(geteuid());
    struct aliases aliases = {.user = user != NULL ? arena_text(arena, user->pw_name) : NULL};
    add_host(arena, &aliases, run->host);
    add_hosts(arena, &aliases, run->hosts);
    FOR_EACH (const struct resumption, resumption, run->resumed) {
        add_host(arena, &aliases, resumption->host);
        add_hosts(arena, &aliases, resumption->hosts);
    }
    FOR_EACH (const struct launch_binding, binding, run->bindings) {
        FOR_EACH (const struct rank_binding, rank, binding->ranks)
            add_host(arena, &aliases, rank->host);
    }
    FOR_EACH (const struct node_kind, kind, run->node_kinds)
        add_hosts(arena, &aliases, kind->hosts);
    FOR_EACH_POINTER (const struct entry, entry, summary->entries) {
        if (entry->spec.tool != NULL)
            add_hosts_of_keys(arena, &aliases, entry->spec.params.own);
    }
    return aliases;
}

/* A word with a slash is a path, unless it is a rate's unit. A path may hold spaces, so everything
 * up to the last such word goes. */
static size_t path_length(const char *text)
{
    size_t length = 0;
    for (const char *word = text; *word != '\0'; word += strspn(word, " \n")) {
        const size_t letters = strcspn(word, " \n");
        const char *const slash = memchr(word, '/', letters);
        const bool is_unit = slash != NULL && slash > word && slash[1] == 's' &&
                             !isalnum((unsigned char)slash[2]) && slash[2] != '/';
        if (slash != NULL && !is_unit)
            length = (size_t)(word - text) + letters;
        else if (length == 0)
            return 0;
        word += letters;
    }
    return length;
}

/* The place of the longest hidden text that starts here as a whole word, or -1. A very short one
 * would be taken for words and numbers of our own. */
static int64_t hidden_at(const struct aliases *aliases, const char *text, size_t *letters)
{
    int64_t found = -1;
    size_t longest = MIN_HIDDEN_LETTERS - 1;
    for (int64_t i = 0; i < aliases->hidden.count; i++) {
        const size_t length = strlen(aliases->hidden.items[i]);
        if (length > longest && strncmp(text, aliases->hidden.items[i], length) == 0 &&
            !isalnum((unsigned char)text[length])) {
            found = i;
            *letters = longest = length;
        }
    }
    return found;
}

void aliases_apply(const struct aliases *aliases, json_t *string)
{
    char *clean = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&clean, &bytes);
    for (const char *text = json_string_value(string); *text != '\0';) {
        size_t length = path_length(text);
        size_t letters = 0;
        const int64_t hidden = hidden_at(aliases, text, &letters);
        if (hidden >= 0 && letters >= length) {
            fprintf(out, "HIDDEN%lld", (long long)hidden + 1);
            length = letters;
        } else if (length > 0) {
            fputs("PATH", out);
        } else {
            while (isalnum((unsigned char)text[length]) || text[length] == '-' ||
                   text[length] == '_' ||
                   (text[length] == '.' && isalnum((unsigned char)text[length + 1])))
                length++;
            char *const alias = alias_of(aliases, text, length);
            length += length == 0;
            fwrite(alias != NULL ? alias : text, 1, alias != NULL ? strlen(alias) : length, out);
            free(alias);
        }
        text += length;
    }
    fclose(out);
    json_string_set(string, clean);
    free(clean);
}

bool anonymous_text_differs(const struct aliases *aliases, const char *text)
{
    json_t *const string = text_json(text);
    aliases_apply(&(struct aliases){.hosts = aliases->hosts, .user = aliases->user}, string);
    const bool differs = strcmp(text, text_or_empty(json_string_value(string))) != 0;
    json_decref(string);
    return differs;
}
