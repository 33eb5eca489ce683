#include "harness/api/warning.h"

#include "common/numbers.h"

#include <string.h>

static const char *const CODE_NAMES[] = {"uncoded",
                                         "oversubscribed",
                                         "cpu_quota",
                                         "binding",
                                         "size",
                                         "port",
                                         "device",
                                         "weak_check",
                                         "not_judged",
                                         "outlier",
                                         "unconfirmed",
                                         "several_times",
                                         "separate_copies",
                                         "not_kept",
                                         "other_part",
                                         "frozen_order",
                                         "peak_changed",
                                         "above_peak",
                                         "precision",
                                         "retried",
                                         "repeated",
                                         "incomplete",
                                         NULL};
_Static_assert(COUNT_OF(CODE_NAMES) == WARNING_INCOMPLETE + 2, "a name each");
static const struct codec CODE_CODEC = ENUM_CODEC(CODE_NAMES);

static json_t *write_text(const struct codec *codec, const void *value)
{
    (void)codec;
    return text_json(((const struct warning *)value)->text);
}

/* The diagnosis and the verdict must know these in stored runs that have no codes. */
static const struct warning STORED_WORDS[] = {
    {WARNING_OVERSUBSCRIBED, "more busy processes than cores"},
    {WARNING_NOT_JUDGED, " not judged: "},
    {WARNING_NOT_JUDGED, "the times vary so much"},
    {WARNING_NOT_JUDGED, "were not measured alone"}};

static bool read_text(const struct codec *codec, struct arena *arena, const json_t *json,
                      void *value, struct error *error)
{
    (void)codec;
    struct warning *const warning = value;
    warning->text = arena_shared_text(arena, json_string_value(json));
    if (warning->text == NULL)
        return FAIL(error, "it is no text");
    for (size_t i = 0; i < COUNT_OF(STORED_WORDS); i++) {
        if (strstr(warning->text, STORED_WORDS[i].text) != NULL)
            warning->code = STORED_WORDS[i].code;
    }
    if (warning->code == WARNING_OVERSUBSCRIBED && strstr(warning->text, "cgroup") != NULL)
        warning->code = WARNING_CPU_QUOTA;
    return true;
}

static json_t *write_codes(const struct codec *codec, const void *value)
{
    (void)codec;
    json_t *const codes = json_array();
    FOR_EACH (const struct warning, warning, *(const struct warnings *)value)
        json_array_append_new(codes, codec_write(&CODE_CODEC, &warning->code));
    return codes;
}

/* A code that this release does not know leaves its warning uncoded. */
static bool read_codes(const struct codec *codec, struct arena *arena, const json_t *json,
                       void *value, struct error *error)
{
    (void)codec;
    const struct warnings *const warnings = value;
    for (int64_t i = 0; i < warnings->count; i++)
        codec_read_enum(&CODE_CODEC, arena, json_array_get(json, (size_t)i),
                        &warnings->items[i].code, error);
    return true;
}

const struct codec WARNING_TEXTS_CODEC =
    LIST_CODEC(CODEC({sizeof(struct warning), write_text, .read = read_text}));
const struct codec WARNING_CODES_CODEC = {sizeof(struct warnings), write_codes, .read = read_codes};

void warnings_add(struct arena *arena, struct warnings *warnings, enum warning_code code,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *const text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    FOR_EACH (const struct warning, known, *warnings) {
        if (strcmp(known->text, text) == 0)
            return;
    }
    APPEND(arena, warnings, (struct warning){code, text});
}

void warnings_extend(struct arena *arena, struct warnings *warnings, struct warnings more)
{
    FOR_EACH (const struct warning, warning, more)
        warnings_add(arena, warnings, warning->code, "%s", warning->text);
}

const char *warnings_find(struct warnings warnings, enum warning_code code)
{
    FOR_EACH (const struct warning, warning, warnings) {
        if (warning->code == code)
            return warning->text;
    }
    return NULL;
}
