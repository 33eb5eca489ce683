#include "harness/output/last_screen.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/analysis/diagnosis.h"
#include "harness/output/entries.h"
#include "harness/output/forecast_text.h"
#include "harness/output/overall.h"
#include "harness/output/profile_text.h"
#include "harness/output/standings.h"

#include <string.h>

enum { MAX_LINES = 24, COLUMNS = 100, INDENT = 9, MAX_STANDINGS = 12 };
enum { MAX_TOLERANCES = 4, MAX_OMISSION_LINES = 3 };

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

static void add_table(struct screen *screen, struct text_table table)
{
    texts_extend(screen->arena, &screen->lines, text_table_lines(screen->arena, table));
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
        const struct entries profiled = entries_where(arena, entries, entry_has_profile);
        add_sentences(screen, "Terms",
                      TEXTS(profile_parts_legend(arena, profiled),
                            profile_efficiency_legend(arena, profiled), PROFILE_CALLS_LEGEND));
        APPEND(arena, &screen->lines, "");
    }
    const struct entry_groups reasons = profile_reasons(arena, entries);
    FOR_EACH (const struct entry_group, reason, reasons) {
        add_paragraph(screen, "Profile", arena_format(arena, "none: %s", reason->name));
        FOR_EACH_POINTER (const struct entry, entry, reason->entries)
            add_line(screen, "%*s- %s", INDENT, "", entry->spec.label);
    }
}

/* Each group's name. Unless it has all of the cases, its first case follows. */
static void add_groups(struct screen *screen, const char *heading, struct entry_groups groups,
                       int64_t all)
{
    FOR_EACH (const struct entry_group, group, groups) {
        const int64_t count = group->entries.count;
        add_paragraph(screen, group == groups.items ? heading : "", group->name);
        if (count < all)
            add_line(screen, count > 1 ? "%*s- %s, and %lld more" : "%*s- %s", INDENT, "",
                     group->entries.items[0]->spec.label, (long long)count - 1);
    }
}

static void add_whole_forecasts(struct screen *screen, struct entries entries)
{
    struct arena *const arena = screen->arena;
    const struct entries forecasts = entries_where(arena, entries, entry_is_forecast);
    const int64_t before = screen->lines.count;
    add_groups(screen, "Links", busiest_links(arena, entries), entries.count);
    if (forecasts.count > 0) {
        add_paragraph(screen, "Forecast", forecast_heading(arena, forecasts));
        add_table(screen, forecast_table_of_cases(arena, forecasts));
        add_sentences(screen, "",
                      forecast_tolerance_sentences(arena, tolerances_of(arena, entries)));
        add_groups(screen, "Omits", forecast_omissions(arena, forecasts), forecasts.count);
        add_paragraph(screen, "Terms", FORECAST_LEGEND);
    }
    if (screen->lines.count > before)
        APPEND(arena, &screen->lines, "");
}

/* Whole sentences while they fit. */
static void add_omissions(struct screen *screen, struct entry_groups omissions, int64_t max_lines)
{
    const int64_t before = screen->lines.count;
    struct texts shown = {0};
    FOR_EACH (const struct entry_group, omission, omissions)
        APPEND(screen->arena, &shown, omission->name);
    for (;; shown.count--) {
        const char *const rest = shown.count == omissions.count ? ""
                                 : shown.count == 0             ? "see `headroom explain`."
                                                                : " `headroom explain` has more.";
        screen->lines.count = before;
        add_paragraph(
            screen, "Omits",
            arena_format(screen->arena, "%s%s", texts_join(screen->arena, shown, " "), rest));
        if (screen->lines.count - before <= max_lines || shown.count == 0)
            return;
    }
}

static bool fits(struct texts lines, int64_t room)
{
    return lines.count > 0 && lines.count <= room && strlen(lines.items[0]) <= COLUMNS - INDENT;
}

/* The run's own table has each time and loss too, so a table that finds no room is left out. */
static void add_forecasts(struct screen *screen, struct entries entries, int64_t reserved_lines)
{
    struct arena *const arena = screen->arena;
    const char *const heading = forecast_heading(arena, entries);
    if (*heading == '\0')
        return;
    add_paragraph(screen, "Forecast", heading);
    struct screen below = {.arena = arena};
    struct texts tolerances = forecast_tolerance_sentences(arena, tolerances_of(arena, entries));
    if (tolerances.count > MAX_TOLERANCES) {
        const long long more = tolerances.count - (MAX_TOLERANCES - 1);
        tolerances.count = MAX_TOLERANCES - 1;
        texts_add(arena, &tolerances, "and %lld more, which `headroom explain` shows", more);
    }
    add_sentences(&below, "", tolerances);
    const int64_t room = MAX_LINES - screen->lines.count - below.lines.count - reserved_lines;
    struct texts table = text_table_lines(arena, forecast_table_of_sweeps(arena, entries));
    if (!fits(table, room - 1))
        table = text_table_lines(arena, forecast_table_of_cases(arena, entries));
    if (!fits(table, room - 1))
        table.count = 0;
    FOR_EACH_POINTER (const char, line, table)
        add_line(screen, "%*s%s", INDENT, "", line);
    texts_extend(arena, &screen->lines, below.lines);
    add_omissions(screen, forecast_omissions(arena, entries),
                  smaller(MAX_OMISSION_LINES, room - table.count));
}

/* What the standings and the diagnosis need at least. */
static int64_t closing_lines(struct arena *arena, struct entries entries)
{
    return (standings_of(arena, entries).count > 0 ? 3 : 0) +
           (diagnosis_of(arena, entries).count > 0);
}

static void print(FILE *out, const struct catalog *catalog, const struct summary *summary,
                  bool whole)
{
    struct arena arena = {0};
    struct screen screen = {.arena = &arena, .is_whole = whole};
    if (whole) {
        add_whole_profiles(&screen, summary->entries);
        add_whole_forecasts(&screen, summary->entries);
    }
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
    if (!whole) {
        struct screen digest = {.arena = &arena};
        add_sentences(&digest, "Profile", profile_digest(&arena, summary->entries));
        add_forecasts(&screen, summary->entries,
                      digest.lines.count + closing_lines(&arena, summary->entries));
        texts_extend(&arena, &screen.lines, digest.lines);
    }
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
