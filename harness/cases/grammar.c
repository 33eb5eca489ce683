#include "harness/cases/grammar.h"

#include "common/suggest.h"
#include "harness/user/source.h"
#include "harness/user/user_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where the parsed lines go. */
struct parser {
    struct arena *arena;
    const struct catalog *catalog;
    struct sweeps *sweeps;
    struct error *error;
};

/* `[benchmark.]key=text` */
struct assignment {
    const struct benchmark *only;
    const char *key, *text;
};

/* Splits at spaces, after dropping those around '=', ',' and '..'. */
static struct texts split_words(struct arena *arena, const char *line)
{
    char **const words = arena_adopt(arena, text_words(arena_text(arena, line)));
    struct texts list = {.items = (const char **)words};
    while (words[list.count] != NULL)
        list.count++;
    return list;
}

static struct texts skip_words(struct texts words, int64_t count)
{
    return (struct texts){.items = words.items + count, .count = words.count - count};
}

static const struct benchmark *find_benchmark(const struct parser *it, const char *name)
{
    const struct benchmark *const benchmark = catalog_benchmark(it->catalog, name);
    if (benchmark == NULL)
        error_set(it->error, "unknown benchmark '%.80s'; the nearest is '%s'", name,
                  catalog_nearest(it->catalog, name, false));
    return benchmark;
}

static bool split_assignment(const struct parser *it, const char *word, struct assignment *split)
{
    char *text = arena_text(it->arena, word);
    char *const key = strsep(&text, "=");
    if (text == NULL)
        return FAIL(it->error, "expected key=value, not '%.80s'", word);
    *split = (struct assignment){NULL, key, text};
    if (strncasecmp(key, METRIC_PREFIX, strlen(METRIC_PREFIX)) == 0 &&
        strchr(key, '.') == strrchr(key, '.'))
        return FAIL(it->error, "%.80s belongs in a program's file, or before the -- of a command",
                    key);
    /* A user's benchmark has a dot in its name, and so has the key env.NAME. */
    char *const before_variable = strcasestr(key, "." ENVIRONMENT_KEY ".");
    char *const dot = before_variable != NULL ? before_variable : strrchr(key, '.');
    if (dot == NULL || variable_name(key) != NULL)
        return true;
    *dot = '\0';
    *split = (struct assignment){find_benchmark(it, key), dot + 1, text};
    return split->only != NULL;
}

static bool check_units(struct values rates, struct error *error)
{
    const char *const first = rates.items[0].text;
    FOR_EACH (const struct value, rate, rates) {
        if (first == NULL || rate->text == NULL ? first != rate->text
                                                : strcmp(first, rate->text) != 0)
            return FAIL(error, "its values must all have the same unit");
    }
    return true;
}

static bool set_key(const struct parser *it, struct sweep *sweep, const struct parameter *key,
                    const char *text)
{
    struct swept_key given = {.key = key};
    if (!parameter_parse(it->arena, key, text, &given.values, it->error) ||
        (key->kind == KIND_RATE && !check_units(given.values, it->error)))
        return FAIL(it->error, "%s %s=%.80s: %s", sweep->benchmark->name, key->name, text,
                    it->error->text);
    sweep_set(it->arena, sweep, given);
    return true;
}

/* Sets a key on every sweep that takes it. At least one must. */
static bool assign(const struct parser *it, const struct assignment *assignment,
                   struct sweeps sweeps)
{
    struct suggestion suggestion = {.typed = assignment->key};
    const char *const variable = variable_name(assignment->key);
    bool taken = false;
    FOR_EACH (struct sweep, sweep, sweeps) {
        if (assignment->only != NULL && assignment->only != sweep->benchmark)
            continue;
        const struct parameter *const keys = sweep->benchmark->keys;
        const struct parameter *const key = parameter_named(keys, assignment->key);
        if (variable != NULL
                ? !sweep_set_variable(it->arena, sweep, variable, assignment->text, it->error)
                : key != NULL && !set_key(it, sweep, key, assignment->text))
            return false;
        taken |= variable != NULL || key != NULL;
        for (int i = 0; !taken && parameter_at(keys, i) != NULL; i++)
            suggestion_offer(&suggestion, parameter_at(keys, i)->name);
    }
    if (taken)
        return true;
    if (suggestion.nearest == NULL)
        return FAIL(it->error, "there is no %s case to set %s for",
                    assignment->only != NULL ? assignment->only->name : "", assignment->key);
    return FAIL(it->error, "unknown key '%.80s' for %s; the nearest is '%s'", assignment->key,
                sweeps.count == 1 ? sweeps.items->benchmark->name : "this suite",
                suggestion.nearest);
}

