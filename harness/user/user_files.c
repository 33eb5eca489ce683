#include "harness/user/user_files.h"

#include "common/entry.h"
#include "common/memory.h"
#include "harness/user/kernel_file.h"
#include "harness/user/program_file.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool ends_with(const char *word, const char *ending)
{
    return strlen(word) > strlen(ending) &&
           strcasecmp(word + strlen(word) - strlen(ending), ending) == 0;
}

bool is_user_file(const char *word)
{
    return ends_with(word, ".so") || ends_with(word, ".program");
}

/* The place of the first `--`, or the number of words. */
static size_t end_of_settings(const json_t *words)
{
    size_t end = 0;
    while (end < json_array_size(words) &&
           strcmp(json_string_value(json_array_get(words, end)), "--") != 0)
        end++;
    return end;
}

bool is_user_line(const json_t *words)
{
    return end_of_settings(words) < json_array_size(words) ||
           (json_array_size(words) > 0 &&
            is_user_file(json_string_value(json_array_get(words, 0))));
}

/* Such as `title=two words`, but not `n=64, 128` or `n=64 ranks=2`. */
static bool is_setting_with_spaces(const char *word)
{
    const char *const value = word + strcspn(word, "= ");
    const char *const space = strchr(value, ' ');
    return *value == '=' && space != NULL && strchr(space, '=') == NULL &&
           strchr("=,.", space[-1]) == NULL && strchr(",.", space[strspn(space, " ")]) == NULL;
}

struct user_line user_line_split(const json_t *words)
{
    const size_t end = end_of_settings(words);
    const bool has_file = end == json_array_size(words);
    struct user_line line = {.file = has_file ? json_string_value(json_array_get(words, 0)) : NULL,
                             .command = json_array(),
                             .texts = json_array()};
    json_t *const plain = json_array();
    for (size_t i = has_file; i < json_array_size(words); i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        if (i != end)
            json_array_append_new(i > end                        ? line.command
                                  : is_setting_with_spaces(word) ? line.texts
                                                                 : plain,
                                  json_string_nocheck(word));
    }
    char *const joined = text_join(plain, " ");
    char **const split = text_words(joined);
    for (size_t i = 0; split[i] != NULL; i++)
        json_array_insert_new(line.texts, i, json_string_nocheck(split[i]));
    line.settings = allocate((int64_t)json_array_size(line.texts) + 1, sizeof *line.settings);
    for (size_t i = 0; i < json_array_size(line.texts); i++)
        line.settings[i] = (char *)json_string_value(json_array_get(line.texts, i));
    free(split);
    free(joined);
    json_decref(plain);
    return line;
}

void user_line_release(struct user_line *line)
{
    json_decref(line->command);
    json_decref(line->texts);
    free(line->settings);
}

static char *locate(const char *word, const char *suite_file)
{
    const char *const slash = suite_file != NULL && *word != '/' ? strrchr(suite_file, '/') : NULL;
    char *const beside = text_format("%.*s%s", slash != NULL ? (int)(slash + 1 - suite_file) : 0,
                                     slash != NULL ? suite_file : "",
                                     word + (slash != NULL && strncmp(word, "./", 2) == 0 ? 2 : 0));
    if (access(beside, F_OK) == 0)
        return beside;
    free(beside);
    return text_format("%s", word);
}

static json_t *read_source(const struct catalog *catalog, const char *path, struct error *error)
{
    const struct suite *const shipped = catalog_program(catalog, path);
    if (shipped == NULL || access(path, F_OK) == 0)
        return ends_with(path, ".so") ? kernel_file_read(path, error)
                                      : program_file_read(path, error);
    json_t *const source = program_file_parse(shipped->text, shipped->name, error);
    json_object_set_new(source, "path", json_string(shipped->name));
    return source;
}

const struct benchmark *user_file_load(const struct catalog *catalog, const char *word,
                                       const char *suite_file, struct error *error)
{
    if (catalog->added == NULL) {
        error_set(error, "a kernel or program cannot be used here");
        return NULL;
    }
    char *const path = locate(word, suite_file);
    char *const absolute = realpath(path, NULL);
    const struct benchmark *benchmark = catalog_benchmark(catalog, basename(path));
    if (benchmark == NULL || absolute == NULL || !entry_is(benchmark->source, "path", absolute)) {
        json_t *const source = read_source(catalog, path, error);
        benchmark = source != NULL ? catalog_add(catalog, source, error) : NULL;
    }
    free(absolute);
    free(path);
    return benchmark;
}

const struct benchmark *user_command_load(const struct catalog *catalog, const json_t *words,
                                          char *const *settings, struct error *error)
{
    json_t *const source = program_from_command(words, settings, error);
    if (source == NULL)
        return NULL;
    /* The name only tells figures apart, so a second command with the same one gets a number. */
    char *const stem = text_format("%.50s", entry_text(source, "name"));
    for (int number = 2; catalog_benchmark(catalog, entry_text(source, "name")) != NULL; number++)
        json_object_set_new(source, "name", json_sprintf("%s-%d", stem, number));
    free(stem);
    return catalog_add(catalog, source, error);
}

void user_file_explain(const char *path, struct error *error)
{
    struct stat status;
    FILE *const file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char start[5] = "";
    if (file != NULL && fread(start, 1, 4, file) == 4 &&
        (strcmp(start, "\177ELF") == 0 ||
         (strncmp(start, "#!", 2) == 0 && access(path, X_OK) == 0)))
        error_set(error,
                  "%s is a program, not a suite: measure it with `headroom run -- %s%s`, or "
                  "describe it in a .program file. A kernel's name ends in .so",
                  path, strchr(path, '/') != NULL ? "" : "./", path);
    if (file != NULL)
        fclose(file);
}
