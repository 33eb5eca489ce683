#include "harness/cases/cases.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/cases/backend.h"
#include "harness/cases/keys.h"
#include "harness/cases/variables.h"
#include "harness/user/program_case.h"
#include "harness/user/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Spells the case's label from the keys in `given`, or its id if `given` is NULL. */
static char *spell(const struct benchmark_case *item, const json_t *given)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    const json_t *const source = item->benchmark->source;
    const char *const ending = entry_text(source, given != NULL ? "label_end" : "id_end");
    if (*ending == '\0')
        fputs(source != NULL && given != NULL ? entry_text(source, "typed") : item->benchmark->name,
              out);
    for (int i = 0; benchmark_parameter(item->benchmark, i) != NULL; i++) {
        const struct parameter *const key = benchmark_parameter(item->benchmark, i);
        json_t *const usual =
            key->quiet_default ? benchmark_default(item->benchmark, key, item->params) : NULL;
        const bool implied = (key->implied_by && param_is_set(item->params, key->implied_by)) ||
                             json_equal(usual, json_object_get(item->params, key->name));
        json_decref(usual);
        const bool shown =
            given != NULL ? json_object_get(given, key->name) != NULL || key->kind == KIND_VARIABLES
                          : key->role != ROLE_SHORTHAND && !implied;
        if (!shown || key->role == ROLE_CONTROL || !param_is_set(item->params, key->name))
            continue;
        char *const value = parameter_format(key, json_object_get(item->params, key->name));
        fprintf(out, "%s%s%c", ftell(out) > 0 ? " " : "", key->name,
                key->kind == KIND_VARIABLES ? '.' : '=');
        if (key->kind == KIND_TEXT)
            text_print_for_shell(out, value);
        else
            fputs(value, out);
        free(value);
    }
    fprintf(out, "%s%s", ftell(out) > 0 && *ending != '\0' ? " " : "", ending);
    fclose(out);
    return text;
}

/* Adds what else the ranks of one launch must have in common. */
static void finish_shape(struct benchmark_case *item)
{
    const struct benchmark *const benchmark = item->benchmark;
    if (!param_is_set(item->params, "bind"))
        json_object_set_new(item->params, "bind",
                            benchmark_default(benchmark,
                                              benchmark_parameter_named(benchmark, "bind"),
                                              item->params));
    if (param_is_set(item->params, ENVIRONMENT_KEY))
        item->shape.setting += json_hash(entry_get(item->params, ENVIRONMENT_KEY));
    item->shape.threads_call_mpi = benchmark->threads_call_mpi && item->shape.threads > 1;
    const bool is_native = item->shape.backend == BACKEND_NATIVE;
    item->shape.bind = param_choice(item->params, "bind", BIND_POLICIES);
    if (benchmark->uses_gpu != NULL && benchmark->uses_gpu(item->params))
        item->shape.near = NEAR_GPU;
    else if (is_native && item->shape.nodes > 1)
        item->shape.near = NEAR_NETWORK_CARD;
}

bool case_is_program(const struct benchmark_case *item)
{
    return entry_is(item->benchmark->source, "kind", "program");
}

/* A mistake in a user's file stops the run, so that it cannot pass as a skipped case. */
static bool check_source(struct benchmark_case *item, struct error *error)
{
    if (item->benchmark->source == NULL || item->refusal != NULL)
        return true;
    if (!source_work(item->params, &(struct declared_work){0}, error))
        return false;
    if (!case_is_program(item))
        return true;
    item->shape.setting = text_hash(item->id, 0); /* so that it has launches of its own */
    json_t *const words = program_case_command(item->params, error);
    json_decref(words);
    return words != NULL;
}

/* The last key given changes fastest. Release the case either way. */
static bool make_case(const struct sweep *sweep, const struct site *site, json_t *defaults,
                      int64_t index, struct benchmark_case *made, struct error *mistake)
{
    struct benchmark_case item = {.benchmark = sweep->benchmark, .params = json_copy(defaults)};
    int64_t stride = (int64_t)sweep_case_count(sweep);
    const char *key = NULL;
    const json_t *values = NULL;
    json_object_foreach (sweep->values, key, values) {
        stride /= (int64_t)json_array_size(values);
        const size_t choice = (size_t)(index / stride) % json_array_size(values);
        if (variable_name(key) != NULL)
            variable_set(item.params, variable_name(key), json_array_get(values, choice));
        else
            json_object_set(item.params, key, json_array_get(values, choice));
    }
    item.label = spell(&item, sweep->values);
    const bool is_found = !case_is_program(&item) || program_case_locate(item.params, mistake);
    struct error error;
    if (!backend_resolve(item.benchmark, site, sweep->values, item.params, &item.shape, &error))
        item.refusal = text_format("%s", error.text);
    else
        finish_shape(&item);
    /* A refused case has no resolved work to name, so its id is what was asked for. */
    item.id = item.refusal != NULL ? text_format("%s", item.label) : spell(&item, NULL);
    *made = item;
    return is_found && check_source(made, mistake);
}

