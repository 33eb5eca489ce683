/* The source of a program that is given as the words after `--`. */
#include "harness/user/program_file.h"

#include "common/memory.h"
#include "harness/user/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* If the command has the setting's key in braces, makes it a key, with the first value as default.
 */
static bool declare_setting(json_t *source, const char *setting, const char *command,
                            struct error *error)
{
    const int length = (int)strcspn(setting, "=");
    if (setting[length] == '\0')
        return FAIL(error, "expected key=value before --, not '%.80s'", setting);
    char *const name = text_format("%.*s", length, setting);
    char *const braced = text_format("{%s}", name);
    char *const value =
        text_format("%.*s", (int)strcspn(setting + length + 1, ","), setting + length + 1);
    char *const dots = strstr(value, "..");
    if (dots != NULL && dots > value && isdigit((unsigned char)*value))
        *dots = '\0';
    text_lower(name);
    const bool good =
        strcasestr(command, braced) == NULL || source_add_key(source, name, value, error);
    free(value);
    free(braced);
    free(name);
    return good;
}

/* The word with every brace doubled, but for those around a key. */
static json_t *escape_braces(const char *word, const json_t *keys)
{
    char *const escaped = allocate(2 * (int64_t)strlen(word) + 1, 1);
    for (char *to = escaped; *word != '\0'; word++) {
        const size_t length = strcspn(word, "}");
        char *const name = text_format("%.*s", *word == '{' ? (int)length - 1 : 0, word + 1);
        text_lower(name);
        if (word[length] == '}' && json_object_get(keys, name) != NULL) {
            to = mempcpy(to, word, length);
            word += length;
        } else if (*word == '{' || *word == '}') {
            *to++ = *word;
        }
        *to++ = *word;
        free(name);
    }
    json_t *const text = text_json(escaped);
    free(escaped);
    return text;
}

/* As a file's id does, the command's id leaves out the executable's folder. */
static json_t *spell_command(const json_t *words, bool with_folder)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    fputs("--", out);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        const char *const slash = i == 0 && !with_folder ? strrchr(word, '/') : NULL;
        fputs(slash != NULL ? " ." : " ", out);
        text_print_for_shell(out, slash != NULL ? slash : word);
    }
    fclose(out);
    json_t *const spelled = text_json(text);
    free(text);
    return spelled;
}

json_t *program_from_command(const json_t *words, char *const *settings, struct error *error)
{
    json_t *const source = program_source_new(
        json_array_size(words) > 0 ? json_string_value(json_array_get(words, 0)) : "");
    char *const command = text_join(words, " ");
    bool good = json_string_length(json_array_get(words, 0)) > 0 ||
                FAIL(error, "a command must follow --, as in `headroom run -- ./a.out 256`");
    for (; good && *settings != NULL; settings++)
        good = declare_setting(source, *settings, command, error);
    free(command);
    if (!good) {
        json_decref(source);
        return NULL;
    }
    json_t *const keys = source_defaults(source);
    for (size_t i = 0; i < json_array_size(words); i++)
        json_array_append_new(json_object_get(source, "command"),
                              escape_braces(json_string_value(json_array_get(words, i)), keys));
    json_decref(keys);
    json_object_update_new(source, json_pack("{s:s, s:{}, s:o, s:o}", "typed", "", "presets",
                                             "label_end", spell_command(words, true), "id_end",
                                             spell_command(words, false)));
    return source;
}
