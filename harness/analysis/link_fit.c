#include "harness/analysis/link_fit.h"

#include "harness/records/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LATENCY_BYTES 64 /* the time of a message up to this size counts as latency */

struct ping_pong {
    double bytes, seconds;
};
struct ping_pongs LIST(struct ping_pong);

/* A text that is equal for two cases that differ only in their size. */
static const char *keys_but_size(struct arena *arena, const struct benchmark *benchmark,
                                 const struct params *params)
{
    struct params rest = params_copy(arena, params);
    for (const struct parameter *key = benchmark->keys; key->name != NULL; key++) {
        if (key->role == ROLE_SIZE)
            param_set(&rest, key->name, NO_VALUE);
    }
    return codec_to_text(arena, &PARAMS_CODEC, &rest);
}

static bool find_ping_pongs(struct arena *arena, const struct catalog *catalog,
                            struct entries entries, struct ping_pongs *found, struct error *error)
{
    const char *previous = NULL;
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        const struct benchmark *const benchmark = catalog_benchmark(catalog, entry->spec.benchmark);
        const struct params *const params = &entry->spec.params;
        if (!entry_is_ok(entry) || benchmark == NULL ||
            benchmark->presentation.times_one_message == NULL ||
            !benchmark->presentation.times_one_message(params) ||
            benchmark_size(benchmark, params) == 0)
            continue;
        const char *const keys = keys_but_size(arena, benchmark, params);
        if (previous != NULL && strcmp(keys, previous) != 0)
            return FAIL(error, "its ping-pongs differ in more than their size");
        previous = keys;
        APPEND(arena, found,
               (struct ping_pong){benchmark_size(benchmark, params), entry->seconds.median});
    }
    return true;
}

/* The slope is fitted to the sizes within a factor of 16 of the largest, where the link's rate
 * decides the time. */
static bool fit(struct arena *arena, struct ping_pongs all, double *seconds_per_byte,
                double *min_seconds, struct error *error)
{
    double max_bytes = 0;
    FOR_EACH (const struct ping_pong, one, all)
        max_bytes = fmax(max_bytes, one->bytes);
    struct numbers sizes = {0};
    struct numbers times = {0};
    *min_seconds = INFINITY;
    FOR_EACH (const struct ping_pong, one, all) {
        if (one->bytes <= MAX_LATENCY_BYTES)
            *min_seconds = fmin(*min_seconds, one->seconds);
        if (16 * one->bytes >= max_bytes) {
            APPEND(arena, &sizes, one->bytes);
            APPEND(arena, &times, one->seconds);
        }
    }
    *seconds_per_byte = fit_line(sizes.items, times.items, sizes.count).slope;
    return (*seconds_per_byte > 0 && isfinite(*min_seconds)) ||
           FAIL(error, "it needs ping-pongs of up to 64 bytes and of two large sizes, such as "
                       "bytes=8,64K..1M");
}

static double first_value(const struct sweep *sweep, const char *key, double otherwise)
{
    const struct values values = sweep_values(sweep, key);
    return values.count > 0 ? values.items[0].number : otherwise;
}

static void set_value(struct arena *arena, struct sweep *sweep, const char *key, double number)
{
    struct swept_key given = {.key = &common_key_named(key)->key};
    APPEND(arena, &given.values, real_value(number));
    sweep_set(arena, sweep, given);
}

static bool is_calculated(const struct sweep *sweep)
{
    const struct values backends = sweep_values(sweep, "on");
    bool calculated = backends.count > 0;
    FOR_EACH (const struct value, on, backends)
        calculated &= strcmp(on->text, BACKEND_NAMES[BACKEND_SIMGRID]) == 0 ||
                      strcmp(on->text, BACKEND_NAMES[BACKEND_MODEL]) == 0;
    return calculated;
}

/* Four digits keep the ids readable, and a fit is less accurate than that. */
static double rounded(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.4g", value);
    return strtod(text, NULL);
}

bool fit_link(struct arena *arena, const struct catalog *catalog, const char *folder,
              struct sweeps *sweeps, struct error *error)
{
    struct summary summary;
    if (!summary_load(&summary, folder, error))
        return false;
    summaries_adopt(catalog, &summary, 1);
    struct ping_pongs ping_pongs = {0};
    double seconds_per_byte = 0;
    double min_seconds = 0;
    const bool fitted =
        find_ping_pongs(&summary.arena, catalog, summary.entries, &ping_pongs, error) &&
        fit(&summary.arena, ping_pongs, &seconds_per_byte, &min_seconds, error);
    summary_release(&summary);
    if (!fitted)
        return FAIL(error, "cannot fit a link to %s: %s", folder, error->text);
    bool used = false;
    FOR_EACH (struct sweep, sweep, *sweeps) {
        if (!is_calculated(sweep))
            continue;
        /* The fitted slope counts payload only, and the model adds packet headers to it. The
         * measured path is taken to cross two links. */
        const double framing = 1 + first_value(sweep, "packet_header", DEFAULT_PACKET_HEADER) /
                                       first_value(sweep, "packet_payload", DEFAULT_PACKET_PAYLOAD);
        set_value(arena, sweep, "link_rate", rounded(8 * framing / seconds_per_byte) / 8);
        set_value(arena, sweep, "link_latency", rounded(min_seconds / 2));
        used = true;
    }
    return used || FAIL(error, "--fit needs a line with on=model or on=simgrid, and no other");
}
