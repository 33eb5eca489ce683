#include "harness/output/csv.h"

#include "harness/output/metrics.h"

#include <string.h>

/* A spreadsheet would run a field that opens like a formula, so an apostrophe goes before it. */
static void print_field(FILE *out, const char *text, bool is_quoted, const char *end)
{
    fputs(is_quoted ? "\"" : "", out);
    if (*text != '\0' && strchr("=+-@\t\r", *text) != NULL)
        fputc('\'', out);
    for (; *text != '\0'; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(is_quoted ? "\"" : "", out);
    fputs(end, out);
}

static bool needs_quotes(const char *text)
{
    return strpbrk(text, ",\"\r\n") != NULL;
}

static void print_text(FILE *out, const char *text)
{
    print_field(out, text, needs_quotes(text), ",");
}

/* These columns end the line. A metric without a value leaves its own empty. */
static void print_metrics(FILE *out, const struct entry *entry, struct texts names)
{
    FOR_EACH_POINTER (const char, name, names) {
        const struct entry_metric *const it = metric_measured(entry, name);
        if (it == NULL) {
            fputs(",,,,", out);
            continue;
        }
        const char *const unit = text_or_empty(it->unit);
        fprintf(out, ",%.12g,%.12g,%.12g,", it->spread.median, it->spread.low, it->spread.high);
        print_field(out, unit, needs_quotes(unit), "");
    }
    fputc('\n', out);
}

static void print_scaling(FILE *out, const struct entry *entry)
{
    if (!entry_has_speedup(entry)) {
        fputs(",,,,,,,", out);
        return;
    }
    fprintf(out, ",%s,%.12g,%.12g,%.12g,%.12g,%.12g,%.12g", SCALING_NAMES[entry->study->kind],
            entry->speedup.value, entry->speedup.low, entry->speedup.high, entry->efficiency.value,
            entry->efficiency.low, entry->efficiency.high);
}

static void print_efficiencies(FILE *out, const struct profile *profile)
{
    if (profile == NULL)
        fputs(",,,", out);
    else
        fprintf(out, ",%.12g,%.12g,%.12g", profile->load_balance, profile->communication_efficiency,
                profile->parallel_efficiency);
}

static void print_forecast(FILE *out, const struct entry *entry)
{
    if (profile_is_forecast(entry->profile))
        fprintf(out, ",%.12g,%.12g", entry->profile->serialisation_efficiency,
                entry->profile->transfer_efficiency);
    else
        fputs(",,", out);
    if (entry_is_forecast(entry))
        fprintf(out, ",%.12g,%.12g", entry_free_seconds(entry), entry->loss.value);
    else
        fputs(",,", out);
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
    print_field(out, texts_join(&arena, entry->missed_floors, "; "), entry->missed_floors.count > 0,
                ",");
    print_field(out, texts_join(&arena, warnings, "; "), warnings.count > 0, ",");
    fputs(!entry_is_ok(entry) ? "" : entry->unstable ? "true" : "false", out);
    arena_release(&arena);
}

void csv_print(FILE *out, struct entries entries)
{
    fputs("id,benchmark,status,reason,basis,launches,seconds_median,seconds_low,seconds_high,"
          "interval,rate,unit,peak,limit,peak_source,percent_of_peak,missed_floors,warnings,"
          "unstable",
          out);
    bool has_study = false;
    bool has_profile = false;
    bool has_forecast = false;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        has_study |= entry->study != NULL;
        has_profile |= entry->profile != NULL;
        has_forecast |= entry_is_forecast(entry);
    }
    if (has_study)
        fputs(",scaling,speedup,speedup_low,speedup_high,efficiency,efficiency_low,efficiency_high",
              out);
    if (has_profile)
        fputs(",load_balance,communication_efficiency,parallel_efficiency", out);
    if (has_forecast)
        fputs(",serialisation_efficiency,transfer_efficiency,free_seconds,loss", out);
    struct arena arena = {0};
    const struct texts endings = TEXTS("", ".low", ".high", ".unit");
    const struct texts metrics = metric_names(&arena, entries);
    FOR_EACH_POINTER (const char, name, metrics) {
        FOR_EACH_POINTER (const char, ending, endings) {
            const char *const heading = arena_format(&arena, METRIC_PREFIX "%s%s", name, ending);
            fputc(',', out);
            print_field(out, heading, needs_quotes(heading), "");
        }
    }
    fputc('\n', out);
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        print_entry(out, entry);
        if (has_study)
            print_scaling(out, entry);
        if (has_profile)
            print_efficiencies(out, entry->profile);
        if (has_forecast)
            print_forecast(out, entry);
        print_metrics(out, entry, metrics);
    }
    arena_release(&arena);
}
