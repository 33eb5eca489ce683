#include "harness/output/history_formats.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/analysis/statistics.h"
#include "harness/output/figures/lines.h"

#include <stdlib.h>

enum { CHANGE, BEFORE, AFTER, DIFFERENCES, TEXT_COUNT };

/* A step in words. */
struct step_texts {
    char *of[TEXT_COUNT];
};

static char *run_text(const json_t *run)
{
    json_t *const words = json_pack(
        "[o]", json_sprintf("%s, %s", entry_text(run, "folder"), entry_text(run, "started")));
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (entry_get(run, "tags"), name, value)
        json_array_append_new(
            words,
            json_sprintf("%s=%s", name, json_is_string(value) ? json_string_value(value) : ""));
    char *const text = text_join(words, ", ");
    json_decref(words);
    return text;
}

static char *differences_text(const json_t *differences)
{
    json_t *const texts = json_array();
    size_t index = 0;
    const json_t *it = NULL;
    json_array_foreach (differences, index, it)
        json_array_append_new(texts, json_sprintf("%s, from %s to %s", entry_text(it, "name"),
                                                  entry_text(it, "base"), entry_text(it, "new")));
    char *const text = json_array_size(texts) > 0 ? text_join(texts, "; ")
                                                  : text_format("nothing that the runs recorded");
    json_decref(texts);
    return text;
}

static struct step_texts texts_of(const json_t *step)
{
    const double ratio = entry_number(step, "ratio");
    return (struct step_texts){
        {[CHANGE] = text_format("%.2f times %s, from %s to %s", ratio > 1 ? ratio : 1 / ratio,
                                entry_text(step, "direction"),
                                format_seconds(entry_number(step, "seconds_before")).text,
                                format_seconds(entry_number(step, "seconds_after")).text),
         [BEFORE] = run_text(entry_get(step, "last_before")),
         [AFTER] = run_text(entry_get(step, "first_after")),
         [DIFFERENCES] = differences_text(entry_get(step, "differences"))}};
}

static void texts_release(const struct step_texts *texts)
{
    for (int i = 0; i < TEXT_COUNT; i++)
        free(texts->of[i]);
}

static size_t count_stepped(const json_t *history)
{
    size_t stepped = 0;
    for (size_t i = 0; i < json_array_size(entry_get(history, "cases")); i++)
        stepped +=
            json_array_size(entry_get(json_array_get(entry_get(history, "cases"), i), "steps")) > 0;
    return stepped;
}

static void print_conclusion(FILE *out, const json_t *history)
{
    fprintf(
        out, "Runs: %zu. Cases: %zu. Cases that stepped: %zu. Cases that are still slower: %lld.\n",
        json_array_size(entry_get(history, "runs")), json_array_size(entry_get(history, "cases")),
        count_stepped(history), (long long)entry_integer(history, "still_slower"));
}

void history_print_table(FILE *out, const json_t *history)
{
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (entry_get(history, "cases"), index, item) {
        const json_t *const steps = entry_get(item, "steps");
        for (size_t i = 0; i < json_array_size(steps); i++) {
            const bool is_slower = entry_is(json_array_get(steps, i), "direction", "slower");
            const struct step_texts texts = texts_of(json_array_get(steps, i));
            if (i == 0)
                fprintf(out, "%s%s\n", entry_text(item, "label"),
                        json_is_true(entry_get(item, "still_slower")) ? ": STILL SLOWER" : "");
            fprintf(out, "  %s\n    %-11s %s\n    %-11s %s\n    %-11s %s\n%s", texts.of[CHANGE],
                    is_slower ? "last good" : "last slow", texts.of[BEFORE],
                    is_slower ? "first bad" : "first fast", texts.of[AFTER], "changed",
                    texts.of[DIFFERENCES], i + 1 == json_array_size(steps) ? "\n" : "");
            texts_release(&texts);
        }
    }
    print_conclusion(out, history);
}

void history_print_markdown(FILE *out, const json_t *history)
{
    fputs("### headroom: history\n\n", out);
    print_conclusion(out, history);
    if (count_stepped(history) > 0)
        fputs("\n| case | step | last run before | first run after | what changed | still slower "
              "|\n| --- | --- | --- | --- | --- | --- |\n",
              out);
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (entry_get(history, "cases"), index, item) {
        for (size_t i = 0; i < json_array_size(entry_get(item, "steps")); i++) {
            const struct step_texts texts = texts_of(json_array_get(entry_get(item, "steps"), i));
            text_print_markdown_cell(out, entry_text(item, "label"));
            for (int text = 0; text < TEXT_COUNT; text++)
                text_print_markdown_cell(out, texts.of[text]);
            fputs(json_is_true(entry_get(item, "still_slower")) ? "| **yes** |\n" : "| no |\n",
                  out);
            texts_release(&texts);
        }
    }
}

/* The time that the case's curve is divided by: its first level. */
static double first_level(const json_t *item)
{
    const json_t *const step = json_array_get(entry_get(item, "steps"), 0);
    if (step != NULL)
        return entry_number(step, "seconds_before");
    json_t *const measured = json_array();
    for (size_t i = 0; i < json_array_size(entry_get(item, "seconds")); i++) {
        if (json_is_number(json_array_get(entry_get(item, "seconds"), i)))
            json_array_append(measured, json_array_get(entry_get(item, "seconds"), i));
    }
    const double median = spread_of_array(measured).median;
    json_decref(measured);
    return median;
}

static void add_case(struct chart *chart, const json_t *item, int series, bool names_steps)
{
    const double level = first_level(item);
    size_t index = 0;
    const json_t *it = NULL;
    struct curve *curve = chart_add(chart, entry_text(item, "label"), STROKE_DATA, series);
    json_array_foreach (entry_get(item, "seconds"), index, it) {
        if (json_is_number(it))
            curve_add(curve, point_at((double)index + 1, json_number_value(it) / level));
    }
    json_array_foreach (entry_get(item, "steps"), index, it) {
        const double x = entry_number(it, "first_after.number") - 0.5;
        curve = chart_add(chart, names_steps && index == 0 ? "step" : "", STROKE_GUIDE, 0);
        curve_add(curve, point_at(x, entry_number(it, "seconds_before") / level));
        curve_add(curve, point_at(x, entry_number(it, "seconds_after") / level));
    }
}

bool history_draw(const struct plot_context *plot, const json_t *history, struct error *error)
{
    const json_t *const cases = entry_get(history, "cases");
    const bool shows_all = count_stepped(history) == 0;
    bool good = true;
    for (size_t next = 0, page = 0; good && next < json_array_size(cases) && page < MAX_PAGES;
         page++) {
        struct chart chart = {.x = {.label = "run, oldest first", .scale = SCALE_STEPS},
                              .y = {.label = "time over the first level"}};
        for (int series = 0; series < MAX_SERIES / 2 && next < json_array_size(cases); next++) {
            const json_t *const item = json_array_get(cases, next);
            if (!shows_all && json_array_size(entry_get(item, "steps")) == 0)
                continue;
            add_case(&chart, item, series, series == 0);
            series++;
        }
        char *const name = page_name("history", (int)page);
        good = chart_draw(
            &chart, plot,
            (struct figure_texts){.name = name,
                                  .heading = shows_all ? "History: no case stepped"
                                                       : "History of the cases that stepped"},
            error);
        free(name);
    }
    return good;
}
