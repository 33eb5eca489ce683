#include "harness/output/figures/curves.h"

#include "harness/cases/planning.h"
#include "harness/output/figures/history.h"
#include "harness/output/wording.h"
#include "harness/user/source.h"

#include <math.h>

#define PLACE_OF_ZERO 0.25 /* on a logarithmic axis */

struct naming_keys LIST(const struct parameter *);

struct curve_source curves_of(const struct plot_context *plot, const struct benchmark *benchmark)
{
    return (struct curve_source){.arena = plot->arena,
                                 .benchmark = benchmark,
                                 .entries =
                                     entries_measured(plot->arena, plot->entries, benchmark)};
}

static bool is_key(const struct parameter *key, const char *name)
{
    return name != NULL && strcmp(key->name, name) == 0;
}

/* A default that follows from the other keys tells no two curves apart, and counts as no value. */
static struct value telling_value(struct arena *arena, const struct benchmark *benchmark,
                                  const struct parameter *key, const struct params *params)
{
    if (key->kind == KIND_VARIABLES)
        return text_value(params->env.count > 0 ? param_format(arena, params, key) : NULL);
    const struct value value = param_value(params, key->name);
    const bool follows = key->default_for != NULL || key->choices == BIND_POLICIES;
    return follows && values_equal(value, case_default(benchmark, key, params)) ? NO_VALUE : value;
}

static bool varies(struct arena *arena, const struct curve_source *source,
                   const struct parameter *key)
{
    struct value first = NO_VALUE;
    bool has_first = false;
    FOR_EACH_POINTER (const struct entry, entry, source->entries) {
        const struct value value =
            telling_value(arena, source->benchmark, key, &entry->spec.params);
        if (key->can_be_void && value.type == VALUE_NONE)
            continue;
        if (has_first && !values_equal(first, value))
            return true;
        first = value;
        has_first = true;
    }
    return false;
}

static bool is_x(const struct curve_source *source, const char *name)
{
    return source->x != NULL && strcmp(source->x, name) == 0;
}

static bool scales_weakly(const struct benchmark *benchmark, const struct params *params)
{
    for (const struct parameter *key = benchmark->keys; key->name != NULL; key++) {
        if (key->is_size_per_rank && param_is_set(params, key->name))
            return true;
    }
    return false;
}

/* Whether the key changes along a curve, and so stays out of the curve's title. */
static bool is_on_axis(const struct curve_source *source, const struct parameter *key,
                       const struct params *params)
{
    if (source->x == NULL)
        return key->role == ROLE_SIZE &&
               (key->implied_by == NULL || param_is_set(params, key->implied_by));
    return is_key(key, source->x) ||
           ((is_x(source, "ranks") || is_x(source, "nodes")) &&
            (is_key(key, "ranks") || is_key(key, "nodes") ||
             (key->role == ROLE_SIZE && scales_weakly(source->benchmark, params))));
}

static const char *keys_in_words(struct arena *arena, const struct curve_source *source,
                                 const struct params *params, struct naming_keys naming)
{
    struct texts parts = {0};
    FOR_EACH_POINTER (const struct parameter, key, naming) {
        if (is_on_axis(source, key, params) || !param_is_set(params, key->name) ||
            is_key(key, "on") || (key->implied_by != NULL && param_is_set(params, key->implied_by)))
            continue;
        const char *text = param_format(arena, params, key);
        /* A network's size grows with the nodes. */
        if (is_key(key, "network") && (is_x(source, "ranks") || is_x(source, "nodes")))
            text = arena_format(arena, "%.*s", (int)strcspn(text, ":"), text);
        if (key->kind == KIND_VARIABLES)
            texts_add(arena, &parts, "%s%s", source->as_typed ? ENVIRONMENT_KEY "." : "", text);
        else
            APPEND(arena, &parts,
                   (source->as_typed ? wording_as_typed : wording_of_setting)(
                       arena, source->benchmark, key->name, text));
    }
    return texts_join(arena, parts, source->as_typed ? " " : ", ");
}

