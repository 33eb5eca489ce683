/* From the formulas of declared work to the numbers of one case. */
#include "harness/user/source.h"

#include "common/expression.h"
#include "common/numbers.h"

#include <math.h>
#include <string.h>

#define MAX_WORK 1e30 /* far past any machine, and safe to multiply and divide */
#define ROUNDING 1e-6 /* between two formulas of the same quantity */
/* For each thread. It fits any first-level cache, and a smaller probe would only be slower. */
#define MIN_WORKING_BYTES (16.0 * KIBI)
#define UNIT_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-/ "
#define PRECISIONS "write double or single, or arithmetic that gives a number's bytes, 8 or 4"

static bool evaluate_precision(const char *text, struct settings variables, double *bytes,
                               struct error *error)
{
    *bytes = strcasecmp(text, "double") == 0   ? DOUBLE_PRECISION
             : strcasecmp(text, "single") == 0 ? SINGLE_PRECISION
                                               : 0;
    return *bytes > 0 || expression_evaluate(text, variables, bytes, error) ||
           FAIL(error, PRECISIONS);
}

enum scaling source_scaling(const struct source *source)
{
    const char *const text = source->work.of[WORK_SCALING];
    for (enum scaling kind = SCALING_STRONG; text != NULL && SCALING_NAMES[kind] != NULL; kind++) {
        if (strcasecmp(text, SCALING_NAMES[kind]) == 0)
            return kind;
    }
    return SCALING_UNSAID;
}

bool source_set_work(struct source *source, enum work_field field, const char *text,
                     const char *origin, struct error *error)
{
    source->work.of[field] = arena_text(source->arena, text);
    named_text_set(source->arena, &source->origins, WORK_FIELD_NAMES[field],
                   arena_text(source->arena, origin));
    if (field == WORK_PRECISION)
        return evaluate_precision(text, source_defaults(source), &(double){0}, error);
    if (field == WORK_SCALING)
        return source_scaling(source) != SCALING_UNSAID || FAIL(error, "write strong or weak");
    if (field != WORK_UNIT)
        return expression_evaluate(text, source_defaults(source), &(double){0}, error);
    return (strlen(text) <= 24 && text[strspn(text, UNIT_LETTERS)] == '\0') ||
           FAIL(error, "a unit is up to 24 letters, such as unknowns");
}

static void set_unit(struct declared_work *work, const char *of_amount)
{
    const size_t length = strlen(of_amount);
    const bool is_rate = length > 2 && strcmp(of_amount + length - 2, "/s") == 0;
    char *const unit = work->unit;
    snprintf(unit, sizeof work->unit, "%.*s/s", (int)(is_rate ? length - 2 : length), of_amount);
    if (strcasecmp(unit, "bytes/s") == 0 || strcasecmp(unit, "byte/s") == 0)
        snprintf(unit, sizeof work->unit, "B/s");
    if (strcasecmp(unit, "flops/s") == 0 || strcasecmp(unit, "flop/s") == 0)
        snprintf(unit, sizeof work->unit, "flop/s");
}

/* Puts the field and its place before the error's text. */
static bool blame(const struct source *source, enum work_field field, struct error *error)
{
    const char *const origin = named_text(source->origins, WORK_FIELD_NAMES[field]);
    return FAIL(error, "%s: %s = %.100s: %s", origin != NULL ? origin : "", WORK_FIELD_NAMES[field],
                source->work.of[field], error->text);
}

static bool evaluate(const struct source *source, enum work_field field, struct settings variables,
                     double *value, struct error *error)
{
    const char *const text = source->work.of[field];
    if (text == NULL)
        return true;
    if (field == WORK_PRECISION)
        return evaluate_precision(text, variables, value, error) &&
               (*value == SINGLE_PRECISION || *value == DOUBLE_PRECISION ||
                FAIL(error, "it comes to %g: " PRECISIONS, *value)) &&
               (source->work.of[WORK_FLOPS] != NULL || FAIL(error, "it needs flops too"));
    const double min = field == WORK_AMOUNT ? 1 / MAX_WORK : 0;
    return expression_evaluate(text, variables, value, error) &&
           ((*value >= min && *value <= MAX_WORK) ||
            FAIL(error, "it comes to %g, which is no amount of work", *value));
}

static bool add_up_mix(const struct source *source, struct declared_work *work, struct error *error)
{
    const char *const *const of = source->work.of;
    if (of[WORK_BYTES_READ] == NULL && of[WORK_BYTES_WRITTEN] == NULL &&
        of[WORK_BYTES_UPDATED] == NULL)
        return true;
    const double given = work->bytes;
    work->bytes = work->bytes_read + work->bytes_written + 2 * work->bytes_updated;
    if (of[WORK_BYTES] == NULL || fabs(given - work->bytes) <= ROUNDING * work->bytes)
        return true;
    error_set(error,
              "it comes to %.9g, but bytes_read + bytes_written + 2 * bytes_updated comes to %.9g: "
              "mend the mix, or leave bytes out",
              given, work->bytes);
    return blame(source, WORK_BYTES, error);
}

bool source_work(const struct params *params, struct declared_work *work, struct error *error)
{
    *work = (struct declared_work){0};
    double *const values[WORK_UNIT] = {[WORK_AMOUNT] = &work->amount,
                                       [WORK_BYTES] = &work->bytes,
                                       [WORK_BYTES_READ] = &work->bytes_read,
                                       [WORK_BYTES_WRITTEN] = &work->bytes_written,
                                       [WORK_BYTES_UPDATED] = &work->bytes_updated,
                                       [WORK_FLOPS] = &work->flops,
                                       [WORK_PRECISION] = &work->precision,
                                       [WORK_MEMORY] = &work->memory,
                                       [WORK_MESSAGES] = &work->messages,
                                       [WORK_MESSAGE_BYTES] = &work->message_bytes};
    struct arena scratch = {0};
    const struct settings variables = source_variables(&scratch, params);
    bool good = true;
    for (enum work_field field = 0; good && field < WORK_UNIT; field++)
        good = evaluate(params->source, field, variables, values[field], error) ||
               blame(params->source, field, error);
    arena_release(&scratch);
    good = good && add_up_mix(params->source, work, error);
    const char *const unit = params->source->work.of[WORK_UNIT];
    if (work->amount > 0) {
        set_unit(work, unit != NULL ? unit : "items");
    } else {
        work->amount = work->bytes > 0 ? work->bytes : work->flops > 0 ? work->flops : 1;
        set_unit(work, work->bytes > 0 ? "B" : work->flops > 0 ? "flop" : "runs");
    }
    return good;
}

double declared_touched_bytes(const struct declared_work *work)
{
    return work->bytes - work->bytes_updated;
}

double declared_working_bytes(const struct params *params, const struct declared_work *work,
                              double used_bytes)
{
    const double least = MIN_WORKING_BYTES * (double)(params->ranks * params->threads);
    return fmin(declared_touched_bytes(work), fmax(used_bytes, least));
}
