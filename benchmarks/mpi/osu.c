#include "benchmarks/mpi/keys.h"

#include "benchmarks/findings.h"
#include "benchmarks/messages.h"
#include "harness/records/entry.h"

#include <ctype.h>
#include <string.h>

json_t *mpi_osu_figures(const struct mpi_call *call, double mean_seconds, double seconds,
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

static const char *title_of(struct arena *arena, const char *name)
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
    for (size_t i = 0; i < COUNT_OF(TITLES); i++) {
        if (strcmp(name, TITLES[i][0]) == 0)
            return TITLES[i][1];
    }
    return arena_format(arena, "OSU MPI %c%s Latency Test", toupper((unsigned char)*name),
                        name + (*name != '\0'));
}

struct osu_line mpi_osu_line(struct arena *arena, const struct entry *entry)
{
    const char *const op = text_or_empty(param_text(&entry->spec.params, "op"));
    struct osu_line line = osu_line_of_size(arena, entry, title_of(arena, op));
    struct settings figures = {0};
    if (detail_read(arena, entry, "osu", &SETTINGS_CODEC, &figures)) {
        FOR_EACH (const struct setting, figure, figures)
            settings_set(arena, &line.columns, figure->name, figure->value);
    }
    return line;
}
