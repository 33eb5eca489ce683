/* Two figures of an MPI profile, for a user's largest cases on their most ranks: a bar for each
 * rank, and a map of who sends to whom. */
#include "harness/output/figures/figures.h"

#include "common/numbers.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/output/profile_text.h"
#include "harness/output/wording.h"

#include <math.h>

#define MIN_BAR_WIDTH 0.4 /* of the font size */

/* The step between two labelled ranks on an axis of this length. It is a power of two, as the sizes
 * of nodes mostly are. */
static int64_t rank_step(const struct style *style, int64_t ranks, double length)
{
    const double label = (0.65 * ceil(log10((double)ranks + 1)) + 1.5) * style->font_size;
    int64_t step = 1;
    while (step < ranks && (double)step * length / (double)ranks < label)
        step *= 2;
    return step;
}

/* Writes one bar: the mean of the ranks from `first` to before `end`. */
static void write_bar(FILE *out, const struct profile *profile, int64_t first, int64_t end,
                      double scale)
{
    double computing = 0;
    double waiting = 0;
    double busiest = 0;
    for (int64_t rank = first; rank < end; rank++) {
        const double seconds = fmin(profile->compute_seconds.items[rank], profile->seconds);
        computing += seconds / (double)(end - first);
        waiting += profile_waiting_seconds(profile, rank) / (double)(end - first);
        busiest = fmax(busiest, seconds);
    }
    const double gap = profile->compute_seconds.count <= 32 ? 0.1 : 0;
    fprintf(out, "%g %g 0 %.6g %.6g %.6g %.6g\n", (double)first - 0.5 + gap,
            (double)end - 0.5 - gap, computing / scale,
            fmin(computing + waiting, profile->seconds) / scale, profile->seconds / scale,
            busiest / scale);
}

static bool draw_ranks(const struct plot_context *plot, const struct entry *entry, int page,
                       struct error *error)
{
    struct arena *const arena = plot->arena;
    const struct style *const style = plot->style;
    const struct profile *const profile = entry->profile;
    const int64_t ranks = profile->compute_seconds.count;
    const double left = 4.8 * style->font_size;
    const double frame = style->width - left - style->font_size;
    const int64_t group = divide_up(ranks, (int64_t)(frame / (MIN_BAR_WIDTH * style->font_size)));
    const struct figure_texts texts = {
        .name = page_name(arena, arena_format(arena, "%s-ranks", entry->spec.benchmark), page),
        .heading = arena_format(arena, "The time of each rank: %s",
                                wording_of_entry(arena, plot->catalog, entry)),
        .note = arena_format(
            arena, "Computing is all time outside MPI, and rank %lld has the most.%s",
            (long long)profile_busiest_rank(profile),
            group > 1 ? arena_format(arena, " A bar is the mean of %lld ranks.", (long long)group)
                      : "")};
    struct figure figure;
    if (!figure_begin(&figure, plot, texts, error))
        return false;
    struct short_text unit;
    const double scale = typeset_scale(profile->seconds, "s", &unit);
    fputs(
        "# left right, where computing, waiting and other MPI meet, the busiest rank's computing\n",
        figure.data.out);
    for (int64_t first = 0; first < ranks; first += group)
        write_bar(figure.data.out, profile, first, smaller(first + group, ranks), scale);
    const char *const names[MAX_PARTS] = {"computing", "waiting",
                                          profile_is_forecast(profile) ? "links" : "other MPI",
                                          group > 1 ? "computing of a bar's busiest rank" : NULL};
    const double legend = bars_write_legend(&figure, names) * line_height(style);
    const double bottom = legend + 3 * line_height(style);
    figure_set(&figure, "x_label", "rank");
    figure_set(&figure, "y_label", arena_format(arena, "time (%s)", unit.text));
    fprintf(figure.script.out,
            "left = %.1f\nbottom = %.1f\nlegend = %.1f\nset xrange [-0.5:%lld - 0.5]\n"
            "set xtics 0, %lld\nset yrange [0:%.6g]\nset ytics %g\n",
            left, bottom, legend, (long long)ranks, (long long)rank_step(style, ranks, frame),
            1.02 * profile->seconds / scale, round_step(profile->seconds / scale / 7));
    const double height = fmin(style->aspect * frame, 20 * style->font_size) + bottom;
    return figure_draw(&figure, PLOT_RANKS, fmin(figure_room(&figure), height), error);
}

static double most_bytes(const struct profile *profile)
{
    double most = 0;
    FOR_EACH (const struct numbers, row, profile->traffic.bytes) {
        FOR_EACH (const double, bytes, *row)
            most = fmax(most, *bytes);
    }
    return most;
}

/* A rank has its own place within the cell of its group. */
static void write_map_axes(const struct figure *figure, const struct profile *profile, double side)
{
    const double group = fmax(1, profile->traffic.ranks_per_group);
    const long long ranks = profile->compute_seconds.count;
    const int64_t step = rank_step(figure->plot->style, ranks, side);
    for (long long rank = 0; rank < ranks; rank += step) {
        const double place = ((double)rank + 0.5) / group - 0.5;
        fprintf(figure->script.out,
                "set label \"%lld\" at first %g, graph 0 center offset 0, -0.7\n"
                "set label \"%lld\" at graph 0, first %g right offset -0.5, 0\n",
                rank, place, rank, place);
    }
}