/* Applies the settings to the sweeps from `first` on. */
static bool apply_words(const struct parser *it, struct texts words, int64_t first)
{
    const struct sweeps sweeps = {.items =
                                      first > 0 ? it->sweeps->items + first : it->sweeps->items,
                                  .count = it->sweeps->count - first};
    struct assignment *const all = arena_allocate(it->arena, words.count, sizeof *all);
    for (int64_t i = 0; i < words.count; i++) {
        if (!split_assignment(it, words.items[i], &all[i]))
            return false;
    }
    /* Plain keys go first, so that `transpose.n=` wins over `n=` in either order. */
    struct texts seen = {0};
    for (int64_t i = 0; i < 2 * words.count; i++) {
        const struct assignment *const one = &all[i % words.count];
        if ((one->only != NULL) != (i >= words.count))
            continue;
        if (!assign(it, one, sweeps))
            return false;
        char *const name =
            arena_format(it->arena, "%s.%s", one->only != NULL ? one->only->name : "", one->key);
        if (variable_name(one->key) == NULL)
            text_lower(name);
        if (texts_find(seen, name) >= 0)
            return FAIL(it->error, "%s is given twice: a comma list sweeps it", one->key);
        APPEND(it->arena, &seen, name);
    }
    return true;
}

/* False for no benchmark. */
static bool add_sweep(const struct parser *it, const struct benchmark *benchmark,
                      const char *origin)
{
    if (benchmark == NULL)
        return false;
    struct sweep sweep = {benchmark, .origin = origin};
    if (benchmark->source != NULL) {
        FOR_EACH (const struct named_text, preset, benchmark->source->presets) {
            const struct parameter *const key = parameter_named(benchmark->keys, preset->name);
            if (key != NULL)
                set_key(it, &sweep, key, preset->text);
        }
    }
    APPEND(it->arena, it->sweeps, sweep);
    return true;
}

/* A kernel or program, given as `FILE key=value ...` or as `key=value ... -- COMMAND`. Its values
 * may hold spaces, so a word that is one whole setting is not split again. */
static bool add_user_sweep(const struct parser *it, struct texts words, const char *suite_file,
                           const char *origin)
{
    const struct user_line line = user_line_split(it->arena, words);
    const struct benchmark *const benchmark =
        line.file != NULL ? user_file_load(it->catalog, line.file, suite_file, it->error)
                          : user_command_load(it->catalog, &line, it->error);
    return add_sweep(it, benchmark, origin) &&
           apply_words(it, line.settings, it->sweeps->count - 1);
}

static bool parse_line(const struct parser *it, const char *line, const char *file_name,
                       const char *origin)
{
    struct texts quoted = {0};
    const bool is_split = text_split_like_shell(it->arena, line, &quoted, it->error);
    if (is_user_line(quoted))
        return is_split && add_user_sweep(it, quoted, file_name, origin);
    const struct texts words = split_words(it->arena, line);
    const struct suite *const suite = catalog_suite(it->catalog, words.items[0]);
    const int64_t first = it->sweeps->count;
    return (suite != NULL ? sweeps_from_text(it->arena, it->catalog, suite->text, suite->name,
                                             it->sweeps, it->error)
                          : add_sweep(it, find_benchmark(it, words.items[0]), origin)) &&
           apply_words(it, skip_words(words, 1), first);
}

bool sweeps_from_text(struct arena *arena, const struct catalog *catalog, const char *text,
                      const char *file_name, struct sweeps *sweeps, struct error *error)
{
    const struct parser it = {arena, catalog, sweeps, error};
    struct lines lines = {.rest = arena_text(arena, text)};
    for (const char *line = lines_next(&lines); line != NULL; line = lines_next(&lines)) {
        if (sweeps->count == MAX_CASES)
            return FAIL(error, "%s has more than 100,000 cases", file_name);
        const char *const origin = arena_format(arena, "%s:%d: ", file_name, lines.number);
        if (!parse_line(&it, line, file_name, origin))
            return FAIL(error, "%s%s", origin, error->text);
    }
    return sweeps->count > 0 || FAIL(error, "%s has no cases", file_name);
}

