/* The layout of the OSU micro-benchmarks, with a block for each curve over message sizes. Under
 * OSU's title, a line names headroom, so that nobody takes these for OSU's own figures. */
#include "harness/output/export/export.h"

#include "harness/output/figures/curves.h"

/* The size stands at the left, and the figures are aligned to the right. */
static void print_line(struct settings columns, bool is_heading)
{
    const struct value *const size = settings_find(columns, "Size");
    if (is_heading)
        fputs(size != NULL ? "# Size    " : "#", stdout);
    else if (size != NULL)
        printf("%-10.0f", size->number);
    FOR_EACH (const struct setting, column, columns) {
        if (&column->value == size)
            continue;
        if (is_heading)
            printf("%20s", column->name);
        else
            printf("%20.2f", column->value.number);
    }
    putchar('\n');
}

static void print_block(const struct benchmark *benchmark, const char *title,
                        struct entries entries)
{
    const struct presentation *const shown = &benchmark->presentation;
    if (*title == '\0' && shown->osu_title_key != NULL)
        title = text_or_empty(param_text(&entries.items[0]->spec.params, shown->osu_title_key));
    struct arena arena = {0};
    const struct osu_line first = shown->osu_line(&arena, entries.items[0]);
    if (first.title != NULL)
        printf("# %s\n", first.title);
    printf("# headroom %s%s%s\n", benchmark->name, *title != '\0' ? " " : "", title);
    print_line(first.columns, true);
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        print_line(shown->osu_line(&arena, entry).columns, false);
        arena_release(&arena);
    }
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->unstable)
            printf("# unstable: %s\n", entry->spec.label);
    }
    putchar('\n');
}

bool export_osu(const struct export *export, struct error *error)
{
    bool any = false;
    for (const struct benchmark *const *each = export->catalog->benchmarks; *each != NULL; each++) {
        if ((*each)->presentation.osu_line == NULL)
            continue;
        const struct curve_source source = {
            .arena = export->arena,
            .benchmark = *each,
            .entries = entries_measured(export->arena, export->summary->entries, *each),
            .as_typed = true};
        const struct entry_groups curves = curves_group(&source, NULL, false);
        FOR_EACH (const struct entry_group, curve, curves)
            print_block(*each, curve->name, curve->entries);
        any |= curves.count > 0;
    }
    return any || FAIL(error, "the run has no measured case with a message size");
}
