#include "harness/cli/view_options.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "harness/api/options.h"
#include "harness/cli/run_labels.h"

#include <stdlib.h>

typedef bool parser(const char *text, double *value, struct error *error);

/* A size, a count, or a link's rate or latency. */
static bool parse_x(const char *text, double *value, struct error *error)
{
    int64_t size = 0;
    if (!parse_size(text, &size, error))
        return parse_rate(text, value, error) || parse_seconds(text, value, &(struct error){0});
    *value = (double)size;
    return true;
}

static bool parse_end(parser *parse, const char *text, double *value, struct error *error)
{
    *value = 0;
    return strcmp(text, "0") == 0 || parse(text, value, error);
}

static bool parse_range(const char *text, parser *parse, struct axis_choice *axis,
                        struct error *error)
{
    char *const min = text_format("%s", text);
    char *max = min;
    strsep(&max, ":");
    const bool good = (max != NULL || FAIL(error, "give it as MIN:MAX")) &&
                      parse_end(parse, min, &axis->min, error) &&
                      parse_end(parse, max, &axis->max, error) &&
                      (axis->min < axis->max || FAIL(error, "MIN must be below MAX")) &&
                      (axis->min > 0 || axis->spacing != SPACING_LOGARITHMIC ||
                       FAIL(error, "a logarithmic axis cannot start at 0"));
    free(min);
    return good;
}

static bool parse_axis(char name, const char *scale, const char *range, parser *parse,
                       struct axis_choice *axis, struct error *error)
{
    static const char *const SCALES[] = {"linear", "log", NULL};
    int choice = 0;
    if (!option_choice(name == 'x' ? "xscale" : "yscale", scale, SCALES, &choice, error))
        return false;
    axis->spacing = scale == NULL ? SPACING_AUTOMATIC
                    : choice == 0 ? SPACING_LINEAR
                                  : SPACING_LOGARITHMIC;
    return range == NULL || parse_range(range, parse, axis, error) ||
           FAIL(error, "--%crange: %s", name, error->text);
}

/* A range of rates may name its unit, which must then be that of every case. */
static bool check_unit(const char *range, struct entries entries, struct error *error)
{
    const char *const unit = rate_unit_of(strchr(range, ':') + 1);
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (unit != NULL && entry_is_ok(entry) && strcmp(entry->rate.unit, unit) != 0)
            return FAIL(
                error,
                "--yrange is in %s, and the rate of %s in %s: select the cases that it is for",
                unit, entry->spec.label, entry->rate.unit);
    }
    return true;
}

bool view_options_parse(const char *const options[VIEW_OPTION_COUNT], struct plot_context *plot,
                        struct error *error)
{
    struct view *const view = &plot->view;
    view->title = options[VIEW_TITLE];
    const struct texts renames = option_lines(plot->arena, options[VIEW_RENAME]);
    for (int64_t i = 0; i < renames.count; i++) {
        if (texts_find(renames, renames.items[i]) == i)
            APPEND(plot->arena, &view->renames, (struct rename){.text = renames.items[i]});
    }
    parser *const parse_y =
        view->y == Y_SECONDS                                                      ? parse_seconds
        : view->y == Y_PERCENT || view->y == Y_METRIC || view_shows_scaling(view) ? parse_number
                                                                                  : parse_rate;
    return parse_axis('x', options[VIEW_XSCALE], options[VIEW_XRANGE], parse_x, &view->x_axis,
                      error) &&
           parse_axis('y', options[VIEW_YSCALE], options[VIEW_YRANGE], parse_y, &view->y_axis,
                      error) &&
           (parse_y != parse_rate || options[VIEW_YRANGE] == NULL ||
            check_unit(options[VIEW_YRANGE], plot->entries, error));
}

bool view_options_all_used(const struct view *view, struct error *error)
{
    FOR_EACH (const struct rename, it, view->renames) {
        if (!it->is_used)
            return FAIL(error,
                        "--rename '%.200s' names no curve or bar: give OLD=NEW, with OLD as the "
                        "legend has it",
                        it->text);
    }
    return true;
}
