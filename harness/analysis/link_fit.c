#include "harness/analysis/link_fit.h"

#include "common/memory.h"
#include "harness/analysis/statistics.h"
#include "harness/cases/backend.h"
#include "harness/cases/keys.h"
#include "harness/records/summary.h"

#include <math.h>
#include <stdlib.h>

#define MAX_LATENCY_BYTES 64 /* the time of a message up to this size counts as latency */

/* The bytes of the one message that a measured entry times, or 0 for any other entry. */
static double message_bytes(const struct catalog *catalog, const json_t *entry)
{
    const struct benchmark *const benchmark =
        catalog_benchmark(catalog, entry_text(entry, "benchmark"));
    if (!entry_is_ok(entry) || benchmark == NULL || benchmark->times_one_message == NULL)
        return 0;
    json_t *const params = benchmark_params(benchmark, entry_get(entry, "params"));
    const double bytes = benchmark->times_one_message(params) ? benchmark->size(params) : 0;
    json_decref(params);
    return bytes;
}

static bool differ_only_in_size(const struct catalog *catalog, const json_t *entry,
                                const json_t *other)
{
    const struct benchmark *const benchmark =
        catalog_benchmark(catalog, entry_text(entry, "benchmark"));
    json_t *const params = json_copy(entry_get(entry, "params"));
    for (const struct parameter *key = benchmark->parameters; key->name != NULL; key++) {
        if (key->role == ROLE_SIZE)
            json_object_set(params, key->name,
                            json_object_get(entry_get(other, "params"), key->name));
    }
    const bool same = json_equal(params, entry_get(other, "params"));
    json_decref(params);
    return same;
}

/* The slope is fitted to the sizes within a factor of 16 of the largest, where the link's rate
 * decides the time. */
static bool fit(const struct catalog *catalog, const json_t *entries, double *seconds_per_byte,
                double *min_seconds, struct error *error)
{
    const json_t *previous = NULL;
    double max_bytes = 0;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (message_bytes(catalog, entry) == 0)
            continue;
        if (previous != NULL && !differ_only_in_size(catalog, entry, previous))
            return FAIL(error, "its ping-pongs differ in more than their size");
        max_bytes = fmax(max_bytes, message_bytes(catalog, entry));
        previous = entry;
    }
    double *const sizes = allocate(2 * (int64_t)json_array_size(entries) + 1, sizeof *sizes);
    double *const times = sizes + json_array_size(entries);
    int64_t count = 0;
    *min_seconds = INFINITY;
    json_array_foreach (entries, index, entry) {
        sizes[count] = message_bytes(catalog, entry);
        if (sizes[count] == 0)
            continue;
        times[count] = entry_number(entry, "seconds.median");
        if (sizes[count] <= MAX_LATENCY_BYTES)
            *min_seconds = fmin(*min_seconds, times[count]);
        count += 16 * sizes[count] >= max_bytes;
    }
    *seconds_per_byte = fit_line(sizes, times, count).slope;
    free(sizes);
    return (*seconds_per_byte > 0 && isfinite(*min_seconds)) ||
           FAIL(error, "it needs ping-pongs of up to 64 bytes and of two large sizes, such as "
                       "bytes=8,64K..1M");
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

/* Four digits keep the ids readable, and a fit is less accurate than that. */
static double rounded(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.4g", value);
    return strtod(text, NULL);
}

bool fit_link(const struct catalog *catalog, const char *folder, struct sweeps *sweeps,
              struct error *error)
{
    struct summary summary;
    double seconds_per_byte = 0;
    double min_seconds = 0;
    if (!summary_load(&summary, folder, error))
        return false;
    const bool fitted = fit(catalog, summary.cases, &seconds_per_byte, &min_seconds, error);
    summary_release(&summary);
    if (!fitted)
        return FAIL(error, "cannot fit a link to %s: %s", folder, error->text);
    bool used = false;
    for (const struct sweep *sweep = sweeps->items; sweep < sweeps->items + sweeps->count;
         sweep++) {
        if (!is_calculated(sweep))
            continue;
        /* The fitted slope counts payload only, and the model adds packet headers to it. The
         * measured path is taken to cross two links. */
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
