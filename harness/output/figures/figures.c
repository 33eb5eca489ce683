#include "harness/output/figures/figures.h"

static bool draw_benchmark(const struct plot_context *plot, const struct benchmark *benchmark,
                           struct error *error)
{
    figure_of_one *const draw_own = benchmark->presentation.draw_figures;
    return figure_link_sweeps(plot, benchmark, error) && figure_history(plot, benchmark, error) &&
           figure_scaling(plot, benchmark, error) && figure_levels(plot, benchmark, error) &&
           figure_profiles(plot, benchmark, error) &&
           (draw_own == NULL || draw_own(plot, benchmark, error)) &&
           figure_networks(plot, benchmark, error);
}

/* A history, which has the runs along its x axis, gets only each benchmark's main figure. */
bool figures_draw(const struct plot_context *plot, struct error *error)
{
    const bool is_history = view_has_x(&plot->view, "run");
    bool good = folder_make_unlinked(plot->folder, error) &&
                (is_history || (figure_overview(plot, error) && figure_time_split(plot, error) &&
                                figure_roofline(plot, error)));
    for (const struct benchmark *const *each = plot->catalog->benchmarks; good && *each; each++)
        good = figure_throughput(plot, *each, error) &&
               (is_history || draw_benchmark(plot, *each, error));
    return good && (is_history || figure_counters(plot, error));
}
