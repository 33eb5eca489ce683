#include "benchmarks/mpi/osu.h"

#include "benchmarks/osu_columns.h"
#include "common/entry.h"

#include <ctype.h>
#include <string.h>

json_t *osu_figures(const struct mpi_call *call, double mean_seconds, double seconds,
                    double streams)
{
    const struct mpi_operation *const operation = call->operation;
    const double messages = streams / seconds;
    const double megabytes = 1e-6 * messages * call->bytes;
    if (operation->sources != FROM_PARTNER)
        return json_pack("{s:f}", "Avg Latency(us)", 1e6 * mean_seconds);
    if (!operation->windowed)
        return json_pack("{s:f}", "Latency (us)", 1e6 * seconds);
    if (operation->receivers == TO_ALL || operation->family == FAMILY_ONE_SIDED)
        return json_pack("{s:f}", "Bandwidth (MB/s)",
                         (operation->receivers == TO_ALL ? 2 : 1) * megabytes);
    return json_pack("{s:f, s:f}", "MB/s", megabytes, "Messages/s", messages);
}

static json_t *title_of(const json_t *entry)
{
    static const char *const TITLES[][2] = {
        {"pingpong", "OSU MPI Latency Test"},
        {"rate", "OSU MPI Multiple Bandwidth / Message Rate Test"},
        {"bidirectional", "OSU MPI Bi-Directional Bandwidth Test"},
        {"put", "OSU MPI_Put Latency Test"},
        {"get", "OSU MPI_Get latency Test"},
        {"put_bandwidth", "OSU MPI_Put Bandwidth Test"},
        {"get_bandwidth", "OSU MPI_Get Bandwidth Test"},
        {"accumulate", "OSU MPI_Accumulate latency Test"},
        {"get_accumulate", "OSU MPI_Get_accumulate latency Test"},
        {"fetch_and_op", "OSU MPI_Fetch_and_op latency Test"},
        {"compare_and_swap", "OSU MPI_Compare_and_swap latency Test"},
        {"init", "OSU MPI Init Test"},
        {"neighbor_allgather", "OSU MPI Neighborhood Allgather Latency Test"},
        {"neighbor_alltoall", "OSU MPI Neighborhood Alltoall Latency Test"},
        {"bcast", "OSU MPI Broadcast Latency Test"},
        {"alltoall", "OSU MPI All-to-All Personalized Exchange Latency Test"},
        {"alltoallv", "OSU MPI All-to-Allv Personalized Exchange Latency Test"},
        {"alltoallw", "OSU MPI All-to-Allw Personalized Exchange Latency Test"},
    };
    const char *const name = entry_text(entry, "params.op");
    for (size_t i = 0; i < COUNT_OF(TITLES); i++) {
        if (strcmp(name, TITLES[i][0]) == 0)
            return json_string(TITLES[i][1]);
    }
    return json_sprintf("OSU MPI %c%s Latency Test", toupper((unsigned char)*name),
                        name + (*name != '\0'));
}

json_t *osu_columns_of_operation(const json_t *entry)
{
    json_t *const columns = osu_size_column(entry);
    json_object_update(columns, entry_get(entry, "details.osu"));
    json_object_set_new(columns, OSU_TITLE, title_of(entry));
    return columns;
}
