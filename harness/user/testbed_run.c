#include "harness/user/testbed_run.h"

#include "common/quantity.h"
#include "harness/machine/resource_limits.h"
#include "harness/network/mapped_network.h"

#include <math.h>

/* Of the case's time. Both estimates are upper ones. */
#define MAX_ADDED_SHARE 0.15
#define MAX_HIDDEN_SHARE 0.2
#define ADVISED_SHARE 0.1
#define HEADER_BYTES DEFAULT_PACKET_HEADER
/* With smaller packets, MPI's own time is a latency, which a real node has too. */
#define BULK_PACKET_BYTES 500

struct busiest_link {
    double seconds, packet_bytes;
};

int testbed_run_cores(const struct machine *machine)
{
    return (int)fmin(machine_cores(machine), fmax(1, resource_limits_read("").cores));
}

/* The kernel passes several segments as one packet. An interface counts that once and with one
 * header, but the link is charged a header for each segment. */
static struct busiest_link add_loads(struct arena *arena, const struct network *network,
                                     const struct testbed_run *run, struct details *details)
{
    double *const wire = testbed_by_link(arena, network, run->sent.bytes);
    const double *const packets = testbed_by_link(arena, network, run->sent.packets);
    double *const bytes = arena_allocate(arena, 2 * (int64_t)network->cable_count, sizeof *bytes);
    struct busiest_link busiest = {0};
    for (int link = 0; link < 2 * network->cable_count; link++) {
        const double payload = fmax(0, wire[link] - HEADER_BYTES * packets[link]);
        const double charged =
            fmax(wire[link], payload + HEADER_BYTES * payload / DEFAULT_PACKET_PAYLOAD);
        const double seconds = charged / network->cables[link / 2].rate;
        if (seconds > busiest.seconds)
            busiest = (struct busiest_link){seconds, payload / packets[link]};
        bytes[link] = payload / run->operations;
        wire[link] /= run->operations;
    }
    details->link_loads = network_link_loads(arena, network, bytes, wire);
    return busiest;
}

/* With a core each, ranks work at the same time. Here a thread also waits for the work of those on
 * its core, and for MPI where that moves bytes more slowly than the link would. Neither can have
 * added more than the time by which the run outlasted both its busiest link and its busiest rank.
 */
static double added_seconds(const struct testbed_run *run, double threads, double seconds,
                            struct busiest_link link)
{
    double all = 0;
    struct rank_span most = {0};
    double busiest = 0;
    FOR_EACH (const struct rank_span, rank, run->ranks) {
        all += rank->compute_seconds + rank->mpi_seconds;
        busiest = fmax(busiest, (rank->compute_seconds + rank->mpi_seconds) / threads);
        most.compute_seconds = fmax(most.compute_seconds, rank->compute_seconds / threads);
        most.mpi_seconds = fmax(most.mpi_seconds, rank->mpi_seconds);
    }
    const double busy = threads * (double)run->ranks.count;
    const double sharing =
        busy > run->cores ? (all - busiest) * (ceil(busy / run->cores) - 1) / (busy - 1) : 0;
    const double copying =
        link.packet_bytes >= BULK_PACKET_BYTES ? fmax(0, most.mpi_seconds - link.seconds) : 0;
    return fmin(sharing + copying, seconds - fmax(link.seconds, most.compute_seconds));
}

static bool cores_suffice(const struct params *params, const struct testbed_run *run,
                          double seconds, double timed, struct busiest_link link,
                          struct error *error)
{
    const double added = added_seconds(run, (double)params->threads, seconds, link);
    if (added <= MAX_ADDED_SHARE * timed)
        return true;
    const double unbounded = added_seconds(run, (double)params->threads, INFINITY,
                                           (struct busiest_link){0, link.packet_bytes});
    const double wanted = params->link_rate * fmin(0.5, ADVISED_SHARE * link.seconds / unbounded);
    const double rate = testbed_round_rate(wanted);
    error_set(error,
              "this machine's cores cannot fill the testbed's links: the busiest sends for %s of "
              "the time, and the %d core%s may have added %s of it.",
              format_percent(100 * link.seconds / seconds, 0).text, run->cores,
              run->cores > 1 ? "s" : "", format_percent(fmin(100, 100 * added / timed), 0).text);
    return rate > wanted ? FAIL(error, "%s Use on=simgrid, or fewer ranks", error->text)
                         : FAIL(error, "%s Use on=simgrid, or link_rate=%s", error->text,
                                format_link_rate(rate).text);
}

/* What the mean rank may have sent in bursts, in one operation. A link rests while its sender waits
 * for an answer, so each turn and each round of a collective can begin with one. */
static double burst_bytes(const struct testbed_run *run, double burst)
{
    double of_collectives = 0;
    double of_others = 0;
    FOR_EACH (const struct profiled_function, function, run->profile->calls) {
        FOR_EACH (const struct call_size, size, function->sizes)
            *(function->kind == CALL_COLLECTIVE ? &of_collectives : &of_others) +=
                fmin(size->message_bytes + HEADER_BYTES * size->messages, burst * size->messages);
    }
    double turns = 0;
    FOR_EACH (const struct rank_span, rank, run->ranks)
        turns += rank->turns / run->operations;
    const struct profile *const profile = run->profile;
    const double off_node = profile->off_node_share > 0 ? profile->off_node_share : 1;
    return (of_collectives + fmin(off_node * of_others, turns * burst)) / (double)run->ranks.count;
}

static bool bursts_hide_little(const struct params *params, const struct testbed_run *run,
                               double timed, struct error *error)
{
    if (run->profile == NULL || run->profile->nodes < 2)
        return true;
    const double burst = testbed_tight_burst_bytes(params->link_rate);
    const double hidden = run->operations * burst_bytes(run, burst) / params->link_rate;
    return hidden <= MAX_HIDDEN_SHARE * (timed + hidden) ||
           FAIL(error,
                "the testbed's links let %s through at once after each pause, which for messages "
                "as small as these may hide %s of the time. Use on=simgrid, or a larger problem",
                format_bytes(burst).text, format_percent(100 * hidden / (timed + hidden), 0).text);
}

bool testbed_run_judge(struct arena *arena, const struct params *params,
                       const struct testbed_run *run, struct details *details, struct error *error)
{
    struct mapped_network mapped;
    mapped_network_open(&mapped, params, error); /* it was planned, so it opens */
    details->network = mapped_network_details(arena, &mapped, params, &(struct plan_cost){0});
    const struct busiest_link link = add_loads(arena, &mapped.network, run, details);
    mapped_network_release(&mapped);
    double seconds = 0;
    double in_mpi = 0;
    FOR_EACH (const struct rank_span, rank, run->ranks) {
        seconds = fmax(seconds, rank->seconds);
        in_mpi += rank->mpi_seconds / (double)run->ranks.count;
    }
    if (run->profile != NULL) /* which may cover only a marked part */
        run->profile->software_seconds = fmax(1e-9, in_mpi / seconds * run->profile->seconds);
    const double timed = run->operations * run->timed_seconds;
    return cores_suffice(params, run, seconds, timed, link, error) &&
           bursts_hide_little(params, run, timed, error);
}
