#include "harness/import/imported_run.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "harness/cases/grammar.h"
#include "harness/cases/keys.h"
#include "harness/records/store.h"
#include "harness/user/source.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>
#include <string.h>

#define OTHER_OPERATIONS "mpi-other"

/* NULL if the key takes no such value. Another tool may have run sizes that we do not, such as 0.
 */
static json_t *parse_value(const struct parameter *key, const char *text, struct error *error)
{
    int64_t number = 0;
    if (key->kind == KIND_COUNT || key->kind == KIND_BYTES)
        return parse_size(text, &number, error) ? json_integer(number) : NULL;
    json_t *const values = json_array();
    const bool good = parameter_parse(key, text, values, error) &&
                      (json_array_size(values) == 1 || FAIL(error, "it takes one value"));
    json_t *const value = good ? json_incref(json_array_get(values, 0)) : NULL;
    json_decref(values);
    return value;
}

/* The row's keys as values of the benchmark's, or NULL. */
static json_t *parse_keys(const struct benchmark *benchmark, const json_t *row, struct error *error)
{
    json_t *const given = json_object();
    const char *name = NULL;
    const json_t *text = NULL;
    json_object_foreach (json_object_get(row, "keys"), name, text) {
        const struct parameter *const key = benchmark_parameter_named(benchmark, name);
        json_t *const value = key != NULL ? parse_value(key, json_string_value(text), error) : NULL;
        if (value == NULL) {
            error_set(error, "%s=%.40s: %s", name, json_string_value(text),
                      key != NULL ? error->text : "the benchmark has no such key");
            json_decref(given);
            return NULL;
        }
        json_object_set_new(given, key->name, value);
    }
    return given;
}

/* An MPI operation that none of our benchmarks has goes to a benchmark of its own. */
static void place_row(const struct catalog *catalog, json_t *row)
{
    const struct benchmark *const ours = catalog_benchmark(catalog, entry_text(row, "benchmark"));
    json_t *const given = ours != NULL ? parse_keys(ours, row, &(struct error){0}) : NULL;
    json_t *const keys = json_object_get(row, "keys");
    if (given == NULL && entry_is_set(row, "operation")) {
        json_object_set_new(row, "benchmark", json_string(OTHER_OPERATIONS));
        json_object_del(keys, "mode");
        json_object_set(keys, "op", json_object_get(row, "operation"));
    }
    json_decref(given);
}

/* A column is a key of whole numbers only if all its values are whole numbers. */
static bool declare_keys(json_t *source, const json_t *row, struct error *error)
{
    json_t *const keys = json_object_get(source, "keys");
    const char *name = NULL;
    const json_t *text = NULL;
    json_object_foreach (json_object_get(row, "keys"), name, text) {
        if (!entry_is_set(keys, name) && !entry_is_set(entry_get(source, "presets"), name) &&
            !source_add_key(source, name, "1", error))
            return FAIL(error, "%s: %s", entry_text(row, "origin"), error->text);
        if (entry_is_set(keys, name) && !source_is_whole_number(json_string_value(text)))
            json_object_set(keys, name, (json_t *)text);
    }
    return true;
}

static bool add_benchmarks(const struct catalog *catalog, json_t *rows, struct error *error)
{
    json_t *const sources = json_object();
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(rows); i++) {
        json_t *const row = json_array_get(rows, i);
        place_row(catalog, row);
        char *const name = source_name_for(entry_text(row, "benchmark"));
        json_object_set_new(row, "benchmark", json_string(name));
        if (catalog_benchmark(catalog, name) == NULL) {
            text_lower(name);
            if (json_object_get(sources, name) == NULL)
                json_object_set_new(sources, name,
                                    source_new("imported", entry_text(row, "benchmark")));
            good = declare_keys(json_object_get(sources, name), row, error);
        }
        free(name);
    }
    const char *name = NULL;
    json_t *source = NULL;
    json_object_foreach (sources, name, source) {
        json_object_clear(json_object_get(source, "presets"));
        good = good && catalog_add(catalog, json_incref(source), error) != NULL;
    }
    json_decref(sources);
    return good;
}

