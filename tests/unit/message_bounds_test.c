/* The value of each bound on messages, from timings that are made up. */
#include "tests/unit/unit.h"

#include "benchmarks/bounds/medium.h"
#include "benchmarks/bounds/mpi_bound.h"
#include "kernels/operations/operations.h"

#define HAND_OFF 100e-9
#define EXCHANGE 700e-9
#define LATENCY 1.5e-6
#define NODE_RATE 25e9

static struct work mpi_work(const char *name, int bytes, int ranks, int nodes, int hosts)
{

    const struct context context = {.nodes = nodes,
                                    .members_on_node = ranks / nodes,

                                    .cache_on_node = 32e6};
    struct mpi_call call = {
        .operation = OPERATIONS, .group.size = ranks, .bytes = bytes, .window_messages = 64};
    while (strcmp(OPERATION_NAMES[call.operation - OPERATIONS], name) != 0)
        call.operation++;
    const struct mpi_bound bound = {
        .context = &context,
        .call = &call,
        .shared_memory = hosts == 1,
        .injection = {.senders = 1, .rate_probe = 2, .latency_probe = 3},
        .exchange_probe = 0,
        .hand_off_probe = 1};
    /* The rate probe sends four messages of 1 MiB. */
    return mpi_bound_work(
        &bound,
        &(struct timings){.probes = {EXCHANGE, HAND_OFF, 4 * (double)MEBI / NODE_RATE, LATENCY}});
}

static void assert_bound(struct work work, double seconds, const char *limit)
{
    assert_near(work.min_seconds, seconds, 1e-9 * seconds);
    assert_string_equal(LIMIT_NAMES[work.limit], limit);
}

TEST(a_collective_on_one_node_counts_its_steps)
{
    assert_bound(mpi_work("barrier", 0, 2, 1, 1), HAND_OFF, "latency");
    assert_bound(mpi_work("barrier", 0, 128, 1, 1), 7 * HAND_OFF, "latency");
    assert_bound(mpi_work("allreduce", 4096, 2, 1, 1), EXCHANGE, "cache");
    assert_bound(mpi_work("allreduce", 8, 129, 1, 1), EXCHANGE + 7 * HAND_OFF, "latency");
    assert_bound(mpi_work("bcast", 1 << 20, 128, 1, 1), EXCHANGE, "memory");
    assert_bound(mpi_work("rate", 8, 128, 1, 1), EXCHANGE, "cache");
    assert_bound(mpi_work("gather", 4096, 16, 1, 1), EXCHANGE, "cache");
    assert_bound(mpi_work("reduce_scatter", 4096, 4, 1, 1), EXCHANGE + HAND_OFF, "cache");
    assert_bound(mpi_work("pingpong", 8, 2, 1, 1), EXCHANGE, "latency");
}

TEST(ranks_that_mpi_keeps_apart_on_one_host_are_still_bounded_by_its_memory)
{
    assert_bound(mpi_work("allreduce", 4096, 2, 2, 1), EXCHANGE, "cache");
}

TEST(an_operation_between_nodes_pays_its_latencies_and_its_bytes)
{
    assert_bound(mpi_work("barrier", 0, 2048, 512, 512), 9 * LATENCY, "latency");
    assert_bound(mpi_work("allreduce", 8, 24, 6, 6), 3 * LATENCY + 8 / NODE_RATE, "latency");
    assert_bound(mpi_work("allgather", 1000000, 16, 4, 4), 2 * LATENCY + 12e6 / NODE_RATE,
                 "network");
    assert_bound(mpi_work("alltoall", 1000000, 16, 4, 4), 2 * LATENCY + 48e6 / NODE_RATE,
                 "network");
    assert_bound(mpi_work("gather", 1000000, 16, 4, 4), 2 * LATENCY + 12e6 / NODE_RATE, "network");
    assert_bound(mpi_work("scatter", 1000000, 16, 4, 4), 2 * LATENCY + 12e6 / NODE_RATE, "network");
    assert_bound(mpi_work("reduce", 1000000, 16, 4, 4), 2 * LATENCY + 1e6 / NODE_RATE, "network");
    assert_bound(mpi_work("reduce_scatter_block", 1000000, 16, 4, 4),
                 2 * LATENCY + 12e6 / NODE_RATE, "network");
    assert_bound(mpi_work("neighbor_alltoall", 8, 16, 4, 4), LATENCY + 16 / NODE_RATE, "latency");
    assert_bound(mpi_work("pingpong", 8, 2, 2, 2), LATENCY + 8 / NODE_RATE, "latency");
    assert_bound(mpi_work("get_bandwidth", 8, 2, 2, 2), LATENCY / 32 + 8 / NODE_RATE, "latency");
    assert_bound(mpi_work("put", 8, 2, 2, 2), 2 * LATENCY + 8 / NODE_RATE, "latency");
    assert_bound(mpi_work("rate", 8, 8, 2, 2), LATENCY / 32 + 32 / NODE_RATE, "latency");
    assert_bound(mpi_work("bidirectional", 8, 2, 2, 2), LATENCY / 64 + 8 / NODE_RATE, "latency");
}

TEST(a_good_card_is_near_its_bound_at_every_size)
{
    assert_bound(medium_port_work(PATTERN_PINGPONG, 8, NODE_RATE, LATENCY), LATENCY + 8 / NODE_RATE,
                 "latency");
    assert_bound(medium_port_work(PATTERN_PINGPONG, 25e6, NODE_RATE, LATENCY), LATENCY + 1e-3,
                 "network");
    assert_bound(medium_port_work(PATTERN_STREAM, 8, NODE_RATE, 200e-9), 200e-9, "latency");
    assert_bound(medium_port_work(PATTERN_STREAM, 25e6, NODE_RATE, 200e-9), 1e-3, "network");
}

static struct work link_work(enum pattern pattern, int64_t bytes, enum data_state data,
                             bool shared_memory)
{
    const struct context context = {.members_on_node = 2, .cache_on_node = 32e6};
    const struct medium medium = {.context = &context,
                                  .like = {.pattern = pattern, .bytes = bytes, .data = data},
                                  .shared_memory = shared_memory,
                                  .latency_probe = 1};
    return medium_work(&medium, &(struct timings){.probes = {EXCHANGE, HAND_OFF}});
}

TEST(a_links_bound_is_the_time_of_its_bare_exchange)
{
    assert_bound(link_work(PATTERN_PINGPONG, 8, DATA_FRESH, true), HAND_OFF, "latency");
    assert_bound(link_work(PATTERN_PINGPONG, 8, DATA_COLD, true), EXCHANGE, "memory");
    assert_bound(link_work(PATTERN_PINGPONG, 4096, DATA_FRESH, true), EXCHANGE, "cache");
    assert_bound(link_work(PATTERN_STREAM, 8, DATA_FRESH, true), EXCHANGE, "cache");
    assert_bound(link_work(PATTERN_STREAM, GIBI, DATA_REUSED, true), EXCHANGE, "memory");
    assert_bound(link_work(PATTERN_PINGPONG, 4096, DATA_FRESH, false), EXCHANGE, "network");
}

int main(void)
{
    return RUN_TESTS(CASE(a_collective_on_one_node_counts_its_steps),
                     CASE(ranks_that_mpi_keeps_apart_on_one_host_are_still_bounded_by_its_memory),
                     CASE(an_operation_between_nodes_pays_its_latencies_and_its_bytes),
                     CASE(a_good_card_is_near_its_bound_at_every_size),
                     CASE(a_links_bound_is_the_time_of_its_bare_exchange));
}
