/* The commands for ip and tc that build a network. Every card has one address, and every port the
 * same hardware address and no ARP, so nothing but routes is needed and no table can overflow. */
#include "harness/network/testbed/testbed.h"

#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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
#define QUEUE_BYTES (64 << 20) /* more than TCP has in flight, so nothing is dropped */

/* tbf loses what it could have sent while its timer was late by more than this. */
double testbed_burst_bytes(double rate)
{
    return round(fmax(rate * 1e-3, 4096));
}

/* A link's queue is first in, first out, and TCP would put a whole message in it at once. Relayed
 * flows then arrive one after another, and the links beyond them stand idle. So a socket queues one
 * burst at a time (`queued_bytes`), in packets no larger, and flows take turns as in a network
 * card. */
static double segments_at_once(double rate)
{
    return fmin(floor(testbed_burst_bytes(rate) / FRAME_BYTES), UINT16_MAX);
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
static int *number_ports(const struct network *network)
{
    int *const numbers = allocate(2 * (int64_t)network->cable_count + 1, sizeof *numbers);
    int *const counts = allocate(network_vertices(network), sizeof *counts);
    for (int link = 0; link < 2 * network->cable_count; link++)
        numbers[link] = network->cables[link / 2].failed
                            ? -1
                            : network->cards * counts[link_start(network, link)]++;
    free(counts);
    return numbers;
}

static void add_line(json_t *lines, json_t *line)
{
    json_array_append_new(lines, line);
}

/* The cards' networks share their switches, and their addresses keep them apart. */
static void add_card(const struct network *network, const int *numbers, int vertex, int card,
                     json_t *ip, json_t *tc)
{
    const bool is_node = vertex < network->nodes;
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++) {
        const int link = network->ports[port];
        const double rate = rate_of(network, link / 2, card);
        if (numbers[link] < 0)
            continue;
        add_line(ip, json_sprintf("link set hr%d gso_max_segs %.0f arp off up",
                                  numbers[link] + card, segments_at_once(rate)));
        add_line(tc, json_sprintf("qdisc add dev hr%d root tbf rate %.0fbit burst %.0f limit %d",
                                  numbers[link] + card, 8 * rate, testbed_burst_bytes(rate),
                                  QUEUE_BYTES));
    }
    const struct name own = address_of(vertex, card);
    if (is_node && json_array_size(tc) > 0)
        add_line(ip, json_sprintf("address add %s/32 dev hr%d", own.text, card));
    for (int node = 0; node < network->nodes && !network->failed[vertex]; node++) {
        const int link = node == vertex ? -1 : network_next(network, vertex, node);
        if (link >= 0)
            add_line(ip, json_sprintf("route add %s/32 via " ANY_NEIGHBOUR
                                      " dev hr%d onlink%s%s " LOSSLESS,
                                      address_of(node, card).text, numbers[link] + card,
                                      is_node ? " src " : "", is_node ? own.text : ""));
    }
}

static json_t *host_plan(const struct network *network, const int *numbers, int vertex)
{
    json_t *const ip = json_pack("[s]", "link set lo up");
    json_t *const tc = json_array();
    for (int card = 0; card < network->cards; card++)
        add_card(network, numbers, vertex, card, ip, tc);
    double fastest = 0;
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++)
        fastest = fmax(fastest, network->cables[network->ports[port] / 2].rate);
    return json_pack("{s:s, s:b, s:o, s:o, s:o}", "address", address_of(vertex, 0).text, "forwards",
                     vertex >= network->nodes || network->nodes_relay, "queued_bytes",
                     json_sprintf("%.0f", testbed_burst_bytes(fastest)), "ip", ip, "tc", tc);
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

json_t *testbed_plan(const struct network *network, const int *node_of_rank, int members,
                     struct error *error)
{
    if (!is_within_limits(network, error))
        return NULL;
    int *const numbers = number_ports(network);
    json_t *const cables = json_array();
    double slowest = FASTEST_RATE;
    for (int link = 0; link < 2 * network->cable_count; link += 2) {
        if (numbers[link] < 0)
            continue;
        slowest = fmin(slowest, network->cables[link / 2].rate);
        for (int card = 0; card < network->cards; card++)
            add_line(
                cables,
                json_sprintf(
                    "link add hr%d netns /proc/self/fd/%d address " HARDWARE_ADDRESS
                    " type veth peer name hr%d netns /proc/self/fd/%d address " HARDWARE_ADDRESS,
                    numbers[link] + card, FIRST_NAMESPACE_FILE + link_start(network, link),
                    numbers[link + 1] + card, FIRST_NAMESPACE_FILE + link_end(network, link)));
    }
    json_t *const hosts = json_array();
    for (int vertex = 0; vertex < network_vertices(network); vertex++)
        json_array_append_new(hosts, host_plan(network, numbers, vertex));
    free(numbers);
    json_t *const list = json_array();
    for (int member = 0; member < members; member++)
        json_array_append_new(list, json_integer(node_of_rank[member]));
    return json_pack("{s:o, s:o, s:o, s:{s:i, s:i, s:f, s:f}}", "cables", cables, "hosts", hosts,
                     "seats", list, "facts", "nodes", network->nodes, "switches", network->switches,
                     "slowest_rate", slowest, "burst_bytes", testbed_burst_bytes(slowest));
}
