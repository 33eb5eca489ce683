/* A benchmark's rate under its peak, or its time over the least, against its size or any key. */
#include "harness/output/figures/figures.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/cases/keys.h"
#include "harness/output/figures/bars.h"
#include "harness/output/figures/curves.h"
#include "harness/records/summary.h"

#include <stdlib.h>
#include <string.h>

enum ordinate { RATE, SECONDS, PERCENT };

/* The pages that share a name. */
struct album {
    const struct exhibit *exhibit;
    struct plotted plotted;
    enum ordinate ordinate;
    const char *ending;
    int left_out; /* failed or skipped */
    int pages;
};

static struct point point_of(const struct album *album, const json_t *entry, bool peak)
{
    static const char *const PATHS[][3] = {
        [RATE] = {"rate.value", "rate.low", "rate.high"},
        [SECONDS] = {"seconds.median", "seconds.low", "seconds.high"},
        [PERCENT] = {"percent_of_peak", "percent_spread.low", "percent_spread.high"}};
    const char *const *const paths = PATHS[album->ordinate];
    const double share = entry_number(entry, "rate.value") / entry_number(entry, "peak.value");
    const double y = entry_number(entry, paths[0]);
    if (peak)
        return curves_point(&album->plotted, entry,
                            album->ordinate == RATE ? y / share : y * share);
    struct point point = curves_point(&album->plotted, entry, y);
    point.low = entry_number(entry, paths[1]);
    point.high = entry_number(entry, paths[2]);
    return point;
}

static void add_curve(struct chart *chart, const struct album *album, const char *title, int series,
                      const json_t *entries)
{
    for (int peak = 0; peak < (album->ordinate == PERCENT ? 1 : 2); peak++) {
        struct curve *const curve =
            chart_add(chart, peak ? "" : title, peak ? STROKE_PEAK : STROKE_DATA, series);
        curve->basis = basis_named(entry_text(json_array_get(entries, 0), "basis"));
        for (size_t i = 0; i < json_array_size(entries); i++)
            curve_add(curve, point_of(album, json_array_get(entries, i), peak));
    }
}

static char *note_of(const struct album *album, const char *subject, int64_t curves_left)
{
    static const char *const PEAKS[] = {[RATE] = "Dotted, or a plus: the peak of each. ",
                                        [SECONDS] = "Dotted, or a plus: the least for each. ",
                                        [PERCENT] = ""};
    char left_out[64] = "";
    char more[64] = "";
    if (album->left_out > 0)
        snprintf(left_out, sizeof left_out, "Not shown: %d failed or skipped. ", album->left_out);
    if (album->pages == MAX_PAGES - 1 && curves_left > 0)
        snprintf(more, sizeof more, "Not drawn: more curves; select them with key=value.");
    return text_format("%s%s%s%s%s", subject, *subject != '\0' ? ". " : "", PEAKS[album->ordinate],
                       left_out, more);
}

/* Draws the next curves from *place on, and moves it. */
static bool draw_page(struct album *album, const char *subject, json_t *curves, void **place,
                      bool more_follow, struct error *error)
{
    static const char *const CAPTIONS[] = {"rate under the peak", "time over the least",
                                           "percent of peak"};
    const struct benchmark *const benchmark = album->plotted.benchmark;
    const char *const unit = entry_text(json_array_get(album->plotted.entries, 0), "rate.unit");
    const struct axis axes[] = {[RATE] = {"", unit, SCALE_AUTOMATIC},
                                [SECONDS] = {"time", "s", SCALE_AUTOMATIC},
                                [PERCENT] = {"percent of peak", NULL, SCALE_AUTOMATIC}};
    struct chart chart = {curves_x_axis(&album->plotted), .y = axes[album->ordinate]};
    for (int series = 0; series < MAX_SERIES && *place != NULL; series++) {
        const char *const title = json_object_iter_key(*place);
        const json_t *const entries = json_object_iter_value(*place);
        char *const named = text_format(*title == '\0' ? "%s" : "%s (%s)", benchmark->name, title);
        const bool is_bare = *title == '\0' || entry_is(json_array_get(entries, 0), "basis", title);
        add_curve(&chart, album, is_bare ? named : title, series, entries);
        free(named);
        *place = json_object_iter_next(curves, *place);
    }
    char *const note = note_of(album, subject, *place != NULL || more_follow);
    char *const stem = text_format("%s%s", benchmark->name, album->ending);
    char *const name = page_name(stem, album->pages++);
    char *const caption = text_format("%s: %s", benchmark->name, CAPTIONS[album->ordinate]);
    chart.note = note;
    const bool good = chart_draw(&chart, album->exhibit->gallery, name, caption, error);
    free(caption);
    free(name);
    free(stem);
    free(note);
    return good;
}

