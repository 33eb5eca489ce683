/* Networks whose nodes are cabled to each other. Routes go one dimension after another, the shorter
 * way round. A ring of two is one cable, so a hypercube is a torus of twos. */
#include "harness/network/topology.h"

#include "common/memory.h"
#include "common/numbers.h"

static int64_t measure_torus(struct network *network, const int64_t *numbers, int count)
{
    network->dimensions = count;
    for (int i = 0; i < count; i++)
        network->sizes[i] = (int)numbers[i];
    return 0;
}

static int64_t measure_hypercube(struct network *network, const int64_t *numbers, int count)
{
    (void)count;
    network->dimensions = (int)smaller(numbers[0], MAX_DIMENSIONS); /* which is too many nodes */
    for (int i = 0; i < network->dimensions; i++)
        network->sizes[i] = 2;
    return 0;
}

/* `steps` has the link up and the link down, by node and dimension. */
static int *step_of(const struct network *network, int node, int dimension, bool down)
{
    return &network->steps[2 * ((int64_t)node * network->dimensions + dimension) + down];
}

static void wire(struct network *network, double rate)
{
    network->steps = allocate(INT64_C(2) * network->nodes * network->dimensions, sizeof(int));
    for (int dimension = 0, stride = 1; dimension < network->dimensions;
         stride *= network->sizes[dimension++]) {
        const int size = network->sizes[dimension];
        for (int node = 0; node < network->nodes; node++) {
            const int at = coordinates_of(network, node)[dimension];
            if (size <= 2 && at == size - 1)
                continue;
            const int other = node + ((at + 1) % size - at) * stride;
            const int link = 2 * network->cable_count;
            network_add_cable(network, node, other, rate);
            *step_of(network, node, dimension, false) = link;
            *step_of(network, other, dimension, true) = link + 1;
        }
    }
}

/* Half way round, both ways are as short: even nodes go up and odd ones down. */
static int next(const struct network *network, int vertex, int destination)
{
    const int *const here = coordinates_of(network, vertex);
    const int *const there = coordinates_of(network, destination);
    int dimension = 0;
    while (here[dimension] == there[dimension])
        dimension++;
    const int size = network->sizes[dimension];
    const int ahead =
        there[dimension] - here[dimension] + (there[dimension] < here[dimension]) * size;
    return *step_of(network, vertex, dimension,
                    2 * ahead > size || (2 * ahead == size && here[dimension] % 2 != 0));
}

static int64_t alltoall_load(const struct network *network)
{
    int64_t max = 0;
    for (int dimension = 0; dimension < network->dimensions; dimension++) {
        const int64_t size = network->sizes[dimension];
        const int64_t reach = (size - 1) / 2;
        const int64_t in_ring =
            reach * (reach + 1) / 2 + (size % 2 == 0 ? divide_up(size / 2, 2) : 0);
        max = larger(max, in_ring * (network->nodes / size));
    }
    return max;
}

/* Gray codes of successive numbers differ in one bit. */
static int place_in_hypercube(const struct network *network, const int sides[3], const int point[3])
{
    int node = 0;
    int bits = 0;
    for (int axis = 0; axis < 3; axis++) {
        node |= (point[axis] ^ point[axis] >> 1) << bits;
        bits += sides[axis] > 1 ? 32 - __builtin_clz((unsigned)sides[axis] - 1) : 0;
    }
    return bits <= network->dimensions ? node : -1;
}

const struct topology torus_topology = {.name = "torus",
                                        .form = "torus:XxYxZ",
                                        .min_numbers = 1,
                                        .max_numbers = 6,
                                        .measure = measure_torus,
                                        .wire = wire,
                                        .next = next,
                                        .alltoall_load = alltoall_load,
                                        .place = place_in_box};
const struct topology hypercube_topology = {.name = "hypercube",
                                            .form = "hypercube:D",
                                            .min_numbers = 1,
                                            .max_numbers = 1,
                                            .measure = measure_hypercube,
                                            .wire = wire,
                                            .next = next,
                                            .alltoall_load = alltoall_load,
                                            .place = place_in_hypercube};
