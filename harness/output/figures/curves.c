#include "harness/output/figures/curves.h"

#include "common/memory.h"
#include "common/text.h"
#include "harness/cases/keys.h"
#include "harness/output/wording.h"
#include "harness/records/stability.h"
#include "harness/records/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const json_t *value_of(const json_t *entry, const struct parameter *key)
{
    return json_object_get(entry_get(entry, "params"), key->name);
}

/* A default that follows from the other keys tells no two curves apart. */
static bool varies(const struct benchmark *benchmark, const json_t *entries,
                   const struct parameter *key)
{
    const json_t *first = NULL;
    bool differs = false;
    for (size_t i = 0; i < json_array_size(entries) && !differs; i++) {
        const json_t *const params = entry_get(json_array_get(entries, i), "params");
        const json_t *value = json_object_get(params, key->name);
        json_t *const usual = key->default_for != NULL ? key->default_for(benchmark, params) : NULL;
        value = json_equal(value, usual) ? json_null() : value;
        json_decref(usual);
        if (!(key->can_be_void && json_is_null(value))) {
            first = first != NULL ? first : value;
            differs = !json_equal(first, value);
        }
    }
    return differs;
}

static bool is_x(const struct curve_source *source, const char *name)
{
    return source->x != NULL && strcmp(source->x, name) == 0;
}

static bool is_size_per_rank(const struct benchmark *benchmark, const struct parameter *key)
{
    return benchmark->size_per_rank_key != NULL &&
           strcmp(key->name, benchmark->size_per_rank_key) == 0;
}

static bool scales_weakly(const struct benchmark *benchmark, const json_t *params)
{
    return benchmark->size_per_rank_key != NULL &&
           entry_is_set(params, benchmark->size_per_rank_key);
}

/* Whether the key changes along a curve, and so stays out of the curve's title. */
static bool is_on_axis(const struct curve_source *source, const struct parameter *key,
                       const json_t *params)
{
    if (source->x == NULL)
        return key->role == ROLE_SIZE &&
               (key->implied_by == NULL || entry_is_set(params, key->implied_by));
    const bool scales = is_x(source, "ranks") || is_x(source, "nodes");
    return is_x(source, key->name) ||
           (scales && (strcmp(key->name, "ranks") == 0 || strcmp(key->name, "nodes") == 0 ||
                       (key->role == ROLE_SIZE && scales_weakly(source->benchmark, params))));
}

static bool is_listed(const char *keys, const char *name)
{
    char *const list = text_format(",%s,", keys);
    char *const item = text_format(",%s,", name);
    const bool listed = strcasestr(list, item) != NULL;
    free(list);
    free(item);
    return listed;
}

/* `naming` has the indexes of the keys that tell curves apart. */
static void print_keys(FILE *out, const struct curve_source *source, const json_t *entry,
                       const json_t *naming)
{
    const struct benchmark *const benchmark = source->benchmark;
    const json_t *const params = entry_get(entry, "params");
    const char *separator = ftell(out) > 0 ? " " : "";
    for (size_t i = 0; i < json_array_size(naming); i++) {
        const struct parameter *const key =
            benchmark_parameter(benchmark, (int)json_integer_value(json_array_get(naming, i)));
        const json_t *const value = value_of(entry, key);
        if (is_on_axis(source, key, params) || json_is_null(value) ||
            strcmp(key->name, "on") == 0 ||
            (key->implied_by != NULL && entry_is_set(params, key->implied_by)))
            continue;
        char *const text = parameter_format(key, value);
        if (strcmp(key->name, "network") == 0 &&
            is_on_axis(source, benchmark_parameter_named(benchmark, "nodes"), params))
            text[strcspn(text, ":")] = '\0'; /* the network's size grows with the nodes */
        char *const words =
            key->kind == KIND_VARIABLES
                ? text_format("%s%s", source->as_typed ? ENVIRONMENT_KEY "." : "", text)
                : (source->as_typed ? wording_as_typed : wording_of_setting)(benchmark, key->name,
                                                                             text);
        fprintf(out, "%s%s", separator, words);
        separator = source->as_typed ? " " : ", ";
        free(words);
        free(text);
    }
}

json_t *curves_group(const struct curve_source *source, const char *keys, bool others)
{
    json_t *const naming = json_array();
    for (int i = 0; benchmark_parameter(source->benchmark, i) != NULL; i++) {
        const struct parameter *const key = benchmark_parameter(source->benchmark, i);
        const bool names_work = key->role == ROLE_WORK || key->role == ROLE_SIZE ||
                                (source->x != NULL && is_size_per_rank(source->benchmark, key));
        if (names_work && (keys == NULL || is_listed(keys, key->name) != others) &&
            varies(source->benchmark, source->entries, key))
            json_array_append_new(naming, json_integer(i));
    }
    json_t *const curves = json_object();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (source->entries, index, entry) {
        char *title = NULL;
        size_t bytes = 0;
        FILE *const out = open_memstream(&title, &bytes);
        if (!others && !is_x(source, "run"))
            fputs(entry_text(entry, "run"), out);
        print_keys(out, source, entry, naming);
        if (!others && !entry_is(entry, "basis", "measured") && !is_x(source, "on"))
            fprintf(out, ftell(out) > 0 ? " (%s)" : "%s",
                    entry_text(entry, entry_is_set(entry, "tool") ? "tool" : "basis"));
        fclose(out);
        group_add(curves, title, entry);
        free(title);
    }
    json_decref(naming);
    return curves;
}

