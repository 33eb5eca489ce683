#include "harness/user/user_benchmarks.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct parameter EXECUTABLE_KEY = {"executable", KIND_TEXT, ROLE_CONTROL,
                                                .derived = "the command's first word",
                                                .help = "the file to run in its place"};

char *source_name_for(const char *text)
{
    char *const name = text_format("%.*s", MAX_NAME_BYTES, *text != '\0' ? text : "_");
    for (char *letter = name; *letter != '\0'; letter++) {
        const bool is_inner_mark = letter > name && strchr("-+.", *letter) != NULL &&
                                   (*letter != '.' || letter[-1] != '.');
        if (!isalnum((unsigned char)*letter) && !is_inner_mark)
            *letter = '_';
    }
    return name;
}

static size_t count_benchmarks(const struct catalog *catalog)
{
    size_t count = 0;
    while (catalog->benchmarks[count] != NULL)
        count++;
    return count;
}

struct catalog catalog_open(const struct catalog *built_in)
{
    const size_t count = count_benchmarks(built_in);
    const struct benchmark **const list =
        allocate((int64_t)count + MAX_USER_BENCHMARKS + 1, sizeof(struct benchmark *));
    memcpy(list, built_in->benchmarks, count * sizeof(struct benchmark *));
    struct catalog catalog = *built_in;
    catalog.benchmarks = list;
    catalog.added = list + count;
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    for (const struct benchmark **each = catalog->added; *each != NULL; each++) {
        for (const struct parameter *key = (*each)->parameters; key->name != NULL; key++)
            free((char *)key->fallback);
        free((void *)(*each)->parameters);
        json_decref((*each)->source);
        free((void *)*each);
    }
    free((void *)catalog->benchmarks);
}

/* The first key with a whole number above zero. NULL if there is none. */
static const char *size_key(const json_t *source)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(source, "keys"), name, value) {
        if (json_integer_value(value) > 0)
            return name;
    }
    return NULL;
}

static double size_of(const json_t *params)
{
    const char *const key = size_key(entry_get(params, "source"));
    return key != NULL ? entry_number(params, key) : 0;
}

static const struct parameter *parameters_of(const json_t *source)
{
    json_t *const keys = json_object_get(source, "keys");
    struct parameter *const table = allocate((int64_t)json_object_size(keys) + 2, sizeof *table);
    struct parameter *row = table;
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (keys, name, value) {
        const bool is_size = name == size_key(source);
        *row = (struct parameter){.name = name,
                                  .kind = !json_is_integer(value)      ? KIND_TEXT
                                          : strcmp(name, "bytes") == 0 ? KIND_BYTES
                                                                       : KIND_COUNT,
                                  .role = is_size ? ROLE_SIZE : ROLE_WORK,
                                  .min = is_size,
                                  .max = GIBI * GIBI,
                                  .help = json_is_integer(value) ? "a whole number" : "a text"};
        row->fallback = parameter_format(row, value);
        row++;
    }
    if (entry_is(source, "kind", "program"))
        *row = EXECUTABLE_KEY;
    return table;
}

const struct benchmark *catalog_add(const struct catalog *catalog, json_t *source,
                                    struct error *error)
{
    const char *const name = entry_text(source, "name");
    const struct benchmark *const known = catalog_benchmark(catalog, name);
    size_t count = 0;
    while (catalog->added != NULL && catalog->added[count] != NULL)
        count++;
    if (known != NULL || catalog->added == NULL || count == MAX_USER_BENCHMARKS) {
        const bool is_same =
            known != NULL && entry_is_set(source, "path") &&
            json_equal(json_object_get(known->source, "path"), json_object_get(source, "path"));
        if (known != NULL)
            error_set(error, "two benchmarks would be named %s: rename one of the files", name);
        else
            error_set(error, "a run has at most %d kernels and programs", MAX_USER_BENCHMARKS);
        json_decref(source);
        return is_same ? known : NULL;
    }
    struct benchmark *const benchmark = allocate(1, sizeof *benchmark);
    if (entry_is(source, "kind", "kernel"))
        *benchmark = *catalog->kernel_adapter;
    if (entry_is(source, "kind", "program"))
        *benchmark = *catalog->program_probes;
    benchmark->name = name;
    benchmark->summary = entry_text(source, entry_is_set(source, "summary") ? "summary" : "kind");
    benchmark->source = source;
    benchmark->parameters = parameters_of(source);
    benchmark->size_label = size_key(source) != NULL ? size_key(source) : "size";
    benchmark->size_in_bytes = strcmp(benchmark->size_label, "bytes") == 0;
    benchmark->size = size_of;
    catalog->added[count] = benchmark;
    return benchmark;
}

/* Its name becomes part of the names of figures, so it must be one that we could have given. */
static bool is_sound(const json_t *source, const char *name)
{
    char *const safe = source_name_for(name);
    const bool sound = strcmp(safe, name) == 0 && entry_is(source, "name", name) &&
                       json_is_object(json_object_get(source, "keys"));
    free(safe);
    return sound;
}

void catalog_adopt(const struct catalog *catalog, const json_t *cases)
{
    /* Overlaid runs may have versions of one benchmark with different keys. It gets them all. */
    json_t *const sources = json_object();
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (cases, index, item) {
        const char *const name = entry_text(item, "benchmark");
        const json_t *const source = entry_get(item, "params.source");
        if (source == NULL || !is_sound(source, name))
            continue;
        if (json_object_get(sources, name) == NULL)
            json_object_set_new(sources, name, json_deep_copy(source));
        json_object_update_missing(json_object_get(json_object_get(sources, name), "keys"),
                                   json_object_get(source, "keys"));
    }
    const char *name = NULL;
    json_object_foreach (sources, name, item)
        catalog_add(catalog, json_incref(item), &(struct error){0});
    json_decref(sources);
}
