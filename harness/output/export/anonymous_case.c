/* What a user typed into a case: the values of variables and keys, and a command's arguments. Each
 * private text gets a number, so that cases which differed keep different ids. */
#include "harness/output/export/export.h"

#include "common/secrets.h"
#include "harness/user/source.h"

#include <ctype.h>
#include <string.h>

#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"

enum { MAX_NUMBER_LETTERS = 12 };

static const char *hide(struct arena *arena, struct aliases *aliases, const char *text)
{
    texts_add_once(arena, &aliases->hidden, "%s", text);
    return arena_format(arena, "HIDDEN%lld", (long long)texts_find(aliases->hidden, text) + 1);
}

static bool is_private(const struct aliases *aliases, const char *name, const char *value)
{
    return *value != '\0' && (name_suggests_secret(name) || value_suggests_secret(value) ||
                              strcasecmp(name, "user") == 0 || strcasecmp(name, "username") == 0 ||
                              strcmp(name, "stdin") == 0 || strpbrk(value, "/~@") != NULL ||
                              anonymous_text_differs(aliases, value));
}

static const char *for_shell(struct arena *arena, const char *word)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    text_print_for_shell(out, word);
    fclose(out);
    return arena_adopt(arena, text);
}

/* Replaces `old` where it stands between spaces or at an end of the text. */
static const char *replace_words(struct arena *arena, const char *text, const char *old,
                                 const char *new)
{
    const size_t length = strlen(old);
    for (const char *at = strstr(text, old); at != NULL; at = strstr(at + 1, old)) {
        if ((at == text || at[-1] == ' ') && (at[length] == '\0' || at[length] == ' '))
            return arena_format(arena, "%.*s%s%s", (int)(at - text), text, new, at + length);
    }
    return text;
}

/* Returns the alias. An id spells a value as it is, in brackets, or quoted for the shell. */
static const char *hide_value(struct arena *arena, struct aliases *aliases, struct case_spec *spec,
                              const char *key, const char *value)
{
    const char *const alias = hide(arena, aliases, value);
    const char *const new = arena_format(arena, "%s=%s", key, alias);
    const struct texts spellings =
        TEXTS(value, arena_format(arena, "[%s]", value), for_shell(arena, value));
    FOR_EACH_POINTER (const char, spelling, spellings) {
        const char *const old = arena_format(arena, "%s=%s", key, spelling);
        spec->id = replace_words(arena, spec->id, old, new);
        spec->label = replace_words(arena, spec->label, old, new);
    }
    return alias;
}

/* Returns a copy. */
static struct settings hide_keys(struct arena *arena, struct aliases *aliases,
                                 struct case_spec *spec, struct settings keys)
{
    struct settings plain = {0};
    FOR_EACH (const struct setting, key, keys) {
        struct value value = key->value;
        if (value.type == VALUE_TEXT && is_private(aliases, key->name, value.text))
            value.text = hide_value(arena, aliases, spec, key->name, value.text);
        settings_set(arena, &plain, key->name, value);
    }
    return plain;
}

/* A CSV file may name its tool by a path. OSU's MPI_Win_lock/unlock is none. */
static void hide_tool(struct arena *arena, struct aliases *aliases, struct case_spec *spec)
{
    const char *const window = strstr(spec->tool, " MPI_Win_");
    const int length = (int)(window != NULL ? (size_t)(window - spec->tool) : strlen(spec->tool));
    const int start = (int)strlen(spec->id) - (int)strlen(spec->tool); /* the id ends with it */
    if (start < 0 || !is_private(aliases, "tool", arena_format(arena, "%.*s", length, spec->tool)))
        return;
    spec->tool = hide(arena, aliases, spec->tool);
    spec->label = spec->id = arena_format(arena, "%.*s%s", start, spec->id, spec->tool);
}

static struct texts hide_patterns(struct arena *arena, struct aliases *aliases,
                                  struct texts patterns)
{
    struct texts plain = {0};
    FOR_EACH_POINTER (const char, pattern, patterns) {
        const bool hides =
            anonymous_text_differs(aliases, pattern) || value_suggests_secret(pattern);
        APPEND(arena, &plain, hides ? hide(arena, aliases, pattern) : pattern);
    }
    return plain;
}

/* Such as 256, 1e-6, 64M or {n}. Any other argument may be a file's name or a password. */
static bool is_number_or_key(const char *word)
{
    const size_t length = strlen(word);
    if (*word == '{')
        return strcmp(word + 1 + strspn(word + 1, SMALL_LETTERS "0123456789_"), "}") == 0;
    const char *const point = strchr(word, '.');
    const size_t digits = strspn(word, "0123456789.,xe+-");
    return length <= MAX_NUMBER_LETTERS && point == strrchr(word, '.') &&
           (digits == length ||
            (digits > 0 && digits + 1 == length && strchr("kKMGT", word[digits]) != NULL));
}