static bool load_target(const struct parser *it, const char *target)
{
    if (add_sweep(it, catalog_benchmark(it->catalog, target), ""))
        return true;
    const struct suite *const suite = catalog_suite(it->catalog, target);
    if (suite != NULL)
        return sweeps_from_text(it->arena, it->catalog, suite->text, target, it->sweeps, it->error);
    if (strpbrk(target, "/.") == NULL && access(target, F_OK) != 0)
        return FAIL(it->error, "unknown benchmark, suite or file '%.80s'; the nearest is '%s'",
                    target, catalog_nearest(it->catalog, target, true));
    char *const text = text_read_file(target, it->error);
    const bool good = text != NULL &&
                      sweeps_from_text(it->arena, it->catalog, text, target, it->sweeps, it->error);
    if (!good)
        user_file_explain(target, it->error);
    free(text);
    return good;
}

bool sweeps_from_arguments(struct arena *arena, const struct catalog *catalog,
                           char *const *arguments, int count, struct sweeps *sweeps,
                           struct error *error)
{
    const struct parser it = {arena, catalog, sweeps, error};
    const struct texts typed = {.items = (const char **)arguments, .count = count};
    /* A file's name is taken whole. Anything else is split, so an id may be pasted in quotes. */
    const bool is_path = strchr(arguments[0], '=') == NULL || access(arguments[0], F_OK) == 0;
    struct texts given = typed;
    if (count == 1 && !is_path) {
        given = (struct texts){0};
        text_split_like_shell(arena, arguments[0], &given, error);
    }
    if (is_user_line(given))
        return add_user_sweep(&it, given, NULL, "");
    const struct texts words =
        split_words(arena, texts_join(arena, skip_words(typed, is_path), " "));
    return load_target(&it, is_path ? arguments[0] : words.items[0]) &&
           apply_words(&it, skip_words(words, !is_path), 0);
}

bool sweeps_from_settings(struct arena *arena, const struct catalog *catalog, struct texts names,
                          struct texts settings, struct sweeps *sweeps, struct error *error)
{
    const struct parser it = {arena, catalog, sweeps, error};
    FOR_EACH_POINTER (const char, name, names)
        add_sweep(&it, catalog_benchmark(catalog, name), "");
    return apply_words(&it, settings, 0);
}

static bool take_setting(struct arena *arena, const struct parameter *keys, const char *word,
                         struct settings *settings, struct error *error)
{
    char *text = arena_text(arena, word);
    struct suggestion suggestion = {.typed = strsep(&text, "=")};
    if (text == NULL)
        return FAIL(error, "expected key=value, not '%.80s'", word);
    for (; keys->name != NULL && strcasecmp(keys->name, suggestion.typed) != 0; keys++)
        suggestion_offer(&suggestion, keys->name);
    if (keys->name == NULL)
        return FAIL(error, "unknown key '%.80s'; the nearest is '%s'", suggestion.typed,
                    suggestion.nearest);
    if (settings_find(*settings, keys->name) != NULL)
        return FAIL(error, "%s is given twice", keys->name);
    struct values values = {0};
    if (!parameter_parse(arena, keys, text, &values, error) ||
        !(values.count == 1 || FAIL(error, "it takes one value here")))
        return FAIL(error, "%s=%.80s: %s", keys->name, text, error->text);
    settings_set(arena, settings, keys->name, values.items[0]);
    return true;
}

bool settings_parse(struct arena *arena, const struct parameter *keys, char *const *arguments,
                    int count, struct params *params, struct error *error)
{
    const struct texts typed = {.items = (const char **)arguments, .count = count};
    const struct texts words = split_words(arena, texts_join(arena, typed, " "));
    *params = (struct params){0};
    FOR_EACH_POINTER (const char, word, words) {
        if (!take_setting(arena, keys, word, &params->own, error))
            return false;
    }
    for (; keys->name != NULL; keys++) {
        if (settings_find(params->own, keys->name) == NULL)
            settings_set(arena, &params->own, keys->name, parameter_default(keys));
    }
    return true;
}
