/* The source of a program that is given as the words after `--`. */
#include "harness/user/program_file.h"

#include "common/text.h"

#include <ctype.h>
#include <string.h>

/* If the command has the setting's key in braces, makes it a key, with the first value as default.
 * So is `stdin`. */
static bool declare_setting(struct source *source, const char *setting, const char *command,
                            struct error *error)
{
    char *value = arena_text(source->arena, setting);
    char *const name = strsep(&value, "=");
    if (value == NULL)
        return FAIL(error, "expected key=value before --, not '%.80s'", setting);
    value[strcspn(value, ",")] = '\0';
    char *const dots = strstr(value, "..");
    if (dots != NULL && isdigit((unsigned char)*value))
        *dots = '\0';
    text_lower(name);
    if (strcmp(name, "stdin") == 0) {
        source->program->standard_input = "{stdin}";
        return source_add_key(source, name, value, error);
    }
    return strcasestr(command, arena_format(source->arena, "{%s}", name)) == NULL ||
           source_add_key(source, name, value, error);
}

/* The word with every brace doubled, but for those around a key. */
static const char *escape_braces(struct arena *arena, const char *word, struct settings keys)
{
    char *const escaped = arena_allocate(arena, 2 * (int64_t)strlen(word) + 1, 1);
    for (char *to = escaped; *word != '\0'; word++) {
        const size_t length = strcspn(word, "}");
        char name[MAX_NAME_BYTES + 2];
        snprintf(name, sizeof name, "%.*s", *word == '{' ? (int)length - 1 : 0, word + 1);
        text_lower(name);
        if (word[length] == '}' && settings_find(keys, name) != NULL) {
            to = mempcpy(to, word, length);
            word += length;
        } else if (*word == '{' || *word == '}') {
            *to++ = *word;
        }
        *to++ = *word;
    }
    return escaped;
}

/* As a file's id does, the command's id leaves out the executable's folder. */
static const char *spell_command(const struct source *source, struct texts words, bool with_folder)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    fputs("--", out);
    for (int64_t i = 0; i < words.count; i++) {
        const char *const slash = i == 0 && !with_folder ? strrchr(words.items[i], '/') : NULL;
        fputs(slash != NULL ? " ." : " ", out);
        text_print_for_shell(out, slash != NULL ? slash : words.items[i]);
    }
    fclose(out);
    return storable_text(source->arena, arena_adopt(source->arena, text));
}

static bool set_fields(struct source *source, struct texts fields, struct error *error)
{
    FOR_EACH_POINTER (const char, field, fields) {
        char *text = arena_text(source->arena, field);
        const char *const name = strsep(&text, "=");
        if (!program_field_set(source, name, text_or_empty(text), "before --", error))
            return false;
        APPEND(source->arena, &source->program->typed_fields, storable_text(source->arena, field));
    }
    return program_fields_settle(source, "before --", error);
}

struct source *program_from_command(struct arena *arena, struct texts command,
                                    struct texts settings, struct texts fields, struct error *error)
{
    if (command.count == 0 || *command.items[0] == '\0') {
        error_set(error, "a command must follow --, as in `headroom run -- ./a.out 256`");
        return NULL;
    }
    struct source *const source = source_new(arena, SOURCE_PROGRAM, command.items[0]);
    const char *const joined = texts_join(arena, command, " ");
    FOR_EACH_POINTER (const char, setting, settings) {
        if (!declare_setting(source, setting, joined, error))
            return NULL;
    }
    const struct settings keys = source_defaults(source);
    FOR_EACH_POINTER (const char, word, command)
        APPEND(arena, &source->program->command, escape_braces(arena, word, keys));
    source->typed = "";
    source->presets = (struct named_texts){0};
    source->label_end = spell_command(source, command, true);
    source->id_end = spell_command(source, command, false);
    return set_fields(source, fields, error) ? source : NULL;
}
