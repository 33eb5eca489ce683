#include "benchmarks/osu_columns.h"

#include "common/entry.h"

static json_t *size_column(const json_t *entry)
{
    return json_pack("{s:O*}", "Size",
                     entry_is_set(entry, "params.bytes") ? entry_get(entry, "params.bytes") : NULL);
}

json_t *osu_columns_of_link(const json_t *entry)
{
    json_t *const columns = size_column(entry);
    if (entry_is(entry, "params.pattern", "pingpong"))
        json_object_set_new(columns, "Latency (us)",
                            json_real(1e6 * entry_number(entry, "seconds.median")));
    else
        json_object_set_new(columns, "Bandwidth (MB/s)",
                            json_real(1e-6 * entry_number(entry, "rate.value")));
    return columns;
}

json_t *osu_columns_as_recorded(const json_t *entry)
{
    json_t *const columns = size_column(entry);
    json_object_update(columns, entry_get(entry, "details.osu"));
    return columns;
}
