#include "harness/cases/grammar.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "common/suggest.h"
#include "common/text.h"
#include "harness/cases/keys.h"
#include "harness/cases/variables.h"
#include "harness/user/user_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void offer_keys(struct suggestion *suggestion, const struct benchmark *benchmark)
{
    for (int i = 0; benchmark_parameter(benchmark, i) != NULL; i++)
        suggestion_offer(suggestion, benchmark_parameter(benchmark, i)->name);
}

static const struct benchmark *find_benchmark(const struct catalog *catalog, const char *name,
                                              struct error *error)
{
    const struct benchmark *const benchmark = catalog_benchmark(catalog, name);
    if (benchmark == NULL)
        error_set(error, "unknown benchmark '%.80s'; the nearest is '%s'", name,
                  catalog_nearest(catalog, name, false));
    return benchmark;
}

/* `[benchmark.]key=text`, split in place. */
struct setting {
    const struct benchmark *only;
    const char *key;
    const char *text;
};

static bool split_setting(const struct catalog *catalog, char *word, struct setting *setting,
                          struct error *error)
{
    char *text = word;
    char *key = strsep(&text, "=");
    if (text == NULL)
        return FAIL(error, "expected key=value, not '%.80s'", word);
    *setting = (struct setting){NULL, key, text};
    /* A user's benchmark has a dot in its name, and so has the key env.NAME. */
    char *const before_variable = strcasestr(key, "." ENVIRONMENT_KEY ".");
    char *const dot = before_variable != NULL ? before_variable : strrchr(key, '.');
    if (dot == NULL || variable_name(key) != NULL)
        return true;
    *dot = '\0';
    setting->only = find_benchmark(catalog, key, error);
    setting->key = dot + 1;
    return setting->only != NULL;
}

/* A rate's unit becomes a key of its own, such as min_rate_unit, so that the rate stays a number.
 */
static bool keep_unit(const struct parameter *parameter, const char *text, json_t *values,
                      struct error *error)
{
    char *const key = text_format("%s" UNIT_SUFFIX, parameter->name);
    char *const list = text_format("%s", text);
    char *rest = list;
    const char *const unit = rate_unit_of(strsep(&rest, ","));
    bool same = true;
    while (rest != NULL) {
        const char *const other = rate_unit_of(strsep(&rest, ","));
        same &= other == NULL || unit == NULL ? other == unit : strcmp(other, unit) == 0;
    }
    json_object_del(values, key);
    if (unit != NULL)
        json_object_set_new(values, key, json_pack("[s]", unit));
    free(list);
    free(key);
    return same || FAIL(error, "its values must all have the same unit");
}

static bool apply_setting(const struct setting *setting, struct sweep *sweep,
                          const struct parameter *parameter, struct error *error)
{
    json_t *const values = json_array();
    json_object_set_new(sweep->values, parameter->name, values);
    const bool good =
        parameter_parse(parameter, setting->text, values, error) &&
        (parameter->kind != KIND_RATE || keep_unit(parameter, setting->text, sweep->values, error));
    return good || FAIL(error, "%s %s=%.80s: %s", sweep->benchmark->name, parameter->name,
                        setting->text, error->text);
}

/* Sets a key on every sweep that takes it. At least one must. */
static bool apply_to_all(const struct setting *setting, struct sweep *sweeps, int64_t count,
                         struct error *error)
{
    struct suggestion suggestion = {.typed = setting->key};
    bool taken = false;
    for (struct sweep *sweep = sweeps; sweep < sweeps + count; sweep++) {
        if (setting->only != NULL && setting->only != sweep->benchmark)
            continue;
        if (variable_name(setting->key) != NULL) {
            if (!variable_sweep(sweep->values, variable_name(setting->key), setting->text, error))
                return false;
            taken = true;
            continue;
        }
        const struct parameter *const parameter =
            benchmark_parameter_named(sweep->benchmark, setting->key);
        if (parameter != NULL && !apply_setting(setting, sweep, parameter, error))
            return false;
        taken |= parameter != NULL;
        if (!taken)
            offer_keys(&suggestion, sweep->benchmark);
    }
    if (taken)
        return true;
    if (suggestion.nearest == NULL)
        return FAIL(error, "there is no %s case to set %s for",
                    setting->only ? setting->only->name : "", setting->key);
    return FAIL(error, "unknown key '%.80s' for %s; the nearest is '%s'", setting->key,
                count == 1 ? sweeps->benchmark->name : "this suite", suggestion.nearest);
}

