/* The codecs of structs, pointers, lists and maps. */
#include "common/codec.h"

#include <stdlib.h>
#include <string.h>

const struct codec NUMBERS_CODEC = LIST_CODEC(&NUMBER_CODEC);
const struct codec TEXTS_CODEC = LIST_CODEC(&TEXT_CODEC);
const struct codec NAMED_TEXTS_CODEC =
    MAP_CODEC(struct named_text, FIELD(struct named_text, text), .is_required = true);
const struct codec NAMED_NUMBERS_CODEC =
    MAP_CODEC(struct named_number, FIELD(struct named_number, number));

/* A list is copied in and out, since its own type is not known here. */
static struct any_list list_at(const void *value)
{
    struct any_list list;
    memcpy(&list, value, sizeof list);
    return list;
}

static char *pointer_at(const void *value)
{
    char *pointer = NULL;
    memcpy(&pointer, value, sizeof pointer);
    return pointer;
}

json_t *codec_write(const struct codec *codec, const void *value)
{
    return codec->write(codec, value);
}

bool codec_read(const struct codec *codec, struct arena *arena, const json_t *json, void *value,
                struct error *error)
{
    memset(value, 0, codec->bytes);
    return json != NULL ? codec->read(codec, arena, json, value, error)
                        : FAIL(error, "it is missing");
}

static bool is_zero(const char *value, size_t bytes)
{
    return *value == 0 && memcmp(value, value + 1, bytes - 1) == 0;
}

/* NULL if the member is left out. */
static json_t *write_field(const struct codec_field *field, const void *owner)
{
    const char *const member = (const char *)owner + field->offset;
    if (field->only_if != NULL && !field->only_if(owner))
        return NULL;
    if (field->if_zero != ZERO_IS_WRITTEN && is_zero(member, field->codec->bytes))
        return field->if_zero == ZERO_IS_NULL ? json_null() : NULL;
    if (field->null_unless != NULL && !field->null_unless(owner))
        return json_null();
    return codec_write(field->codec, member);
}

static bool read_field(const struct codec_field *field, struct arena *arena, const json_t *json,
                       void *owner, struct error *error)
{
    const bool is_empty = json == NULL || json_is_null(json);
    if (is_empty && field->is_required && (field->only_if == NULL || field->only_if(owner)))
        return FAIL(error, "it is missing");
    return json == NULL || (is_empty && field->if_zero != ZERO_IS_WRITTEN) ||
           field->codec->read(field->codec, arena, json, (char *)owner + field->offset, error);
}

json_t *codec_write_struct(const struct codec *codec, const void *value)
{
    json_t *const object = json_object();
    for (const struct codec_field *field = codec->fields; field->codec != NULL; field++) {
        json_t *const member = write_field(field, value);
        if (field->name != NULL) {
            json_object_set_new_nocheck(object, field->name, member);
        } else {
            json_object_update(object, member);
            json_decref(member);
        }
    }
    return object;
}

static bool has_row(const struct codec *codec, const char *name)
{
    for (const struct codec_field *field = codec->fields; field && field->codec; field++) {
        if (field->name != NULL ? strcmp(field->name, name) == 0 : has_row(field->codec, name))
            return true;
    }
    return false;
}

static struct carried other_members(const struct codec *codec, struct arena *arena,
                                    const json_t *json)
{
    json_t *others = NULL;
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)json, name, member) {
        if (!has_row(codec, name))
            json_object_set_nocheck(others = others != NULL ? others : json_object(), name, member);
    }
    return carry(arena, others);
}

bool codec_read_struct(const struct codec *codec, struct arena *arena, const json_t *json,
                       void *value, struct error *error)
{
    if (!json_is_object(json))
        return FAIL(error, "it is no object");
    for (const struct codec_field *field = codec->fields; field->codec != NULL; field++) {
        if (field->name == NULL && field->codec == &CARRIED_CODEC)
            *(struct carried *)((char *)value + field->offset) = other_members(codec, arena, json);
        else if (!read_field(field, arena, field->name ? json_object_get(json, field->name) : json,
                             value, error))
            return field->name != NULL && FAIL(error, "%s: %s", field->name, error->text);
    }
    return true;
}

json_t *codec_write_pointer(const struct codec *codec, const void *value)
{
    return pointer_at(value) != NULL ? codec_write(codec->item, pointer_at(value)) : json_null();
}

bool codec_read_pointer(const struct codec *codec, struct arena *arena, const json_t *json,
                        void *value, struct error *error)
{
    if (json_is_null(json))
        return true;
    void *const item = arena_allocate(arena, 1, (int64_t)codec->item->bytes);
    memcpy(value, &item, sizeof item);
    return codec->item->read(codec->item, arena, json, item, error);
}

json_t *codec_write_list(const struct codec *codec, const void *value)
{
    const struct any_list list = list_at(value);
    json_t *const array = json_array();
    for (size_t i = 0; i < (size_t)list.count; i++)
        json_array_append_new(array, codec_write(codec->item, list.items + i * codec->item->bytes));
    return array;
}

