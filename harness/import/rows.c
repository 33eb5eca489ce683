#include "harness/import/rows.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/import/dates.h"
#include "harness/import/labels.h"
#include "harness/import/table.h"

#include <string.h>

static const struct tool *const TOOLS[] = {&osu_tool, &imb_tool, &nccl_tool};

/* Each label has a table of its own, so the mixed lines of several jobs come apart again. */
struct reader {
    struct table blank; /* what every table starts from */
    struct text_index labels;
    struct table_pointers LIST(struct table *) tables;
    const struct tool *last_tool;
};

/* NULL if the line is no comment. Two lines of headings lack the #. */
static const char *comment_of(const char *line)
{
    if (*line == '#')
        return line + 1 + strspn(line + 1, " \t");
    return strncmp(line, "Group ", 6) == 0 || strncmp(line, "Overall(us)", 11) == 0 ? line : NULL;
}

static bool looks_like_row(struct texts words)
{
    int64_t numbers = 0;
    FOR_EACH_POINTER (const char, word, words)
        numbers += word_is_number(word);
    return numbers > 1 && 2 * numbers > words.count;
}

static struct table *table_for(struct reader *it, const char *label, bool may_be_new)
{
    struct arena *const arena = it->blank.arena;
    const int64_t place =
        may_be_new ? index_add(arena, &it->labels, label) : index_find(&it->labels, label);
    if (place < 0)
        return NULL;
    if (it->tables.count == 0 || place == it->tables.count)
        APPEND(arena, &it->tables, arena_copy(arena, &it->blank, 1, sizeof it->blank));
    struct table *const table = it->tables.items[place];
    table->line = it->blank.line;
    table->line_is_open = it->blank.line_is_open;
    table->command = it->blank.command;
    return table;
}

/* Lines that are neither comments nor rows, such as a job's other output, are passed over. */
static void read_line(struct reader *it, char *text)
{
    struct arena *const scratch = it->blank.scratch;
    const struct labelled_line line = line_unlabel(scratch, text);
    const char *const comment = comment_of(line.content);
    struct table *const table = table_for(it, storable_text(scratch, line.label), comment != NULL);
    if (comment != NULL) {
        table->row_count = 0;
        for (size_t i = 0; i < COUNT_OF(TOOLS); i++)
            TOOLS[i]->read_comment(table, comment);
        it->last_tool = table->tool != NULL ? table->tool : it->last_tool;
        return;
    }
    if (strstr(line.content, "_perf") != NULL || strstr(line.content, "osu_") != NULL)
        it->blank.command = arena_text(it->blank.arena, line.content);
    const struct texts words = words_of_line(scratch, line.content);
    const bool is_read = words.count > 0 && table != NULL && table->headings.count > 0 &&
                         table->tool->read_row(table, words);
    if (!is_read && looks_like_row(words))
        file_leave_out(it->blank.file, it->blank.line);
}

/* Returns the tool of the last table, or NULL if there is none. */
static const struct tool *read_tables(struct arena *arena, const char *text, struct tool_file *file,
                                      struct rows *rows)
{
    struct arena scratch = {0};
    struct reader it = {.blank = {.arena = arena, .scratch = &scratch, .file = file, .rows = rows}};
    for (const char *line = text; *line != '\0'; arena_release(&scratch)) {
        const char *const end = line + strcspn(line, "\r\n");
        char *const copy = arena_allocate(&scratch, end - line + 1, 1);
        it.blank.line++;
        it.blank.line_is_open = *end == '\0';
        read_line(&it, memcpy(copy, line, (size_t)(end - line)));
        line = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    }
    FOR_EACH_POINTER (struct table, table, it.tables)
        table_finish(table);
    arena_release(&scratch);
    return it.last_tool;
}

bool rows_read(struct arena *arena, char *text, struct tool_file *file, struct rows *rows,
               struct error *error)
{
    const int64_t before = rows->count;
    text_blank_invisibles(text);
    file->date = date_in_name(arena, basename(file->name));
    const struct tool *const tool = read_tables(arena, text, file, rows);
    if (tool == NULL) {
        file->left_out = 0;
        return csv_read(arena, text, file, rows, error);
    }
    if (file->refusal != NULL)
        return FAIL(error, "%s: %s", file->name, file->refusal);
    return rows->count > before ||
           FAIL(error, "%s is from %s, but has no table of times or bandwidths that headroom knows",
                file->name, tool->name);
}