static bool apply_words(const struct catalog *catalog, char *const *words, struct sweep *sweeps,
                        int64_t count, struct error *error)
{
    json_t *const seen = json_object();
    bool good = true;
    /* Plain keys go first, so that `transpose.n=` wins over `n=` in either order. */
    struct setting *settings = NULL;
    int64_t setting_count = 0;
    for (; good && words[setting_count] != NULL; setting_count++) {
        settings = grow(settings, setting_count, sizeof *settings);
        good = split_setting(catalog, words[setting_count], &settings[setting_count], error);
    }
    for (int64_t i = 0; good && i < 2 * setting_count; i++) {
        const struct setting *const setting = &settings[i % setting_count];
        if ((setting->only != NULL) != (i >= setting_count))
            continue;
        good = apply_to_all(setting, sweeps, count, error);
        char *const name =
            text_format("%s.%s", setting->only ? setting->only->name : "", setting->key);
        if (variable_name(setting->key) == NULL)
            text_lower(name);
        if (good && json_object_get(seen, name) != NULL)
            good = FAIL(error, "%s is given twice: a comma list sweeps it", setting->key);
        json_object_set_new(seen, name, json_true());
        free(name);
    }
    free(settings);
    json_decref(seen);
    return good;
}

static struct sweep *add_sweep(struct sweeps *sweeps, const struct benchmark *benchmark,
                               const char *origin)
{
    sweeps->items = grow(sweeps->items, sweeps->count, sizeof *sweeps->items);
    sweeps->items[sweeps->count] =
        (struct sweep){benchmark, json_object(), text_format("%s", origin)};
    struct sweep *const sweep = &sweeps->items[sweeps->count++];
    const char *name = NULL;
    const json_t *text = NULL;
    json_object_foreach (entry_get(benchmark->source, "presets"), name, text)
        apply_setting(&(struct setting){.key = name, .text = json_string_value(text)}, sweep,
                      benchmark_parameter_named(benchmark, name), &(struct error){0});
    return sweep;
}

/* A kernel or program, given as `FILE key=value ...` or as `key=value ... -- COMMAND`. Its values
 * may hold spaces, so a word that is one whole setting is not split again. */
static bool add_user_sweep(const struct catalog *catalog, const json_t *words,
                           const char *suite_file, const char *origin, struct sweeps *sweeps,
                           struct error *error)
{
    struct user_line line = user_line_split(words);
    const struct benchmark *const benchmark =
        line.file != NULL ? user_file_load(catalog, line.file, suite_file, error)
                          : user_command_load(catalog, line.command, line.settings, error);
    const bool good =
        benchmark != NULL &&
        apply_words(catalog, line.settings, add_sweep(sweeps, benchmark, origin), 1, error);
    user_line_release(&line);
    return good;
}

static bool parse_line(const struct catalog *catalog, char *line, const char *file_name,
                       const char *origin, struct sweeps *sweeps, struct error *error)
{
    json_t *const quoted = json_array();
    const bool is_split = text_split_like_shell(line, quoted, error);
    if (is_user_line(quoted)) {
        const bool added =
            is_split && add_user_sweep(catalog, quoted, file_name, origin, sweeps, error);
        json_decref(quoted);
        return added || FAIL(error, "%s%s", origin, error->text);
    }
    json_decref(quoted);
    char **const words = text_words(line);
    const struct suite *const suite = catalog_suite(catalog, words[0]);
    const struct benchmark *const benchmark =
        suite ? NULL : find_benchmark(catalog, words[0], error);
    char *const text = text_format("%s", suite != NULL ? suite->text : "");
    const int64_t first = sweeps->count;
    const bool good =
        (suite != NULL ? sweeps_from_text(catalog, text, suite->name, sweeps, error)
                       : benchmark != NULL && add_sweep(sweeps, benchmark, origin) != NULL) &&
        apply_words(catalog, words + 1, sweeps->items + first, sweeps->count - first, error);
    free(text);
    free(words);
    return good || FAIL(error, "%s%s", origin, error->text);
}

bool sweeps_from_text(const struct catalog *catalog, char *text, const char *file_name,
                      struct sweeps *sweeps, struct error *error)
{
    struct lines lines = {.rest = text};
    for (char *line = lines_next(&lines); line != NULL; line = lines_next(&lines)) {
        if (sweeps->count == MAX_CASES)
            return FAIL(error, "%s has more than 100,000 cases", file_name);
        char *const origin = text_format("%s:%d: ", file_name, lines.number);
        const bool good = parse_line(catalog, line, file_name, origin, sweeps, error);
        free(origin);
        if (!good)
            return false;
    }
    return sweeps->count > 0 || FAIL(error, "%s has no cases", file_name);
}

