#include "harness/network/platform.h"

#include "common/build.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FINEST_SECONDS 1e-10
#define SHARE_OF_TRANSFER 0.005

static void write_route(FILE *out, const struct network *network, int from, int to)
{
    fprintf(out, "<route src=\"node%d\" dst=\"node%d\" symmetrical=\"NO\">", from, to);
    for (int at = from; at != to;) {
        const int link = network_next(network, at, to);
        fprintf(out, "<link_ctn id=\"%d\"/>", link);
        at = link_end(network, link);
    }
    fputs("</route>\n", out);
}

/* SimGrid divides the links among the flows again at every event, and takes events that lie closer
 * than this as one. A large simulation sets it by the time of a transfer, as the model prices it.
 */
static double precision_seconds(const struct mapped_network *mapped,
                                const struct schedule *schedule, const struct params *params)
{
    if (mapped->members <= MAX_EXACT_SIMULATED_RANKS)
        return FINEST_SECONDS;
    struct plan_cost cost = {0};
    mapped_network_price(&cost, mapped, schedule, params,
                         &(struct cost_model){.link_seconds = params->link_latency});
    return fmax(FINEST_SECONDS,
                SHARE_OF_TRANSFER * cost.seconds / (double)larger(cost.transfers, 1));
}

/* SimGrid moves flows, not packets, so framing comes off the links' rates. A host computes as fast
 * as this one, with a core for each of its ranks. */
static void write_zone(FILE *out, const struct mapped_network *mapped, const struct params *params,
                       double precision)
{
    const struct network *const network = &mapped->network;
    const double payload = (double)params->packet_payload;
    const double share = payload / (payload + (double)params->packet_header);
    int *const ranks = allocate(network->nodes, sizeof *ranks);
    for (int rank = 0; rank < mapped->members; rank++)
        ranks[mapped->node_of_rank[rank]]++;
    fprintf(
        out,
        "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
        "<platform version=\"4.1\">\n<config><prop id=\"surf/precision\" "
        "value=\"%.3g\"/></config>\n"
        "<zone id=\"all\" routing=\"Full\">\n",
        precision);
    for (int node = 0; node < network->nodes; node++) {
        if (ranks[node] > 0)
            fprintf(out, "<host id=\"node%d\" speed=\"1Gf\" core=\"%d\"/>\n", node, ranks[node]);
    }
    for (int link = 0; link < 2 * network->cable_count; link++)
        fprintf(out, "<link id=\"%d\" bandwidth=\"%.3fBps\" latency=\"%.12fs\"/>\n", link,
                share * network->cables[link / 2].rate, params->link_latency);
    for (int from = 0; from < network->nodes; from++) {
        for (int to = 0; to < network->nodes && ranks[from] > 0; to++) {
            if (to != from && ranks[to] > 0)
                write_route(out, network, from, to);
        }
    }
    fputs("</zone>\n</platform>\n", out);
    free(ranks);
}

static bool write_files(const struct mapped_network *mapped, const struct schedule *schedule,
                        const struct params *params, const char *folder, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, folder, "platform.xml", error))
        return false;
    write_zone(draft.out, mapped, params, precision_seconds(mapped, schedule, params));
    if (!draft_commit(&draft, error) || !draft_open(&draft, folder, "hosts", error))
        return false;
    for (int rank = 0; rank < mapped->members; rank++)
        fprintf(draft.out, "node%d\n", mapped->node_of_rank[rank]);
    return draft_commit(&draft, error);
}

static bool link_worker(const char *folder, struct error *error)
{
    struct arena scratch = {0};
    const char *const path = build_companion(&scratch, "headroom-simgrid");
    const bool linked =
        path != NULL && symlink(path, arena_format(&scratch, "%s/worker", folder)) == 0;
    arena_release(&scratch);
    return linked ||
           FAIL(error, "this build has no SimGrid: install libsimgrid-dev, and build again");
}

bool platform_write(const struct benchmark *benchmark, const struct params *params,
                    const char *folder, struct error *error)
{
    struct mapped_network mapped = {0};
    bool good = link_worker(folder, error) && mapped_network_open(&mapped, params, error);
    if (good)
        mapped_network_map_ranks(&mapped, benchmark, params);
    good = good && write_files(&mapped, benchmark->schedule, params, folder, error);
    mapped_network_release(&mapped);
    return good;
}

/* Plain sharing of each link among its flows, without SimGrid's corrections for TCP on one cluster.
 * The worker has no writable globals, so the ranks can share one copy of it. Only the harness
 * gathers, and the default algorithm for that would start a flow for every pair of ranks. */
struct texts platform_command(struct arena *arena, int ranks)
{
    struct texts words = {0};
    texts_extend(arena, &words,
                 TEXTS("smpirun", "-np", arena_format(arena, "%d", ranks), "-platform",
                       "platform.xml", "-hostfile", "hosts", "--cfg=network/model:CM02",
                       "--cfg=network/crosstraffic:0", "--cfg=network/TCP-gamma:0",
                       "--cfg=network/weight-S:0", "--cfg=network/loopback-bw:1e12",
                       "--cfg=smpi/host-speed:1Gf", "--cfg=smpi/privatization:0",
                       "--cfg=smpi/display-timing:0", "--cfg=smpi/allgather:bruck",
                       "--cfg=smpi/wtime:0", "--log=root.threshold:warning", "./worker", "."));
    return words;
}
