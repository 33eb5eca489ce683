#include "harness/output/wording.h"

#include "harness/output/entries.h"
#include "harness/user/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct short_text typeset_seconds(double seconds)
{
    struct short_text time = format_seconds(seconds);
    char *const micro = strstr(time.text, " us");
    if (micro != NULL)
        memcpy(micro, " µs", sizeof " µs");
    return time;
}

double typeset_scale(double highest, const char *unit, struct short_text *name)
{
    const bool is_time = strcmp(unit, "s") == 0;
    const double power = floor(log10(highest / 2) / 3);
    const double scale = pow(1000, is_time ? fmax(-3, fmin(power, 0)) : fmax(power, 0));
    const struct short_text example =
        is_time ? typeset_seconds(1.5 * scale) : format_rate(scale, unit);
    snprintf(name->text, sizeof name->text, "%s", strchr(example.text, ' ') + 1);
    return scale;
}

/* A choice needs no key, unless it is yes or no, or another key has the same choices. */
static bool stands_alone(const struct benchmark *benchmark, const struct parameter *key,
                         const char *value)
{
    if (key == NULL || key->choices == NULL || strcmp(value, "no") == 0 ||
        strcmp(value, "yes") == 0)
        return false;
    for (const struct parameter *other = benchmark->keys; other->name != NULL; other++) {
        for (int i = 0; other != key && other->choices != NULL && other->choices[i] != NULL; i++) {
            if (strcmp(other->choices[i], key->choices[0]) == 0)
                return false;
        }
    }
    return true;
}

const char *wording_as_typed(struct arena *arena, const struct benchmark *benchmark,
                             const char *key, const char *value)
{
    return stands_alone(benchmark, parameter_named(benchmark->keys, key), value)
               ? value
               : arena_format(arena, "%s=%s", key, value);
}

const char *wording_of_setting(struct arena *arena, const struct benchmark *benchmark,
                               const char *key, const char *value)
{
    const struct parameter *const row = parameter_named(benchmark->keys, key);
    if (row == NULL)
        return arena_format(arena, "%s=%s", key, value);
    if (row->kind == KIND_SECONDS && row->words != NULL)
        value = arena_format(arena, "%.12g µs", 1e6 * strtod(value, NULL));
    const char *words = row->words;
    for (const struct wording *it = row->value_words; it != NULL && it->value != NULL; it++)
        words = strcmp(it->value, value) == 0 ? it->words : words;
    if (words != NULL) {
        const char *const mark = strchr(words, '#');
        return mark == NULL
                   ? words
                   : arena_format(arena, "%.*s%s%s", (int)(mark - words), words, value, mark + 1);
    }
    int64_t bytes = 0;
    if (row->kind == KIND_BYTES && row->role == ROLE_SIZE &&
        parse_size(value, &bytes, &(struct error){0})) {
        /* format_bytes rounds, and two sizes must never get one name. */
        const struct short_text rounded = format_bytes((double)bytes);
        return strtod(rounded.text, NULL) == strtod(value, NULL)
                   ? arena_text(arena, rounded.text)
                   : arena_format(arena, "%lld B", (long long)bytes);
    }
    return wording_as_typed(arena, benchmark, key, value);
}

struct named_texts wording_sizes(struct arena *arena, const struct benchmark *benchmark,
                                 const struct entry *entry)
{
    const struct params *const params = &entry->spec.params;
    struct named_texts sizes = {0};
    for (const struct parameter *key = benchmark->keys; key->name != NULL; key++) {
        if (key->role == ROLE_SIZE && param_is_set(params, key->name) &&
            (key->implied_by == NULL || !param_is_set(params, key->implied_by)))
            named_text_set(arena, &sizes, key->name, param_format(arena, params, key));
    }
    return sizes;
}

const char *wording_of_arguments(struct arena *arena, const struct entry *entry)
{
    const struct source *const source = entry->spec.params.source;
    struct texts words = {0};
    if (source == NULL || source->id_end == NULL ||
        !text_split_like_shell(arena, source->id_end, &words, &(struct error){0}) ||
        words.count < 2)
        return "";
    return texts_join(arena, (struct texts){.items = words.items + 2, .count = words.count - 2},
                      " ");
}

/* Whether another bare command starts the same executable with other arguments. */
static bool has_namesake(struct arena *arena, const struct catalog *catalog,
                         const struct source *source)
{
    for (const struct benchmark *const *each = catalog->benchmarks; *each != NULL; each++) {
        const struct source *const other = (*each)->source;
        if (other != NULL && other->id_end != NULL && strcmp(other->id_end, source->id_end) != 0 &&
            strcmp(source_command_name(arena, other), source_command_name(arena, source)) == 0)
            return true;
    }
    return false;
}

const char *wording_of_case(struct arena *arena, const struct catalog *catalog,
                            const struct entry *entry)
{
    const struct benchmark *const benchmark = catalog_benchmark(catalog, entry->spec.benchmark);
    struct texts parts = {0};
    char *rest = arena_text(arena, entry->spec.label);
    const struct source *const source = entry->spec.params.source;
    const bool is_command = source != NULL && source->id_end != NULL;
    if (!is_command)
        strsep(&rest, " "); /* the benchmark's name */
    while (rest != NULL && strncmp(rest, "-- ", 3) != 0) {
        char *value = strsep(&rest, " ");
        const char *const key = strsep(&value, "=");
        if (value != NULL && strcmp(key, "on") != 0) /* the basis says the same as `on` */
            APPEND(arena, &parts,
                   benchmark != NULL ? wording_of_setting(arena, benchmark, key, value)
                                     : arena_format(arena, "%s=%s", key, value));
    }
    /* A label leaves out a size that is the default, which the reader of a figure does not know. */
    const struct named_texts sizes =
        benchmark != NULL ? wording_sizes(arena, benchmark, entry) : (struct named_texts){0};
    FOR_EACH (const struct named_text, size, sizes)
        texts_add_once(arena, &parts, "%s",
                       wording_of_setting(arena, benchmark, size->name, size->text));
    if (is_command && has_namesake(arena, catalog, source) &&
        *wording_of_arguments(arena, entry) != '\0')
        APPEND(arena, &parts, wording_of_arguments(arena, entry));
    return texts_join(arena, parts, ", ");
}

const char *wording_of_entry(struct arena *arena, const struct catalog *catalog,
                             const struct entry *entry)
{
    const char *const settings = wording_of_case(arena, catalog, entry);
    return arena_format(arena, entry->basis == BASIS_MEASURED ? "%s%s%s" : "%s%s%s (%s)",
                        entry_after_run(arena, entry, case_title(&entry->spec)),
                        *settings != '\0' ? ", " : "", settings, BASIS_NAMES[entry->basis]);
}
