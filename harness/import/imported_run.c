#include "harness/import/imported_run.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/cases/cases.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>
#include <string.h>

#define OTHER_OPERATIONS "mpi-other"

/* Another tool may have run sizes that we do not, such as 0. A rate loses its unit. */
static bool parse_value(struct arena *arena, const struct parameter *key, const char *text,
                        struct value *value, struct error *error)
{
    int64_t number = 0;
    if (key->kind == KIND_COUNT || key->kind == KIND_BYTES) {
        const bool good = parse_size(text, &number, error);
        *value = integer_value(number);
        return good;
    }
    const bool good = parameter_parse_one(arena, key, text, value, error);
    if (key->kind == KIND_RATE)
        value->text = NULL;
    return good;
}

/* Appends the row's keys as values of the benchmark's. */
static bool parse_keys(struct arena *arena, const struct benchmark *benchmark,
                       const struct row *row, struct settings *given, struct error *error)
{
    FOR_EACH (const struct named_text, typed, row->keys) {
        const struct parameter *const key = parameter_named(benchmark->keys, typed->name);
        struct value value = NO_VALUE;
        if (key == NULL || !parse_value(arena, key, typed->text, &value, error))
            return FAIL(error, "%s=%.40s: %s", typed->name, typed->text,
                        key != NULL ? error->text : "the benchmark has no such key");
        APPEND(arena, given, (struct setting){key->name, value});
    }
    return true;
}

/* An MPI operation that none of our benchmarks has goes to a benchmark of its own. */
static void place_operation(struct arena *arena, const struct catalog *catalog, struct row *row)
{
    struct arena scratch = {0};
    const struct benchmark *const ours = catalog_benchmark(catalog, row->benchmark);
    if (ours == NULL ||
        !parse_keys(&scratch, ours, row, &(struct settings){0}, &(struct error){0})) {
        row->benchmark = OTHER_OPERATIONS;
        named_text_remove(&row->keys, "mode");
        named_text_set(arena, &row->keys, "op", row->operation);
    }
    arena_release(&scratch);
}

/* A column is a key of whole numbers only if all its values are whole numbers. */
static bool declare_keys(struct source *source, const struct row *row, struct error *error)
{
    FOR_EACH (const struct named_text, key, row->keys) {
        if (settings_find(source->keys, key->name) == NULL &&
            parameter_named(&(struct parameter){0}, key->name) == NULL &&
            !source_add_key(source, key->name, "1", error))
            return FAIL(error, "%s:%d: %s", row->file_name, row->line, error->text);
        struct value *const usual = settings_find(source->keys, key->name);
        if (usual != NULL && !source_is_whole_number(key->text))
            *usual = text_value(arena_text(source->arena, key->text));
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct setting *)a)->name, ((const struct setting *)b)->name);
}

/* A benchmark's name keeps only some letters, and two that become equal must not be pooled. */
static bool name_benchmarks(struct arena *arena, struct rows rows, struct error *error)
{
    struct text_index names = {0};
    struct texts typed = {0};
    FOR_EACH_POINTER (struct row, row, rows) {
        const char *const name = source_name_for(arena, row->benchmark);
        const int64_t place = index_add(arena, &names, name);
        if (typed.count == 0 || place == typed.count)
            APPEND(arena, &typed, row->benchmark);
        if (strcmp(typed.items[place], row->benchmark) != 0)
            return FAIL(error,
                        "%s:%d: the benchmarks '%.60s' and '%.60s' would both be called %s: use "
                        "short names of ASCII letters and digits",
                        row->file_name, row->line, typed.items[place], row->benchmark, name);
        row->benchmark = name;
    }
    return true;
}

static bool add_benchmarks(struct arena *arena, const struct catalog *catalog, struct rows rows,
                           struct error *error)
{
    struct text_index names = {0};
    struct sources LIST(struct source *) sources = {0};
    FOR_EACH_POINTER (struct row, row, rows) {
        if (catalog_benchmark(catalog, row->benchmark) != NULL)
            continue;
        char lower[MAX_NAME_BYTES + 1];
        snprintf(lower, sizeof lower, "%s", row->benchmark);
        text_lower(lower);
        const int64_t place = index_add(arena, &names, lower);
        if (sources.count == 0 || place == sources.count)
            APPEND(arena, &sources, source_new(catalog->arena, SOURCE_IMPORTED, row->benchmark));
        if (!declare_keys(sources.items[place], row, error))
            return false;
    }
    FOR_EACH_POINTER (struct source, source, sources) {
        if (source->keys.count > 1) /* so that no id depends on the order of the columns */
            qsort(source->keys.items, (size_t)source->keys.count, sizeof *source->keys.items,
                  by_name);
        if (catalog_add(catalog, source, error) == NULL)
            return false;
    }
    return true;
}

