#include "harness/network/naming.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/topology.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct topology *const TOPOLOGIES[] = {&crossbar_topology,  &torus_topology,
                                                    &hypercube_topology, &threequads_topology,
                                                    &fat_tree_topology,  &dragonfly_topology};

bool take_word(const char **text, const char *word)
{
    const bool there = strncmp(*text, word, strlen(word)) == 0;
    *text += there ? strlen(word) : 0;
    return there;
}

bool take_number(const char **text, int64_t *number)
{
    const bool there = isdigit((unsigned char)**text);
    if (there)
        *number = smaller(strtoll(*text, (char **)text, 10), MAX_NETWORK_NODES + 1);
    return there;
}

static bool measure(struct network *network, const char *name, struct error *error)
{
    const char *text = name;
    for (size_t i = 0; i < COUNT_OF(TOPOLOGIES) && network->topology == NULL; i++)
        network->topology = take_word(&text, TOPOLOGIES[i]->name) ? TOPOLOGIES[i] : NULL;
    if (network->topology == NULL)
        return FAIL(error, "unknown network '%.80s': use " NETWORK_FORMS, name);
    int64_t numbers[MAX_DIMENSIONS];
    int count = 0;
    bool whole = take_word(&text, ":");
    do
        whole = whole && take_number(&text, &numbers[count++]);
    while (whole && count < network->topology->max_numbers && take_word(&text, "x"));
    if (!whole || *text != '\0' || count < network->topology->min_numbers)
        return FAIL(error, "'%.80s' is not of the form %s", name, network->topology->form);
    const int64_t switch_cables = network->topology->measure(network, numbers, count);
    int64_t nodes = 1;
    for (int i = 0; i < network->dimensions; i++)
        nodes = smaller(nodes * network->sizes[i], MAX_NETWORK_NODES + 1);
    network->nodes = (int)nodes;
    if (nodes < 2 || nodes > MAX_NETWORK_NODES)
        return FAIL(error, "a network has from 2 to %d nodes, and %.80s has %s", MAX_NETWORK_NODES,
                    name, nodes < 2 ? "fewer" : "more");
    if (network->width == 0)
        return FAIL(error,
                    "%.80s has no cable between its switches: the last number must be 1 or more",
                    name);
    if (network->width > MAX_NETWORK_NODES)
        return FAIL(error, "the last number of %.80s may be at most %d", name, MAX_NETWORK_NODES);
    return switch_cables <= MAX_SWITCH_CABLES ||
           FAIL(error, "a network has at most %d cables between switches, and %.80s has more",
                MAX_SWITCH_CABLES, name);
}

bool network_name_is_valid(const char *name, struct error *error)
{
    return measure(&(struct network){.width = 1}, name, error);
}

struct vertex_name network_vertex_name(const struct network *network, int vertex)
{
    struct vertex_name name;
    const bool is_node = vertex < network->nodes;
    snprintf(name.text, sizeof name.text, "%s%d", is_node ? "node" : "switch",
             is_node ? vertex : vertex - network->nodes);
    return name;
}

/* Without a network, only the form is checked. */
static bool take_vertex(const char **text, const struct network *network, int *vertex,
                        struct error *error)
{
    const bool is_node = take_word(text, "node");
    int64_t number = 0;
    if ((!is_node && !take_word(text, "switch")) || !take_number(text, &number))
        return FAIL(error, "write what has failed like node5, switch2 or node0-node1, joined by +");
    if (network == NULL)
        return true;
    const int count = is_node ? network->nodes : network->switches;
    *vertex = (int)number + (is_node ? 0 : network->nodes);
    return number < count || FAIL(error, "there is no %s%lld: the network has %d, numbered from 0",
                                  is_node ? "node" : "switch", (long long)number, count);
}

/* Fails the cable between two vertices, or all of the first one's cables if `other` is negative. */
static bool break_cables(struct network *network, int vertex, int other, struct error *error)
{
    bool found = other < 0;
    network->failed[vertex] |= other < 0;
    for (int port = network->first_port[vertex]; port < network->first_port[vertex + 1]; port++) {
        const int end = link_end(network, network->ports[port]);
        const bool named = other < 0 || end == other;
        network->failed[end] |= other < 0 && vertex >= network->nodes && end < network->nodes &&
                                network_port_count(network, end) == 1;
        network->cables[network->ports[port] / 2].failed |= named;
        found |= named;
    }
    network->has_failures = true;
    return found ||
           FAIL(error, "no cable joins %s and %s", network_vertex_name(network, vertex).text,
                network_vertex_name(network, other).text);
}

static bool apply_failures(struct network *network, const char *text, struct error *error)
{
    if (text == NULL || strcmp(text, "none") == 0)
        return true;
    do {
        int ends[2] = {0, -1};
        if (!take_vertex(&text, network, &ends[0], error) ||
            (take_word(&text, "-") && !take_vertex(&text, network, &ends[1], error)) ||
            (network != NULL && !break_cables(network, ends[0], ends[1], error)))
            return false;
    } while (take_word(&text, "+"));
    return *text == '\0' || FAIL(error, "join what has failed by +, not by '%.20s'", text);
}

bool network_failures_are_valid(const char *failures, struct error *error)
{
    return apply_failures(NULL, failures, error);
}

static bool is_whole(const struct network *network, struct error *error)
{
    if (network->nodes > MAX_NODES_WITH_FAILURES)
        return FAIL(error, "routes around failures are found for up to %d nodes",
                    MAX_NODES_WITH_FAILURES);
    if (network->switches > 0 && network->cable_count - network->first_port[network->nodes] >
                                     MAX_SWITCH_CABLES_WITH_FAILURES)
        return FAIL(error, "routes around failures are found for up to %d cables between switches",
                    MAX_SWITCH_CABLES_WITH_FAILURES);
    if (network_live_nodes(network) < 2)
        return FAIL(error, "these failures leave fewer than two nodes");
    int first = 0;
    while (network->failed[first])
        first++;
    int *const distances = network_distances(network, first);
    int lost = 0;
    while (lost < network->nodes && (network->failed[lost] || distances[lost] >= 0))
        lost++;
    free(distances);
    return lost == network->nodes ||
           FAIL(error, "these failures cut the network in two: node%d cannot reach node%d", first,
                lost);
}

bool network_open(struct network *network, const char *name, const char *failures, double rate,
                  struct error *error)
{
    *network = (struct network){.width = 1, .nodes_relay = true};
    if (!measure(network, name, error))
        return false;
    network->coordinates = allocate((int64_t)network->nodes * network->dimensions, sizeof(int));
    for (int node = 0, *coordinate = network->coordinates; node < network->nodes; node++) {
        for (int i = 0, rest = node; i < network->dimensions; rest /= network->sizes[i++])
            *coordinate++ = rest % network->sizes[i];
    }
    network->topology->wire(network, rate);
    network_index(network);
    return apply_failures(network, failures, error) &&
           (!network->has_failures || is_whole(network, error));
}
