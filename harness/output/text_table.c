#include "harness/output/text_table.h"

#include "common/numbers.h"
#include "common/quantity.h"

#include <math.h>
#include <string.h>

void text_table_add_cell(struct arena *arena, struct text_table *table, const char *text,
                         double value)
{
    APPEND(arena, &table->rows.items[table->rows.count - 1],
           (struct text_cell){arena_text(arena, text), value});
}

void text_table_add_row(struct arena *arena, struct text_table *table, const char *name)
{
    APPEND(arena, &table->rows, (struct text_cells){0});
    text_table_add_cell(arena, table, name, NAN);
}

void text_table_add_seconds(struct arena *arena, struct text_table *table, double seconds)
{
    text_table_add_cell(arena, table, seconds > 0 ? format_seconds(seconds).text : "-", seconds);
}

struct texts text_table_lines(struct arena *arena, struct text_table table)
{
    struct texts *const cells = arena_allocate(arena, table.rows.count + 1, sizeof(struct texts));
    for (int64_t column = 0; column < table.headings.count; column++) {
        int width = (int)strlen(table.headings.items[column]);
        FOR_EACH (const struct text_cells, row, table.rows)
            width = (int)larger(width, (int64_t)strlen(row->items[column].text));
        for (int64_t i = 0; i <= table.rows.count; i++)
            texts_add(arena, &cells[i], "%*s", column == 0 ? -width : width,
                      i == 0 ? table.headings.items[column]
                             : table.rows.items[i - 1].items[column].text);
    }
    struct texts lines = {0};
    for (int64_t i = 0; table.rows.count > 0 && i <= table.rows.count; i++)
        APPEND(arena, &lines, texts_join(arena, cells[i], "  "));
    return lines;
}
