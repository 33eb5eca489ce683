#include "harness/user/program_file.h"

#include "common/expression.h"
#include "common/pattern.h"
#include "common/quantity.h"
#include "common/suggest.h"
#include "common/text.h"
#include "harness/user/kept_files.h"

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

/* With each key's default. What the program prints is not known before it runs. */
static const char *fill_in(const struct line *line, const char *text, enum fill_mode mode,
                           struct error *error)
{
    struct source unrun = *line->source;
    unrun.printed = (struct settings){0};
    return expression_fill_in(unrun.arena, text, source_defaults(&unrun), mode, error);
}

static bool keep_text(const struct line *line, struct error *error)
{
    const char *const text = storable_text(line->source->arena, line->text);
    (void)error;
    if (line->field->repeats)
        APPEND(line->source->arena, (struct texts *)member_of(line), text);
    else
        *(const char **)member_of(line) = text;
    return true;
}

/* Spaces inside braces belong to an expression, and do not end a word. */
static bool split_words(struct arena *arena, const char *line, struct texts *words,
                        struct error *error)
{
    char *const text = arena_text(arena, line);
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
    return text_split_like_shell(arena, text, words, error);
}

static bool read_command(const struct line *line, struct error *error)
{
    struct texts *const words = &line->source->program->command;
    if (!split_words(line->source->arena, line->text, words, error))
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

static bool is_pattern(const struct line *line, const char *text, bool finds_number,
                       struct error *error)
{
    const char *const pattern = fill_in(line, text, FILL_PATTERN, error);
    regex_t compiled;
    if (pattern == NULL || !pattern_compile(&compiled, pattern, error))
        return false;
    const bool has_group = compiled.re_nsub > 0;
    regfree(&compiled);
    return has_group || !finds_number ||
           FAIL(error, "it needs parentheses around the number, as in `time: ([0-9.]+)`");
}

/* The patterns that repeat judge the result, and the others find a number. */
static bool read_pattern(const struct line *line, struct error *error)
{
    return is_pattern(line, line->text, !line->field->repeats, error) && keep_text(line, error);
}

/* NAME=DEFAULT PATTERN */
static bool read_printed(const struct line *line, struct error *error)
{
    struct source *const source = line->source;
    char *rest = storable_text(source->arena, line->text);
    char *fallback = strsep(&rest, " \t");
    char *const name = strsep(&fallback, "=");
    const char *const pattern = rest != NULL ? rest + strspn(rest, " \t") : "";
    text_lower(name);
    if (!source_add_printed(source, name, fallback, error) ||
        !is_pattern(line, pattern, true, error))
        return false;
    named_text_set(source->arena, &source->program->printed, name, pattern);
    return true;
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

static bool read_runs_for(const struct line *line, struct error *error)
{
    return read_choice(line, RUNS_FOR_NAMES, error);
}

static bool read_text(const struct line *line, struct error *error)
{
    return fill_in(line, line->text, FILL_TEXT, error) != NULL && keep_text(line, error);
}

static bool read_input_file(const struct line *line, struct error *error)
{
    const char *const name = fill_in(line, line->text, FILL_TEXT, error);
    return name != NULL &&
           (strchr(name, '/') == NULL ? keep_text(line, error)
                                      : FAIL(error, "it must be a name without a folder"));
}

/* One or more names, quoted as in a shell. */
static bool read_keep(const struct line *line, struct error *error)
{
    struct arena *const arena = line->source->arena;
    struct texts names = {0};
    if (!split_words(arena, line->text, &names, error))
        return false;
    FOR_EACH_POINTER (const char, name, names) {
        const char *const filled = fill_in(line, name, FILL_TEXT, error);
        if (filled == NULL || !keep_name_is_inside(filled, error))
            return false;
        APPEND(arena, &line->source->program->keep, storable_text(arena, name));
    }
    return true;
}

static bool read_metric(const struct line *line, struct error *error)
{
    const char *const field = line->field->name + strlen(METRIC_PREFIX);
    return metric_rules_set(line->source->arena, &line->source->program->metrics, field, line->text,
                            error) &&
           (strchr(field, '.') != NULL || is_pattern(line, line->text, true, error));
}

#define MEMBER(member, reader)                                                                     \
    .name = #member, .read = (reader), .offset = offsetof(struct program, member)
static const struct field FIELDS[] = {
    {"keys", read_keys, .repeats = true},
    {"printed", read_printed, .repeats = true},
    {"command", .read = read_command},
    {MEMBER(summary, keep_text)},
    {MEMBER(seconds, read_pattern)},
    {MEMBER(rate, read_pattern)},
    {MEMBER(rate_scale, read_scale)},
    {MEMBER(seconds_scale, read_scale)},
    {MEMBER(match, read_match)},
    {MEMBER(check, read_pattern), .repeats = true},
    {MEMBER(fail, read_pattern), .repeats = true},
    {METRIC_PREFIX "NAME", .read = read_metric},
    {"keep", read_keep, .repeats = true},
    {MEMBER(runs_for, read_runs_for)},
    {"stdin", read_text, .offset = offsetof(struct program, standard_input)},
    {"amount", .read = read_work},
    {"unit", .read = read_work},
    {"scaling", .read = read_work},
    {"bytes", .read = read_work},
    {"bytes_read", .read = read_work},
    {"bytes_written", .read = read_work},
    {"bytes_updated", .read = read_work},
    {"flops", .read = read_work},
    {"precision", .read = read_work},
    {"memory", .read = read_work},
    {"messages", .read = read_work},
    {"message_bytes", .read = read_work},
    {MEMBER(result_file, read_text)},
    {MEMBER(input_file, read_input_file)},
    {MEMBER(input, read_text), .repeats = true},
    {MEMBER(working_folder, read_working_folder)},
    {0}};

bool program_field_set(struct source *source, const char *name, const char *text,
                       const char *origin, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    const struct field *field = FIELDS;
    for (; field->name != NULL && strcasecmp(field->name, name) != 0; field++)
        suggestion_offer(&suggestion, field->name);
    char *const lower_name = storable_text(source->arena, name);
    const struct field metric = {lower_name, .read = read_metric};
    text_lower(lower_name);
    if (strncmp(lower_name, METRIC_PREFIX, strlen(METRIC_PREFIX)) == 0)
        field = &metric;
    if (field->name == NULL)
        return FAIL(error, "unknown field '%.40s'; the nearest is '%s'", name, suggestion.nearest);
    if (!field->repeats && named_text(source->origins, field->name) != NULL)
        return FAIL(error, "%s is given twice", field->name);
    named_text_set(source->arena, &source->origins, field->name, origin);
    if (*text == '\0' && !(strcmp(field->name, "input") == 0 || field->read == read_keys))
        return FAIL(error, "%s has no value", field->name);
    return field->read(&(struct line){source, field, text, origin}, error) ||
           FAIL(error, "%s: %s", field->name, error->text);
}

bool program_fields_settle(struct source *source, const char *path, struct error *error)
{
    static const char *const NEEDS[][2] = {{"rate", "amount"},   {"rate_scale", "rate"},
                                           {"runs_for", "rate"}, {"seconds_scale", "seconds"},
                                           {"unit", "amount"},   {"input", "input_file"}};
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
    const struct metric_rule *const bare = metric_rules_settle(
        program->metrics, program->match == MATCH_FIRST ? COMBINE_FIRST : COMBINE_LAST);
    if (bare != NULL)
        return FAIL(error, "%s: " METRIC_PREFIX "%s has no pattern", path, bare->name);
    return program->input_file == NULL || program->working_folder != FOLDER_CURRENT ||
           FAIL(error, "%s: input_file is written only into a temporary folder",
                named_text(source->origins, "working_folder"));
}

/* A file is read in this order, since each group may use the names that those before declare. */
enum line_group { GROUP_KEYS, GROUP_PRINTED, GROUP_OTHERS };

static enum line_group group_of(const char *name)
{
    return strcasecmp(name, "keys") == 0      ? GROUP_KEYS
           : strcasecmp(name, "printed") == 0 ? GROUP_PRINTED
                                              : GROUP_OTHERS;
}

static bool read_lines(struct source *source, const char *text, const char *path,
                       enum line_group group, struct error *error)
{
    struct lines lines = {.rest = arena_text(source->arena, text), .comments_need_space = true};
    for (char *next = NULL; (next = lines_next(&lines)) != NULL;) {
        const char *const origin = arena_format(source->arena, "%s:%d", path, lines.number);
        char *name = NULL;
        char *value = NULL;
        if (!text_split_setting(next, &name, &value, error) ||
            (group_of(name) == group && !program_field_set(source, name, value, origin, error)))
            return FAIL(error, "%s: %s", origin, error->text);
    }
    return true;
}

struct source *program_file_parse(struct arena *arena, const char *text, const char *path,
                                  struct error *error)
{
    struct source *const source = source_new(arena, SOURCE_PROGRAM, path);
    if (!read_lines(source, text, path, GROUP_KEYS, error) ||
        !read_lines(source, text, path, GROUP_PRINTED, error))
        return NULL;
    if (settings_find(source_defaults(source), COPIES_VARIABLE) == NULL)
        settings_set(arena, &source->printed, COPIES_VARIABLE, real_value(1));
    if (!read_lines(source, text, path, GROUP_OTHERS, error) ||
        !program_fields_settle(source, path, error))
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