static bool draw_traffic(const struct plot_context *plot, const struct entry *entry, int page,
                         struct error *error)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    struct arena *const arena = plot->arena;
    const struct style *const style = plot->style;
    const struct traffic_map *const map = &entry->profile->traffic;
    const struct figure_texts texts = {
        .name = page_name(arena, arena_format(arena, "%s-traffic", entry->spec.benchmark), page),
        .heading = arena_format(arena, "Who sends to whom: %s",
                                wording_of_entry(arena, plot->catalog, entry)),
        .note =
            arena_format(arena, "The map leaves out collectives. A white cell has no traffic.%s",
                         map->ranks_per_group > 1
                             ? arena_format(arena, " Each row and column is the sum of %d ranks.",
                                            map->ranks_per_group)
                             : "")};
    struct figure figure;
    if (!figure_begin(&figure, plot, texts, error))
        return false;
    const double most = most_bytes(entry->profile);
    const int power = (int)smaller((int64_t)(log2(fmax(1, most)) / 10), COUNT_OF(UNITS) - 1);
    const double scale = exp2(10 * power);
    fprintf(figure.data.out, "# receiver's cell, sender's cell, %s\n", UNITS[power]);
    FOR_EACH (const struct numbers, row, map->bytes) {
        FOR_EACH (const double, bytes, *row) {
            if (*bytes > 0)
                fprintf(figure.data.out, "%lld %lld %.6g\n", (long long)(bytes - row->items),
                        (long long)(row - map->bytes.items), *bytes / scale);
        }
    }
    const int64_t ranks = entry->profile->compute_seconds.count;
    const double margin = (2.6 + 0.65 * ceil(log10((double)ranks))) * style->font_size;
    const double key = 7.5 * style->font_size;
    const double bottom = 2.8 * line_height(style);
    const double side = fmin(fmin(style->width - margin - key, figure_room(&figure) - bottom),
                             (map->bytes.count > 16 ? 40 : 24) * style->font_size);
    write_map_axes(&figure, entry->profile, side);
    figure_set(&figure, "amount_label", arena_format(arena, "sent (%s)", UNITS[power]));
    fprintf(figure.script.out,
            "cells = %lld\nleft = %.1f\nbottom = %.1f\nside = %.1f\nmargin = %.1f\n"
            "max_amount = %.6g\namount_step = %g\n",
            (long long)map->bytes.count, margin + (style->width - margin - side - key) / 2, bottom,
            side, margin, most / scale, round_step(most / scale / 7));
    return figure_draw(&figure, PLOT_GRID, side + bottom, error);
}

static bool has_several_ranks(const struct entry *entry)
{
    return entry_has_profile(entry) && entry->profile->compute_seconds.count > 1;
}

/* Of cases that differ only in their network, the one that takes longest. */
static struct entries one_for_all_networks(struct arena *arena, struct entries entries)
{
    const struct texts keys = TEXTS("network", "failed", "link_rate", "link_latency");
    struct entry_groups works = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const char *name = entry->spec.id;
        FOR_EACH_POINTER (const char, key, keys)
            name = case_text_without(arena, &entry->spec, name, key);
        entry_groups_add(arena, &works, entry_after_run(arena, entry, name), entry);
    }
    struct entries chosen = {0};
    FOR_EACH (const struct entry_group, work, works) {
        const struct entry *longest = work->entries.items[0];
        FOR_EACH_POINTER (const struct entry, entry, work->entries)
            longest = entry->seconds.median > longest->seconds.median ? entry : longest;
        APPEND(arena, &chosen, longest);
    }
    return chosen;
}

bool figure_profiles(const struct plot_context *plot, const struct benchmark *benchmark,
                     struct error *error)
{
    const struct entries profiled = entries_where(
        plot->arena, entries_measured(plot->arena, plot->entries, benchmark), has_several_ranks);
    int64_t most_ranks = 0;
    FOR_EACH_POINTER (const struct entry, entry, profiled)
        most_ranks = larger(most_ranks, entry->profile->compute_seconds.count);
    struct plot_context widest = *plot;
    widest.entries = (struct entries){0};
    FOR_EACH_POINTER (const struct entry, entry, profiled) {
        if (entry->profile->compute_seconds.count == most_ranks)
            APPEND(plot->arena, &widest.entries, entry);
    }
    const struct entries largest =
        profiled.count > 0
            ? one_for_all_networks(plot->arena, curves_largest_of_each(&widest, has_several_ranks))
            : profiled;
    bool good = true;
    for (int page = 0, maps = 0; good && page < smaller(largest.count, MAX_PAGES); page++) {
        const struct entry *const entry = largest.items[page];
        good = draw_ranks(plot, entry, page, error) &&
               (most_bytes(entry->profile) == 0 || draw_traffic(plot, entry, maps++, error));
    }
    return good;
}
