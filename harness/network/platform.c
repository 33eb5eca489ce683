#include "harness/network/platform.h"

#include "common/build.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORKER "headroom-simgrid"
#define FINEST_SECONDS 1e-10
#define SHARE_OF_TRANSFER 0.005
#define LINK_WEIGHT 1e4 /* as a multiple of its latency */
#define PACKET_SIZE_STEP 1.03
#define MANY_PACKETS 32

static int hop_count(const struct network *network, int from, int to)
{
    int hops = 0;
    for (int at = from; at != to; hops++)
        at = link_end(network, network_next(network, at, to));
    return hops;
}

static void write_route(FILE *out, const struct network *network, int from, int to, int length)
{
    fprintf(out, "<route src=\"node%d\" dst=\"node%d\" symmetrical=\"NO\">", from, to);
    for (int at = from; at != to; length--) {
        const int link = network_next(network, at, to);
        fprintf(out, "<link_ctn id=\"%d\"/>", link);
        at = link_end(network, link);
    }
    while (length-- > 0)
        fprintf(out, "<link_ctn id=\"p%d\"/>", from);
    fputs("</route>\n", out);
}

/* SimGrid gives a flow less of a link the longer its route is, as TCP would on the Internet. So all
 * routes are padded to one length, with links that neither delay nor limit a flow. */
static void write_routes(FILE *out, const struct network *network, const int *ranks, double rate)
{
    int length = 0;
    for (int from = 0; from < network->nodes; from++) {
        if (ranks[from] == 0)
            continue;
        fprintf(
            out,
            "<link id=\"p%d\" bandwidth=\"%.3fBps\" latency=\"0s\" sharing_policy=\"FATPIPE\"/>\n",
            from, rate);
        for (int to = 0; to < network->nodes; to++)
            length = (int)larger(length, ranks[to] > 0 ? hop_count(network, from, to) : 0);
    }
    for (int from = 0; from < network->nodes; from++) {
        for (int to = 0; to < network->nodes && ranks[from] > 0; to++) {
            if (to != from && ranks[to] > 0)
                write_route(out, network, from, to, length);
        }
    }
}

/* SimGrid divides the links among the flows again at every event, and takes events that lie closer
 * than this as one. A large simulation sets it by the time of a transfer, as the model prices it.
 */
static double precision_seconds(const struct mapped_network *mapped,
                                const struct schedule *schedule, const struct params *params)
{
    if (schedule == NULL || mapped->members <= MAX_EXACT_SIMULATED_RANKS)
        return FINEST_SECONDS;
    struct plan_cost cost = {0};
    mapped_network_price(&cost, mapped, schedule, params,
                         &(struct cost_model){.link_seconds = params->link_latency});
    return fmax(FINEST_SECONDS,
                SHARE_OF_TRANSFER * cost.seconds / (double)larger(cost.transfers, 1));
}

/* SimGrid moves flows and not packets, so only this share of a link's rate is left for messages. */
static double payload_share(const struct params *params)
{
    return (double)params->packet_payload /
           (double)(params->packet_payload + params->packet_header);
}

/* A message's last packet has a whole header too. For each range of sizes, this is what that leaves
 * of the rate of a long message. */
static void write_size_factors(FILE *out, const struct params *params)
{
    const double payload = (double)params->packet_payload;
    fputs("<prop id=\"smpi/bw-factor\" value=\"", out);
    int64_t above = 0;
    while (above < MANY_PACKETS * smaller(params->packet_payload, MEBI)) {
        const int64_t last = larger(above + 1, (int64_t)(PACKET_SIZE_STEP * (double)above));
        const double bytes = (double)(above + 1 + last) / 2;
        const double framed = bytes + ceil(bytes / payload) * (double)params->packet_header;
        fprintf(out, "%lld:%.6g;", (long long)above, bytes / framed / payload_share(params));
        above = last;
    }
    fprintf(out, "%lld:1\"/>\n", (long long)above);
}

/* A host computes as fast as this one, with a core for each of its ranks. A flow's weight is its
 * latency plus a term for each link, which is made so large that only the padded length counts. */
