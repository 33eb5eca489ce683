#include "harness/cli/run_labels.h"

#include "common/codec.h"

#include <string.h>

/* A label goes into SVG and HTML files, which must be UTF-8. */
static const char *as_utf8(struct arena *arena, const char *text)
{
    return json_string_value(arena_hold_json(arena, text_json(text)));
}

struct texts option_lines(struct arena *arena, const char *value)
{
    struct texts lines = {0};
    for (char *rest = arena_text(arena, value); rest != NULL;)
        APPEND(arena, &lines, as_utf8(arena, strsep(&rest, "\n")));
    return lines;
}

static struct texts names_of(struct arena *arena, struct texts folders, bool with_paths)
{
    struct texts names = {0};
    FOR_EACH_POINTER (const char, folder, folders) {
        char *const path = arena_text(arena, folder);
        for (size_t length = strlen(path); !with_paths && length > 1 && path[length - 1] == '/';)
            path[--length] = '\0';
        APPEND(arena, &names, as_utf8(arena, with_paths ? path : basename(path)));
    }
    return names;
}

static const char *first_repeated(struct arena *arena, struct texts labels)
{
    struct text_index seen = {0};
    for (int64_t i = 0; i < labels.count; i++) {
        if (index_add(arena, &seen, labels.items[i]) < i)
            return labels.items[i];
    }
    return NULL;
}

bool run_labels(struct arena *arena, struct texts folders, const char *given, struct texts *labels,
                struct error *error)
{
    *labels = given != NULL ? option_lines(arena, given) : names_of(arena, folders, false);
    if (given == NULL && first_repeated(arena, *labels) != NULL)
        *labels = names_of(arena, folders, true);
    if (labels->count != folders.count)
        return FAIL(error, "there are %lld runs and %lld labels: give --label once for each",
                    (long long)folders.count, (long long)labels->count);
    const char *const repeated = first_repeated(arena, *labels);
    return repeated == NULL || FAIL(error, "two runs have the label '%s'", repeated);
}
