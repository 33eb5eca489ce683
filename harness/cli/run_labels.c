#include "harness/cli/run_labels.h"

#include "common/memory.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static json_t *lines_of(const char *text)
{
    json_t *const lines = json_array();
    char *const copy = text_format("%s", text);
    for (char *rest = copy; rest != NULL;)
        json_array_append_new(lines, text_json(strsep(&rest, "\n")));
    free(copy);
    return lines;
}

static json_t *names_of(const json_t *folders, bool with_paths)
{
    json_t *const names = json_array();
    for (size_t i = 0; i < json_array_size(folders); i++) {
        char *const path = text_format("%s", json_string_value(json_array_get(folders, i)));
        for (size_t length = strlen(path); !with_paths && length > 1 && path[length - 1] == '/';)
            path[--length] = '\0';
        json_array_append_new(names, text_json(with_paths ? path : basename(path)));
        free(path);
    }
    return names;
}

static const char *first_repeated(const json_t *labels)
{
    for (size_t i = 0; i < json_array_size(labels); i++) {
        for (size_t j = 0; j < i; j++) {
            if (json_equal(json_array_get(labels, i), json_array_get(labels, j)))
                return json_string_value(json_array_get(labels, i));
        }
    }
    return NULL;
}

json_t *run_labels(const json_t *folders, const char *given, struct error *error)
{
    json_t *labels = given != NULL ? lines_of(given) : names_of(folders, false);
    if (given == NULL && first_repeated(labels) != NULL) {
        json_decref(labels);
        labels = names_of(folders, true);
    }
    if (json_array_size(labels) != json_array_size(folders))
        error_set(error, "there are %zu runs and %zu labels: give --label once for each",
                  json_array_size(folders), json_array_size(labels));
    else if (first_repeated(labels) != NULL)
        error_set(error, "two runs have the label '%s'", first_repeated(labels));
    else
        return labels;
    json_decref(labels);
    return NULL;
}
