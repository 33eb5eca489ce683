#include "harness/user/program_file.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/pattern.h"
#include "common/quantity.h"
#include "common/suggest.h"
#include "harness/user/source.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

struct line {
    json_t *source;
    const char *field, *text, *origin;
};

static bool can_be_filled_in(const struct line *line, const char *text, struct error *error)
{
    json_t *const defaults = source_defaults(line->source);
    char *const filled = source_fill_in(text, defaults, FILL_TEXT, error);
    const bool good = filled != NULL;
    json_decref(defaults);
    free(filled);
    return good;
}

static bool keep_text(const struct line *line, struct error *error)
{
    (void)error;
    return json_object_set_new(line->source, line->field, text_json(line->text)) == 0;
}

static bool append_text(const struct line *line)
{
    return json_array_append_new(json_object_get(line->source, line->field),
                                 text_json(line->text)) == 0;
}

static bool read_command(const struct line *line, struct error *error)
{
    json_t *const words = json_object_get(line->source, "command");
    char *const text = text_format("%s", line->text);
    /* Spaces inside braces belong to an expression, and do not end a word. */
    char *to = text;
    bool in_braces = false;
    for (const char *from = text; *from != '\0'; from++) {
        if (*from == '{' && from[1] == '{')
            *to++ = *from++;
        else if (*from == '{' || *from == '}')
            in_braces = *from == '{';
        if (!in_braces || !isspace((unsigned char)*from))
            *to++ = *from;
    }
    *to = '\0';
    bool good =
        text_split_like_shell(text, words, error) &&
        (json_string_length(json_array_get(words, 0)) > 0 || FAIL(error, "it names no program"));
    for (size_t i = 0; good && i < json_array_size(words); i++) {
        const char *const word = json_string_value(json_array_get(words, i));
        good =
            can_be_filled_in(line, word, error) &&
            ((strspn(word, "|<>&") == 0 || strchr(line->text, '\'') || strchr(line->text, '"')) ||
             FAIL(error, "'%s' needs a shell, and there is none: use a script, or sh -c '...'",
                  word));
    }
    free(text);
    return good;
}

static bool read_keys(const struct line *line, struct error *error)
{
    return source_set_keys(line->source, line->text, error);
}

static bool read_work(const struct line *line, struct error *error)
{
    return source_set_work(line->source, line->field, line->text, line->origin, error);
}

static bool read_pattern(const struct line *line, struct error *error)
{
    const bool is_check = strcmp(line->field, "check") == 0;
    json_t *const defaults = source_defaults(line->source);
    char *const pattern = source_fill_in(line->text, defaults, FILL_PATTERN, error);
    regex_t compiled;
    bool good = pattern != NULL && pattern_compile(&compiled, pattern, error);
    if (good) {
        good = is_check || compiled.re_nsub > 0 ||
               FAIL(error, "it needs parentheses around the number, as in `time: ([0-9.]+)`");
        regfree(&compiled);
    }
    json_decref(defaults);
    free(pattern);
    return good && (is_check ? append_text(line) : keep_text(line, error));
}

static bool read_scale(const struct line *line, struct error *error)
{
    double scale = 0;
    return parse_number(line->text, &scale, error) &&
           json_object_set_new(line->source, line->field, json_real(scale)) == 0;
}

static bool read_choice(const struct line *line, struct error *error)
{
    static const char *const MATCHES[] = {"first", "last", NULL};
    static const char *const FOLDERS[] = {"current", "temporary", NULL};
    const struct parameter key = {line->field, KIND_CHOICE, ROLE_CONTROL,
                                  .choices = strcmp(line->field, "match") == 0 ? MATCHES : FOLDERS};
    json_t *const values = json_array();
    const bool good = parameter_parse(&key, line->text, values, error);
    json_object_set(line->source, line->field, json_array_get(values, 0));
    json_decref(values);
    return good;
}

static bool read_input_file(const struct line *line, struct error *error)
{
    return strchr(line->text, '/') == NULL ? keep_text(line, error)
                                           : FAIL(error, "it must be a name without a folder");
}

static bool read_input(const struct line *line, struct error *error)
{
    return can_be_filled_in(line, line->text, error) && append_text(line);
}

static const struct field {
    const char *name;
    bool (*read)(const struct line *line, struct error *error);
    bool repeats;
} FIELDS[] = {{"keys", read_keys, true},
              {"command", read_command, false},
              {"summary", keep_text, false},
              {"seconds", read_pattern, false},
              {"rate", read_pattern, false},
              {"rate_scale", read_scale, false},
              {"seconds_scale", read_scale, false},
              {"match", read_choice, false},
              {"check", read_pattern, true},
              {"amount", read_work, false},
              {"unit", read_work, false},
              {"bytes", read_work, false},
              {"flops", read_work, false},
              {"memory", read_work, false},
              {"messages", read_work, false},
              {"message_bytes", read_work, false},
              {"result_file", keep_text, false},
              {"input_file", read_input_file, false},
              {"input", read_input, true},
              {"working_folder", read_choice, false},
              {NULL, NULL, false}};

