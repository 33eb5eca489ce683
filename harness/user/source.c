#include "harness/user/source.h"

#include "common/quantity.h"
#include "common/sha256.h"
#include "common/text.h"

#include <ctype.h>
#include <string.h>

#define MAX_KEYS 32
#define LETTERS "abcdefghijklmnopqrstuvwxyz_"

char *source_name_for(struct arena *arena, const char *text)
{
    char *const name = arena_format(arena, "%.*s", MAX_NAME_BYTES, *text != '\0' ? text : "_");
    for (char *letter = name; *letter != '\0'; letter++) {
        const bool is_inner_mark = letter > name && strchr("-+.", *letter) != NULL &&
                                   (*letter != '.' || letter[-1] != '.');
        if (!isalnum((unsigned char)*letter) && !is_inner_mark)
            *letter = '_';
    }
    return name;
}

struct source *source_new(struct arena *arena, enum source_kind kind, const char *typed)
{
    const char *const name = source_name_for(arena, basename(typed));
    bool is_plain = true;
    for (const char *letter = typed; *letter != '\0'; letter++)
        is_plain &= isalnum((unsigned char)*letter) || strchr("_-+./", *letter) != NULL;
    return NEW(arena, struct source, .kind = kind, .name = name,
               .typed = is_plain ? arena_text(arena, typed) : name, .arena = arena,
               .program = kind == SOURCE_PROGRAM ? arena_allocate(arena, 1, sizeof(struct program))
                                                 : NULL);
}

const char *source_command_name(struct arena *arena, const struct source *source)
{
    struct texts words = {0};
    return text_split_like_shell(arena, source->id_end, &words, &(struct error){0}) &&
                   words.count > 1
               ? basename(words.items[1])
               : source->name;
}

bool source_is_whole_number(const char *text)
{
    return (text[0] != '0' || text[1] == '\0') && strchr(text, '.') == NULL &&
           parse_size(text, &(int64_t){0}, &(struct error){0});
}

bool source_add_key(struct source *source, const char *name, const char *text, struct error *error)
{
    struct arena *const arena = source->arena;
    if (text == NULL || *text == '\0')
        return FAIL(error, "the key '%.40s' needs a default, as in n=256", name);
    if (strspn(name, LETTERS) == 0 || name[strspn(name, LETTERS "0123456789")] != '\0' ||
        strlen(name) > MAX_NAME_BYTES)
        return FAIL(error, "'%.40s' cannot name a key: use letters, digits and _", name);
    if (strcmp(name, "source") == 0 || strcmp(name, "executable") == 0)
        return FAIL(error, "headroom uses the key '%s' itself: choose another name", name);
    const struct parameter *const common = parameter_named(&(struct parameter){0}, name);
    if (named_text(source->presets, name) != NULL || settings_find(source->keys, name) != NULL ||
        (common != NULL ? source->presets.count : source->keys.count) == MAX_KEYS)
        return FAIL(error, "the key '%s' is declared twice, or is past the limit of %d", name,
                    MAX_KEYS);
    const struct parameter own = {name, KIND_TEXT, ROLE_WORK, .help = ""};
    struct values values = {0};
    if (!parameter_parse(arena, common != NULL ? common : &own, text, &values, error) ||
        !(values.count == 1 || FAIL(error, "a default is one value")))
        return FAIL(error, "%s=%.40s: %s", name, text, error->text);
    int64_t number = 0;
    const bool is_whole = source_is_whole_number(text) && parse_size(text, &number, error);
    if (common != NULL)
        named_text_set(arena, &source->presets, common->name, arena_text(arena, text));
    else
        settings_set(arena, &source->keys, arena_text(arena, name),
                     is_whole ? integer_value(number)
                              : text_value(storable_text(source->arena, text)));
    return true;
}

bool source_set_keys(struct source *source, const char *text, struct error *error)
{
    char **word = arena_adopt(source->arena, text_words(arena_text(source->arena, text)));
    for (; *word != NULL; word++) {
        char *value = *word;
        text_lower(strsep(&value, "="));
        if (!source_add_key(source, *word, value, error))
            return false;
    }
    return true;
}

bool source_add_printed(struct source *source, const char *name, const char *text,
                        struct error *error)
{
    double number = 0;
    if (strspn(name, LETTERS) == 0 || name[strspn(name, LETTERS "0123456789")] != '\0' ||
        strlen(name) > MAX_NAME_BYTES || text == NULL)
        return FAIL(error,
                    "write a name, its default and a pattern, as in `word=8 ([0-9]+) bytes`");
    if (settings_find(source_defaults(source), name) != NULL || source->printed.count == MAX_KEYS)
        return FAIL(error, "the name '%s' is taken, or is past the limit of %d", name, MAX_KEYS);
    if (!parse_number(text, &number, error))
        return false;
    settings_set(source->arena, &source->printed, arena_text(source->arena, name),
                 real_value(number));
    return true;
}

struct settings source_variables(struct arena *arena, const struct params *params)
{
    const struct texts of_job = TEXTS("ranks", "threads", "nodes", "ranks_per_node");
    struct settings variables = {0};
    FOR_EACH_POINTER (const char, name, of_job)
        settings_set(arena, &variables, name, param_value(params, name));
    FOR_EACH (const struct setting, own, params->own)
        APPEND(arena, &variables, *own);
    FOR_EACH (const struct setting, printed, params->source->printed)
        APPEND(arena, &variables, *printed);
    return variables;
}

struct settings source_defaults(const struct source *source)
{
    const struct params params = {.source = (struct source *)source,
                                  .own = source->keys,
                                  .ranks = 1,
                                  .threads = 1,
                                  .nodes = 1,
                                  .ranks_per_node = 1};
    return source_variables(source->arena, &params);
}

bool source_add_checksum(struct source *source, const char *path, struct error *error)
{
    char checksum[SHA256_TEXT_BYTES];
    if (named_text(source->checksums, path) != NULL)
        return true;
    if (!sha256_of_file(path, checksum, error))
        return false;
    if (arena_hold_json(source->arena, json_string(path)) == NULL)
        return FAIL(error, "the path %s is not UTF-8", path);
    named_text_set(source->arena, &source->checksums, arena_text(source->arena, path),
                   arena_text(source->arena, checksum));
    return true;
}

bool source_file_is_unchanged(const struct source *source, const char *path, struct error *error)
{
    const char *const recorded = named_text(source->checksums, path);
    char checksum[SHA256_TEXT_BYTES];
    return sha256_of_file(path, checksum, error) &&
           ((recorded != NULL && strcmp(recorded, checksum) == 0) ||
            FAIL(error, "%s has changed since the run began", path));
}
