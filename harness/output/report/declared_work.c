/* The formulas behind the rates and peaks of users' kernels and programs. */
#include "harness/output/report/report.h"

#include "harness/user/source.h"

/* One line for each field; empty if it declares nothing. */
static const char *formulas_of(struct arena *arena, const struct source *source)
{
    struct texts lines = {0};
    for (enum work_field field = 0; field < WORK_FIELD_COUNT; field++) {
        if (source->work.of[field] != NULL)
            texts_add(arena, &lines, "%s = %s", WORK_FIELD_NAMES[field], source->work.of[field]);
    }
    return texts_join(arena, lines, "\n");
}

void report_print_declared_work(struct html html, struct entries entries)
{
    struct text_index shown = {0}; /* two runs may declare other work under one name */
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const struct source *const source = entry->spec.params.source;
        if (source == NULL || source->kind == SOURCE_IMPORTED)
            continue;
        const char *const formulas = formulas_of(html.arena, source);
        const char *const key = arena_format(html.arena, "%s %s", source->name, formulas);
        const int64_t count = shown.count;
        if (*formulas == '\0' || index_add(html.arena, &shown, key) < count)
            continue;
        if (count == 0)
            fputs("<h2 id=\"declared\">Declared work</h2>\n<p>The rates and peaks of these cases "
                  "follow from work that their own files declare. headroom did not count it.</p>\n",
                  html.out);
        html_print_element(html, "h3", source->name);
        if (entry->run != NULL)
            html_print_element(html, "small", arena_format(html.arena, "as in %s", entry->run));
        html_print_element(html, "pre", formulas);
    }
}
