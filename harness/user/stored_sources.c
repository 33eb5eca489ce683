/* The sources of cases that come from a stored run, or from a worker's orders. */
#include "common/text.h"
#include "harness/cases/case.h"
#include "harness/user/user_benchmarks.h"

#include <string.h>

/* Its name becomes part of the names of figures, so it must be one that we could have given. */
static bool is_sound(const struct case_spec *spec)
{
    struct arena scratch = {0};
    const char *const name = spec->params.source->name;
    const bool sound = name != NULL && strcmp(name, spec->benchmark) == 0 &&
                       strcmp(name, source_name_for(&scratch, name)) == 0;
    arena_release(&scratch);
    return sound;
}

static void add_missing_keys(struct arena *arena, struct source *source, struct settings keys)
{
    FOR_EACH (const struct setting, key, keys) {
        if (settings_find(source->keys, key->name) != NULL)
            continue;
        struct value value = key->value;
        value.text = arena_text(arena, value.text);
        settings_set(arena, &source->keys, arena_text(arena, key->name), value);
    }
}

/* The catalog gets copies, since it may outlast the cases. */
static void add_benchmarks(const struct catalog *catalog, struct case_pointers cases)
{
    struct arena *const arena = catalog->arena;
    struct sources LIST(struct source) sources = {0};
    struct text_index names = {0};
    FOR_EACH_POINTER (struct case_spec, spec, cases) {
        const struct source *const stored = spec->params.source;
        if (stored == NULL || catalog_benchmark(catalog, spec->benchmark) != NULL ||
            !is_sound(spec))
            continue;
        const int64_t place = index_add(arena, &names, stored->name);
        if (sources.count == 0 || place == sources.count) {
            APPEND(arena, &sources, (struct source){0});
            codec_copy(&SOURCE_CODEC, arena, stored, &sources.items[place]);
            sources.items[place].arena = arena;
        }
        add_missing_keys(arena, &sources.items[place], stored->keys);
    }
    FOR_EACH (struct source, source, sources)
        catalog_add(catalog, source, &(struct error){0});
}

static const char *short_name(struct arena *arena, const struct case_spec *spec)
{
    const struct source *const source = spec->params.source;
    if (source == NULL || source->kind == SOURCE_IMPORTED)
        return spec->benchmark;
    if (source->id_end != NULL)
        return source_command_name(arena, source);
    /* The file's own name keeps the letters that an id cannot hold. */
    const char *const file = basename(text_or_empty(source->path));
    const bool is_own = strcmp(source_name_for(arena, file), spec->benchmark) == 0;
    char *const name = arena_text(arena, is_own ? file : spec->benchmark);
    char *const ending = strrchr(name, '.');
    if (ending != NULL && ending > name && texts_find(TEXTS(".program", ".so"), ending) >= 0)
        *ending = '\0';
    return name;
}

static bool is_command(const struct case_spec *spec)
{
    return spec->params.source != NULL && spec->params.source->id_end != NULL;
}

/* Two benchmarks with one short name keep their whole names, unless both are bare commands. */
static void give_titles(struct arena *arena, struct case_pointers cases)
{
    struct text_index names = {0};
    struct case_pointers firsts = {0};
    struct texts titles = {0};
    FOR_EACH_POINTER (struct case_spec, spec, cases) {
        if (index_add(arena, &names, spec->benchmark) < firsts.count)
            continue;
        APPEND(arena, &firsts, spec);
        APPEND(arena, &titles, short_name(arena, spec));
    }
    for (int64_t i = 0; i < firsts.count; i++) {
        bool clashes = false;
        for (int64_t j = 0; j < firsts.count; j++)
            clashes |= j != i && strcmp(titles.items[i], titles.items[j]) == 0 &&
                       !(is_command(firsts.items[i]) && is_command(firsts.items[j]));
        firsts.items[i]->title = clashes ? NULL : titles.items[i];
    }
    for (int64_t i = 0; firsts.count > 0 && i < cases.count; i++)
        cases.items[i]->title = firsts.items[index_find(&names, cases.items[i]->benchmark)]->title;
}

void cases_adopt(const struct catalog *catalog, struct case_pointers cases)
{
    add_benchmarks(catalog, cases);
    give_titles(catalog->arena, cases);
    FOR_EACH_POINTER (struct case_spec, spec, cases) {
        const struct benchmark *const benchmark = catalog_benchmark(catalog, spec->benchmark);
        if (benchmark == NULL)
            continue;
        for (const struct parameter *key = benchmark->keys; key->name != NULL; key++) {
            if (settings_find(spec->params.own, key->name) == NULL)
                settings_set(catalog->arena, &spec->params.own, key->name, parameter_default(key));
        }
        if (spec->params.source == NULL)
            spec->params.source = benchmark->source;
    }
}

void source_drop_paths(struct arena *arena, struct case_spec *spec)
{
    const struct source *const source = spec->params.source;
    if (source == NULL)
        return;
    const size_t typed = source->typed != NULL ? strnlen(spec->label, strlen(source->typed)) : 0;
    spec->label = source->id_end != NULL
                      ? spec->id
                      : arena_format(arena, "%s%s", source->name, spec->label + typed);
    struct source *const plain = NEW(
        arena, struct source, .kind = source->kind, .name = source->name, .id_end = source->id_end,
        .keys = source->keys, .work = source->work, .printed = source->printed);
    if (source->program != NULL)
        plain->program = NEW(arena, struct program, .check = source->program->check,
                             .runs_for = source->program->runs_for);
    FOR_EACH (const struct named_text, checksum, source->checksums)
        named_text_set(arena, &plain->checksums, basename(checksum->name), checksum->text);
    spec->params = params_copy(arena, &spec->params);
    spec->params.source = plain;
    struct value *const executable = settings_find(spec->params.own, "executable");
    if (executable != NULL && executable->type == VALUE_TEXT)
        executable->text = basename(executable->text);
}