static void write_zone(FILE *out, const struct mapped_network *mapped, const struct params *params,
                       double precision)
{
    const struct network *const network = &mapped->network;
    const double share = payload_share(params);
    int *const ranks = allocate(network->nodes, sizeof *ranks);
    for (int rank = 0; rank < mapped->members; rank++)
        ranks[mapped->node_of_rank[rank]]++;
    fprintf(
        out,
        "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
        "<platform version=\"4.1\">\n<config><prop id=\"surf/precision\" value=\"%.3g\"/>\n"
        "<prop id=\"network/weight-S\" value=\"%.6g\"/>\n",
        precision, LINK_WEIGHT * params->link_latency * share * params->link_rate);
    write_size_factors(out, params);
    fputs("</config>\n<zone id=\"all\" routing=\"Full\">\n", out);
    for (int node = 0; node < network->nodes; node++) {
        if (ranks[node] > 0)
            fprintf(out, "<host id=\"node%d\" speed=\"1Gf\" core=\"%d\"/>\n", node, ranks[node]);
    }
    for (int link = 0; link < 2 * network->cable_count; link++)
        fprintf(out, "<link id=\"%d\" bandwidth=\"%.3fBps\" latency=\"%.12fs\"/>\n", link,
                share * network->cables[link / 2].rate, params->link_latency);
    write_routes(out, network, ranks, share * params->link_rate);
    fputs("</zone>\n</platform>\n", out);
    free(ranks);
}

static bool write_files(const struct mapped_network *mapped, const struct schedule *schedule,
                        const struct params *params, int processes, const char *folder,
                        struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, folder, "platform.xml", error))
        return false;
    write_zone(draft.out, mapped, params, precision_seconds(mapped, schedule, params));
    if (!draft_commit(&draft, error) || !draft_open(&draft, folder, "hosts", error))
        return false;
    for (int rank = 0; rank < processes; rank++)
        fprintf(draft.out, "node%d\n", mapped->node_of_rank[rank % mapped->members]);
    return draft_commit(&draft, error);
}

bool platform_is_built(struct error *error)
{
    struct arena scratch = {0};
    const bool is_built = build_companion(&scratch, WORKER) != NULL;
    arena_release(&scratch);
    return is_built ||
           FAIL(error, "this build has no SimGrid: install libsimgrid-dev, and build again");
}

static bool link_worker(const char *folder, struct error *error)
{
    struct arena scratch = {0};
    const char *const link = arena_format(&scratch, "%s/worker", folder);
    const bool linked =
        platform_is_built(error) && (symlink(build_companion(&scratch, WORKER), link) == 0 ||
                                     FAIL_ERRNO(error, "cannot make the link %s", link));
    arena_release(&scratch);
    return linked;
}

bool platform_write(const struct benchmark *benchmark, const struct params *params, int processes,
                    const char *folder, struct error *error)
{
    struct mapped_network mapped = {0};
    bool good = link_worker(folder, error) && mapped_network_open(&mapped, params, error);
    if (good)
        mapped_network_map_ranks(&mapped, benchmark, params);
    good = good && write_files(&mapped, benchmark->schedule, params, processes, folder, error);
    mapped_network_release(&mapped);
    return good;
}

/* Plain sharing of each link among its flows, without SimGrid's corrections for TCP on one cluster.
 * The worker has no writable globals, so the ranks can share one copy of it. */
struct texts platform_command(struct arena *arena, int processes, struct texts options)
{
    struct texts words = {0};
    texts_extend(arena, &words,
                 TEXTS("smpirun", "-np", arena_format(arena, "%d", processes), "-platform",
                       "platform.xml", "-hostfile", "hosts", "--cfg=network/model:SMPI",
                       "--cfg=network/crosstraffic:0", "--cfg=network/TCP-gamma:0",
                       "--cfg=smpi/lat-factor:0:1", "--cfg=network/loopback-bw:1e12",
                       "--cfg=smpi/host-speed:1Gf", "--cfg=smpi/privatization:0",
                       "--cfg=smpi/display-timing:0", "--cfg=smpi/wtime:0",
                       "--log=root.threshold:warning"));
    texts_extend(arena, &words, options);
    texts_extend(arena, &words, TEXTS("./worker", "."));
    return words;
}
