#include "harness/output/export/anonymous.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/user/source.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *alias_of(const json_t *aliases, const char *text, size_t length)
{
    char *const name = text_format("%.*s", (int)length, text);
    text_lower(name);
    if (json_object_get(aliases, name) == NULL)
        name[strcspn(name, ".")] = '\0';
    const char *const alias = json_string_value(json_object_get(aliases, name));
    free(name);
    return alias;
}

/* A host goes by its short name too. An address has none. */
static void add_host(json_t *aliases, const json_t *host)
{
    char *const name = text_format("%s", json_is_string(host) ? json_string_value(host) : "");
    text_lower(name);
    if (!isdigit((unsigned char)*name))
        name[strcspn(name, ".")] = '\0';
    if (*name != '\0' && json_object_get(aliases, name) == NULL)
        json_object_set_new(aliases, name, json_sprintf("host%zu", json_object_size(aliases)));
    free(name);
}

static void add_hosts(json_t *aliases, const json_t *holder)
{
    add_host(aliases, entry_get(holder, "host"));
    for (size_t i = 0; i < json_array_size(entry_get(holder, "hosts")); i++)
        add_host(aliases, json_array_get(entry_get(holder, "hosts"), i));
    static const char *const LISTS[] = {"resumed", "bindings", "ranks", "node_kinds"};
    for (size_t list = 0; list < COUNT_OF(LISTS); list++) {
        for (size_t i = 0; i < json_array_size(entry_get(holder, LISTS[list])); i++)
            add_hosts(aliases, json_array_get(entry_get(holder, LISTS[list]), i));
    }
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

static void scrub_text(const json_t *aliases, json_t *string)
{
    char *clean = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&clean, &bytes);
    for (const char *text = json_string_value(string); *text != '\0';) {
        size_t length = path_length(text);
        const char *alias = "PATH";
        if (length == 0) {
            while (isalnum((unsigned char)text[length]) || text[length] == '-' ||
                   text[length] == '_' ||
                   (text[length] == '.' && isalnum((unsigned char)text[length + 1])))
                length++;
            alias = alias_of(aliases, text, length);
            length += length == 0;
        }
        fprintf(out, "%.*s", alias != NULL ? (int)strlen(alias) : (int)length,
                alias != NULL ? alias : text);
        text += length;
    }
    fclose(out);
    json_string_set(string, clean);
    free(clean);
}

/* Where `holder` has an object of that name, its keys are hosts. */
static void rename_hosts(const json_t *aliases, json_t *holder, const char *name)
{
    json_t *const by_host = json_object_get(holder, name);
    if (!json_is_object(by_host))
        return;
    json_t *const renamed = json_object();
    const char *host = NULL;
    json_t *value = NULL;
    json_object_foreach (by_host, host, value)
        json_object_set(renamed, alias_of(aliases, host, strlen(host)), value);
    json_object_set_new(holder, name, renamed);
}

static void scrub(const json_t *aliases, json_t *value)
{
    const char *key = NULL;
    json_t *member = NULL;
    if (json_is_string(value))
        scrub_text(aliases, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        scrub(aliases, json_array_get(value, i));
    rename_hosts(aliases, value, "nodes");
    rename_hosts(aliases, value, "parts");
    rename_hosts(aliases, value, "cpus");
    json_object_foreach (value, key, member)
        scrub(aliases, member);
}

/* Entries share some values, and an alias may be another host's name, so each gets a copy. */
static void scrub_members(const json_t *aliases, json_t *holder, const char *const *names)
{
    for (; *names != NULL; names++) {
        json_t *const copy = json_deep_copy(json_object_get(holder, *names));
        scrub(aliases, copy);
        json_object_set_new(holder, *names, copy);
    }
}

void anonymous_record(const json_t *aliases, json_t *record)
{

    scrub_members(aliases, record,
                  (const char *const[]){"reason", "warnings", "missed_floors", "faults",
                                        "slowest_host", "checks", "details", "counter_reasons",
                                        "conditions", NULL});
}

/* Open MPI's description goes on with who built it, and where. */
static void shorten_library(json_t *holder)
{
    const char *const text = entry_text(holder, "mpi_library");
    json_object_set_new(holder, "mpi_library", json_stringn(text, strcspn(text, ",")));
}

static json_t *plain_command(const struct catalog *catalog, const json_t *command)
{
    const char *const target = json_string_value(json_array_get(command, 2));
    if (target == NULL || (!catalog_suite(catalog, target) && !catalog_benchmark(catalog, target)))
        return json_pack("[s, s, s]", "headroom", "run", "cases.suite");
    json_t *const plain = json_array();
    for (size_t i = 0; i < json_array_size(command); i++) {
        const char *const word = json_string_value(json_array_get(command, i));
        if (word != NULL && *word != '-')
            json_array_append(plain, json_array_get(command, i));
        else if (word != NULL && strchr(word, '=') == NULL && strncmp(word, "--r", 3) != 0)
            i++; /* its value */
    }
    return plain;
}

json_t *anonymous_summary(const struct catalog *catalog, const struct summary *summary)
{
    json_t *const run = summary->run;
    json_t *const aliases = json_object();
    add_hosts(aliases, run);
    const struct passwd *const user = getpwuid(geteuid());
    if (user != NULL)
        json_object_set_new(aliases, user->pw_name, json_string("user"));
    for (size_t i = 0; i < json_array_size(summary->cases); i++) {
        anonymous_record(aliases, json_array_get(summary->cases, i));
        source_drop_paths(json_array_get(summary->cases, i));
        source_drop_paths(json_array_get(entry_get(run, "cases"), i));
    }
    for (size_t i = 0; i < json_array_size(entry_get(run, "bindings")); i++)
        shorten_library(json_array_get(entry_get(run, "bindings"), i));
    shorten_library(run);
    for (size_t i = 0; i < json_array_size(entry_get(run, "resumed")); i++)
        json_object_set_new(json_array_get(entry_get(run, "resumed"), i), "job_id", json_null());
    const char *const launcher = json_string_value(json_array_get(entry_get(run, "launcher"), 0));
    json_object_update_new(run, json_pack("{s:n, s:n, s:[s], s:o}", "job_id", "modules", "launcher",
                                          basename(launcher != NULL ? launcher : ""), "command",
                                          plain_command(catalog, entry_get(run, "command"))));
    json_object_del(run, "tags");
    json_object_del(entry_get(run, "topology"), "xml");
    for (size_t i = 0; i < json_array_size(entry_get(run, "node_kinds")); i++) {
        json_t *const kind = json_array_get(entry_get(run, "node_kinds"), i);
        json_object_del(entry_get(kind, "topology"), "xml");
        shorten_library(kind);
    }
    scrub_members(aliases, run,
                  (const char *const[]){"host", "hosts", "resumed", "bindings", "node_kinds",
                                        "environment", "build", NULL});
    return aliases;
}
