/* The commands for ip that build a network. Every card has one address, and every port the
 * same hardware address and no ARP, so nothing but routes is needed and no table can overflow. */
#include "harness/network/testbed/testbed.h"

#include <math.h>
#include <stdio.h>

#define HARDWARE_ADDRESS "02:00:00:00:00:01"
#define ANY_NEIGHBOUR "10.77.255.254"
/* Acknowledgements queue behind data. With these, a sender neither waits for them nor sends again.
 */
#define LOSSLESS "initcwnd 200 initrwnd 200 rto_min 5s"
#define FRAME_BYTES 1514
#define MAX_VERTICES 512
#define MAX_HOPS 63 /* a packet's time to live */
#define SLOWEST_RATE (1e5 / 8)
#define FASTEST_RATE (1e12 / 8)
#define BURSTS_IN_SAMPLE 36
#define MAX_SAMPLE_SECONDS 4 /* so that the slowest links meet the usual deadline */

static const struct codec_field HOST_FIELDS[] = {
    {FIELD(struct testbed_host, address), .is_required = true},
    {FIELD(struct testbed_host, forwards)},
    {FIELD(struct testbed_host, queued_bytes), .is_required = true},
    {FIELD(struct testbed_host, ip)},
    {FIELD(struct testbed_host, rates)},
    {FIELD(struct testbed_host, bursts)},
    {0}};
static const struct codec HOST_CODEC = STRUCT_CODEC(struct testbed_host, HOST_FIELDS);

static const struct codec_field PLAN_FIELDS[] = {
    {FIELD(struct testbed_plan, cables)},
    {FIELD_AS(struct testbed_plan, hosts, CODEC(LIST_CODEC(&HOST_CODEC)))},
    {FIELD_NAMED("seats", struct testbed_plan, node_of_member, CODEC(LIST_CODEC(&INT_CODEC)))},
    {FIELD(struct testbed_plan, facts)},
    {FIELD(struct testbed_plan, one_world), .if_zero = ZERO_IS_ABSENT},
    {FIELD(struct testbed_plan, holder), .if_zero = ZERO_IS_ABSENT},
    {0}};
const struct codec TESTBED_PLAN_CODEC = STRUCT_CODEC(struct testbed_plan, PLAN_FIELDS);

/* tbf loses what it could have sent while its timer was late by more than this. */
double testbed_burst_bytes(double rate)
{
    return round(fmax(rate * 1e-3, 4096));
}

/* One frame is the least that tbf can do. */
double testbed_tight_burst_bytes(double rate)
{
    return round(FRAME_BYTES + rate * 5e-4);
}

static double burst_of(double rate, bool tight)
{
    return tight ? testbed_tight_burst_bytes(rate) : testbed_burst_bytes(rate);
}

double testbed_sample_seconds(double rate)
{
    return rate > 0 ? fmin(BURSTS_IN_SAMPLE * testbed_burst_bytes(rate) / rate, MAX_SAMPLE_SECONDS)
                    : 0;
}

double testbed_round_rate(double rate)
{
    double best = SLOWEST_RATE;
    for (int step = 0; best < FASTEST_RATE; step++) {
        const double next = best * (step % 3 == 1 ? 2.5 : 2);
        if (next > rate)
            break;
        best = next;
    }
    return best;
}

/* A link's queue is first in, first out, and TCP would put a whole message in it at once. Relayed
 * flows then arrive one after another, and the links beyond them stand idle. So a socket queues one
 * burst at a time (`queued_bytes`), in packets no larger, and flows take turns as in a network
 * card. */
static double segments_at_once(double rate, bool tight)
{
    const double bytes =
        burst_of(tight ? rate / 2 : rate, tight); /* leaving room for a late timer */
    return fmin(floor(bytes / FRAME_BYTES), UINT16_MAX);
}

struct name {
    char text[24];
};

static struct name address_of(int node, int card)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "10.%d.%d.%d", 77 + card % MAX_TESTBED_CARDS, node / 250,
             node % 250 + 1);
    return name;
}

static double rate_of(const struct network *network, int cable, int card)
{
    return network->card_rates != NULL ? network->card_rates[cable * network->cards + card]
                                       : network->cables[cable].rate;
}

/* Failed cables are left out, and the others' ports numbered from 0. The copies of a port
 * for further cards have the numbers that follow it. */
static const int *number_ports(struct arena *arena, const struct network *network)
{
    int *const numbers = arena_allocate(arena, 2 * (int64_t)network->cable_count, sizeof *numbers);
    int *const counts = arena_allocate(arena, network_vertices(network), sizeof *counts);
    for (int link = 0; link < 2 * network->cable_count; link++)
        numbers[link] = network->cables[link / 2].failed
                            ? -1
                            : network->cards * counts[link_start(network, link)]++;
    return numbers;
}

