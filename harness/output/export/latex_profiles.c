/* The table of the POP efficiencies, for the cases that have an MPI profile. */
#include "harness/output/export/export.h"

#include "harness/output/profile_text.h"
#include "harness/output/wording.h"

static const char *percent_cell(struct arena *arena, double share)
{
    return arena_text(arena, format_bare_percent(100 * share, 1).text);
}

static struct latex_row row_of(const struct export *export, int run, const struct entry *entry)
{
    struct arena *const arena = export->arena;
    const struct profile *const profile = entry->profile;
    struct latex_row row = {
        .name = wording_of_entry(arena, export->catalog, entry),
        .cells = {arena_format(arena, "%lld", (long long)profile->compute_seconds.count),
                  percent_cell(arena, profile->load_balance),
                  percent_cell(arena, profile->communication_efficiency),
                  percent_cell(arena, profile->parallel_efficiency)}};
    const bool is_forecast = profile_is_forecast(profile);
    row.cells[4] =
        is_forecast ? percent_cell(arena, profile->serialisation_efficiency) : LATEX_NO_FIGURE;
    row.cells[5] =
        is_forecast ? percent_cell(arena, profile->transfer_efficiency) : LATEX_NO_FIGURE;
    if (export->run_count > 1 && entry->run == NULL)
        row.name = arena_format(arena, "%s: %s", export->labels.items[run], row.name);
    if (profile->is_marked)
        APPEND(arena, &row.notes, "of the part that MPI_Pcontrol marks");
    if (entry->unstable)
        APPEND(arena, &row.notes, "unstable: the launches differ by more than a quarter");
    return row;
}

void latex_print_profiles(const struct export *export)
{
    struct latex_grid grid = {.label = "mpi-profile",
                              .columns = {{"ranks", ""},
                                          {"balance", "%"},
                                          {"comm.", "%"},
                                          {"parallel", "%"},
                                          {"serial.", "%"},
                                          {"transfer", "%"}},
                              .column_count = 4};
    struct entries profiled = {0};
    for (int run = 0; run < export->run_count; run++) {
        FOR_EACH_POINTER (const struct entry, entry, export->summary[run].entries) {
            if (!entry_has_profile(entry))
                continue;
            APPEND(export->arena, &grid.rows, row_of(export, run, entry));
            APPEND(export->arena, &profiled, entry);
            grid.column_count = profile_is_forecast(entry->profile) ? 6 : grid.column_count;
        }
    }
    grid.caption =
        arena_format(export->arena, "The POP efficiencies of one launch of each case. %s",
                     profile_efficiency_legend(export->arena, profiled));
    latex_print_grid(&grid);
}