/* Puts the entry's run before the words, and its basis after them. */
static const char *whole_title(struct arena *arena, const struct curve_source *source,
                               const struct entry *entry, const char *words)
{
    if (entry->run != NULL && *entry->run != '\0' && !is_x(source, "run"))
        words = arena_format(arena, *words != '\0' ? "%s %s" : "%s", entry->run, words);
    if (entry->basis == BASIS_MEASURED || is_x(source, "on"))
        return words;
    const char *const basis =
        entry->spec.tool != NULL ? entry->spec.tool : BASIS_NAMES[entry->basis];
    return *words != '\0' ? arena_format(arena, "%s (%s)", words, basis) : basis;
}

/* Overlaid runs may have started one executable with different arguments. */
static bool commands_vary(struct entries entries)
{
    const char *first = NULL;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const struct source *const source = entry->spec.params.source;
        const char *const command = source != NULL ? text_or_empty(source->id_end) : "";
        first = first != NULL ? first : command;
        if (strcmp(first, command) != 0)
            return true;
    }
    return false;
}

struct entry_groups curves_group(const struct curve_source *source, const char *keys, bool others)
{
    struct arena scratch = {0};
    struct naming_keys naming = {0};
    const char *const list = keys != NULL ? arena_format(&scratch, ",%s,", keys) : NULL;
    const struct parameter *key = NULL;
    for (int i = 0; (key = parameter_at(source->benchmark->keys, i)) != NULL; i++) {
        const bool names_work = key->role == ROLE_WORK || key->role == ROLE_SIZE ||
                                (source->x != NULL && key->is_size_per_rank);
        const bool is_chosen =
            list == NULL ||
            (strcasestr(list, arena_format(&scratch, ",%s,", key->name)) != NULL) != others;
        if (names_work && is_chosen && varies(&scratch, source, key))
            APPEND(source->arena, &naming, key);
    }
    arena_release(&scratch);
    struct entry_groups curves = {0};
    const bool names_command = !others && commands_vary(source->entries);
    FOR_EACH_POINTER (const struct entry, entry, source->entries) {
        const char *words = keys_in_words(&scratch, source, &entry->spec.params, naming);
        const char *const arguments = names_command ? wording_of_arguments(&scratch, entry) : "";
        if (*arguments != '\0')
            words = arena_format(&scratch, "%s%s%s", words, *words != '\0' ? ", " : "", arguments);
        entry_groups_add(source->arena, &curves,
                         others ? words : whole_title(&scratch, source, entry, words), entry);
        arena_release(&scratch);
    }
    return curves;
}

/* NULL for the size and for `run`. */
static const struct parameter *x_key(const struct curve_source *source)
{
    return source->x != NULL ? parameter_named(source->benchmark->keys, source->x) : NULL;
}

/* The unit of an axis of links' rates or of times. The points themselves are in B/s or seconds. */
struct x_unit {
    const char *name;
    double size;
};

static struct x_unit unit_of(const struct parameter *key)
{
    return key == NULL                   ? (struct x_unit){0}
           : key->kind == KIND_LINK_RATE ? (struct x_unit){"Gbit/s", 1e9 / 8}
           : key->kind == KIND_SECONDS   ? (struct x_unit){"µs", 1e-6}
                                         : (struct x_unit){0};
}

static bool has_sizes(const struct parameter *key)
{
    return key != NULL && (key->kind == KIND_BYTES || unit_of(key).name != NULL ||
                           (key->kind == KIND_COUNT && key->min > 0));
}

static struct axis size_axis(const struct benchmark *benchmark)
{
    const struct presentation *const it = &benchmark->presentation;
    const struct parameter *key = benchmark->keys;
    while (key->name != NULL && key->role != ROLE_SIZE)
        key++;
    const bool in_bytes = it->size_in_bytes || (it->size_label == NULL && key->kind == KIND_BYTES);
    return (struct axis){.label = it->size_label != NULL ? it->size_label
                                  : key->name != NULL    ? key->name
                                                         : "size",
                         .scale = in_bytes ? SCALE_BYTES : SCALE_SIZES};
}

struct axis curves_x_axis(const struct curve_source *source)
{
    if (source->x == NULL)
        return size_axis(source->benchmark);
    const struct parameter *const key = x_key(source);
    const char *const unit = unit_of(key).name;
    return (struct axis){
        .label = unit != NULL ? arena_format(source->arena, "%s (%s)", source->x, unit) : source->x,
        .scale = !has_sizes(key)           ? SCALE_STEPS
                 : key->kind == KIND_BYTES ? SCALE_BYTES
                                           : SCALE_SIZES};
}

