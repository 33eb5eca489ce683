#include "harness/cli/selection.h"

#include "common/memory.h"
#include "common/suggest.h"
#include "common/text.h"
#include "harness/cases/grammar.h"
#include "harness/cases/keys.h"
#include "harness/records/summary.h"

#include <stdlib.h>
#include <string.h>

static bool check_key(const struct sweeps *sweeps, const char *name, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, "run");
    for (const struct sweep *sweep = sweeps->items; sweep < sweeps->items + sweeps->count;
         sweep++) {
        for (int i = 0; benchmark_parameter(sweep->benchmark, i) != NULL; i++)
            suggestion_offer(&suggestion, benchmark_parameter(sweep->benchmark, i)->name);
    }
    return strcmp(suggestion.nearest, name) == 0 ||
           FAIL(error, "unknown key '%.80s'; the nearest is '%s'", name, suggestion.nearest);
}

static bool check_view(const struct sweeps *sweeps, const struct view *view, struct error *error)
{
    bool good = view->x == NULL || check_key(sweeps, view->x, error);
    char *const list = text_format("%s", view->series != NULL ? view->series : "run");
    for (char *rest = list; good && rest != NULL;)
        good = check_key(sweeps, strsep(&rest, ","), error);
    free(list);
    return good && (view->y == NULL || strcmp(view->y, "rate") == 0 ||
                    strcmp(view->y, "seconds") == 0 || strcmp(view->y, "percent_of_peak") == 0 ||
                    FAIL(error, "y is rate, seconds or percent_of_peak, not '%.80s'", view->y));
}

/* Leaves only the settings of cases' keys among the words. */
static void sort_words(const struct catalog *catalog, char **words, json_t *named, json_t *texts)
{
    char **kept = words;
    for (char **word = words; *word != NULL; word++) {
        const size_t length = strcspn(*word, "=");
        const struct benchmark *const benchmark = catalog_benchmark(catalog, *word);
        if (benchmark != NULL) {
            json_object_set_new(named, benchmark->name, json_true());
        } else if (strncasecmp(*word, "x=", 2) == 0 || strncasecmp(*word, "y=", 2) == 0 ||
                   strncasecmp(*word, "series=", 7) == 0) {
            text_lower(*word);
            (*word)[length] = '\0';
            json_object_set_new(texts, *word, text_json(*word + length + 1));
        } else {
            *kept++ = *word;
        }
    }
    *kept = NULL;
}

static bool is_among(const json_t *value, const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        if (json_equal(value, json_array_get(values, i)))
            return true;
    }
    return false;
}

static bool is_selected(const struct sweeps *sweeps, const json_t *entry)
{
    const struct sweep *sweep = sweeps->items;
    while (sweep < sweeps->items + sweeps->count &&
           !entry_is(entry, "benchmark", sweep->benchmark->name))
        sweep++;
    if (sweep == sweeps->items + sweeps->count)
        return false;
    const char *key = NULL;
    const json_t *values = NULL;
    json_object_foreach (sweep->values, key, values) {
        if (!is_among(entry_get(entry_get(entry, "params"), key), values))
            return false;
    }
    return true;
}

json_t *selection_apply(const struct catalog *catalog, const json_t *entries, const json_t *words,
                        struct view *view, json_t *texts, struct error *error)
{
    char *const line = text_join(words, " ");
    char **const split = text_words(line);
    json_t *const named = json_object();
    sort_words(catalog, split, named, texts);
    *view = (struct view){.x = json_string_value(json_object_get(texts, "x")),
                          .y = json_string_value(json_object_get(texts, "y")),
                          .series = json_string_value(json_object_get(texts, "series"))};
    const bool all = json_object_size(named) == 0;
    for (size_t i = 0; all && i < json_array_size(entries); i++)
        json_object_set_new(named, entry_text(json_array_get(entries, i), "benchmark"),
                            json_true());
    struct sweeps sweeps = {0};
    const bool good = sweeps_from_settings(catalog, named, split, &sweeps, error) &&
                      check_view(&sweeps, view, error);
    json_t *selected = json_array();
    for (size_t i = 0; good && i < json_array_size(entries); i++) {
        if (is_selected(&sweeps, json_array_get(entries, i)))
            json_array_append(selected, json_array_get(entries, i));
    }
    if (!good || (json_array_size(selected) == 0 && !FAIL(error, "no case is selected"))) {
        json_decref(selected);
        selected = NULL;
    }
    sweeps_release(&sweeps);
    json_decref(named);
    free(split);
    free(line);
    return selected;
}
