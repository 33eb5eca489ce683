#include "harness/output/csv.h"

#include <string.h>

/* A spreadsheet would run a field that opens like a formula, so an apostrophe goes before it. */
static void print_field(FILE *out, const char *text, bool is_quoted)
{
    fputs(is_quoted ? "\"" : "", out);
    if (*text != '\0' && strchr("=+-@\t\r", *text) != NULL)
        fputc('\'', out);
    for (; *text != '\0'; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(is_quoted ? "\"," : ",", out);
}

static void print_text(FILE *out, const char *text)
{
    print_field(out, text, strpbrk(text, ",\"\r\n") != NULL);
}

static void print_entry(FILE *out, const struct entry *entry)
{
    struct arena arena = {0};
    struct texts warnings = {0};
    FOR_EACH (const struct warning, warning, entry->warnings)
        APPEND(&arena, &warnings, warning->text);
    print_text(out, entry->spec.id);
    print_text(out, entry->spec.benchmark);
    print_text(out, STATUS_NAMES[entry->status]);
    print_text(out, text_or_empty(entry->reason));
    fprintf(out, "%s,%d,", BASIS_NAMES[entry->basis], entry->launches);
    if (entry_is_ok(entry))
        fprintf(out, "%.12g,%.12g,%.12g,%s,%.12g,", entry->seconds.median, entry->seconds.low,
                entry->seconds.high, entry->seconds.is_interval ? "95%" : "range",
                entry->rate.value);
    else
        fputs(",,,,,", out);
    print_text(out, text_or_empty(entry->rate.unit));
    if (entry->peak != NULL)
        fprintf(out, "%.12g,%s,%s,%.12g,", entry->peak->value, LIMIT_NAMES[entry->peak->limit],
                PEAK_SOURCE_NAMES[entry->peak->source], entry->percent.median);
    else
        fputs(",,,,", out);
    print_field(out, texts_join(&arena, entry->missed_floors, "; "),
                entry->missed_floors.count > 0);
    print_field(out, texts_join(&arena, warnings, "; "), warnings.count > 0);
    fputs(!entry_is_ok(entry) ? "\n" : entry->unstable ? "true\n" : "false\n", out);
    arena_release(&arena);
}

void csv_print(FILE *out, struct entries entries)
{
    fputs("id,benchmark,status,reason,basis,launches,seconds_median,seconds_low,seconds_high,"
          "interval,rate,unit,peak,limit,peak_source,percent_of_peak,missed_floors,warnings,"
          "unstable\n",
          out);
    FOR_EACH_POINTER (const struct entry, entry, entries)
        print_entry(out, entry);
}
