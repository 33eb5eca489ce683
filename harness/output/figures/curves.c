#include "harness/output/figures/curves.h"

#include "common/memory.h"
#include "common/text.h"
#include "harness/cases/keys.h"
#include "harness/records/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void file_under(json_t *groups, const char *name, const json_t *entry)
{
    if (json_object_get(groups, name) == NULL)
        json_object_set_new(groups, name, json_array());
    json_array_append(json_object_get(groups, name), (json_t *)entry);
}

json_t *entries_with(const json_t *entries, const struct benchmark *benchmark, const char *path,
                     int *left_out)
{
    json_t *const found = json_array();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (!entry_is(entry, "benchmark", benchmark->name))
            continue;
        if (entry_is_ok(entry) && entry_get(entry, path) != NULL &&
            !json_is_null(entry_get(entry, path)))
            json_array_append(found, entry);
        if (left_out != NULL)
            *left_out += !entry_is_ok(entry);
    }
    return found;
}

/* Runs from before a key existed lack it, which means its default. */
static json_t *value_of(const json_t *entry, const struct parameter *key)
{
    json_t *const value = json_object_get(entry_get(entry, "params"), key->name);
    return value != NULL ? json_incref(value) : parameter_default(key);
}

static bool varies(const json_t *entries, const struct parameter *key)
{
    json_t *first = NULL;
    bool differs = false;
    for (size_t i = 0; i < json_array_size(entries) && !differs; i++) {
        json_t *const value = value_of(json_array_get(entries, i), key);
        if (!(key->can_be_void && json_is_null(value))) {
            first = first != NULL ? first : json_incref(value);
            differs = !json_equal(first, value);
        }
        json_decref(value);
    }
    json_decref(first);
    return differs;
}

static bool is_x(const struct plotted *plotted, const char *name)
{
    return plotted->x != NULL && strcmp(plotted->x, name) == 0;
}

