/* A source as JSON: one object, which has a program's fields among its own. */
#include "harness/user/source.h"

const char *const SOURCE_KIND_NAMES[] = {"imported", "kernel", "program", NULL};
const char *const WORK_FIELD_NAMES[] = {
    "amount", "bytes",    "bytes_read",    "bytes_written", "bytes_updated", "flops", "precision",
    "memory", "messages", "message_bytes", "unit",          "scaling",       NULL};
const char *const MATCH_NAMES[] = {"", "first", "last", NULL};
const char *const WORKING_FOLDER_NAMES[] = {"", "current", "temporary", NULL};
const char *const RUNS_FOR_NAMES[] = {"", "amount", "time", NULL};

const struct codec MATCH_CODEC = ENUM_CODEC(MATCH_NAMES);

#define WORK_FIELD(name, field)                                                                    \
    FIELD_NAMED(name, struct work_texts, of[field], &TEXT_CODEC), .if_zero = ZERO_IS_ABSENT
static const struct codec_field WORK_FIELDS[] = {{WORK_FIELD("amount", WORK_AMOUNT)},
                                                 {WORK_FIELD("bytes", WORK_BYTES)},
                                                 {WORK_FIELD("bytes_read", WORK_BYTES_READ)},
                                                 {WORK_FIELD("bytes_written", WORK_BYTES_WRITTEN)},
                                                 {WORK_FIELD("bytes_updated", WORK_BYTES_UPDATED)},
                                                 {WORK_FIELD("precision", WORK_PRECISION)},
                                                 {WORK_FIELD("flops", WORK_FLOPS)},
                                                 {WORK_FIELD("memory", WORK_MEMORY)},
                                                 {WORK_FIELD("messages", WORK_MESSAGES)},
                                                 {WORK_FIELD("message_bytes", WORK_MESSAGE_BYTES)},
                                                 {WORK_FIELD("unit", WORK_UNIT)},
                                                 {WORK_FIELD("scaling", WORK_SCALING)},
                                                 {0}};
const struct codec WORK_TEXTS_CODEC = STRUCT_CODEC(struct work_texts, WORK_FIELDS);

static const struct codec_field EXECUTABLE_FIELDS[] = {
    {FIELD(struct executable_file, path), .is_required = true},
    {FIELD(struct executable_file, mpi_library), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct executable_file, is_static), .if_zero = ZERO_IS_ABSENT},
    {0}};
static const struct codec EXECUTABLE_CODEC =
    STRUCT_CODEC(struct executable_file, EXECUTABLE_FIELDS);

/* Where these two are false, an anonymous export has stripped the source; see source_drop_paths. */
static bool has_command(const void *program)
{
    return ((const struct program *)program)->command.count > 0;
}

static bool is_whole(const void *source)
{
    return ((const struct source *)source)->typed != NULL;
}

static const struct codec_field PROGRAM_FIELDS[] = {
    {FIELD(struct program, command), .only_if = has_command},
    {FIELD(struct program, check)},
    {FIELD(struct program, fail), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, keep), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct program, metrics, &METRIC_RULES_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, typed_fields), .if_zero = ZERO_IS_ABSENT},
    {FIELD_NAMED("printed_patterns", struct program, printed, &NAMED_TEXTS_CODEC),
     .if_zero = ZERO_IS_ABSENT},
    {FIELD_NAMED("stdin", struct program, standard_input, &TEXT_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct program, runs_for, CODEC(ENUM_CODEC(RUNS_FOR_NAMES))),
     .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, input), .only_if = has_command},
    {FIELD_AS(
         struct program, executables,
         CODEC(MAP_CODEC(struct executable, FIELD_AS(struct executable, file, &EXECUTABLE_CODEC)))),
     .only_if = has_command},
    {FIELD(struct program, summary), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, seconds), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, seconds_scale), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, rate), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, rate_scale), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct program, match, &MATCH_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, result_file), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, input_file), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct program, working_folder, CODEC(ENUM_CODEC(WORKING_FOLDER_NAMES))),
     .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct program, folder), .if_zero = ZERO_IS_ABSENT},
    {0}};
static const struct codec PROGRAM_CODEC = STRUCT_CODEC(struct program, PROGRAM_FIELDS);

static const struct codec_field SOURCE_FIELDS[] = {
    {FIELD_AS(struct source, kind, CODEC(ENUM_CODEC(SOURCE_KIND_NAMES)))},
    {FIELD(struct source, name), .is_required = true},
    {FIELD(struct source, typed), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct source, path), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct source, label_end), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct source, id_end), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct source, keys, &SETTINGS_CODEC)},
    {FIELD(struct source, presets), .only_if = is_whole},
    {FIELD_AS(struct source, work, &WORK_TEXTS_CODEC)},
    {FIELD_AS(struct source, printed, &SETTINGS_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct source, working_bytes), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct source, origins), .only_if = is_whole},
    {FIELD(struct source, checksums)},
    {0}};

static json_t *write_source(const struct codec *codec, const void *value)
{
    const struct source *const source = value;
    json_t *const json = codec_write_struct(codec, source);
    if (source->program != NULL)
        json_object_update_new(json, codec_write(&PROGRAM_CODEC, source->program));
    return json;
}

static bool read_source(const struct codec *codec, struct arena *arena, const json_t *json,
                        void *value, struct error *error)
{
    struct source *const source = value;
    if (!codec_read_struct(codec, arena, json, source, error))
        return false;
    if (source->kind != SOURCE_PROGRAM)
        return true;
    source->program = arena_allocate(arena, 1, sizeof *source->program);
    return codec_read(&PROGRAM_CODEC, arena, json, source->program, error);
}

const struct codec SOURCE_CODEC = {sizeof(struct source), write_source, read_source,
                                   .fields = SOURCE_FIELDS};
