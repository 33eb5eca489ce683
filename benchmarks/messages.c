#include "benchmarks/messages.h"

#include "common/quantity.h"
#include "harness/records/entry.h"

#include <math.h>
#include <sys/statvfs.h>

/* Of a rank's share of the cache. That is still twice when only half of the ranks are busy. */
#define POOL_FACTOR 4

const char *const DATA_STATES[] = {
    [DATA_REUSED] = "reused", [DATA_FRESH] = "fresh", [DATA_COLD] = "cold", NULL};

enum data_state data_state_of(const struct params *params)
{
    return (enum data_state)param_choice(params, "data", DATA_STATES);
}

int64_t cold_pool_bytes(const struct context *context)
{
    if (data_state_of(context->params) != DATA_COLD)
        return 0;
    return round_up((int64_t)(POOL_FACTOR * context->cache_on_node / context->members_on_node) + 1,
                    MEBI);
}

/* MPI libraries put the windows of one node into /dev/shm without reserving the space, so a window
 * that does not fit ends in SIGBUS. The library's own segments there are still growing too. */
bool windows_fit(const struct context *context, double window_bytes, int windows,
                 struct error *error)
{
    struct statvfs shm;
    if (context->members_on_node == 1 || statvfs("/dev/shm", &shm) != 0 || shm.f_blocks == 0)
        return true;
    const double needed =
        (window_bytes + fmin(window_bytes, 8 * MEBI)) * context->members_on_node * windows;
    const double available = (double)shm.f_bavail * (double)shm.f_frsize;
    return needed <= available ||
           FAIL(error,
                "its windows need %s in /dev/shm, which has %s free (in Docker, raise --shm-size)",
                format_bytes(needed).text, format_bytes(available).text);
}

struct osu_line osu_line_of_size(struct arena *arena, const struct entry *entry, const char *title)
{
    struct osu_line line = {.title = title};
    if (param_is_set(&entry->spec.params, "bytes"))
        settings_set(arena, &line.columns, "Size", param_value(&entry->spec.params, "bytes"));
    return line;
}

struct osu_line osu_line_of_link(struct arena *arena, const struct entry *entry)
{
    const bool is_latency = param_is(&entry->spec.params, "pattern", "pingpong");
    struct osu_line line = osu_line_of_size(
        arena, entry, is_latency ? "OSU MPI Latency Test" : "OSU MPI Bandwidth Test");
    settings_set(arena, &line.columns, is_latency ? "Latency (us)" : "Bandwidth (MB/s)",
                 real_value(is_latency ? 1e6 * entry->seconds.median : 1e-6 * entry->rate.value));
    return line;
}
