/* JSON is the form of files and of messages between processes. A codec turns a C value into JSON
 * and back, and a struct's codec is one table of its fields:
 *
 *     static const struct codec_field PEAK_FIELDS[] = {
 *         {FIELD(struct peak, value), .is_required = true},
 *         {FIELD_AS(struct peak, limit, &LIMIT_CODEC)},
 *         {0}};
 *     const struct codec PEAK_CODEC = STRUCT_CODEC(struct peak, PEAK_FIELDS);
 *
 * A member that is missing reads as zero, and one of the wrong type is an error that names it. A
 * NULL text or pointer is written as null, and so is a number that is not finite, which reads as
 * NaN. */
#ifndef COMMON_CODEC_H
#define COMMON_CODEC_H

#include "common/error.h"
#include "common/list.h"

#include <jansson.h>

enum if_zero {
    ZERO_IS_WRITTEN,
    ZERO_IS_NULL,   /* and null reads as zero */
    ZERO_IS_ABSENT, /* the same; a list that was read as [] is not zero */
};

struct codec_field {
    const char *name;
    size_t offset;
    const struct codec *codec; /* NULL ends a table */
    enum if_zero if_zero;
    bool is_required;
    /* Optional. Where the first is false of the struct, the member is neither written nor required.
     * Where the second is false, it is written as null. */
    bool (*only_if)(const void *owner);
    bool (*null_unless)(const void *owner);
};

struct codec {
    size_t bytes;
    json_t *(*write)(const struct codec *codec, const void *value);
    /* The value starts zeroed, and all that it points to goes into the arena. */
    bool (*read)(const struct codec *codec, struct arena *arena, const json_t *json, void *value,
                 struct error *error);
    const struct codec_field *fields; /* of a struct; of a map, the one member of its items */
    const struct codec *item;         /* of a list or a pointer */
    size_t item_bytes;                /* of a map */
    const char *const *names;         /* of an enum, by value; they end with NULL */
};

/* JSON that the harness carries without reading it, as compact text. NULL if there is none. */
struct carried {
    const char *json;
};
/* Releases the value. */
struct carried carry(struct arena *arena, json_t *value);
/* The arena releases the value, which is NULL if there is none. */
json_t *carried_open(struct arena *arena, struct carried carried);
/* Has the arena release the value, and returns it. */
json_t *arena_hold_json(struct arena *arena, json_t *value);

extern const struct codec BOOL_CODEC, INT_CODEC, INT64_CODEC, NUMBER_CODEC, TEXT_CODEC,
    NUMBERS_CODEC, TEXTS_CODEC, NAMED_TEXTS_CODEC, NAMED_NUMBERS_CODEC, CARRIED_CODEC;
/* An int that is null where it is -1. */
extern const struct codec INT_OR_NONE_CODEC;

/* These begin a row. FIELD finds the codec of a member of one of the types above. */
#define FIELD(type, member) FIELD_AS(type, member, CODEC_OF(((type *)0)->member))
#define FIELD_AS(type, member, its_codec) FIELD_NAMED(#member, type, member, its_codec)
#define FIELD_NAMED(its_name, type, member, its_codec)                                             \
    .name = (its_name), .offset = offsetof(type, member), .codec = (its_codec)
/* A pointer to a struct with these fields, which is left out where it is NULL. */
#define OPTIONAL_STRUCT(type, member, its_fields)                                                  \
    FIELD_AS(type, member,                                                                         \
             CODEC(POINTER_CODEC(CODEC(STRUCT_CODEC(*((type *)0)->member, its_fields))))),         \
        .if_zero = ZERO_IS_ABSENT
/* A list of structs with these fields. */
#define STRUCT_LIST(type, member, its_fields)                                                      \
    FIELD_AS(type, member,                                                                         \
             CODEC(LIST_CODEC(CODEC(STRUCT_CODEC(*((type *)0)->member.items, its_fields)))))
/* The fields of an inner struct, written as if they were the outer one's. */
#define FIELDS_OF(type, member, its_codec) FIELD_NAMED(NULL, type, member, its_codec)
/* A struct carried that holds all members which no other row names. */
#define OTHER_FIELDS(type, member) FIELD_NAMED(NULL, type, member, &CARRIED_CODEC)

/* These initialise a codec. At file scope, CODEC(...) gives the address of a nameless one, as in
 * FIELD_AS(struct entry, faults, CODEC(LIST_CODEC(&FAULT_CODEC))). */
#define CODEC(...) (&(const struct codec)__VA_ARGS__)
/* clang-format off */
#define STRUCT_CODEC(type, its_fields) \
    {sizeof(type), codec_write_struct, codec_read_struct, .fields = (its_fields)}
#define ENUM_CODEC(its_names) {sizeof(int), codec_write_enum, codec_read_enum, .names = (its_names)}
#define POINTER_CODEC(its_item) \
    {sizeof(void *), codec_write_pointer, codec_read_pointer, .item = (its_item)}
#define LIST_CODEC(its_item) \
    {sizeof(struct numbers), codec_write_list, codec_read_list, .item = (its_item)}
/* A list of structs that have their name first, as an object from each name to what the row gives:
 * MAP_CODEC(struct named_text, FIELD(struct named_text, text)). With ZERO_IS_ABSENT, an item whose
 * member is null is left out. Several maps may each hold one member of the same list. */
#define MAP_CODEC(type, ...) \
    {sizeof(struct numbers), codec_write_map, codec_read_map, \
     .fields = &(const struct codec_field){__VA_ARGS__}, .item_bytes = sizeof(type)}

#define CODEC_OF(value) _Generic((value), \
    bool: &BOOL_CODEC, int: &INT_CODEC, int64_t: &INT64_CODEC, double: &NUMBER_CODEC, \
    const char *: &TEXT_CODEC, struct numbers: &NUMBERS_CODEC, struct texts: &TEXTS_CODEC, \
    struct named_texts: &NAMED_TEXTS_CODEC, struct named_numbers: &NAMED_NUMBERS_CODEC, \
    struct carried: &CARRIED_CODEC)
/* clang-format on */

/* A new JSON value. */
json_t *codec_write(const struct codec *codec, const void *value);
bool codec_read(const struct codec *codec, struct arena *arena, const json_t *json, void *value,
                struct error *error);
/* As compact text with every digit, which is also a way to compare or hash two values. */
char *codec_to_text(struct arena *arena, const struct codec *codec, const void *value);
bool codec_from_text(const struct codec *codec, struct arena *arena, const char *text, void *value,
                     struct error *error);
/* Copies a value, with all that it points to, into the arena. */
void codec_copy(const struct codec *codec, struct arena *arena, const void *from, void *to);

/* A JSON string of any bytes: where they are not UTF-8, '?' replaces each that is not ASCII. NULL
 * gives null. */
json_t *text_json(const char *text);
/* A copy of the text as it will come back from a file or another process. */
char *storable_text(struct arena *arena, const char *text);
bool text_is_utf8(const char *text);

/* For the macros above, and for codecs that build on them. */
struct any_list LIST(char);
typedef json_t *codec_writer(const struct codec *codec, const void *value);
typedef bool codec_reader(const struct codec *codec, struct arena *arena, const json_t *json,
                          void *value, struct error *error);
codec_writer codec_write_struct, codec_write_enum, codec_write_pointer, codec_write_list,
    codec_write_map;
codec_reader codec_read_struct, codec_read_enum, codec_read_pointer, codec_read_list,
    codec_read_map;

#endif
