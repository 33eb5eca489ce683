/* The tables of speed-up and efficiency. Studies with the same caption share one. */
#include "harness/output/export/export.h"

#include "harness/output/study_table.h"
#include "harness/output/table.h"
#include "harness/output/wording.h"

#include <string.h>

static const struct study_notation NOTATION = {"--", "", LATEX_NO_FIGURE};

struct study_grid {
    struct latex_grid grid;
    const char *benchmark;
    struct entries entries; /* of its rows */
};

static void add_rows(const struct export *export, struct study_grid *table,
                     const struct shown_study *it, const char *run)
{
    struct arena *const arena = export->arena;
    FOR_EACH_POINTER (const struct entry, entry, it->entries) {
        const struct study_row figures = study_row(it->study, entry, &NOTATION);
        const char *const name = latex_row_name(export, entry);
        struct latex_row row = {.name =
                                    run != NULL ? arena_format(arena, "%s: %s", run, name) : name,
                                .notes = table_notes(arena, entry)};
        for (int i = STUDY_SPEEDUP; i < STUDY_COLUMNS; i++)
            row.cells[i] = arena_text(arena, figures.cells[i].text);
        APPEND(arena, &table->grid.rows, row);
        APPEND(arena, &table->entries, entry);
    }
}

static void print_table(struct arena *arena, struct study_grid *table, int number)
{
    struct short_text unit;
    const double scale = typeset_scale(4 * table->entries.items[0]->seconds.median, "s", &unit);
    for (int64_t i = 0; i < table->entries.count; i++)
        table->grid.rows.items[i].cells[STUDY_TIME] =
            latex_number(arena, table->entries.items[i]->seconds.median / scale);
    for (int i = 0; i < STUDY_COLUMNS; i++)
        table->grid.columns[i] =
            (struct latex_column){STUDY_HEADINGS.cells[i].text, i == STUDY_TIME         ? unit.text
                                                                : i >= STUDY_EFFICIENCY ? "%"
                                                                                        : ""};
    table->grid.column_count = STUDY_COLUMNS;
    table->grid.label =
        latex_label(arena, arena_format(arena, "%s-scaling", table->benchmark), number);
    latex_print_grid(&table->grid);
}

void latex_print_studies(const struct export *export)
{
    struct arena *const arena = export->arena;
    struct LIST(struct study_grid) tables = {0};
    struct text_index captions = {0};
    for (int run = 0; run < export->run_count; run++) {
        const struct shown_studies studies = studies_of(arena, export->summary[run].entries);
        FOR_EACH (const struct shown_study, it, studies) {
            const char *const caption =
                arena_format(arena, "%s. %s", study_heading(arena, it->study),
                             study_explanation(arena, it->study));
            if (it->study->kind == SCALING_UNSAID) {
                latex_print("\n% ", caption);
                putchar('\n');
                continue;
            }
            const int64_t place = index_add(arena, &captions, caption);
            if (tables.count == 0 || place == tables.count)
                APPEND(arena, &tables,
                       (struct study_grid){.grid.caption = arena_format(arena, "%s %s", caption,
                                                                        STUDY_INTERVAL_LEGEND),
                                           .benchmark = it->study->base->spec.benchmark});
            add_rows(export, &tables.items[place], it,
                     export->run_count > 1 ? export->labels.items[run] : NULL);
        }
    }
    FOR_EACH (struct study_grid, table, tables) {
        int number = 1;
        for (const struct study_grid *earlier = tables.items; earlier < table; earlier++)
            number += strcmp(earlier->benchmark, table->benchmark) == 0;
        print_table(arena, table, number);
    }
}
