/* The layout of the OSU micro-benchmarks, with a block for each curve over message sizes. Under
 * OSU's title, a line names headroom, so that nobody takes these for OSU's own figures. */
#include "harness/output/export/export.h"

#include "harness/output/figures/curves.h"
#include "harness/records/stability.h"

/* Releases the columns. The size stands at the left, and the figures are aligned to the right. */
static void print_line(json_t *columns, bool is_heading)
{
    const bool has_size = entry_is_set(columns, "Size");
    if (is_heading)
        printf("%-*s", has_size ? 10 : 1, has_size ? "# Size" : "#");
    else if (has_size)
        printf("%-10.0f", entry_number(columns, "Size"));
    json_object_del(columns, "Size");
    json_object_del(columns, OSU_TITLE);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (columns, name, value) {
        if (is_heading)
            printf("%20s", name);
        else
            printf("%20.2f", json_number_value(value));
    }
    putchar('\n');
    json_decref(columns);
}

static void print_block(const struct benchmark *benchmark, const char *title, const json_t *entries)
{
    const json_t *const first = json_array_get(entries, 0);
    if (*title == '\0' && benchmark->osu_title_key != NULL)
        title = entry_text(entry_get(first, "params"), benchmark->osu_title_key);
    json_t *const columns = benchmark->osu_columns(first);
    if (entry_is_set(columns, OSU_TITLE))
        printf("# %s\n", entry_text(columns, OSU_TITLE));
    printf("# headroom %s%s%s\n", benchmark->name, *title != '\0' ? " " : "", title);
    print_line(columns, true);
    for (size_t i = 0; i < json_array_size(entries); i++)
        print_line(benchmark->osu_columns(json_array_get(entries, i)), false);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (entry_is_unstable(json_array_get(entries, i)))
            printf("# unstable: %s\n", entry_text(json_array_get(entries, i), "label"));
    }
    putchar('\n');
}

bool export_osu(const struct export *export, struct error *error)
{
    bool any = false;
    for (const struct benchmark *const *each = export->catalog->benchmarks; *each != NULL; each++) {
        if ((*each)->osu_columns == NULL)
            continue;
        json_t *const entries = entries_with(export->summary->cases, *each, "rate", NULL);
        json_t *const curves = curves_group(
            &(struct curve_source){.benchmark = *each, .entries = entries, .as_typed = true}, NULL,
            false);
        const char *title = NULL;
        const json_t *curve = NULL;
        json_object_foreach (curves, title, curve) {
            print_block(*each, title, curve);
            any = true;
        }
        json_decref(curves);
        json_decref(entries);
    }
    return any || FAIL(error, "the run has no measured case with a message size");
}