/* What the tool did not say stays null, but for the benchmark's own choices and derived sizes. */
static json_t *params_of(const struct benchmark *benchmark, json_t *given)
{
    json_t *const resolved = benchmark_params(benchmark, given);
    for (const char *const *name = (const char *const[]){"ranks", "nodes", "ranks_per_node", NULL};
         *name != NULL; name++) {
        if (!param_is_set(resolved, *name))
            param_set_integer(resolved, *name, 1);
    }
    json_t *const params = json_object();
    for (int i = 0; benchmark_parameter(benchmark, i) != NULL; i++)
        json_object_set_new(params, benchmark_parameter(benchmark, i)->name, json_null());
    json_t *const defaults = json_copy(resolved);
    if (benchmark->resolve != NULL)
        benchmark->resolve(resolved, &(struct site){.nodes = 1, .cores_per_node = 1},
                           &(struct error){0});
    for (const struct parameter *key = benchmark->parameters;
         benchmark->source == NULL && key->name; key++)
        json_object_set(params, key->name,
                        json_object_get(key->role == ROLE_SIZE ? resolved : defaults, key->name));
    json_object_update(params, given);
    json_object_set(params, "source", benchmark->source);
    param_set_integer(params, "launches", 0);
    json_decref(defaults);
    json_decref(resolved);
    return params;
}

/* The tool stands in a comment, so that the id still pastes into `headroom run`. */
static char *id_of(const struct benchmark *benchmark, const json_t *given, const char *tool)
{
    char *id = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&id, &bytes);
    fputs(benchmark->name, out);
    for (int i = 0; benchmark_parameter(benchmark, i) != NULL; i++) {
        const struct parameter *const key = benchmark_parameter(benchmark, i);
        if (json_object_get(given, key->name) == NULL)
            continue;
        char *const value = parameter_format(key, json_object_get(given, key->name));
        fprintf(out, " %s=", key->name);
        text_print_for_shell(out, value);
        free(value);
    }
    fputs(" # ", out);
    for (; *tool != '\0'; tool++)
        fputc((unsigned char)*tool < ' ' ? ' ' : *tool, out);
    fclose(out);
    return id;
}

static json_t *record_of(const json_t *row, const char *id, int64_t launch)
{
    json_t *const record = json_pack(
        "{s:i, s:s, s:I, s:s, s:O, s:O, s:{s:O}}", "format", RUN_FORMAT, "id", id, "launch",
        (json_int_t)launch, "basis", "imported", "status", entry_get(row, "status"), "reason",
        entry_get(row, "reason"), "details", "columns", entry_get(row, "columns"));
    if (entry_is_ok(row))
        json_object_update_new(record, json_pack("{s:[O], s:O, s:O, s:n}", "samples",
                                                 entry_get(row, "seconds"), "amount",
                                                 entry_get(row, "amount"), "unit",
                                                 entry_get(row, "unit"), "peak"));
    return record;
}

static bool add_launch(const struct catalog *catalog, const json_t *row, json_t *case_of_id,
                       json_t *records, struct error *error)
{
    const struct benchmark *const benchmark =
        catalog_benchmark(catalog, entry_text(row, "benchmark"));
    json_t *const given = parse_keys(benchmark, row, error);
    if (given == NULL)
        return FAIL(error, "%s: %s %s", entry_text(row, "origin"), benchmark->name, error->text);
    char *const id = id_of(benchmark, given, entry_text(row, "tool"));
    if (json_object_get(case_of_id, id) == NULL)
        json_object_set_new(case_of_id, id,
                            json_pack("{s:s, s:s, s:s, s:O, s:o}", "id", id, "label", id,
                                      "benchmark", benchmark->name, "tool", entry_get(row, "tool"),
                                      "params", params_of(benchmark, given)));
    json_t *const params = entry_get(json_object_get(case_of_id, id), "params");
    const int64_t launch = param_integer(params, "launches");
    param_set_integer(params, "launches", launch + 1);
    json_array_append_new(records, record_of(row, id, launch));
    free(id);
    json_decref(given);
    return json_object_size(case_of_id) <= MAX_CASES ||
           FAIL(error, "the files hold more than 100,000 cases");
}

bool imported_run_build(const struct catalog *catalog, json_t *rows, const json_t *settings,
                        json_t *cases, json_t *records, struct error *error)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_update_missing(entry_get(json_array_get(rows, i), "keys"), (json_t *)settings);
    json_t *const case_of_id = json_object();
    bool good = add_benchmarks(catalog, rows, error);
    for (size_t i = 0; good && i < json_array_size(rows); i++)
        good = add_launch(catalog, json_array_get(rows, i), case_of_id, records, error);
    const char *id = NULL;
    json_t *item = NULL;
    json_object_foreach (case_of_id, id, item)
        json_array_append(cases, item);
    json_decref(case_of_id);
    return good;
}
