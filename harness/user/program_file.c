#include "harness/user/program_file.h"

#include "common/expression.h"
#include "common/pattern.h"
#include "common/quantity.h"
#include "common/suggest.h"
#include "common/text.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

struct line {
    struct source *source;
    const struct field *field;
    const char *text, *origin;
};

struct field {
    const char *name;
    bool (*read)(const struct line *line, struct error *error);
    size_t offset; /* of its member in struct program */
    bool repeats;
};

static void *member_of(const struct line *line)
{
    return (char *)line->source->program + line->field->offset;
}

/* With each key's default. */
static const char *fill_in(const struct line *line, const char *text, enum fill_mode mode,
                           struct error *error)
{
    return expression_fill_in(line->source->arena, text, source_defaults(line->source), mode,
                              error);
}

static bool keep_text(const struct line *line, struct error *error)
{
    const char *const text = source_text(line->source, line->text);
    (void)error;
    if (line->field->repeats)
        APPEND(line->source->arena, (struct texts *)member_of(line), text);
    else
        *(const char **)member_of(line) = text;
    return true;
}

static bool read_command(const struct line *line, struct error *error)
{
    struct texts *const words = &line->source->program->command;
    char *const text = arena_text(line->source->arena, line->text);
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
    if (!text_split_like_shell(line->source->arena, text, words, error))
        return false;
    if (words->count == 0 || *words->items[0] == '\0')
        return FAIL(error, "it names no program");
    FOR_EACH_POINTER (const char, word, *words) {
        if (fill_in(line, word, FILL_TEXT, error) == NULL)
            return false;
        if (strspn(word, "|<>&") > 0 && strpbrk(line->text, "'\"") == NULL)
            return FAIL(
                error, "'%s' needs a shell, and there is none: use a script, or sh -c '...'", word);
    }
    return true;
}

static bool read_keys(const struct line *line, struct error *error)
{
    return source_set_keys(line->source, line->text, error);
}

static bool read_work(const struct line *line, struct error *error)
{
    enum work_field field = 0;
    while (strcmp(WORK_FIELD_NAMES[field], line->field->name) != 0)
        field++;
    return source_set_work(line->source, field, line->text, line->origin, error);
}

/* The patterns that repeat are the checks, and the others find a number. */
static bool read_pattern(const struct line *line, struct error *error)
{
    const char *const pattern = fill_in(line, line->text, FILL_PATTERN, error);
    regex_t compiled;
    if (pattern == NULL || !pattern_compile(&compiled, pattern, error))
        return false;
    const bool has_group = compiled.re_nsub > 0;
    regfree(&compiled);
    return has_group || line->field->repeats
               ? keep_text(line, error)
               : FAIL(error, "it needs parentheses around the number, as in `time: ([0-9.]+)`");
}

static bool read_scale(const struct line *line, struct error *error)
{
    return parse_number(line->text, member_of(line), error);
}

/* Sets an enum by its names, of which the first stands for a field that is not given. */
static bool read_choice(const struct line *line, const char *const *names, struct error *error)
{
    const struct parameter key = {line->field->name, KIND_CHOICE, ROLE_CONTROL,
                                  .choices = names + 1};
    struct values values = {0};
    if (!parameter_parse(line->source->arena, &key, line->text, &values, error))
        return false;
    unsigned *const choice = member_of(line);
    while (strcmp(names[*choice], values.items[0].text) != 0)
        ++*choice;
    return true;
}

static bool read_match(const struct line *line, struct error *error)
{
    return read_choice(line, MATCH_NAMES, error);
}

static bool read_working_folder(const struct line *line, struct error *error)
{
    return read_choice(line, WORKING_FOLDER_NAMES, error);
}

static bool read_input_file(const struct line *line, struct error *error)
{
    return strchr(line->text, '/') == NULL ? keep_text(line, error)
                                           : FAIL(error, "it must be a name without a folder");
}

static bool read_input(const struct line *line, struct error *error)
{
    return fill_in(line, line->text, FILL_TEXT, error) != NULL && keep_text(line, error);
}

#define MEMBER(member, reader)                                                                     \
    .name = #member, .read = (reader), .offset = offsetof(struct program, member)