/* The length of what names an option or a setting at the start of the word: all of -n and --size,
 * and the first part of -pVALUE, --size=VALUE and size=VALUE. */
static size_t name_length(const char *word)
{
    const size_t name = strspn(word, SMALL_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-");
    if (word[name] == '=' && word[name + 1] != '\0' && word[name + 1] != '=')
        return name + 1;
    if (strncmp(word, "--", 2) == 0)
        return word[name] == '\0' ? name : 0;
    return word[0] == '-' && isalpha((unsigned char)word[1]) ? 2 : 0;
}

/* The ending is `--`, the executable without its folder, and the arguments. */
static const char *hide_arguments(struct arena *arena, struct aliases *aliases, const char *ending)
{
    struct texts words = {0};
    if (!text_split_like_shell(arena, ending, &words, &(struct error){0}))
        return arena_format(arena, "-- %s", hide(arena, aliases, ending));
    struct texts plain = {0};
    bool follows_secret = false;
    for (int64_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *name = arena_format(arena, "%.*s", (int)name_length(word), word);
        if (anonymous_text_differs(aliases, name) || (follows_secret && *word != '-'))
            name = "";
        const char *const value = word + strlen(name);
        if (i >= 2 && *value != '\0' &&
            (follows_secret || name_suggests_secret(name) || !is_number_or_key(value)))
            word = arena_format(arena, "%s%s", name, hide(arena, aliases, value));
        follows_secret = *value == '\0' && name_suggests_secret(name);
        APPEND(arena, &plain, i == 0 ? word : for_shell(arena, word));
    }
    return texts_join(arena, plain, " ");
}

/* Only the program's file and its executable keep their names. Its input and scripts do not. */
static struct named_texts hide_files(struct arena *arena, struct aliases *aliases,
                                     const struct source *whole)
{
    struct named_texts plain = {0};
    FOR_EACH (const struct named_text, file, whole->checksums) {
        const char *const name = basename(file->name);
        bool is_program =
            strcmp(file->name, text_or_empty(whole->path)) == 0 || strcmp(name, whole->name) == 0;
        FOR_EACH (const struct executable, executable, whole->program->executables)
            is_program |= strcmp(file->name, executable->file.path) == 0;
        named_text_set(arena, &plain, is_program ? name : hide(arena, aliases, name), file->text);
    }
    return plain;
}

void anonymous_case(struct arena *arena, struct aliases *aliases, struct case_spec *spec)
{
    const char *const id = spec->id;
    const struct source *const whole = spec->params.source;
    /* The id of a skipped case is its label, with the folders that were typed. */
    const bool id_is_label = strcmp(id, spec->label) == 0;
    if (whole != NULL && whole->id_end != NULL && whole->label_end != NULL)
        spec->id = replace_words(arena, spec->id, whole->label_end, whole->id_end);
    source_drop_paths(arena, spec);
    if (id_is_label)
        spec->id = spec->label;
    struct source *const source = spec->params.source;
    if (source != NULL && source->id_end != NULL) {
        const char *const ending = hide_arguments(arena, aliases, source->id_end);
        spec->label = spec->id = replace_words(arena, spec->id, source->id_end, ending);
        source->id_end = ending;
    }
    if (source != NULL) {
        spec->params.own = hide_keys(arena, aliases, spec, spec->params.own);
        source->keys = hide_keys(arena, aliases, spec, source->keys);
    }
    if (source != NULL && source->program != NULL)
        source->program->check = hide_patterns(arena, aliases, source->program->check);
    struct named_texts env = {0};
    FOR_EACH (const struct named_text, variable, spec->params.env) {
        const char *const key = arena_format(arena, ENVIRONMENT_KEY ".%s", variable->name);
        named_text_set(arena, &env, variable->name,
                       is_private(aliases, variable->name, variable->text)
                           ? hide_value(arena, aliases, spec, key, variable->text)
                           : variable->text);
    }
    spec->params.env = env;
    if (source != NULL && whole != NULL && whole->program != NULL && whole->typed != NULL)
        source->checksums = hide_files(arena, aliases, whole);
    if (spec->tool != NULL)
        hide_tool(arena, aliases, spec);
    if (strcmp(id, spec->id) != 0)
        named_text_set(arena, &aliases->ids, id, spec->id);
}