static bool is_on_axis(const struct plotted *plotted, const struct parameter *key,
                       const json_t *params)
{
    if (plotted->x == NULL)
        return key->role == ROLE_SIZE &&
               (key->implied_by == NULL || entry_is_set(params, key->implied_by));
    const bool scales = is_x(plotted, "ranks") || is_x(plotted, "nodes");
    return is_x(plotted, key->name) ||
           (scales && (strcmp(key->name, "ranks") == 0 || strcmp(key->name, "nodes") == 0 ||
                       (key->role == ROLE_SIZE && entry_is_set(params, "n_per_rank"))));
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

/* A choice speaks for itself, unless another key in the title could have that value too. */
static bool needs_name(const struct benchmark *benchmark, const struct parameter *key,
                       const json_t *value)
{
    if (!json_is_string(value) || key->choices == NULL ||
        strcmp(json_string_value(value), "no") == 0 || strcmp(json_string_value(value), "yes") == 0)
        return true;
    for (const struct parameter *other = benchmark->parameters; other->name != NULL; other++) {
        for (int i = 0; other != key && other->choices != NULL && other->choices[i] != NULL; i++) {
            if (strcmp(other->choices[i], key->choices[0]) == 0)
                return true;
        }
    }
    return false;
}

static void print_keys(FILE *out, const struct plotted *plotted, const json_t *entry,
                       const json_t *naming)
{
    const json_t *const params = entry_get(entry, "params");
    for (size_t i = 0; i < json_array_size(naming); i++) {
        const struct parameter *const key = benchmark_parameter(
            plotted->benchmark, (int)json_integer_value(json_array_get(naming, i)));
        json_t *const value = value_of(entry, key);
        if (!is_on_axis(plotted, key, params) && !json_is_null(value) &&
            strcmp(key->name, "on") != 0 &&
            (key->implied_by == NULL || !entry_is_set(params, key->implied_by))) {
            char *const text = parameter_format(key, value);
            if (strcmp(key->name, "network") == 0 &&
                is_on_axis(plotted, benchmark_parameter_named(plotted->benchmark, "nodes"), params))
                text[strcspn(text, ":")] = '\0'; /* it grows with the nodes */
            const bool named = needs_name(plotted->benchmark, key, value);
            fprintf(out, "%s%s%s%s", ftell(out) > 0 ? " " : "", named ? key->name : "",
                    named ? "=" : "", text);
            free(text);
        }
        json_decref(value);
    }
}

json_t *curves_group(const struct plotted *plotted, const char *keys, bool others)
{
    json_t *const naming = json_array();
    for (int i = 0; benchmark_parameter(plotted->benchmark, i) != NULL; i++) {
        const struct parameter *const key = benchmark_parameter(plotted->benchmark, i);
        const bool names_work = key->role == ROLE_WORK || key->role == ROLE_SIZE ||
                                (plotted->x != NULL && strcmp(key->name, "n_per_rank") == 0);
        if (names_work && (keys == NULL || is_listed(keys, key->name) != others) &&
            varies(plotted->entries, key))
            json_array_append_new(naming, json_integer(i));
    }
    json_t *const curves = json_object();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (plotted->entries, index, entry) {
        char *title = NULL;
        size_t bytes = 0;
        FILE *const out = open_memstream(&title, &bytes);
        if (!others && !is_x(plotted, "run"))
            fputs(entry_text(entry, "run"), out);
        print_keys(out, plotted, entry, naming);
        if (!others && !entry_is(entry, "basis", "measured") && !is_x(plotted, "on"))
            fprintf(out, ftell(out) > 0 ? " (%s)" : "%s", entry_text(entry, "basis"));
        fclose(out);
        file_under(curves, title, entry);
        free(title);
    }
    json_decref(naming);
    return curves;
}

static const struct parameter *x_key(const struct plotted *plotted)
{
    return plotted->x != NULL ? benchmark_parameter_named(plotted->benchmark, plotted->x) : NULL;
}

static bool has_sizes(const struct parameter *key)
{
    return key != NULL && (key->kind == KIND_BYTES || key->kind == KIND_LINK_RATE ||
                           (key->kind == KIND_COUNT && key->min > 0));
}

struct axis curves_x_axis(const struct plotted *plotted)
{
    const struct parameter *const key = x_key(plotted);
    if (plotted->x == NULL)
        return (struct axis){plotted->benchmark->size_label, NULL,
                             plotted->benchmark->size_in_bytes ? SCALE_BYTES : SCALE_SIZES};
    return (struct axis){plotted->x, NULL,
                         !has_sizes(key)           ? SCALE_STEPS
                         : key->kind == KIND_BYTES ? SCALE_BYTES
                                                   : SCALE_SIZES};
}

/* Where the values have no sizes, each stands at the place of its first appearance. */
static double place_of(const struct plotted *plotted, const struct parameter *key,
                       const json_t *value)
{
    json_t *const seen = json_object();
    for (size_t i = 0; i < json_array_size(plotted->entries); i++) {
        json_t *const other = value_of(json_array_get(plotted->entries, i), key);
        const bool found = json_equal(other, value);
        char *const text = parameter_format(key, other);
        json_decref(other);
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

struct point curves_point(const struct plotted *plotted, const json_t *entry, double y)
{
    const struct parameter *const key = x_key(plotted);
    struct point point = point_at(0, y);
    point.id = entry_text(entry, "id");
    if (plotted->x == NULL) {
        point.x = plotted->benchmark->size(entry_get(entry, "params"));
        if (point.x == 0) /* it has no logarithm */
            point = (struct point){0.25, y, y, y, point.id, "0"};
    } else if (key == NULL) {
        point.x = entry_number(entry, "run_number");
        utf8_copy(point.tick, sizeof point.tick, entry_text(entry, "run"));
    } else {
        json_t *const value = value_of(entry, key);
        char *const text =
            json_is_null(value) ? text_format("unset") : parameter_format(key, value);
        point.x = has_sizes(key)            ? fmax(json_number_value(value), 0.25)
                  : key->kind == KIND_COUNT ? json_number_value(value)
                                            : place_of(plotted, key, value);
        if (key->kind != KIND_BYTES || json_is_null(value))
            utf8_copy(point.tick, sizeof point.tick, text);
        free(text);
        json_decref(value);
    }
    return point;
}

struct point curves_rate_point(const struct plotted *plotted, const json_t *entry)
{
    struct point point = curves_point(plotted, entry, entry_number(entry, "rate.value"));
    point.low = entry_number(entry, "rate.low");
    point.high = entry_number(entry, "rate.high");
    return point;
}

bool curves_has_extent(const struct plotted *plotted, const json_t *entries)
{
    for (size_t i = 1; i < json_array_size(entries); i++) {
        if (curves_point(plotted, json_array_get(entries, i), 0).x !=
            curves_point(plotted, json_array_get(entries, 0), 0).x)
            return true;
    }
    return false;
}

const json_t *curves_largest(const struct benchmark *benchmark, const json_t *entries)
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
