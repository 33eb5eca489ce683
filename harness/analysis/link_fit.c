#include "harness/analysis/link_fit.h"

#include "common/memory.h"
#include "harness/analysis/statistics.h"
#include "harness/cases/backend.h"
#include "harness/records/summary.h"

#include <math.h>
#include <stdlib.h>

static bool is_pingpong(const json_t *entry)
{
    const json_t *const params = entry_get(entry, "params");
    return entry_is_ok(entry) && entry_is(params, "pattern", "pingpong") &&
           entry_is_set(params, "bytes") && entry_is_set(params, "transport");
}

static bool is_same_path(const json_t *entry, const json_t *other)
{
    json_t *const params = json_copy(entry_get(entry, "params"));
    json_object_set(params, "bytes", entry_get(other, "params.bytes"));
    const bool same = json_equal(params, entry_get(other, "params"));
    json_decref(params);
    return same;
}

/* The slope is that of the sizes within a factor of 16 of the largest, where the link sets it. */
static bool fit(const json_t *entries, double *seconds_per_byte, double *min_seconds,
                struct error *error)
{
    const json_t *largest = NULL;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (is_pingpong(entry) && largest != NULL && !is_same_path(entry, largest))
            return FAIL(error, "its ping-pongs differ in more than their size");
        if (is_pingpong(entry) &&
            entry_number(entry, "params.bytes") > entry_number(largest, "params.bytes"))
            largest = entry;
    }
    double *const sizes = allocate(2 * (int64_t)json_array_size(entries) + 1, sizeof *sizes);
    double *const times = sizes + json_array_size(entries);
    int64_t count = 0;
    *min_seconds = INFINITY;
    json_array_foreach (entries, index, entry) {
        if (!is_pingpong(entry))
            continue;
        sizes[count] = entry_number(entry, "params.bytes");
        times[count] = entry_number(entry, "seconds.median");
        *min_seconds = sizes[count] <= 64 ? fmin(*min_seconds, times[count]) : *min_seconds;
        count += 16 * sizes[count] >= entry_number(largest, "params.bytes");
    }
    *seconds_per_byte = fit_line(sizes, times, count).slope;
    free(sizes);
    return (*seconds_per_byte > 0 && isfinite(*min_seconds)) ||
           FAIL(error, "it needs ping-pongs of up to 64 bytes and of two large sizes, as from "
                       "`headroom run intercube transport=mpi bytes=8,64K..1M`");
}

static double first_value(const struct sweep *sweep, const char *key, double otherwise)
{
    const json_t *const value = json_array_get(json_object_get(sweep->values, key), 0);
    return value != NULL ? json_number_value(value) : otherwise;
}

static bool is_calculated(const struct sweep *sweep)
{
    const json_t *const backends = json_object_get(sweep->values, "on");
    bool calculated = json_array_size(backends) > 0;
    for (size_t i = 0; i < json_array_size(backends); i++)
        calculated &= backend_calculates(json_string_value(json_array_get(backends, i)));
    return calculated;
}

/* Ids stay readable with four digits, which is more than a fit has. */
static double rounded(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.4g", value);
    return strtod(text, NULL);
}

bool fit_link(const char *folder, struct sweeps *sweeps, struct error *error)
{
    struct summary summary;
    double seconds_per_byte = 0;
    double min_seconds = 0;
    if (!summary_load(&summary, folder, error))
        return false;
    const bool fitted = fit(summary.cases, &seconds_per_byte, &min_seconds, error);
    summary_release(&summary);
    if (!fitted)
        return FAIL(error, "cannot fit a link to %s: %s", folder, error->text);
    bool used = false;
    for (const struct sweep *sweep = sweeps->items; sweep < sweeps->items + sweeps->count;
         sweep++) {
        if (!is_calculated(sweep))
            continue;
        /* The slope is that of the payload, and the model frames it again. Two links are assumed.
         */
        const double framing = 1 + first_value(sweep, "packet_header", DEFAULT_PACKET_HEADER) /
                                       first_value(sweep, "packet_payload", DEFAULT_PACKET_PAYLOAD);
        json_object_set_new(sweep->values, "link_rate",
                            json_pack("[f]", rounded(8 * framing / seconds_per_byte) / 8));
        json_object_set_new(sweep->values, "link_latency",
                            json_pack("[f]", rounded(min_seconds / 2)));
        used = true;
    }
    return used || FAIL(error, "--fit needs a line with on=model or on=simgrid, and no other");
}
