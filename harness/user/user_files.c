#include "harness/user/user_files.h"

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

bool is_user_line(struct texts words)
{
    return texts_find(words, "--") >= 0 || (words.count > 0 && is_user_file(words.items[0]));
}

/* Such as `title=two words`, but not `n=64, 128` or `n=64 ranks=2`. */
static bool is_setting_with_spaces(const char *word)
{
    const char *const value = word + strcspn(word, "= ");
    const char *const space = strchr(value, ' ');
    return *value == '=' && space != NULL && strchr(space, '=') == NULL &&
           strchr("=,.", space[-1]) == NULL && strchr(",.", space[strspn(space, " ")]) == NULL;
}

/* A name that the command has in braces is a key of its own. */
static bool is_field(struct arena *arena, const char *word, struct texts command)
{
    char *const name = arena_format(arena, "%.*s", (int)strcspn(word, "="), word);
    text_lower(name);
    return (strncmp(name, METRIC_PREFIX, strlen(METRIC_PREFIX)) == 0 ||
            texts_find(TEXTS("keep", "result_file"), name) >= 0) &&
           strcasestr(texts_join(arena, command, " "), arena_format(arena, "{%s}", name)) == NULL;
}

struct user_line user_line_split(struct arena *arena, struct texts words)
{
    const int64_t dashes = texts_find(words, "--");
    struct user_line line = {.file = dashes < 0 ? words.items[0] : NULL};
    struct texts plain = {0};
    struct texts whole = {0};
    for (int64_t i = dashes + 1; dashes >= 0 && i < words.count; i++)
        APPEND(arena, &line.command, words.items[i]);
    for (int64_t i = dashes < 0; i < (dashes < 0 ? words.count : dashes); i++) {
        struct texts *const list = dashes >= 0 && is_field(arena, words.items[i], line.command)
                                       ? &line.fields
                                   : is_setting_with_spaces(words.items[i]) ? &whole
                                                                            : &plain;
        APPEND(arena, list, words.items[i]);
    }
    for (char **word = arena_adopt(arena, text_words(texts_join(arena, plain, " "))); *word != NULL;
         word++)
        APPEND(arena, &line.settings, *word);
    texts_extend(arena, &line.settings, whole);
    return line;
}

static const char *locate(struct arena *arena, const char *word, const char *suite_file)
{
    const char *const slash = suite_file != NULL && *word != '/' ? strrchr(suite_file, '/') : NULL;
    if (slash == NULL)
        return word;
    const char *const beside = arena_format(arena, "%.*s/%s", (int)(slash - suite_file), suite_file,
                                            word + (strncmp(word, "./", 2) == 0 ? 2 : 0));
    return access(beside, F_OK) == 0 ? beside : word;
}

static struct source *read_source(const struct catalog *catalog, const char *path,
                                  struct error *error)
{
    const struct suite *const shipped = catalog_program(catalog, path);
    if (shipped == NULL || access(path, F_OK) == 0)
        return ends_with(path, ".so") ? kernel_file_read(catalog->arena, path, error)
                                      : program_file_read(catalog->arena, path, error);
    struct source *const source =
        program_file_parse(catalog->arena, shipped->text, shipped->name, error);
    if (source != NULL)
        source->path = shipped->name;
    return source;
}

static bool has_room(const struct catalog *catalog, struct error *error)
{
    return catalog->added != NULL || FAIL(error, "a kernel or program cannot be used here");
}

const struct benchmark *user_file_load(const struct catalog *catalog, const char *word,
                                       const char *suite_file, struct error *error)
{
    if (!has_room(catalog, error))
        return NULL;
    const char *const path = locate(catalog->arena, word, suite_file);
    const char *const absolute = arena_adopt(catalog->arena, realpath(path, NULL));
    const struct benchmark *const known = catalog_benchmark(catalog, basename(path));
    if (known != NULL && known->source != NULL && known->source->path != NULL && absolute != NULL &&
        strcmp(known->source->path, absolute) == 0)
        return known;
    struct source *const source = read_source(catalog, path, error);
    return source != NULL ? catalog_add(catalog, source, error) : NULL;
}

const struct benchmark *user_command_load(const struct catalog *catalog,
                                          const struct user_line *line, struct error *error)
{
    struct source *const source = has_room(catalog, error)
                                      ? program_from_command(catalog->arena, line->command,
                                                             line->settings, line->fields, error)
                                      : NULL;
    if (source == NULL)
        return NULL;
    /* The name only tells figures apart, so a second command with the same one gets a number. */
    const char *const stem = source->name;
    for (int number = 2; catalog_benchmark(catalog, source->name) != NULL; number++)
        source->name = arena_format(catalog->arena, "%.50s-%d", stem, number);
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
