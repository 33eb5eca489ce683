#include "tests/unit/links.h"

#include "kernels/traffic/traffic.h"
#include "libintercube/gateway/pair.h"
#include "libintercube/gateways.h"

#include <signal.h>
#include <stdatomic.h>

#define LONGEST (3 * MEBI)

/* Source, gateway and sink. */
struct path {
    struct traffic ends[2];
    struct pair pair;
};

static void open_path(struct path *it, const struct transport *near, const struct transport *far,
                      int64_t piece_bytes)
{
    it->pair = (struct pair){.sockets = {-1, -1}};
    for (int end = 0; end < 2; end++) {
        struct link *links[2];
        open_ends_with_pieces(end == 0 ? near : far, piece_bytes, links);
        it->pair.links[end] = links[0];
        it->ends[end] = (struct traffic){links[1], .leads = end == 0, .out = allocate(LONGEST, 1),
                                         .in = allocate(LONGEST, 1), .waiter = waiter_for(60)};
    }
    for (int end = 0; end < 2; end++)
        assert_true(relay_open(&it->pair.relays[end], it->pair.links[end], it->pair.links[1 - end],
                               piece_bytes, &(struct error){0}));
}

static void close_path(struct path *it)
{
    for (int end = 0; end < 2; end++) {
        link_close(it->ends[end].link);
        free(it->ends[end].out);
        free(it->ends[end].in);
    }
    pair_close(&it->pair);
}

static void reset_path(struct path *it, enum pattern pattern, int64_t bytes)
{
    for (int end = 0; end < 2; end++) {
        it->ends[end].pattern = pattern;
        it->ends[end].bytes = bytes;
        traffic_reset(&it->ends[end]);
    }
}

static int64_t wrong_messages(const struct path *it)
{
    return traffic_wrong_messages(&it->ends[0]) + traffic_wrong_messages(&it->ends[1]);
}

static void run_path(struct path *it, int64_t iterations)
{
    atomic_int ended = 0;
    int good = 0;
#pragma omp parallel num_threads(3) reduction(+ : good)
    {
        const int role = omp_get_thread_num();
        if (role < 2) {
            good += traffic_run(&it->ends[role], iterations, &(struct error){0});
            ended++;
        }
        while (role == 2 && ended < 2) {
            if (pair_step(&it->pair) == 0)
                sleep_seconds(1e-5);
        }
    }
    assert_int_equal(good, 2);
}

TEST(a_pair_delivers_any_traffic_between_any_two_transports_in_pieces_of_any_size)
{
    uint64_t seed = 7;
    FOR_EACH_TRANSPORT (near) {
        FOR_EACH_TRANSPORT (far) {
            struct path path;
            open_path(&path, *near, *far, 2 * SMALLEST_PIECE << random_below(&seed, 8));
            for (int i = 0; i < 24; i++) {
                reset_path(&path, (enum pattern)(i % 2),
                           1 + random_below(&seed, i < 4 ? LONGEST : 4 << (i / 2)));
                run_path(&path, 1 + random_below(&seed, i < 4 ? 3 : 40));
                assert_int_equal(wrong_messages(&path), 0);
            }
            close_path(&path);
        }
    }
}

/* Without credits, a carrier of packets would go on taking them into its own memory. */
TEST(a_sender_is_held_back_when_nobody_reads_beyond_the_gateway)
{
    FOR_EACH_TRANSPORT (each) {
        struct path path;
        open_path(&path, *each, *each, 64 * KIBI);
        reset_path(&path, PATTERN_PINGPONG, 8);
        run_path(&path, 1);
        struct link *const link = path.ends[0].link;
        int64_t taken = 0;
        for (int refusals = 0; refusals < 2000 && taken < GIBI / 8; pair_step(&path.pair)) {
            const int64_t bytes =
                link->transport->send(link, NULL, 0, path.ends[0].out, 4000, &(struct error){0});
            taken += bytes;
            refusals = bytes > 0 ? 0 : refusals + 1;
        }
        assert_in_range(taken, 64 * KIBI, *each == &tcp_transport ? GIBI / 8 - 1 : 4 * MEBI);
        link_close(path.ends[1].link);
        path.ends[1].link = NULL;
        close_path(&path);
    }
}

static void assert_even(const int *loads, int gateways, int slack)
{
    for (int i = 1; i < gateways; i++)
        assert_in_range(abs(loads[i] - loads[0]), 0, slack);
}

TEST(the_usual_patterns_are_shared_evenly_among_any_number_of_gateways)
{
    for (int gateways = 1; gateways <= 8; gateways++) {
        const int ranks = 4 * gateways * gateways;
        int all[8] = {0};
        for (int other = 0; other < ranks; other++) {
            int shifted[8] = {0};
            int fanned[8] = {0};
            for (int rank = 0; rank < ranks; rank++) {
                shifted[gateway_of_pair(rank, rank + other, gateways)]++;
                fanned[gateway_of_pair(other, rank, gateways)]++;
                all[gateway_of_pair(rank, other, gateways)]++;
            }
            assert_even(shifted, gateways, 0);
            assert_even(fanned, gateways, gateways + 1);
        }
        assert_even(all, gateways, ranks * ranks / gateways / 10);
    }
}

TEST(the_check_sees_a_changed_byte_a_lost_message_and_no_delivery)
{
    struct path path;
    open_path(&path, &shm_transport, &shm_transport, 64 * KIBI);
    for (int at = 1; at < 20; at++) {
        reset_path(&path, PATTERN_STREAM, 21);
        path.ends[0].out[at] ^= 1;
        run_path(&path, 3);
        assert_int_equal(wrong_messages(&path), 1);
    }
    reset_path(&path, PATTERN_PINGPONG, 21);
    assert_int_equal(wrong_messages(&path), 2);
    path.ends[0].sent++;
    run_path(&path, 3);
    assert_int_equal(wrong_messages(&path), 3);
    close_path(&path);
}

TEST(fresh_and_cold_data_pass_the_check_and_a_changed_byte_does_not)
{
    struct path path;
    struct cold_pool pools[2] = {{.bytes = MEBI}, {.bytes = MEBI}};
    open_path(&path, &shm_transport, &shm_transport, 64 * KIBI);
    for (int i = 0; i < 40; i++) {
        const bool cold = i / 2 % 2;
        const bool spoils = i / 4 % 2;
        for (int end = 0; end < 2; end++) {
            path.ends[end].data = cold ? DATA_COLD : DATA_FRESH;
            path.ends[end].pool = cold ? &pools[end] : NULL;
        }
        reset_path(&path, (enum pattern)(i % 2), 67 + i * i * i);
        path.ends[0].out[65] ^= spoils;
        run_path(&path, 5);
        assert_int_equal(wrong_messages(&path) > 0, spoils);
    }
    assert_int_equal(pools[0].uses, 20 * 4);
    close_path(&path);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    return RUN_TESTS(
        CASE(fresh_and_cold_data_pass_the_check_and_a_changed_byte_does_not),
        CASE(a_pair_delivers_any_traffic_between_any_two_transports_in_pieces_of_any_size),
        CASE(a_sender_is_held_back_when_nobody_reads_beyond_the_gateway),
        CASE(the_usual_patterns_are_shared_evenly_among_any_number_of_gateways),
        CASE(the_check_sees_a_changed_byte_a_lost_message_and_no_delivery));
}
