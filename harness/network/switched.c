/* Networks whose switches are cabled only to nodes. Node i's port p is cable i * ports + p. */
#include "harness/network/topology.h"

#include "common/numbers.h"

static int64_t measure_crossbar(struct network *network, const int64_t *numbers, int count)
{
    network->dimensions = count;
    network->sizes[0] = (int)numbers[0];
    return 0;
}

static void wire_crossbar(struct network *network, double rate)
{
    network->switches = 1;
    for (int node = 0; node < network->nodes; node++)
        network_add_cable(network, node, network->nodes, rate);
}

static int next_in_crossbar(const struct network *network, int vertex, int destination)
{
    return vertex < network->nodes ? 2 * vertex : 2 * destination + 1;
}

static int64_t load_of_crossbar(const struct network *network)
{
    return network->nodes - 1;
}

const struct topology crossbar_topology = {.name = "crossbar",
                                           .form = "crossbar:N",
                                           .min_numbers = 1,
                                           .max_numbers = 1,
                                           .measure = measure_crossbar,
                                           .wire = wire_crossbar,
                                           .next = next_in_crossbar,
                                           .alltoall_load = load_of_crossbar};

/* Three Quads: a cube of nodes, with a switch for each plane across each axis. Switch a * N + c
 * joins the nodes whose coordinate along axis a is c. */
static int64_t measure_quads(struct network *network, const int64_t *numbers, int count)
{
    (void)count;
    network->dimensions = 3;
    network->sizes[0] = network->sizes[1] = network->sizes[2] = (int)numbers[0];
    return 0;
}

static void wire_quads(struct network *network, double rate)
{
    const int side = network->sizes[0];
    network->switches = 3 * side;
    for (int node = 0; node < network->nodes; node++) {
        for (int axis = 0; axis < 3; axis++)
            network_add_cable(network, node,
                              network->nodes + axis * side + coordinates_of(network, node)[axis],
                              rate);
    }
}

/* The port depends only on the differences of the coordinates, so all nodes load their ports alike.
 * Where two nodes share two planes, it is the port after the axis on which they differ. Where they
 * share none, the ports take turns. */
static int port_towards(const int differences[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (differences[axis] == 0 && differences[(axis + 2) % 3] != 0)
            return axis;
    }
    return (differences[0] + differences[1] + differences[2]) % 3;
}

/* A switch hands a message to the node of its plane that is in line with the destination. */
static int next_in_quads(const struct network *network, int vertex, int destination)
{
    const int side = network->sizes[0];
    const int *const there = coordinates_of(network, destination);
    if (vertex >= network->nodes) {
        const int axis = (vertex - network->nodes) / side;
        const int stride = axis == 0 ? 1 : axis == 1 ? side : side * side;
        const int relay = destination + ((vertex - network->nodes) % side - there[axis]) * stride;
        return 2 * (3 * relay + axis) + 1;
    }
    int differences[3];
    for (int axis = 0; axis < 3; axis++) {
        differences[axis] = there[axis] - coordinates_of(network, vertex)[axis];
        differences[axis] += differences[axis] < 0 ? side : 0;
    }
    return 2 * (3 * vertex + port_towards(differences));
}

static int64_t load_of_quads(const struct network *network)
{
    int64_t loads[3] = {0};
    for (int node = 1; node < network->nodes; node++) {
        const int *const differences = coordinates_of(network, node);
        const int port = port_towards(differences);
        loads[port]++;
        loads[(port + 1) % 3] += differences[port] != 0; /* out of the relay */
    }
    return larger(loads[0], larger(loads[1], loads[2]));
}

const struct topology threequads_topology = {.name = "threequads",
                                             .form = "threequads:N",
                                             .min_numbers = 1,
                                             .max_numbers = 1,
                                             .measure = measure_quads,
                                             .wire = wire_quads,
                                             .next = next_in_quads,
                                             .alltoall_load = load_of_quads,
                                             .place = place_in_box};
