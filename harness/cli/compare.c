/* `headroom compare BASE NEW` */
#include "harness/cli/compare.h"

#include "common/json_file.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "harness/output/comparison_formats.h"

#include <stdlib.h>
#include <string.h>

static void print_json(FILE *out, const struct comparison *comparison)
{
    json_file_print(out, &COMPARISON_CODEC, comparison);
}

static bool parse_share(const char *name, const char *text, double *share, struct error *error)
{
    char *const number = text_format("%s", text);
    if (number[strlen(number) - 1] == '%')
        number[strlen(number) - 1] = '\0';
    const bool good = parse_number(number, share, error) ||
                      FAIL(error, "--%s is a percent: %s", name, error->text);
    free(number);
    *share /= 100;
    return good;
}

bool gate_options_parse(const char *const options[GATE_OPTION_COUNT], struct gate_options *gating,
                        struct error *error)
{
    static const char *const FORMATS[] = {"table", "json", "markdown", "junit", NULL};
    static void (*const PRINTERS[])(FILE *, const struct comparison *) = {
        comparison_print_table, print_json, comparison_print_markdown, comparison_print_junit};
    int format = 0;
    int metric = 0;
    *gating = (struct gate_options){0};
    if (!option_choice("format", options[GATE_FORMAT], FORMATS, &format, error) ||
        !option_choice("metric", options[GATE_METRIC], METRIC_NAMES, &metric, error))
        return false;
    gating->print = PRINTERS[format];
    gating->gate.metric = (enum compared_quantity)metric;
    const char *const threshold = options[GATE_THRESHOLD] != NULL ? options[GATE_THRESHOLD] : "5";
    return parse_share("threshold", threshold, &gating->gate.threshold, error) &&
           parse_share("tolerance", options[GATE_TOLERANCE] ? options[GATE_TOLERANCE] : threshold,
                       &gating->gate.tolerance, error);
}

int compare_folders(const char *base, const char *candidate, const struct gate_options *gating,
                    struct texts stored_in)
{
    struct summary summaries[2] = {0};
    struct error error;
    int status = EXIT_USAGE;
    if (summary_load(&summaries[0], base, &error) &&
        summary_load(&summaries[1], candidate, &error)) {
        struct arena arena = {0};
        const struct comparison comparison =
            comparison_of(&arena, &summaries[0], &summaries[1], &gating->gate);
        gating->print(stdout, &comparison);
        status = comparison.exit_status;
        FOR_EACH_POINTER (const char, folder, stored_in) {
            if (!json_file_write(folder, COMPARISON_FILE, &COMPARISON_CODEC, &comparison, &error))
                status = complain(EXIT_FAILED, "%s", error.text);
        }
        arena_release(&arena);
    } else {
        complain(status, "%s", error.text);
    }
    summary_release(&summaries[0]);
    summary_release(&summaries[1]);
    return status;
}

int command_compare(const struct catalog *catalog, int count, char **arguments)
{
    static const struct option OPTIONS[GATE_OPTION_COUNT + 1] = {GATE_OPTIONS};
    (void)catalog;
    const char *options[GATE_OPTION_COUNT] = {NULL};
    struct gate_options gating;
    struct error error;
    int first = 0;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !gate_options_parse(options, &gating, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    if (count - first != 2)
        return complain(EXIT_USAGE,
                        "compare needs the folders of two runs: the base, then the new one");
    return compare_folders(arguments[first], arguments[first + 1], &gating, (struct texts){0});
}