/* Where no curve would have two points, the ranks may give it some. */
static void choose_x(struct plotted *plotted)
{
    const struct plotted by_ranks = {plotted->benchmark, plotted->entries, "ranks"};
    json_t *const by_size = curves_group(plotted, NULL, false);
    json_t *const scaling = curves_group(&by_ranks, NULL, false);
    const size_t count = json_array_size(plotted->entries);
    bool has_size = false;
    for (size_t i = 0; i < count; i++)
        has_size |=
            plotted->benchmark->size(entry_get(json_array_get(plotted->entries, i), "params")) > 0;
    if (!has_size || (json_object_size(by_size) == count && json_object_size(scaling) < count))
        *plotted = by_ranks;
    json_decref(by_size);
    json_decref(scaling);
}

static bool draw_entries(struct album *album, const json_t *entries, struct error *error)
{
    const struct view *const view = &album->exhibit->view;
    album->plotted.entries = entries;
    album->plotted.x = view->x;
    if (view->x == NULL)
        choose_x(&album->plotted);
    json_t *const subjects = view->series != NULL
                                 ? curves_group(&album->plotted, view->series, true)
                                 : json_pack("{s:O}", "", entries);
    bool good = true;
    size_t left = json_object_size(subjects);
    const char *subject = NULL;
    json_t *of_subject = NULL;
    json_object_foreach (subjects, subject, of_subject) {
        album->plotted.entries = of_subject;
        json_t *const curves = curves_group(&album->plotted, view->series, false);
        left--;
        for (void *place = json_object_iter(curves); good && place && album->pages < MAX_PAGES;)
            good = draw_page(album, subject, curves, &place, left > 0, error);
        json_decref(curves);
    }
    json_decref(subjects);
    return good;
}

/* Cases on a named network have figures of their own. Here they add only whole curves, apart from
 * the rest, whose scale they would crush. */
static json_t *sort_by_scale(const struct album *album, const json_t *entries)
{
    json_t *const groups = json_object();
    json_t *const networked = json_array();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (album->exhibit->view.x == NULL && entry_get(entry, "details.network") != NULL)
            json_array_append(networked, (json_t *)entry);
        else
            file_under(groups, entry_text(entry, "rate.unit"), entry);
    }
    const struct plotted plotted = {album->plotted.benchmark, networked, NULL};
    json_t *const curves = curves_group(&plotted, NULL, false);
    const char *title = NULL;
    const json_t *curve = NULL;
    json_object_foreach (curves, title, curve) {
        if (!curves_has_extent(&plotted, curve))
            continue;
        for (size_t i = 0; i < json_array_size(curve); i++)
            file_under(groups, "networked", json_array_get(curve, i));
    }
    json_decref(curves);
    json_decref(networked);
    return groups;
}

bool figure_throughput(const struct exhibit *exhibit, const struct benchmark *benchmark,
                       struct error *error)
{
    const struct view *const view = &exhibit->view;
    if (view->x != NULL && strcmp(view->x, "run") != 0 &&
        benchmark_parameter_named(benchmark, view->x) == NULL)
        return true;
    struct album album = {exhibit,
                          {.benchmark = benchmark},
                          view->y == NULL || strcmp(view->y, "rate") == 0 ? RATE
                          : strcmp(view->y, "seconds") == 0               ? SECONDS
                                                                          : PERCENT,
                          .ending =
                              view->x != NULL && strcmp(view->x, "run") == 0 ? "-history" : ""};
    json_t *const entries = entries_with(exhibit->entries, benchmark, "rate", &album.left_out);
    json_t *const groups = sort_by_scale(&album, entries);
    json_t *const latencies = json_array();
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (view->y == NULL && *album.ending == '\0' && benchmark->shows_latency != NULL &&
            benchmark->shows_latency(entry_get(entry, "params")))
            json_array_append(latencies, entry);
    }
    bool good = true;
    const char *group = NULL;
    json_object_foreach (groups, group, entry)
        good = good && draw_entries(&album, entry, error);
    album = (struct album){exhibit, album.plotted, SECONDS, "-latency", album.left_out, 0};
    good = good && (json_array_size(latencies) == 0 || draw_entries(&album, latencies, error));
    json_decref(latencies);
    json_decref(groups);
    json_decref(entries);
    return good;
}

bool figure_history(const struct exhibit *exhibit, const struct benchmark *benchmark,
                    struct error *error)
{
    bool has_three_runs = false;
    for (size_t i = 0; i < json_array_size(exhibit->entries); i++)
        has_three_runs |= entry_number(json_array_get(exhibit->entries, i), "run_number") >= 2;
    struct exhibit over_time = *exhibit;
    over_time.view.x = "run";
    return !has_three_runs || figure_throughput(&over_time, benchmark, error);
}
