#include "harness/output/wording.h"

#include "common/memory.h"
#include "harness/cases/keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For the keys that every benchmark takes. */
static const struct wording COMMON_WORDINGS[] = {
    {"ranks=1", "1 rank"},
    {"ranks", "# ranks"},
    {"threads=1", "1 thread"},
    {"threads", "# threads"},
    {"nodes=1", "1 node"},
    {"nodes", "# nodes"},
    {"bind=launcher", "launcher's binding"},
    {"bind", "# binding"},
    {"pages", "# pages"},
    {"on=simgrid", "simulation"},
    {"network", "#"},
    {"failed", "# down"},
    {"link_rate", "#/s links"},
    {NULL, NULL},
};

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

static const char *look_up(const struct wording *table, const char *key, const char *value)
{
    const size_t length = strlen(key);
    const char *for_any_value = NULL;
    for (; table != NULL && table->setting != NULL; table++) {
        if (strncmp(table->setting, key, length) != 0)
            continue;
        if (table->setting[length] == '=' && strcmp(table->setting + length + 1, value) == 0)
            return table->words;
        if (table->setting[length] == '\0')
            for_any_value = table->words;
    }
    return for_any_value;
}

/* A choice needs no key, unless it is yes or no, or another key has the same choices. */
static bool stands_alone(const struct benchmark *benchmark, const struct parameter *key,
                         const char *value)
{
    if (key == NULL || key->choices == NULL || strcmp(value, "no") == 0 ||
        strcmp(value, "yes") == 0)
        return false;
    for (const struct parameter *other = benchmark->parameters; other->name != NULL; other++) {
        for (int i = 0; other != key && other->choices != NULL && other->choices[i] != NULL; i++) {
            if (strcmp(other->choices[i], key->choices[0]) == 0)
                return false;
        }
    }
    return true;
}

char *wording_as_typed(const struct benchmark *benchmark, const char *key, const char *value)
{
    return stands_alone(benchmark, benchmark_parameter_named(benchmark, key), value)
               ? text_format("%s", value)
               : text_format("%s=%s", key, value);
}

char *wording_of_setting(const struct benchmark *benchmark, const char *key, const char *value)
{
    const char *words = look_up(benchmark->wordings, key, value);
    words = words != NULL ? words : look_up(COMMON_WORDINGS, key, value);
    if (words != NULL) {
        const size_t before = strcspn(words, "#");
        return words[before] == '\0'
                   ? text_format("%s", words)
                   : text_format("%.*s%s%s", (int)before, words, value, words + before + 1);
    }
    const struct parameter *const parameter = benchmark_parameter_named(benchmark, key);
    int64_t bytes = 0;
    if (parameter != NULL && parameter->kind == KIND_BYTES && parameter->role == ROLE_SIZE &&
        parse_size(value, &bytes, &(struct error){0})) {
        /* format_bytes rounds, and two sizes must never get one name. */
        const bool is_whole = strtod(format_bytes((double)bytes).text, NULL) == strtod(value, NULL);
        return is_whole ? text_format("%s", format_bytes((double)bytes).text)
                        : text_format("%lld B", (long long)bytes);
    }
    return wording_as_typed(benchmark, key, value);
}

/* A label leaves out a size that is the default, which the reader of a figure does not know. */
static void add_default_size(json_t *parts, const struct benchmark *benchmark, const json_t *entry)
{
    const json_t *const params = entry_get(entry, "params");
    for (const struct parameter *key = benchmark->parameters; key->name != NULL; key++) {
        if (key->role != ROLE_SIZE || !entry_is_set(params, key->name) ||
            (key->implied_by != NULL && entry_is_set(params, key->implied_by)))
            continue;
        char *const value = parameter_format(key, entry_get(params, key->name));
        char *const words = wording_of_setting(benchmark, key->name, value);
        texts_add_once(parts, "%s", words);
        free(words);
        free(value);
    }
}

char *wording_of_case(const struct catalog *catalog, const json_t *entry)
{
    const struct benchmark *const benchmark =
        catalog_benchmark(catalog, entry_text(entry, "benchmark"));
    char *const label = text_format("%s", entry_text(entry, "label"));
    json_t *const parts = json_array();
    char *rest = label;
    strsep(&rest, " "); /* the benchmark's name */
    while (rest != NULL) {
        char *value = strsep(&rest, " ");
        const char *const key = strsep(&value, "=");
        if (value == NULL || strcmp(key, "on") == 0) /* the basis says the same */
            continue;
        char *const words = benchmark != NULL ? wording_of_setting(benchmark, key, value)
                                              : text_format("%s=%s", key, value);
        json_array_append_new(parts, text_json(words));
        free(words);
    }
    if (benchmark != NULL)
        add_default_size(parts, benchmark, entry);
    char *const text = text_join(parts, ", ");
    json_decref(parts);
    free(label);
    return text;
}

char *wording_of_entry(const struct catalog *catalog, const json_t *entry)
{
    const char *const run = entry_text(entry, "run");
    char *const settings = wording_of_case(catalog, entry);
    const bool is_measured = entry_is(entry, "basis", "measured");
    char *const text = text_format(
        "%s%s%s%s%s%s%s%s", run, *run != '\0' ? ": " : "", entry_text(entry, "benchmark"),
        *settings != '\0' ? ", " : "", settings, is_measured ? "" : " (",
        is_measured ? "" : entry_text(entry, "basis"), is_measured ? "" : ")");
    free(settings);
    return text;
}
