#include "harness/output/study_table.h"

#include "common/numbers.h"

#include <math.h>
#include <string.h>

const struct study_row STUDY_HEADINGS = {
    {{"time"}, {"speed-up"}, {"interval"}, {"efficiency"}, {"interval"}}};
const struct study_notation PLAIN_NOTATION = {" to ", "%", "-"};
const char STUDY_INTERVAL_LEGEND[] = "An interval joins the spreads of both cases' launches.";

const char *study_heading(struct arena *arena, const struct study *study)
{
    static const char *const KINDS[] = {"Scaling", "Strong scaling", "Weak scaling"};
    return arena_format(arena, "%s of %s", KINDS[study->kind], case_title(&study->base->spec));
}

const char *study_explanation(struct arena *arena, const struct study *study)
{
    if (study->kind == SCALING_UNSAID)
        return arena_format(arena, "There is no ideal and no efficiency, since %s.", study->reason);
    const char *const key = study_key(study);
    const int64_t count = study_count(study->axis, study->base);
    const char *const base =
        arena_format(arena, "%lld %.*s", (long long)count, (int)strlen(key) - (count == 1), key);
    if (study->kind == SCALING_STRONG)
        return arena_format(
            arena, "Speed-up and efficiency are against %s, with the same work in all.", base);
    return arena_format(arena,
                        "Speed-up and efficiency are against %s, with work that grows with the %s.",
                        base, key);
}

/* Three digits, or as many as stand before the point. */
static struct short_text format_ratio(double ratio)
{
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.*f", (int)fmax(0, 2 - floor(log10(1.0005 * ratio))),
             ratio);
    return text;
}

struct study_row study_row(const struct study *study, const struct entry *entry,
                           const struct study_notation *notation)
{
    const struct ratio speedup = study_speedup(study, entry);
    const struct ratio efficiency = study_efficiency(study, entry);
    struct study_row row = {{format_seconds(entry->seconds.median), format_ratio(speedup.value)}};
    const size_t room = sizeof row.cells[0].text;
    snprintf(row.cells[STUDY_EFFICIENCY].text, room, "%.20s%s",
             format_bare_percent(100 * efficiency.value, 1).text, notation->percent);
    if (entry == study->base || entry->launches < 2 || study->base->launches < 2) {
        snprintf(row.cells[STUDY_SPEEDUP_ENDS].text, room, "%s", notation->nothing);
        row.cells[STUDY_EFFICIENCY_ENDS] = row.cells[STUDY_SPEEDUP_ENDS];
        return row;
    }
    snprintf(row.cells[STUDY_SPEEDUP_ENDS].text, room, "%.20s%s%.20s",
             format_ratio(speedup.low).text, notation->to, format_ratio(speedup.high).text);
    snprintf(row.cells[STUDY_EFFICIENCY_ENDS].text, room, "%.20s%s%.20s%s",
             format_bare_percent(100 * efficiency.low, 1).text, notation->to,
             format_bare_percent(100 * efficiency.high, 1).text, notation->percent);
    return row;
}

static void print_row(FILE *out, const char *label, struct study_row row, const int *widths)
{
    fprintf(out, "%-*s", widths[STUDY_COLUMNS], label);
    for (int i = 0; i < STUDY_COLUMNS; i++)
        fprintf(out, "  %*s", widths[i], row.cells[i].text);
}

static void widen(int *widths, const char *label, struct study_row row)
{
    for (int i = 0; i <= STUDY_COLUMNS; i++)
        widths[i] =
            (int)larger(widths[i], (int64_t)strlen(i < STUDY_COLUMNS ? row.cells[i].text : label));
}

static void print_study(FILE *out, const struct shown_study *it)
{
    int widths[STUDY_COLUMNS + 1] = {0};
    widen(widths, "case", STUDY_HEADINGS);
    FOR_EACH_POINTER (const struct entry, entry, it->entries)
        widen(widths, entry->spec.label, study_row(it->study, entry, &PLAIN_NOTATION));
    print_row(out, "case", STUDY_HEADINGS, widths);
    FOR_EACH_POINTER (const struct entry, entry, it->entries) {
        fputc('\n', out);
        print_row(out, entry->spec.label, study_row(it->study, entry, &PLAIN_NOTATION), widths);
        if (entry->basis != BASIS_MEASURED)
            fprintf(out, "  %s", BASIS_NAMES[entry->basis]);
        fputs(entry->unstable ? "  unstable" : "", out);
    }
    fputc('\n', out);
}

/* Each on a line of its own. */
static void print_sentences(FILE *out, const char *text)
{
    for (const char *end = NULL; (end = strstr(text, ". ")) != NULL; text = end + 2)
        fprintf(out, "\n%.*s.", (int)(end - text), text);
    fprintf(out, "\n%s\n", text);
}

void study_table_print(FILE *out, struct entries entries)
{
    struct arena arena = {0};
    const struct shown_studies studies = studies_of(&arena, entries);
    struct text_index said = {0};
    FOR_EACH (const struct shown_study, it, studies) {
        const char *const text = arena_format(&arena, "%s. %s", study_heading(&arena, it->study),
                                              study_explanation(&arena, it->study));
        const bool is_new = index_find(&said, text) < 0;
        index_add(&arena, &said, text);
        if (is_new || it->study->kind != SCALING_UNSAID)
            print_sentences(out, text);
        if (it->study->kind != SCALING_UNSAID)
            print_study(out, it);
    }
    arena_release(&arena);
}