/* The entry's run, or its value of the key. */
static const char *x_text(const struct curve_source *source, const struct parameter *key,
                          const struct entry *entry)
{
    if (key == NULL)
        return entry->run != NULL ? entry->run : "";
    return param_is_set(&entry->spec.params, key->name)
               ? param_format(source->arena, &entry->spec.params, key)
               : "unset";
}

void curves_place(struct curve_source *source, const struct plot_context *plot)
{
    const struct parameter *const key = x_key(source);
    source->places = key == NULL ? history_places(plot) : (struct text_index){0};
    if (key == NULL || has_sizes(key) || key->kind == KIND_COUNT)
        return;
    FOR_EACH_POINTER (const struct entry, entry, source->entries)
        index_add(source->arena, &source->places, x_text(source, key, entry));
}

static double x_of(const struct curve_source *source, const struct entry *entry)
{
    const struct params *const params = &entry->spec.params;
    const struct parameter *const key = x_key(source);
    if (source->x == NULL) {
        const double size = benchmark_size(source->benchmark, params);
        return size != 0 ? size : PLACE_OF_ZERO;
    }
    if (has_sizes(key))
        return param_number(params, key->name) > 0
                   ? param_number(params, key->name)
                   : PLACE_OF_ZERO * (key->kind == KIND_SECONDS ? 1e-9 : 1);
    if (key != NULL && key->kind == KIND_COUNT)
        return param_number(params, key->name);
    return fmax(0, (double)index_find(&source->places, x_text(source, key, entry)));
}

static const char *tick_of(const struct curve_source *source, const struct entry *entry)
{
    const struct parameter *const key = x_key(source);
    if (source->x == NULL)
        return benchmark_size(source->benchmark, &entry->spec.params) == 0 ? "0" : NULL;
    if (key != NULL && key->kind == KIND_BYTES && param_is_set(&entry->spec.params, key->name))
        return NULL;
    if (key != NULL && unit_of(key).name != NULL && param_is_set(&entry->spec.params, key->name))
        return arena_format(source->arena, "%.6g",
                            param_number(&entry->spec.params, key->name) / unit_of(key).size);
    const char *const text = x_text(source, key, entry);
    if (key == NULL || key->choices == NULL)
        return text;
    const char *const words = wording_of_setting(source->arena, source->benchmark, key->name, text);
    return strchr(words, '=') == NULL ? words : text;
}

struct point curves_point(const struct curve_source *source, const struct entry *entry, double y)
{
    struct point point = point_at(x_of(source, entry), y);
    point.id = entry->spec.id;
    point.tick = tick_of(source, entry);
    point.is_unstable = entry->unstable;
    return point;
}

struct point curves_rate_point(const struct curve_source *source, const struct entry *entry)
{
    struct point point = curves_point(source, entry, entry->rate.value);
    point.low = entry->rate.low;
    point.high = entry->rate.high;
    return point;
}

struct point curves_ratio_point(const struct curve_source *source, const struct entry *entry,
                                struct ratio ratio, double factor)
{
    struct point point = curves_point(source, entry, factor * ratio.value);
    point.low = factor * ratio.low;
    point.high = factor * ratio.high;
    return point;
}

bool curves_has_extent(const struct curve_source *source, struct entries entries)
{
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (x_of(source, entry) != x_of(source, entries.items[0]))
            return true;
    }
    return false;
}

static const struct entry *largest_of(const struct benchmark *benchmark, struct entries entries)
{
    const struct entry *largest = entries.items[0];
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (benchmark_size(benchmark, &entry->spec.params) >
            benchmark_size(benchmark, &largest->spec.params))
            largest = entry;
    }
    return largest;
}

struct entries curves_largest_of_each(const struct plot_context *plot, entry_test *test)
{
    struct entries largest = {0};
    for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++) {
        struct curve_source source = curves_of(plot, *each);
        source.entries = entries_where(plot->arena, source.entries, test);
        const struct entry_groups curves = curves_group(&source, NULL, false);
        FOR_EACH (const struct entry_group, curve, curves)
            APPEND(plot->arena, &largest, largest_of(*each, curve->entries));
    }
    return largest;
}