static const struct parameter *x_key(const struct curve_source *source)
{
    return source->x != NULL ? benchmark_parameter_named(source->benchmark, source->x) : NULL;
}

static bool has_sizes(const struct parameter *key)
{
    return key != NULL && (key->kind == KIND_BYTES || key->kind == KIND_LINK_RATE ||
                           (key->kind == KIND_COUNT && key->min > 0));
}

struct axis curves_x_axis(const struct curve_source *source)
{
    const struct parameter *const key = x_key(source);
    if (source->x == NULL)
        return (struct axis){.label = source->benchmark->size_label,
                             .scale = source->benchmark->size_in_bytes ? SCALE_BYTES : SCALE_SIZES};
    return (struct axis){.label = source->x,
                         .scale = !has_sizes(key)           ? SCALE_STEPS
                                  : key->kind == KIND_BYTES ? SCALE_BYTES
                                                            : SCALE_SIZES};
}

/* Values that are not numbers stand along the axis in the order of their first appearance. */
static double place_of(const struct curve_source *source, const struct parameter *key,
                       const json_t *value)
{
    json_t *const seen = json_object();
    for (size_t i = 0; i < json_array_size(source->entries); i++) {
        const json_t *const other = value_of(json_array_get(source->entries, i), key);
        const bool found = json_equal(other, value);
        char *const text = parameter_format(key, other);
        if (!found)
            json_object_set_new(seen, text, json_true());
        free(text);
        if (found)
            break;
    }
    const double place = (double)json_object_size(seen);
    json_decref(seen);
    return place;
}

struct point curves_point(const struct curve_source *source, const json_t *entry, double y)
{
    const struct parameter *const key = x_key(source);
    struct point point = point_at(0, y);
    point.id = entry_text(entry, "id");
    if (source->x == NULL) {
        point.x = source->benchmark->size(entry_get(entry, "params"));
        if (point.x == 0) /* zero has no place on a logarithmic axis */
            point =
                (struct point){.x = 0.25, .y = y, .low = y, .high = y, .id = point.id, .tick = "0"};
    } else if (key == NULL) {
        point.x = entry_number(entry, "run_number");
        utf8_copy(point.tick, sizeof point.tick, entry_text(entry, "run"));
    } else {
        const json_t *const value = value_of(entry, key);
        char *const text =
            json_is_null(value) ? text_format("unset") : parameter_format(key, value);
        point.x = has_sizes(key)            ? fmax(json_number_value(value), 0.25)
                  : key->kind == KIND_COUNT ? json_number_value(value)
                                            : place_of(source, key, value);
        char *const words = wording_of_setting(source->benchmark, key->name, text);
        if (key->kind != KIND_BYTES || json_is_null(value))
            utf8_copy(point.tick, sizeof point.tick,
                      key->choices != NULL && strchr(words, '=') == NULL ? words : text);
        free(words);
        free(text);
    }
    point.is_unstable = entry_is_unstable(entry);
    return point;
}

struct point curves_rate_point(const struct curve_source *source, const json_t *entry)
{
    struct point point = curves_point(source, entry, entry_number(entry, "rate.value"));
    point.low = entry_number(entry, "rate.low");
    point.high = entry_number(entry, "rate.high");
    return point;
}

bool curves_has_extent(const struct curve_source *source, const json_t *entries)
{
    for (size_t i = 1; i < json_array_size(entries); i++) {
        if (curves_point(source, json_array_get(entries, i), 0).x !=
            curves_point(source, json_array_get(entries, 0), 0).x)
            return true;
    }
    return false;
}

char *curves_size_text(const struct benchmark *benchmark, const json_t *entry)
{
    const json_t *const params = entry_get(entry, "params");
    json_t *const parts = json_array();
    for (const struct parameter *key = benchmark->parameters; key->name != NULL; key++) {
        if (key->role != ROLE_SIZE || !entry_is_set(params, key->name) ||
            (key->implied_by != NULL && entry_is_set(params, key->implied_by)))
            continue;
        char *const value = parameter_format(key, entry_get(params, key->name));
        texts_add_once(parts, "%s=%s", key->name, value);
        free(value);
    }
    char *const text = text_join(parts, " ");
    json_decref(parts);
    return text;
}

static const json_t *largest_of(const struct benchmark *benchmark, const json_t *entries)
{
    const json_t *largest = json_array_get(entries, 0);
    for (size_t i = 1; i < json_array_size(entries); i++) {
        const json_t *const entry = json_array_get(entries, i);
        if (benchmark->size(entry_get(entry, "params")) >
            benchmark->size(entry_get(largest, "params")))
            largest = entry;
    }
    return largest;
}

json_t *curves_largest_of_each(const struct plot_context *plot, const char *path)
{
    json_t *const largest = json_array();
    for (const struct benchmark *const *each = plot->catalog->benchmarks; *each != NULL; each++) {
        json_t *const entries = entries_with(plot->entries, *each, path, NULL);
        json_t *const curves = curves_group(
            &(struct curve_source){.benchmark = *each, .entries = entries}, NULL, false);
        const char *title = NULL;
        const json_t *curve = NULL;
        json_object_foreach (curves, title, curve)
            json_array_append(largest, (json_t *)largest_of(*each, curve));
        json_decref(curves);
        json_decref(entries);
    }
    return largest;
}