static bool load_target(const struct catalog *catalog, const char *target, struct sweeps *sweeps,
                        struct error *error)
{
    const struct benchmark *const benchmark = catalog_benchmark(catalog, target);
    if (benchmark != NULL)
        return add_sweep(sweeps, benchmark, "") != NULL;
    const struct suite *const suite = catalog_suite(catalog, target);
    struct stat status;
    if (suite == NULL && strpbrk(target, "/.") == NULL && stat(target, &status) != 0)
        return FAIL(error, "unknown benchmark, suite or file '%.80s'; the nearest is '%s'", target,
                    catalog_nearest(catalog, target, true));
    char *const text = suite ? text_format("%s", suite->text) : text_read_file(target, error);
    const bool good = text != NULL && sweeps_from_text(catalog, text, target, sweeps, error);
    if (!good && suite == NULL)
        user_file_explain(target, error);
    free(text);
    return good;
}

static char *join_arguments(char *const *arguments, int count)
{
    char *line = NULL;
    size_t bytes = 0;
    FILE *const joined = open_memstream(&line, &bytes);
    for (int i = 0; i < count; i++)
        fprintf(joined, "%s ", arguments[i]);
    fclose(joined);
    return line;
}

static bool take_setting(const struct parameter *keys, char *word, json_t *settings,
                         struct error *error)
{
    char *text = word;
    struct suggestion suggestion = {.typed = strsep(&text, "=")};
    if (text == NULL)
        return FAIL(error, "expected key=value, not '%.80s'", word);
    for (; keys->name != NULL && strcasecmp(keys->name, word) != 0; keys++)
        suggestion_offer(&suggestion, keys->name);
    if (keys->name == NULL)
        return FAIL(error, "unknown key '%.80s'; the nearest is '%s'", word, suggestion.nearest);
    if (json_object_get(settings, keys->name) != NULL)
        return FAIL(error, "%s is given twice", keys->name);
    json_t *const values = json_array();
    const bool good = parameter_parse(keys, text, values, error) &&
                      (json_array_size(values) == 1 || FAIL(error, "it takes one value here"));
    json_object_set(settings, keys->name, json_array_get(values, 0));
    json_decref(values);
    return good || FAIL(error, "%s=%.80s: %s", keys->name, text, error->text);
}

json_t *settings_parse(const struct parameter *keys, char *const *arguments, int count,
                       struct error *error)
{
    char *const line = join_arguments(arguments, count);
    char **const words = text_words(line);
    json_t *settings = json_object();
    for (char **word = words; *word != NULL && settings != NULL; word++) {
        if (take_setting(keys, *word, settings, error))
            continue;
        json_decref(settings);
        settings = NULL;
    }
    for (; settings != NULL && keys->name != NULL; keys++) {
        if (json_object_get(settings, keys->name) == NULL)
            json_object_set_new(settings, keys->name, parameter_default(keys));
    }
    free(words);
    free(line);
    return settings;
}

bool sweeps_from_arguments(const struct catalog *catalog, char *const *arguments, int count,
                           struct sweeps *sweeps, struct error *error)
{
    json_t *const given = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(given, json_string_nocheck(arguments[i]));
    if (count == 1 && strchr(arguments[0], '=') != NULL && access(arguments[0], F_OK) != 0) {
        json_array_clear(given); /* an id that was pasted in quotes */
        text_split_like_shell(arguments[0], given, error);
    }
    const bool is_users = is_user_line(given);
    const bool added = is_users && add_user_sweep(catalog, given, NULL, "", sweeps, error);
    json_decref(given);
    if (is_users)
        return added;
    /* A file's name is taken whole. Anything else is split, so an id may be pasted in quotes. */
    struct stat status;
    const bool is_path = stat(arguments[0], &status) == 0 || strchr(arguments[0], '=') == NULL;
    char *const line = join_arguments(arguments + is_path, count - is_path);
    char **const words = text_words(line);
    const bool good = load_target(catalog, is_path ? arguments[0] : words[0], sweeps, error) &&
                      apply_words(catalog, words + !is_path, sweeps->items, sweeps->count, error);
    free(words);
    free(line);
    return good;
}

bool sweeps_from_settings(const struct catalog *catalog, json_t *names, char *const *words,
                          struct sweeps *sweeps, struct error *error)
{
    const char *name = NULL;
    const json_t *unused = NULL;
    json_object_foreach (names, name, unused) {
        if (catalog_benchmark(catalog, name) != NULL)
            add_sweep(sweeps, catalog_benchmark(catalog, name), "");
    }
    return apply_words(catalog, words, sweeps->items, sweeps->count, error);
}

double sweep_case_count(const struct sweep *sweep)
{
    double count = 1;
    const char *key = NULL;
    const json_t *values = NULL;
    json_object_foreach (sweep->values, key, values)
        count *= (double)json_array_size(values);
    return count;
}

void sweeps_release(struct sweeps *sweeps)
{
    for (int64_t i = 0; i < sweeps->count; i++) {
        json_decref(sweeps->items[i].values);
        free(sweeps->items[i].origin);
    }
    free(sweeps->items);
    *sweeps = (struct sweeps){0};
}
