#include "harness/cases/cases.h"

#include "common/numbers.h"
#include "harness/user/program_case.h"

#include <stdlib.h>
#include <string.h>

#define LAUNCHES_TO_COMPARE 15 /* what `auto` is in a run that has no other side */

static bool stands_in_id(const struct planned_case *item, const struct parameter *key)
{
    const struct params *const params = &item->spec.params;
    if (key->role == ROLE_SHORTHAND ||
        (key->implied_by != NULL && param_is_set(params, key->implied_by)))
        return false;
    if (key->choices == BIND_POLICIES)
        return params->bind != plan_default_binding(&item->plan);
    return !key->quiet_default || !values_equal(param_value(params, key->name),
                                                case_default(item->benchmark, key, params));
}

const char *case_spell(struct arena *arena, const struct planned_case *item,
                       const struct texts *given)
{
    const struct params *const params = &item->spec.params;
    const struct source *const source = item->benchmark->source;
    const char *const tool = item->spec.tool;
    const char *const ending = source == NULL  ? NULL
                               : given != NULL ? source->label_end
                                               : source->id_end;
    struct arena scratch = {0};
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    if (ending == NULL)
        fputs(source != NULL && given != NULL ? source->typed : item->benchmark->name, out);
    const struct parameter *key = NULL;
    for (int i = 0; (key = parameter_at(item->benchmark->keys, i)) != NULL; i++) {
        if ((key->role == ROLE_CONTROL && tool == NULL) || !param_is_set(params, key->name) ||
            (given != NULL ? texts_find(*given, key->name) < 0 : !stands_in_id(item, key)))
            continue;
        fprintf(out, "%s%s%c", ftell(out) > 0 ? " " : "", key->name,
                key->kind == KIND_VARIABLES ? '.' : '=');
        if (key->kind == KIND_TEXT || tool != NULL)
            text_print_for_shell(out, param_format(&scratch, params, key));
        else
            fputs(param_format(&scratch, params, key), out);
    }
    if (ending != NULL)
        fprintf(out, "%s%s", ftell(out) > 0 ? " " : "", ending);
    if (tool != NULL) /* in a comment, so that the id still pastes into `headroom run` */
        fputs(" # ", out);
    for (const char *letter = tool; letter != NULL && *letter != '\0'; letter++)
        fputc((unsigned char)*letter < ' ' ? ' ' : *letter, out);
    fclose(out);
    arena_release(&scratch);
    const char *const spelt = arena_text(arena, text);
    free(text);
    return spelt;
}

bool case_is_program(const struct planned_case *item)
{
    return item->benchmark->source != NULL && item->benchmark->source->kind == SOURCE_PROGRAM;
}

/* A mistake in a user's file stops the run, so that it cannot pass as a skipped case. */
static bool check_source(const struct planned_case *item, struct error *error)
{
    struct arena scratch = {0};
    const bool good =
        source_work(&item->spec.params, &(struct declared_work){0}, error) &&
        (!case_is_program(item) ||
         (program_case_command(&scratch, &item->spec.params, &(struct texts){0}, error) &&
          program_case_input(&scratch, &item->spec.params, &(const char *){NULL}, error)));
    arena_release(&scratch);
    return good;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct named_text *)a)->name, ((const struct named_text *)b)->name);
}

/* What all cases of one sweep start from. */
struct sweep_start {
    struct sweep sweep;
    struct texts given; /* the names of its keys */
    struct params defaults;
};

/* The last key given changes fastest. */
static struct params choose_values(struct arena *arena, const struct sweep_start *start,
                                   int64_t index)
{
    struct params params = params_copy(arena, &start->defaults);
    int64_t stride = (int64_t)sweep_case_count(&start->sweep);
    FOR_EACH (const struct swept_key, given, start->sweep.given) {
        stride /= given->values.count;
        const struct value value = given->values.items[index / stride % given->values.count];
        if (given->variable != NULL)
            APPEND(arena, &params.env, (struct named_text){given->variable, value.text});
        else
            param_set(&params, given->key->name, value);
    }
    if (params.env.count > 1)
        qsort(params.env.items, (size_t)params.env.count, sizeof *params.env.items, by_name);
    /* The model and the simulation usually get one launch. A simulation needs a longer deadline. */
    const bool is_auto = params.launches == AUTO_COUNT;
    params.launches_are_auto = is_auto || texts_find(start->given, "launches") < 0;
    if (params.launches_are_auto && (is_auto || params.on >= BACKEND_SIMGRID))
        params.launches = is_auto && !params_are_free_of_noise(&params) ? LAUNCHES_TO_COMPARE : 1;
    if (params.on == BACKEND_SIMGRID && texts_find(start->given, "deadline") < 0)
        params.deadline = 900;
    if (params.on >= BACKEND_SIMGRID)
        params.counters = "none";
    return params;
}