static bool read_line(struct line *line, struct error *error)
{
    struct suggestion suggestion = {.typed = line->field};
    const struct field *field = FIELDS;
    for (; field->name != NULL && strcasecmp(field->name, line->field) != 0; field++)
        suggestion_offer(&suggestion, field->name);
    if (field->name == NULL)
        return FAIL(error, "unknown field '%.40s'; the nearest is '%s'", line->field,
                    suggestion.nearest);
    json_t *const origins = json_object_get(line->source, "origins");
    line->field = field->name;
    if (!field->repeats && json_object_get(origins, field->name) != NULL)
        return FAIL(error, "%s is given twice", field->name);
    json_object_set_new(origins, field->name, text_json(line->origin));
    if (*line->text == '\0' && !(field->read == read_input || field->read == read_keys))
        return FAIL(error, "%s has no value", field->name);
    return field->read(line, error) || FAIL(error, "%s: %s", field->name, error->text);
}

static bool fields_agree(json_t *source, const char *path, struct error *error)
{
    static const char *const NEEDS[][2] = {{"rate", "amount"},
                                           {"rate_scale", "rate"},
                                           {"seconds_scale", "seconds"},
                                           {"unit", "amount"},
                                           {"input", "input_file"}};
    const json_t *const origins = json_object_get(source, "origins");
    if (!entry_is_set(origins, "command"))
        return FAIL(error, "%s has no line `command = ...`", path);
    if (entry_is_set(origins, "seconds") && entry_is_set(origins, "rate"))
        return FAIL(error, "%s: give seconds or rate, not both", entry_text(origins, "rate"));
    for (size_t i = 0; i < sizeof NEEDS / sizeof *NEEDS; i++) {
        if (entry_is_set(origins, NEEDS[i][0]) && !entry_is_set(origins, NEEDS[i][1]))
            return FAIL(error, "%s: %s needs the field %s too", entry_text(origins, NEEDS[i][0]),
                        NEEDS[i][0], NEEDS[i][1]);
    }
    if (!entry_is_set(source, "input_file"))
        return true;
    if (entry_is(source, "working_folder", "current"))
        return FAIL(error, "%s: input_file is written only into a temporary folder",
                    entry_text(origins, "working_folder"));
    return json_object_set_new(source, "working_folder", json_string("temporary")) == 0;
}

json_t *program_source_new(const char *typed)
{
    json_t *const source = source_new("program", typed);
    json_object_update_new(
        source, json_pack("{s:[], s:[], s:[], s:{}}", "command", "check", "input", "executables"));
    return source;
}

/* Reads either the lines that declare keys, or all the others. */
static bool read_lines(json_t *source, const char *text, const char *path, bool of_keys,
                       struct error *error)
{
    char *const copy = text_format("%s", text);
    struct lines lines = {.rest = copy, .comments_need_space = true};
    bool good = true;
    for (char *next = NULL; good && (next = lines_next(&lines)) != NULL;) {
        char *const origin = text_format("%s:%d", path, lines.number);
        char *field = NULL;
        char *value = NULL;
        good = (text_split_setting(next, &field, &value, error) &&
                ((strcasecmp(field, "keys") == 0) != of_keys ||
                 read_line(&(struct line){source, field, value, origin}, error))) ||
               FAIL(error, "%s: %s", origin, error->text);
        free(origin);
    }
    free(copy);
    return good;
}

json_t *program_file_parse(const char *text, const char *path, struct error *error)
{
    json_t *const source = program_source_new(path);
    /* The keys come first, since every other field may use them. */
    if (read_lines(source, text, path, true, error) &&
        read_lines(source, text, path, false, error) && fields_agree(source, path, error))
        return source;
    json_decref(source);
    return NULL;
}

json_t *program_file_read(const char *path, struct error *error)
{
    char *const text = text_read_file(path, error);
    json_t *source = text != NULL ? program_file_parse(text, path, error) : NULL;
    char *const absolute = source != NULL ? realpath(path, NULL) : NULL;
    if (source != NULL && !source_add_checksum(source, absolute != NULL ? absolute : path, error)) {
        json_decref(source);
        source = NULL;
    }
    if (source != NULL && absolute != NULL) {
        json_object_set_new(source, "path", text_json(absolute));
        json_object_set_new(source, "folder", text_json(dirname(absolute)));
    }
    free(absolute);
    free(text);
    return source;
}