/* What the tool did not say has no value, but for the benchmark's own choices and derived sizes. */
static struct params params_of(struct arena *arena, const struct benchmark *benchmark,
                               struct settings given)
{
    struct arena scratch = {0};
    struct params usual = params_defaults(&scratch, benchmark->keys);
    struct params params =
        params_copy(arena, &(struct params){.own = usual.own, .source = benchmark->source});
    if (benchmark->source == NULL) {
        FOR_EACH (const struct setting, key, given)
            param_set(&usual, key->name, key->value);
        plan_without_site(&scratch, benchmark, &usual);
    }
    for (int64_t i = 0; i < params.own.count; i++) {
        if (benchmark->source != NULL)
            params.own.items[i].value = NO_VALUE;
        else if (benchmark->keys[i].role == ROLE_SIZE)
            params.own.items[i].value = usual.own.items[i].value;
    }
    FOR_EACH (const struct setting, key, given) {
        struct value value = key->value;
        value.text = arena_text(arena, value.text);
        param_set(&params, key->name, value);
    }
    arena_release(&scratch);
    return params;
}

/* `cases` has room for one more. */
static bool add_launch(struct arena *arena, struct arena *scratch,
                       const struct benchmark *benchmark, struct row *row, struct text_index *ids,
                       struct case_specs *cases, struct error *error)
{
    struct settings given = {0};
    if (!parse_keys(scratch, benchmark, row, &given, error))
        return FAIL(error, "%s:%d: %s %s", row->file_name, row->line, benchmark->name, error->text);
    struct texts names = {0};
    FOR_EACH (const struct setting, key, given)
        APPEND(scratch, &names, key->name);
    struct planned_case item = {.spec = {.benchmark = benchmark->name,
                                         .tool = row->tool,
                                         .params = params_of(scratch, benchmark, given)},
                                .benchmark = benchmark};
    const char *const id = case_spell(scratch, &item, &names);
    const int64_t place = index_add(arena, ids, id);
    if (place == MAX_CASES)
        return FAIL(error, "the files hold more than 100,000 cases");
    if (place == cases->count) {
        item.spec.id = item.spec.label = arena_text(arena, id);
        item.spec.params = params_of(arena, benchmark, given);
        item.spec.params.launches = 0;
        cases->items[cases->count++] = item.spec;
    }
    row->id = cases->items[place].id;
    row->launch = (int)cases->items[place].params.launches++;
    return true;
}

static bool check_units(struct arena *arena, struct rows rows, struct error *error)
{
    struct text_index ids = {0};
    struct rows firsts = {0};
    FOR_EACH_POINTER (struct row, row, rows) {
        if (row->status != STATUS_OK)
            continue;
        const int64_t place = index_add(arena, &ids, row->id);
        if (firsts.count == 0 || place == firsts.count)
            APPEND(arena, &firsts, row);
        const struct row *const first = firsts.items[place];
        if (strcmp(first->unit, row->unit) != 0)
            return FAIL(error,
                        "%s:%d has the same keys as %s:%d, but another unit: add a column that "
                        "tells them apart",
                        row->file_name, row->line, first->file_name, first->line);
    }
    return true;
}

bool imported_run_build(struct arena *arena, const struct catalog *catalog, struct rows rows,
                        struct named_texts settings, struct case_specs *cases, struct error *error)
{
    FOR_EACH_POINTER (struct row, row, rows) {
        if (row->operation != NULL)
            place_operation(arena, catalog, row);
        FOR_EACH (const struct named_text, setting, settings) {
            if (named_text(row->keys, setting->name) == NULL)
                APPEND(arena, &row->keys, *setting);
        }
    }
    *cases = (struct case_specs){
        .items = arena_allocate(arena, smaller(rows.count, MAX_CASES), sizeof *cases->items)};
    struct text_index ids = {0};
    bool good = name_benchmarks(arena, rows, error) && add_benchmarks(arena, catalog, rows, error);
    for (int64_t i = 0; good && i < rows.count; i++) {
        struct arena scratch = {0};
        good = add_launch(arena, &scratch, catalog_benchmark(catalog, rows.items[i]->benchmark),
                          rows.items[i], &ids, cases, error);
        arena_release(&scratch);
    }
    struct arena scratch = {0};
    good = good && check_units(&scratch, rows, error);
    arena_release(&scratch);
    return good;
}

struct record imported_record(struct row *row)
{
    return (struct record){.format = RUN_FORMAT,
                           .id = row->id,
                           .launch = row->launch,
                           .basis = BASIS_IMPORTED,
                           .status = row->status,
                           .reason = row->reason,
                           .details.own = row->details,
                           .samples.seconds = {.items = &row->seconds, .count = 1},
                           .amount = row->amount,
                           .unit = row->unit};
}
