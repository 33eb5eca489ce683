#include "benchmarks/osu_columns.h"

#include "common/entry.h"

json_t *osu_size_column(const json_t *entry)
{
    return json_pack("{s:O*}", "Size",
                     entry_is_set(entry, "params.bytes") ? entry_get(entry, "params.bytes") : NULL);
}

json_t *osu_columns_of_link(const json_t *entry)
{
    json_t *const columns = osu_size_column(entry);
    const bool is_latency = entry_is(entry, "params.pattern", "pingpong");
    json_object_set_new(
        columns, OSU_TITLE,
        json_string(is_latency ? "OSU MPI Latency Test" : "OSU MPI Bandwidth Test"));
    if (is_latency)
        json_object_set_new(columns, "Latency (us)",
                            json_real(1e6 * entry_number(entry, "seconds.median")));
    else
        json_object_set_new(columns, "Bandwidth (MB/s)",
                            json_real(1e-6 * entry_number(entry, "rate.value")));
    return columns;
}
