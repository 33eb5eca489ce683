#include "common/json_file.h"

#include "common/files.h"
#include "common/memory.h"

#include <ctype.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS JSON_REAL_PRECISION(12)

/* Prints a value that stands at this depth, and releases it. */
static void print_nested(FILE *out, json_t *value, int depth)
{
    char *const text = json_dumps(value, JSON_ENCODE_ANY | JSON_INDENT(1) | DIGITS);
    for (char *rest = text; rest != NULL;) {
        fputs(strsep(&rest, "\n"), out);
        if (rest != NULL)
            fprintf(out, "\n%*s", depth, "");
    }
    free(text);
    json_decref(value);
}

static const struct codec_field *list_named(const struct codec *codec, const char *name)
{
    for (const struct codec_field *field = codec->fields; field && field->codec; field++) {
        if (field->name != NULL && field->codec->write == codec_write_list &&
            field->codec->item != &TEXT_CODEC && strcmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

/* The struct is first written with its lists empty. Their items are put in as they are printed. */
static void print_struct(FILE *out, const struct codec *codec, const char *value)
{
    struct arena arena = {0};
    char *const hollow = arena_copy(&arena, value, 1, (int64_t)codec->bytes);
    for (const struct codec_field *field = codec->fields; field->codec != NULL; field++) {
        if (field->name != NULL && list_named(codec, field->name) != NULL)
            memset(hollow + field->offset + offsetof(struct any_list, count), 0, sizeof(int64_t));
    }
    json_t *const object = arena_hold_json(&arena, codec_write(codec, hollow));
    const char *separator = "{";
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach (object, name, member) {
        fprintf(out, "%s\n ", separator);
        separator = ",";
        print_nested(out, json_string(name), 1);
        fputs(": ", out);
        const struct codec_field *const field = list_named(codec, name);
        struct any_list list = {0};
        if (field != NULL && json_is_array(member))
            memcpy(&list, value + field->offset, sizeof list);
        for (size_t i = 0; i < (size_t)list.count; i++) {
            const struct codec *const item = field->codec->item;
            fputs(i == 0 ? "[\n  " : ",\n  ", out);
            print_nested(out, codec_write(item, list.items + i * item->bytes), 2);
        }
        if (list.count > 0)
            fputs("\n ]", out);
        else
            print_nested(out, json_incref(member), 1);
    }
    fputs(json_object_size(object) > 0 ? "\n}" : "{}", out);
    arena_release(&arena);
}

void json_file_print(FILE *out, const struct codec *codec, const void *value)
{
    if (codec->write == codec_write_struct)
        print_struct(out, codec, value);
    else
        print_nested(out, codec_write(codec, value), 0);
    fputc('\n', out);
}

bool json_file_write(const char *folder, const char *name, const struct codec *codec,
                     const void *value, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, folder, name, error))
        return false;
    json_file_print(draft.out, codec, value);
    return draft_commit(&draft, error);
}

char *json_line(struct arena *arena, const struct codec *codec, const void *value)
{
    json_t *const json = codec_write(codec, value);
    char *const text = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT | DIGITS);
    json_decref(json);
    return arena_adopt(arena, text);
}

/* Jansson parses each member and each item of a list. This only steps over what lies between. */
struct reader {
    FILE *file;
    struct arena *arena;
    bool is_malformed;
    struct error damage; /* of the first item that its codec refused */
};

static int peek(const struct reader *it)
{
    int letter = 0;
    while (isspace(letter = getc(it->file))) {
    }
    return ungetc(letter, it->file);
}

static bool skip(const struct reader *it, int letter)
{
    return peek(it) == letter && getc(it->file) == letter;
}

static json_t *next_value(struct reader *it)
{
    /* To find the end of a number, Jansson reads past it. */
    const long start = strchr("{[\"", peek(it)) == NULL ? ftell(it->file) : -1;
    json_error_t place;
    json_t *const value = json_loadf(it->file, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &place);
    it->is_malformed |=
        value == NULL || (start >= 0 && fseek(it->file, start + place.position, SEEK_SET) != 0);
    return value;
}

/* Whether another part follows, before the closing bracket. */
static bool has_more(struct reader *it, int64_t parts, int closing)
{
    if (it->is_malformed || skip(it, closing))
        return false;
    it->is_malformed = parts > 0 && !skip(it, ',');
    return !it->is_malformed;
}

static void read_items(struct reader *it, const struct codec_field *field, char *value)
{
    const struct codec *const codec = field->codec->item;
    const int64_t bytes = (int64_t)codec->bytes;
    char *items = NULL;
    int64_t count = 0;
    for (; has_more(it, count, ']'); count++) {
        json_t *const item = next_value(it);
        struct error error;
        items = grow(items, count, bytes);
        if (!codec_read(codec, it->arena, item, items + count * bytes, &error) &&
            *it->damage.text == '\0')
            error_set(&it->damage, "%s: item %lld is damaged: %s", field->name,
                      (long long)count + 1, error.text);
        json_decref(item);
    }
    const struct any_list list = {arena_copy(it->arena, items, count, bytes), count, count};
    memcpy(value + field->offset, &list, sizeof list);
    free(items);
}

/* The lists go into `lists`, which is a struct like the value. The other members are returned. */
static json_t *read_members(struct reader *it, const struct codec *codec, char *lists)
{
    json_t *const object = json_object();
    for (int64_t count = 0; has_more(it, count, '}'); count++) {
        json_t *const key = next_value(it);
        const char *const name = json_string_value(key);
        it->is_malformed |= name == NULL || !skip(it, ':');
        const struct codec_field *const field = name != NULL ? list_named(codec, name) : NULL;
        const bool has_items = field != NULL && skip(it, '[');
        if (has_items)
            read_items(it, field, lists);
        json_object_set_new(object, name, has_items ? json_array() : next_value(it));
        json_decref(key);
    }
    return object;
}

bool json_file_read(const char *folder, const char *name, const struct codec *codec,
                    struct arena *arena, void *value, struct error *error)
{
    const char *const path = arena_format(arena, "%s/%s", folder, name);
    struct reader it = {.file = fopen(path, "re"), .arena = arena};
    memset(value, 0, codec->bytes);
    if (it.file == NULL)
        return FAIL_ERRNO(error, "unable to open %s", path);
    __fsetlocking(it.file, FSETLOCKING_BYCALLER);
    char *const lists = allocate(1, (int64_t)codec->bytes);
    const bool in_parts = codec->write == codec_write_struct && skip(&it, '{');
    json_t *const json = in_parts ? read_members(&it, codec, lists) : next_value(&it);
    it.is_malformed |= peek(&it) != EOF;
    fclose(it.file);
    const bool good = !it.is_malformed && codec_read(codec, arena, json, value, error) &&
                      (*it.damage.text == '\0' || FAIL(error, "%s", it.damage.text));
    for (const struct codec_field *field = codec->fields; good && in_parts && field->codec;
         field++) {
        if (field->name != NULL && list_named(codec, field->name) != NULL)
            memcpy((char *)value + field->offset, lists + field->offset, sizeof(struct any_list));
    }
    free(lists);
    json_decref(json);
    if (!it.is_malformed)
        return good || FAIL(error, "%s: %s", path, error->text);
    json_error_t problem; /* parsing it whole gives the line */
    json_decref(json_load_file(path, 0, &problem));
    return FAIL(error, "%s:%d: %s", path, problem.line, problem.text);
}