/* Forecasts for which this is the same share a recording. */
static uint64_t hash_without_network(const struct case_spec *spec)
{
    struct arena scratch = {0};
    struct params params = spec->params;
    params.network = params.failed = params.slow = NULL;
    params.link_rate = params.link_latency = 0;
    params.packet_payload = params.packet_header = 0;
    params.eager_limit = params.rendezvous_trips = 0;
    params.node_port_price = params.switch_port_price = params.switch_price = 0;
    params.set_to_zero = 0;
    const uint64_t hash =
        text_hash(codec_to_text(&scratch, &PARAMS_CODEC, &params), text_hash(spec->benchmark, 0));
    arena_release(&scratch);
    return hash;
}

static bool make_case(struct arena *arena, const struct sweep_start *start, int64_t index,
                      const struct site *site, struct planned_case *item, struct error *error)
{
    const struct benchmark *const benchmark = start->sweep.benchmark;
    struct case_spec *const spec = &item->spec;
    *item = (struct planned_case){
        .spec = {.benchmark = benchmark->name, .params = choose_values(arena, start, index)},
        .benchmark = benchmark};
    spec->label = case_spell(arena, item, &start->given);
    if (named_text(spec->params.env, "OMP_NUM_THREADS") != NULL)
        return FAIL(error,
                    "use threads= in place of env.OMP_NUM_THREADS: it sets that variable, and "
                    "gives each thread a processor");
    if (case_is_program(item) && !program_case_locate(&spec->params, error))
        return false;
    if (!plan_case(arena, benchmark, site, &spec->params, &item->plan, error)) {
        item->refusal = arena_text(arena, error->text);
        spec->id = spec->label; /* it has no resolved work to name */
        return true;
    }
    spec->id = case_spell(arena, item, NULL);
    if (params_ask_for_forecast(&spec->params))
        item->plan.shape.setting = hash_without_network(spec);
    else if (case_is_program(item)) /* it has launches of its own */
        item->plan.shape.setting = text_hash(spec->id, 0);
    return benchmark->source == NULL || check_source(item, error);
}

static bool measured_alike(const struct planned_case *a, const struct planned_case *b,
                           struct error *error)
{
    const struct parameter *key = NULL;
    for (int i = 0; (key = parameter_at(a->benchmark->keys, i)) != NULL; i++) {
        if (key->role == ROLE_CONTROL && !values_equal(param_value(&a->spec.params, key->name),
                                                       param_value(&b->spec.params, key->name)))
            return FAIL(error, "an earlier line has the case '%s' too, with another value of %s",
                        b->spec.label, key->name);
    }
    return true;
}

/* `cases` has room for them all. */
static bool expand_sweep(struct arena *arena, const struct sweep *sweep, const struct site *site,
                         struct cases *cases, struct text_index *ids, struct error *error)
{
    struct sweep_start start = {*sweep, .defaults = params_defaults(arena, sweep->benchmark->keys)};
    start.defaults.source = sweep->benchmark->source;
    FOR_EACH (const struct swept_key, given, sweep->given)
        APPEND(arena, &start.given, given->key->name);
    const int64_t count = (int64_t)sweep_case_count(sweep);
    for (int64_t i = 0; i < count; i++) {
        struct planned_case *const item = &cases->items[cases->count];
        if (!make_case(arena, &start, i, site, item, error))
            return false;
        const int64_t place = index_add(arena, ids, item->spec.id);
        if (place == cases->count)
            cases->count++;
        else if (!measured_alike(&cases->items[place], item, error))
            return false;
    }
    return true;
}

/* Expands each A..all: it doubles from A, and ends with exactly the number that there are. */
static struct sweep reach_all(struct arena *arena, const struct sweep *sweep,
                              const struct site *site)
{
    const struct values threads = sweep_values(sweep, "threads");
    const int64_t per_node =
        larger(1, site->cores_per_node / (threads.count > 0 ? threads.items[0].integer : 1));
    struct sweep settled = {sweep->benchmark, .origin = sweep->origin};
    FOR_EACH (const struct swept_key, given, sweep->given) {
        APPEND(arena, &settled.given, *given);
        if (!given->key->reaches_all)
            continue;
        const int64_t all = site->nodes * (strcmp(given->key->name, "nodes") == 0 ? 1 : per_node);
        struct values counts = {0};
        FOR_EACH (const struct value, value, given->values) {
            for (int64_t count = -value->integer; count > 0 && count < all; count *= 2)
                APPEND(arena, &counts, integer_value(count));
            APPEND(arena, &counts, value->integer < 0 ? integer_value(all) : *value);
        }
        settled.given.items[settled.given.count - 1].values = counts;
    }
    return settled;
}

bool cases_expand(struct arena *arena, struct sweeps sweeps, const struct site *site,
                  struct cases *cases, struct error *error)
{
    struct sweeps settled = {0};
    double total = 0;
    FOR_EACH (const struct sweep, sweep, sweeps) {
        APPEND(arena, &settled, reach_all(arena, sweep, site));
        total += sweep_case_count(&settled.items[settled.count - 1]);
    }
    if (!sweeps_check_count(settled, error))
        return false;
    *cases = (struct cases){.items = arena_allocate(arena, (int64_t)total, sizeof *cases->items)};
    struct text_index ids = {0};
    FOR_EACH (const struct sweep, sweep, settled) {
        if (!expand_sweep(arena, sweep, site, cases, &ids, error))
            return FAIL(error, "%s%s", sweep->origin, error->text);
    }
    return true;
}
