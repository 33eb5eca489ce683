#include "harness/output/report/lists.h"

#include "harness/output/entries.h"
#include "harness/output/report/html.h"

json_t *lists_group_by_texts(const json_t *entries, const char *list, const char *status)
{
    json_t *const groups = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        const json_t *const texts = entry_get(entry, list);
        if (entry_is(entry, "status", status) && !entry_is_ok(entry))
            group_add(groups, entry_text(entry, "reason"), entry);
        for (size_t i = 0; i < json_array_size(texts); i++)
            group_add(groups, json_string_value(json_array_get(texts, i)), entry);
    }
    return groups;
}

void lists_print_groups(FILE *out, const char *heading, json_t *groups, size_t max)
{
    size_t count = 0;
    const char *text = NULL;
    const json_t *entries = NULL;
    json_object_foreach (groups, text, entries) {
        if (count++ >= max)
            continue;
        if (count == 1)
            fprintf(out, "<h3>%s</h3>\n<ul>\n", heading);
        fputs("<li>", out);
        text_print_for_markup(out, text);
        fputs(" (", out);
        html_print_case(out, json_array_get(entries, 0));
        fprintf(out, json_array_size(entries) > 1 ? " and %zu more)</li>\n" : ")</li>\n",
                json_array_size(entries) - 1);
    }
    if (count > max)
        fprintf(out, "<li>%zu more are in the tables.</li>\n", count - max);
    fputs(count > 0 ? "</ul>\n" : "", out);
    json_decref(groups);
}