bool codec_read_list(const struct codec *codec, struct arena *arena, const json_t *json,
                     void *value, struct error *error)
{
    if (!json_is_array(json))
        return json_is_null(json) || FAIL(error, "it is no list");
    const struct codec_field row = {.codec = codec->item,
                                    .is_required = codec->item == &TEXT_CODEC};
    struct any_list list = {.count = (int64_t)json_array_size(json)};
    list.items = arena_allocate(arena, list.count, (int64_t)row.codec->bytes);
    for (size_t i = 0; i < (size_t)list.count; i++) {
        if (!read_field(&row, arena, json_array_get(json, i), list.items + i * row.codec->bytes,
                        error))
            return FAIL(error, "item %zu is damaged: %s", i + 1, error->text);
    }
    memcpy(value, &list, sizeof list);
    return true;
}

json_t *codec_write_map(const struct codec *codec, const void *value)
{
    const struct any_list list = list_at(value);
    json_t *const object = json_object();
    for (size_t i = 0; i < (size_t)list.count; i++) {
        const char *const item = list.items + i * codec->item_bytes;
        if (codec->fields->only_if != NULL && !codec->fields->only_if(item))
            continue;
        json_t *const name = text_json(pointer_at(item));
        json_t *const member = codec_write(codec->fields->codec, item + codec->fields->offset);
        if (!json_is_null(member) || codec->fields->if_zero != ZERO_IS_ABSENT)
            json_object_set_new_nocheck(object, json_string_value(name), member);
        json_decref(name);
    }
    return object;
}

bool codec_read_map(const struct codec *codec, struct arena *arena, const json_t *json, void *value,
                    struct error *error)
{
    if (!json_is_object(json))
        return json_is_null(json) || FAIL(error, "it is no object");
    const int64_t bytes = (int64_t)codec->item_bytes;
    struct any_list list = list_at(value);
    const int64_t earlier = list.count; /* from another map of the same list */
    if (earlier == 0)
        list.items = arena_allocate(arena, list.capacity = (int64_t)json_object_size(json), bytes);
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach ((json_t *)json, name, member) {
        int64_t place = 0;
        while (place < earlier && strcmp(pointer_at(list.items + place * bytes), name) != 0)
            place++;
        if (place == earlier) {
            list.items = list_make_room(arena, list.items, list.count, &list.capacity, bytes);
            place = list.count++;
        }
        if (!read_field(codec->fields, arena, member, list.items + place * bytes, error))
            return FAIL(error, "%.80s: %s", name, error->text);
        *(const char **)(list.items + place * bytes) = arena_shared_text(arena, name);
    }
    memcpy(value, &list, sizeof list);
    return true;
}

char *codec_to_text(struct arena *arena, const struct codec *codec, const void *value)
{
    return (char *)carry(arena, codec_write(codec, value)).json;
}

bool codec_from_text(const struct codec *codec, struct arena *arena, const char *text, void *value,
                     struct error *error)
{
    json_error_t problem;
    json_t *const json = json_loads(text != NULL ? text : "", JSON_DECODE_ANY, &problem);
    const bool good = codec_read(codec, arena, json, value, error);
    json_decref(json);
    return good || (json == NULL && FAIL(error, "%s", problem.text));
}

/* Replaces all that the value points to by copies. A codec of another kind goes through JSON. */
static void copy_parts(const struct codec *codec, struct arena *arena, char *value)
{
    const bool is_map = codec->write == codec_write_map;
    if (codec == &TEXT_CODEC || codec == &CARRIED_CODEC) {
        *(const char **)value = arena_shared_text(arena, *(const char **)value);
    } else if (codec->write == codec_write_struct) {
        for (const struct codec_field *field = codec->fields; field->codec != NULL; field++)
            copy_parts(field->codec, arena, value + field->offset);
    } else if (codec->write == codec_write_pointer && pointer_at(value) != NULL) {
        char *const item = arena_copy(arena, pointer_at(value), 1, (int64_t)codec->item->bytes);
        copy_parts(codec->item, arena, item);
        memcpy(value, &item, sizeof item);
    } else if ((is_map || codec->write == codec_write_list) && list_at(value).items != NULL) {
        const int64_t bytes = (int64_t)(is_map ? codec->item_bytes : codec->item->bytes);
        struct any_list list = {.count = list_at(value).count};
        list.items = arena_copy(arena, list_at(value).items, list.count, bytes);
        for (char *item = list.items; item < list.items + list.count * bytes; item += bytes) {
            copy_parts(is_map ? &TEXT_CODEC : codec->item, arena, item);
            if (is_map)
                copy_parts(codec->fields->codec, arena, item + codec->fields->offset);
        }
        memcpy(value, &list, sizeof list);
    } else if (codec->bytes > sizeof(int) && codec != &NUMBER_CODEC && codec != &INT64_CODEC &&
               !is_zero(value, codec->bytes)) {
        json_t *const json = codec_write(codec, value);
        codec_read(codec, arena, json, value, &(struct error){0});
        json_decref(json);
    }
}

void codec_copy(const struct codec *codec, struct arena *arena, const void *from, void *to)
{
    copy_parts(codec, arena, memmove(to, from, codec->bytes));
}