static void case_release(struct benchmark_case *item)
{
    json_decref(item->params);
    free(item->id);
    free(item->label);
    free(item->refusal);
}

static bool measured_alike(const struct benchmark_case *a, const struct benchmark_case *b,
                           struct error *error)
{
    for (int i = 0; benchmark_parameter(a->benchmark, i) != NULL; i++) {
        const struct parameter *const key = benchmark_parameter(a->benchmark, i);
        if (key->role == ROLE_CONTROL &&
            (!json_equal(json_object_get(a->params, key->name),
                         json_object_get(b->params, key->name)) ||
             strcmp(param_unit(a->params, key->name), param_unit(b->params, key->name)) != 0))
            return FAIL(error, "an earlier line has the case '%s' too, with another value of %s",
                        b->label, key->name);
    }
    return true;
}

static bool expand_sweep(const struct sweep *sweep, const struct site *site, struct cases *cases,
                         json_t *index_of_id, struct error *error)
{
    json_t *const defaults = benchmark_params(sweep->benchmark, NULL);
    const int64_t count = (int64_t)sweep_case_count(sweep);
    bool good = true;
    for (int64_t i = 0; good && i < count; i++) {
        struct benchmark_case item;
        good = make_case(sweep, site, defaults, i, &item, error);
        const json_t *const earlier = json_object_get(index_of_id, item.id);
        if (earlier != NULL) {
            good = good && measured_alike(&cases->items[json_integer_value(earlier)], &item, error);
            case_release(&item);
        } else {
            json_object_set_new(index_of_id, item.id, json_integer(cases->count));
            cases->items[cases->count++] = item;
        }
    }
    json_decref(defaults);
    return good || FAIL(error, "%s%s", sweep->origin, error->text);
}

/* Expands A..all: it doubles from A, and ends with exactly the number that there are. */
static void reach_all(json_t *values, const char *key, int64_t all)
{
    const json_t *const given = json_object_get(values, key);
    json_t *const counts = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        const int64_t value = json_integer_value(json_array_get(given, i));
        for (int64_t count = -value; value < 0 && count < all; count *= 2)
            json_array_append_new(counts, json_integer(count));
        json_array_append_new(counts, json_integer(value < 0 ? all : value));
    }
    if (given != NULL)
        json_object_set(values, key, counts);
    json_decref(counts);
}

static struct sweep on_site(const struct sweep *sweep, const struct site *site)
{
    const struct sweep settled = {sweep->benchmark, json_copy(sweep->values), sweep->origin};
    const int64_t threads =
        json_integer_value(json_array_get(json_object_get(sweep->values, "threads"), 0));
    reach_all(settled.values, "nodes", site->nodes);
    reach_all(settled.values, "ranks",
              site->nodes * larger(1, site->cores_per_node / larger(1, threads)));
    return settled;
}

bool cases_expand(const struct sweeps *sweeps, const struct site *site, struct cases *cases,
                  struct error *error)
{
    double total = 0;
    for (int64_t i = 0; i < sweeps->count; i++) {
        const struct sweep sweep = on_site(&sweeps->items[i], site);
        total += sweep_case_count(&sweep);
        json_decref(sweep.values);
        if (total > MAX_CASES)
            return FAIL(error, "%sthis makes %.0f cases, and the most in one run is 100,000",
                        sweep.origin, total);
    }
    *cases = (struct cases){allocate((int64_t)total, sizeof *cases->items), 0};
    json_t *const index_of_id = json_object();
    bool good = true;
    for (int64_t i = 0; good && i < sweeps->count; i++) {
        const struct sweep sweep = on_site(&sweeps->items[i], site);
        good = expand_sweep(&sweep, site, cases, index_of_id, error);
        json_decref(sweep.values);
    }
    json_decref(index_of_id);
    return good;
}

void cases_release(struct cases *cases)
{
    for (int64_t i = 0; i < cases->count; i++)
        case_release(&cases->items[i]);
    free(cases->items);
    *cases = (struct cases){0};
}

json_t *case_json(const struct benchmark_case *item)
{
    return json_pack("{s:s, s:s, s:s, s:O}", "id", item->id, "label", item->label, "benchmark",
                     item->benchmark->name, "params", item->params);
}
