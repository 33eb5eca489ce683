#include "harness/output/derived.h"

#include "common/json_file.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/history.h"
#include "harness/analysis/node_differences.h"
#include "harness/analysis/tolerance.h"
#include "harness/analysis/verdict.h"
#include "harness/output/csv.h"
#include "harness/output/figures/figures.h"
#include "harness/output/report/report.h"

/* summary.json; docs/format.md describes its fields. */
struct summary_file {
    int format;
    bool completed;
    struct judgement judgement;
    struct diagnosis diagnosis;
    struct node_differences node_differences;
    struct tolerances tolerances;
    struct entries cases;
};

static const struct codec_field SUMMARY_FIELDS[] = {
    {FIELD(struct summary_file, format)},
    {FIELD(struct summary_file, completed)},
    {FIELD_NAMED("verdict", struct summary_file, judgement.verdict, &VERDICT_CODEC)},
    {FIELD_NAMED("verdict_reasons", struct summary_file, judgement.reasons, &TEXTS_CODEC)},
    {FIELD_AS(struct summary_file, diagnosis, &DIAGNOSIS_CODEC)},
    {FIELD_AS(struct summary_file, node_differences, &NODE_DIFFERENCES_CODEC)},
    {FIELD_AS(struct summary_file, tolerances, &TOLERANCES_CODEC), .if_zero = ZERO_IS_ABSENT},
    {FIELD_AS(struct summary_file, cases, &ENTRIES_CODEC)},
    {0}};
static const struct codec SUMMARY_CODEC = STRUCT_CODEC(struct summary_file, SUMMARY_FIELDS);

static const struct summary_file *file_of(struct arena *arena, const struct summary *summary)
{
    return NEW(arena, struct summary_file, .format = RUN_FORMAT,
               .completed = summary->run.completed, .judgement = verdict_of(arena, summary),
               .diagnosis = diagnosis_of(arena, summary->entries),
               .node_differences = node_differences_of(arena, summary->run.node_kinds),
               .tolerances = tolerances_of(arena, summary->entries), .cases = summary->entries);
}

void derived_print_summary(FILE *out, const struct summary *summary)
{
    struct arena arena = {0};
    json_file_print(out, &SUMMARY_CODEC, file_of(&arena, summary));
    arena_release(&arena);
}

bool derived_write_tables(const struct summary *summary, const char *folder, struct error *error)
{
    struct arena arena = {0};
    const bool written =
        json_file_write(folder, "summary.json", &SUMMARY_CODEC, file_of(&arena, summary), error);
    arena_release(&arena);
    struct draft csv;
    if (!written || !draft_open(&csv, folder, "summary.csv", error))
        return false;
    csv_print(csv.out, summary->entries);
    return draft_commit(&csv, error);
}

bool derived_write_plot(const struct plot_context *plot, struct error *error)
{
    struct drawn_figures drawn = {0};
    struct plot_context figures = *plot;
    figures.folder = arena_format(plot->arena, "%s/figures", plot->folder);
    figures.drawn = plot->drawn != NULL ? plot->drawn : &drawn;
    const bool good =
        figures_draw(&figures, error) &&
        json_file_write(figures.folder, "index.json", &FIGURE_INDEX_CODEC,
                        &(struct figure_index){plot->style->name, *figures.drawn}, error);
    struct error later_error; /* only the first error is reported */
    return report_write(&figures, plot->folder, good ? error : &later_error) && good;
}

bool derived_write_figures(struct plot_context plot, struct summary *summary, struct error *error)
{
    struct arena arena = {0};
    plot.arena = plot.arena != NULL ? plot.arena : &arena;
    plot.runs = (struct summaries){.items = summary, .count = 1};
    plot.history = &(struct history){0};
    plot.entries = summary->entries;
    plot.style = STYLES;
    const bool good = derived_write_plot(&plot, error);
    arena_release(&arena);
    return good;
}
