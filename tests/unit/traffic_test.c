#include "tests/unit/links.h"

#include "kernels/bridge/relay.h"
#include "kernels/traffic/traffic.h"

#define LONGEST (3 * MEBI)

/* Source, gateway and sink. */
struct path {
    struct link *near[2], *far[2];
    struct traffic ends[2];
    struct relay relay;
};

static void open_path(struct path *it, const struct transport *near, const struct transport *far)
{
    open_ends(near, it->near);
    open_ends(far, it->far);
    for (int end = 0; end < 2; end++)
        it->ends[end] = (struct traffic){end == 0 ? it->near[0] : it->far[1], .leads = end == 0,
                                         .out = allocate(LONGEST, 1), .in = allocate(LONGEST, 1),
                                         .waiter = waiter_for(60)};
    it->relay =
        (struct relay){it->near[1], it->far[0], allocate(2, RELAY_BUFFER_BYTES), waiter_for(60)};
}

static void close_path(struct path *it)
{
    for (int end = 0; end < 2; end++) {
        link_close(it->near[end]);
        link_close(it->far[end]);
        free(it->ends[end].out);
        free(it->ends[end].in);
    }
    free(it->relay.buffers);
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
    const int64_t outward = traffic_wire_bytes(it->ends, iterations, true);
    const int64_t homeward = traffic_wire_bytes(it->ends, iterations, false);
    int done = 0;
#pragma omp parallel num_threads(3) reduction(+ : done)
    {
        struct error error;
        const int role = omp_get_thread_num();
        done += role < 2 ? traffic_run(&it->ends[role], iterations, &error)
                         : relay_run(&it->relay, outward, homeward, &error);
    }
    assert_int_equal(done, 3);
}

TEST(the_relay_delivers_any_traffic_between_any_two_transports)
{
    uint64_t seed = 7;
    FOR_EACH_TRANSPORT (near) {
        FOR_EACH_TRANSPORT (far) {
            struct path path;
            open_path(&path, *near, *far);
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

TEST(the_check_sees_a_changed_byte_a_lost_message_and_no_delivery)
{
    struct path path;
    open_path(&path, &shm_transport, &shm_transport);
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

int main(void)
{
    return RUN_TESTS(CASE(the_relay_delivers_any_traffic_between_any_two_transports),
                     CASE(the_check_sees_a_changed_byte_a_lost_message_and_no_delivery));
}