static const struct field FIELDS[] = {{"keys", read_keys, .repeats = true},
                                      {"command", .read = read_command},
                                      {MEMBER(summary, keep_text)},
                                      {MEMBER(seconds, read_pattern)},
                                      {MEMBER(rate, read_pattern)},
                                      {MEMBER(rate_scale, read_scale)},
                                      {MEMBER(seconds_scale, read_scale)},
                                      {MEMBER(match, read_match)},
                                      {MEMBER(check, read_pattern), .repeats = true},
                                      {"amount", .read = read_work},
                                      {"unit", .read = read_work},
                                      {"bytes", .read = read_work},
                                      {"flops", .read = read_work},
                                      {"memory", .read = read_work},
                                      {"messages", .read = read_work},
                                      {"message_bytes", .read = read_work},
                                      {MEMBER(result_file, keep_text)},
                                      {MEMBER(input_file, read_input_file)},
                                      {MEMBER(input, read_input), .repeats = true},
                                      {MEMBER(working_folder, read_working_folder)},
                                      {0}};

static bool read_line(struct source *source, const char *name, const char *text, const char *origin,
                      struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    const struct field *field = FIELDS;
    for (; field->name != NULL && strcasecmp(field->name, name) != 0; field++)
        suggestion_offer(&suggestion, field->name);
    if (field->name == NULL)
        return FAIL(error, "unknown field '%.40s'; the nearest is '%s'", name, suggestion.nearest);
    if (!field->repeats && named_text(source->origins, field->name) != NULL)
        return FAIL(error, "%s is given twice", field->name);
    named_text_set(source->arena, &source->origins, field->name, origin);
    if (*text == '\0' && !(field->read == read_input || field->read == read_keys))
        return FAIL(error, "%s has no value", field->name);
    return field->read(&(struct line){source, field, text, origin}, error) ||
           FAIL(error, "%s: %s", field->name, error->text);
}

static bool fields_agree(const struct source *source, const char *path, struct error *error)
{
    static const char *const NEEDS[][2] = {{"rate", "amount"},
                                           {"rate_scale", "rate"},
                                           {"seconds_scale", "seconds"},
                                           {"unit", "amount"},
                                           {"input", "input_file"}};
    const struct program *const program = source->program;
    if (program->command.count == 0)
        return FAIL(error, "%s has no line `command = ...`", path);
    if (program->seconds != NULL && program->rate != NULL)
        return FAIL(error, "%s: give seconds or rate, not both",
                    named_text(source->origins, "rate"));
    for (size_t i = 0; i < sizeof NEEDS / sizeof *NEEDS; i++) {
        const char *const origin = named_text(source->origins, NEEDS[i][0]);
        if (origin != NULL && named_text(source->origins, NEEDS[i][1]) == NULL)
            return FAIL(error, "%s: %s needs the field %s too", origin, NEEDS[i][0], NEEDS[i][1]);
    }
    return program->input_file == NULL || program->working_folder != FOLDER_CURRENT ||
           FAIL(error, "%s: input_file is written only into a temporary folder",
                named_text(source->origins, "working_folder"));
}

/* Reads either the lines that declare keys, or all the others. */
static bool read_lines(struct source *source, const char *text, const char *path, bool of_keys,
                       struct error *error)
{
    struct lines lines = {.rest = arena_text(source->arena, text), .comments_need_space = true};
    for (char *next = NULL; (next = lines_next(&lines)) != NULL;) {
        const char *const origin = arena_format(source->arena, "%s:%d", path, lines.number);
        char *name = NULL;
        char *value = NULL;
        if (!text_split_setting(next, &name, &value, error) ||
            ((strcasecmp(name, "keys") == 0) == of_keys &&
             !read_line(source, name, value, origin, error)))
            return FAIL(error, "%s: %s", origin, error->text);
    }
    return true;
}

struct source *program_file_parse(struct arena *arena, const char *text, const char *path,
                                  struct error *error)
{
    struct source *const source = source_new(arena, SOURCE_PROGRAM, path);
    /* The keys come first, since every other field may use them. */
    if (!read_lines(source, text, path, true, error) ||
        !read_lines(source, text, path, false, error) || !fields_agree(source, path, error))
        return NULL;
    if (source->program->input_file != NULL)
        source->program->working_folder = FOLDER_TEMPORARY;
    return source;
}

struct source *program_file_read(struct arena *arena, const char *path, struct error *error)
{
    const char *const text = arena_adopt(arena, text_read_file(path, error));
    struct source *const source =
        text != NULL ? program_file_parse(arena, text, path, error) : NULL;
    if (source == NULL)
        return NULL;
    source->path = arena_adopt(arena, realpath(path, NULL));
    if (source->path != NULL)
        source->program->folder = dirname(arena_text(arena, source->path));
    return source_add_checksum(source, source->path != NULL ? source->path : path, error) ? source
                                                                                          : NULL;
}
