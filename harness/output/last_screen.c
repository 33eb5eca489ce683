#include "harness/output/last_screen.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/analysis/diagnosis.h"
#include "harness/output/overall.h"
#include "harness/output/profile_text.h"
#include "harness/output/standings.h"

#include <string.h>

enum { MAX_LINES = 24, COLUMNS = 100, INDENT = 9, MAX_STANDINGS = 12 };

struct screen {
    struct arena *arena;
    struct texts lines;
    bool is_whole; /* nothing is left out */
};

#define add_line(screen, ...) texts_add((screen)->arena, &(screen)->lines, __VA_ARGS__)

/* Breaks a text at spaces, with `heading` in its left margin. An empty text adds nothing. */
static void add_paragraph(struct screen *screen, const char *heading, const char *text)
{
    for (; *text != '\0'; heading = "") {
        size_t length = strlen(text);
        if (length > COLUMNS - INDENT) {
            const char *const space = memrchr(text, ' ', COLUMNS - INDENT + 1);
            length = space != NULL ? (size_t)(space - text) : strcspn(text, " ");
        }
        add_line(screen, "%-*s%.*s", INDENT, heading, (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

static const char *name_of(struct arena *arena, const struct entry *entry)
{
    return entry->basis == BASIS_MEASURED
               ? entry->spec.benchmark
               : arena_format(arena, "%s, %s", entry->spec.benchmark, BASIS_NAMES[entry->basis]);
}

static void add_standing(struct screen *screen, const struct standing *it, int width)
{
    const struct entry *const best = it->highest;
    const char *const figures =
        arena_format(screen->arena, "%-*s %5lld %8s %6s ", width, name_of(screen->arena, best),
                     (long long)it->count, format_percent(it->median_percent, 0).text,
                     format_percent(best->percent.median, 0).text);
    const char *const limit = arena_format(
        screen->arena, " (%s%s%s%s)", LIMIT_NAMES[best->peak->limit],
        best->peak->source == PEAK_SELF ? ", self" : "", best->unstable ? ", unstable" : "",
        best->percent.median >= 100.5 ? ", peak too low" : "");
    const char *const keys = strchrnul(best->spec.label, ' ');
    const int64_t room = larger(0, COLUMNS - (int64_t)(strlen(figures) + strlen(limit)));
    const bool is_cut = (int64_t)strlen(keys) > room;
    char shown[COLUMNS + 1];
    utf8_copy(shown, (size_t)larger(0, is_cut ? room - 3 : room) + 1, keys);
    add_line(screen, "%s%s%s%s", figures, shown, is_cut ? "..." : "", limit);
}

/* A benchmark with measured cases shows only those, unless the verdict is to be whole. */
static bool is_shown(const struct screen *screen, struct standings all, const struct standing *it)
{
    FOR_EACH (const struct standing, other, all) {
        if (other != it && other->highest->basis == BASIS_MEASURED &&
            strcmp(other->highest->spec.benchmark, it->highest->spec.benchmark) == 0)
            return screen->is_whole;
    }
    return true;
}

static void add_standings(struct screen *screen, struct entries entries, int64_t max)
{
    const struct standings all = standings_of(screen->arena, entries);
    struct standings shown = {0};
    int width = (int)strlen("benchmark");
    FOR_EACH (const struct standing, it, all) {
        if (!is_shown(screen, all, it))
            continue;
        APPEND(screen->arena, &shown, *it);
        width = (int)larger(width, (int64_t)strlen(name_of(screen->arena, it->highest)));
    }
    if (shown.count > 0)
        add_line(screen,
                 "%-*s cases  typical   best  percent of peak; the best case, and its limit", width,
                 "benchmark");
    const int64_t count = screen->is_whole ? shown.count : smaller(shown.count, max);
    for (int64_t i = 0; i < count; i++)
        add_standing(screen, &shown.items[i], width);
    if (count < shown.count)
        add_line(screen, "and %lld more, which `headroom explain` shows",
                 (long long)(shown.count - count));
}

static void add_finding(struct screen *screen, const struct finding *finding)
{
    const int64_t count = finding->cases.count;
    add_paragraph(screen, SEVERITY_NAMES[finding->severity],
                  arena_format(screen->arena, "%s, in %lld case%s. %s %s",
                               CAUSE_NAMES[finding->cause], (long long)count, count > 1 ? "s" : "",
                               finding->evidence, finding->advice));
    if (!screen->is_whole)
        return;
    FOR_EACH_POINTER (const char, violation, finding->violations)
        add_line(screen, "%*s- %s", INDENT, "", violation);
    for (int64_t i = 0; finding->violations.count == 0 && i < count; i++)
        add_line(screen, "%*s- %s%s", INDENT, "", finding->cases.items[i]->spec.label,
                 i == 0 && count > 1 ? " (the worst)" : "");
}

/* Causes are given in full while they fit, and the rest by name. */
static void add_diagnosis(struct screen *screen, struct entries entries)
{
    const struct diagnosis diagnosis = diagnosis_of(screen->arena, entries);
    struct texts left_out = {0};
    for (int64_t i = 0; i < diagnosis.count; i++) {
        const int64_t before = screen->lines.count;
        const int reserved = i + 1 < diagnosis.count ? 2 : 0;
        add_finding(screen, &diagnosis.items[i]);
        if (!screen->is_whole &&
            (left_out.count > 0 || screen->lines.count + reserved > MAX_LINES)) {
            screen->lines.count = before;
            APPEND(screen->arena, &left_out, CAUSE_NAMES[diagnosis.items[i].cause]);
        }
    }
    if (left_out.count > 0)
        add_paragraph(screen, "also",
                      arena_format(screen->arena, "%s: see `headroom explain`.",
                                   texts_join(screen->arena, left_out, ", ")));
}

static void add_sentences(struct screen *screen, const char *heading, struct texts sentences)
{
    for (int64_t i = 0; i < sentences.count; i++)
        add_paragraph(screen, i == 0 ? heading : "", sentences.items[i]);
}

/* The first column stands to the left, and the others to the right. */
static void add_table(struct screen *screen, struct text_table table)
{
    struct texts *const lines =
        arena_allocate(screen->arena, table.rows.count + 1, sizeof(struct texts));
    for (int64_t column = 0; column < table.headings.count; column++) {
        int width = (int)strlen(table.headings.items[column]);
        FOR_EACH (const struct text_cells, row, table.rows)
            width = (int)larger(width, (int64_t)strlen(row->items[column].text));
        for (int64_t i = 0; i <= table.rows.count; i++)
            texts_add(screen->arena, &lines[i], "%*s", column == 0 ? -width : width,
                      i == 0 ? table.headings.items[column]
                             : table.rows.items[i - 1].items[column].text);
    }
    for (int64_t i = 0; table.rows.count > 0 && i <= table.rows.count; i++)
        APPEND(screen->arena, &screen->lines, texts_join(screen->arena, lines[i], "  "));
    APPEND(screen->arena, &screen->lines, "");
}

static void add_whole_profiles(struct screen *screen, struct entries entries)
{
    struct arena *const arena = screen->arena;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (!entry_has_profile(entry))
            continue;
        add_paragraph(screen, "Profile", entry->spec.label);
        add_sentences(screen, "", profile_sentences(arena, entry));
        add_table(screen, profile_table_of_calls(arena, entry));
    }
    const struct text_table cases = profile_table_of_cases(arena, entries);
    if (cases.rows.count > 1)
        add_table(screen, cases);
    if (cases.rows.count > 0) {
        add_sentences(screen, "Terms",
                      TEXTS(PROFILE_PARTS_LEGEND, PROFILE_EFFICIENCY_LEGEND, PROFILE_CALLS_LEGEND));
        APPEND(arena, &screen->lines, "");
    }
    const struct entry_groups reasons = profile_reasons(arena, entries);
    FOR_EACH (const struct entry_group, reason, reasons) {
        add_paragraph(screen, "Profile", arena_format(arena, "none: %s", reason->name));
        FOR_EACH_POINTER (const struct entry, entry, reason->entries)
            add_line(screen, "%*s- %s", INDENT, "", entry->spec.label);
    }
}

static void print(FILE *out, const struct catalog *catalog, const struct summary *summary,
                  bool whole)
{
    struct arena arena = {0};
    struct screen screen = {.arena = &arena, .is_whole = whole};
    if (whole)
        add_whole_profiles(&screen, summary->entries);
    add_paragraph(&screen, "Verdict", overall_outcome(&arena, summary));
    const char *const why = overall_reasons(&arena, summary, whole ? INT64_MAX : 1);
    char cut[3 * (COLUMNS - INDENT)];
    utf8_copy(cut, sizeof cut, why);
    add_paragraph(&screen, "Why", whole ? why : cut);
    add_paragraph(&screen, "Machine", overall_machine(&arena, &summary->run));
    add_paragraph(&screen, "Unequal",
                  overall_node_differences(&arena, &summary->run, whole ? INT64_MAX : 2));
    add_paragraph(&screen, "Peaks", overall_peaks(&arena, catalog, summary->entries));
    add_paragraph(&screen, "MPI", overall_mpi(&arena, summary->entries));
    const int64_t before_profile = screen.lines.count;
    if (!whole)
        add_sentences(&screen, "Profile", profile_digest(&arena, summary->entries));
    add_standings(&screen, summary->entries,
                  larger(1, MAX_STANDINGS - (screen.lines.count - before_profile)));
    add_diagnosis(&screen, summary->entries);
    for (int64_t i = 0; i < screen.lines.count && (whole || i < MAX_LINES); i++)
        fprintf(out, "%s\n", screen.lines.items[i]);
    arena_release(&arena);
}

void last_screen_print(FILE *out, const struct catalog *catalog, const struct summary *summary)
{
    print(out, catalog, summary, false);
}

void last_screen_print_whole(FILE *out, const struct catalog *catalog,
                             const struct summary *summary)
{
    print(out, catalog, summary, true);
}
