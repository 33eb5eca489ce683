#include "harness/user/user_benchmarks.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/user/declared.h"
#include "harness/user/profiling.h"

#include <stdlib.h>
#include <string.h>

static const struct parameter EXECUTABLE_KEY = {"executable", KIND_TEXT, ROLE_CONTROL,
                                                .derived = "the command's first word",
                                                .help = "the file to run in its place"};

static int64_t count_of(const struct benchmark *const *benchmarks)
{
    int64_t count = 0;
    while (benchmarks[count] != NULL)
        count++;
    return count;
}

struct catalog catalog_open(const struct catalog *built_in)
{
    const int64_t count = count_of(built_in->benchmarks);
    struct catalog catalog = *built_in;
    catalog.arena = allocate(1, sizeof *catalog.arena);
    const struct benchmark **const list =
        arena_allocate(catalog.arena, count + MAX_USER_BENCHMARKS + 1, sizeof(struct benchmark *));
    memcpy(list, built_in->benchmarks, (size_t)count * sizeof(struct benchmark *));
    catalog.benchmarks = list;
    catalog.added = list + count;
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    arena_release(catalog->arena);
    free(catalog->arena);
}

/* The first key with a whole number above zero. NULL if there is none. */
static const struct setting *size_key(const struct source *source)
{
    FOR_EACH (const struct setting, key, source->keys) {
        if (key->value.type == VALUE_INTEGER && key->value.integer > 0)
            return key;
    }
    return NULL;
}

static double size_of(const struct params *params)
{
    const struct setting *const key = params->source != NULL ? size_key(params->source) : NULL;
    const struct value *const size = key != NULL ? settings_find(params->own, key->name) : NULL;
    return size != NULL ? size->number : 0;
}

static const struct parameter *keys_of(struct arena *arena, const struct source *source)
{
    struct parameter *const table = arena_allocate(arena, source->keys.count + 3, sizeof *table);
    struct parameter *row = table;
    FOR_EACH (const struct setting, key, source->keys) {
        const bool is_whole = key->value.type == VALUE_INTEGER;
        const bool is_size = key == size_key(source);
        *row = (struct parameter){.name = key->name,
                                  .kind = !is_whole                         ? KIND_TEXT
                                          : strcmp(key->name, "bytes") == 0 ? KIND_BYTES
                                                                            : KIND_COUNT,
                                  .role = is_size ? ROLE_SIZE : ROLE_WORK,
                                  .min = is_size,
                                  .max = GIBI * GIBI,
                                  .help = is_whole ? "a whole number" : "a text"};
        row->fallback = parameter_format(arena, row, key->value);
        row++;
    }
    if (source->kind == SOURCE_PROGRAM)
        *row++ = EXECUTABLE_KEY;
    if (source->kind != SOURCE_IMPORTED && settings_find(source->keys, PROFILE_KEY.name) == NULL)
        *row = PROFILE_KEY;
    return table;
}

const struct benchmark *catalog_add(const struct catalog *catalog, struct source *source,
                                    struct error *error)
{
    const struct benchmark *const known = catalog_benchmark(catalog, source->name);
    if (known != NULL) {
        const char *const path = known->source != NULL ? known->source->path : NULL;
        error_set(error, "two benchmarks would be named %s: rename one of the files", source->name);
        return path != NULL && source->path != NULL && strcmp(path, source->path) == 0 ? known
                                                                                       : NULL;
    }
    if (catalog->added == NULL || count_of(catalog->added) == MAX_USER_BENCHMARKS) {
        error_set(error, "a run has at most %d kernels and programs", MAX_USER_BENCHMARKS);
        return NULL;
    }
    struct benchmark *const benchmark = arena_allocate(catalog->arena, 1, sizeof *benchmark);
    if (source->kind != SOURCE_IMPORTED)
        *benchmark = source->kind == SOURCE_KERNEL ? kernel_adapter : program_probes;
    const char *const summary = source->program != NULL ? source->program->summary : NULL;
    const char *const size = size_key(source) != NULL ? size_key(source)->name : "size";
    benchmark->name = source->name;
    benchmark->summary = summary != NULL ? summary : SOURCE_KIND_NAMES[source->kind];
    benchmark->keys = keys_of(catalog->arena, source);
    benchmark->presentation = (struct presentation){
        .size_label = size, .size_in_bytes = strcmp(size, "bytes") == 0, .size = size_of};
    benchmark->source = source;
    catalog->added[count_of(catalog->added)] = benchmark;
    return benchmark;
}