/* The cards' networks share their switches, and their addresses keep them apart. */
static void add_card(struct arena *arena, const struct network *network, const int *numbers,
                     int vertex, int card, bool tight, struct testbed_host *host)
{
    const bool is_node = vertex < network->nodes;
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++) {
        const int link = network->ports[port];
        const double rate = rate_of(network, link / 2, card);
        if (numbers[link] < 0)
            continue;
        texts_add(arena, &host->ip, "link set hr%d gso_max_segs %.0f arp off up",
                  numbers[link] + card, segments_at_once(rate, tight));
    }
    const struct name own = address_of(vertex, card);
    if (is_node && host->rates.count > 0)
        texts_add(arena, &host->ip, "address add %s/32 dev hr%d", own.text, card);
    for (int node = 0; node < network->nodes && !network->failed[vertex]; node++) {
        const int link = node == vertex ? -1 : network_next(network, vertex, node);
        if (link >= 0)
            texts_add(arena, &host->ip,
                      "route add %s/32 via " ANY_NEIGHBOUR " dev hr%d onlink%s%s " LOSSLESS,
                      address_of(node, card).text, numbers[link] + card, is_node ? " src " : "",
                      is_node ? own.text : "");
    }
}

static struct testbed_host host_plan(struct arena *arena, const struct network *network,
                                     const int *numbers, int vertex, bool tight)
{
    double fastest = 0;
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++)
        fastest = fmax(fastest, network->cables[network->ports[port] / 2].rate);
    struct testbed_host host = {.address = arena_text(arena, address_of(vertex, 0).text),
                                .forwards = vertex >= network->nodes || network->nodes_relay,
                                .queued_bytes =
                                    arena_format(arena, "%.0f", burst_of(fastest, tight))};
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++) {
        const int link = network->ports[port];
        for (int card = 0; numbers[link] >= 0 && card < network->cards; card++)
            APPEND(arena, &host.rates, rate_of(network, link / 2, card));
    }
    FOR_EACH (const double, rate, host.rates)
        APPEND(arena, &host.bursts, burst_of(*rate, tight));
    texts_add(arena, &host.ip, "link set lo up");
    for (int card = 0; card < network->cards; card++)
        add_card(arena, network, numbers, vertex, card, tight, &host);
    return host;
}

static bool is_within_limits(const struct network *network, struct error *error)
{
    if (network_vertices(network) > MAX_VERTICES)
        return FAIL(error,
                    "the testbed holds at most %d nodes and switches, and this network has %d",
                    MAX_VERTICES, network_vertices(network));
    for (int i = 0; i < network->cable_count * network->cards; i++) {
        const double rate = rate_of(network, i / network->cards, i % network->cards);
        if (rate < SLOWEST_RATE || rate > FASTEST_RATE)
            return FAIL(error, "the testbed's links run at 100kbit to 1Tbit");
    }
    for (int pair = 0; pair < network->nodes * network->nodes; pair++) {
        const int to = pair % network->nodes;
        int hops = 0;
        for (int at = pair / network->nodes;
             at != to && !network->failed[at] && network_next(network, at, to) >= 0; hops++)
            at = link_end(network, network_next(network, at, to));
        if (hops > MAX_HOPS)
            return FAIL(error, "a route has %d links, and the kernel drops a packet after %d", hops,
                        MAX_HOPS);
    }
    return true;
}

struct testbed_plan *testbed_plan(struct arena *arena, const struct network *network,
                                  const int *node_of_rank, int members, bool tight,
                                  struct error *error)
{
    if (!is_within_limits(network, error))
        return NULL;
    struct testbed_plan *const plan = arena_allocate(arena, 1, sizeof *plan);
    const int *const numbers = number_ports(arena, network);
    double slowest = FASTEST_RATE;
    for (int link = 0; link < 2 * network->cable_count; link += 2) {
        if (numbers[link] < 0)
            continue;
        slowest = fmin(slowest, network->cables[link / 2].rate);
        for (int card = 0; card < network->cards; card++)
            texts_add(arena, &plan->cables,
                      "link add hr%d netns /proc/self/fd/%d address " HARDWARE_ADDRESS
                      " type veth peer name hr%d netns /proc/self/fd/%d address " HARDWARE_ADDRESS,
                      numbers[link] + card, FIRST_NAMESPACE_FILE + link_start(network, link),
                      numbers[link + 1] + card, FIRST_NAMESPACE_FILE + link_end(network, link));
    }
    for (int vertex = 0; vertex < network_vertices(network); vertex++)
        APPEND(arena, &plan->hosts, host_plan(arena, network, numbers, vertex, tight));
    for (int member = 0; member < members; member++)
        APPEND(arena, &plan->node_of_member, node_of_rank[member]);
    plan->facts = carry(arena, json_pack("{s:i, s:i, s:f, s:f}", "nodes", network->nodes,
                                         "switches", network->switches, "slowest_rate", slowest,
                                         "burst_bytes", burst_of(slowest, tight)));
    return plan;
}
