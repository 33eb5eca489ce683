#include "tests/unit/unit.h"

#include "common/json_file.h"
#include "harness/records/derivation.h"
#include "harness/user/profile/handle_map.h"
#include "harness/user/profile/timeline.h"
#include "harness/user/profiling.h"
#include "harness/user/testbed_run.h"

TEST(a_handle_map_agrees_with_a_plain_array)
{
    enum { HANDLES = 300 };
    static int values[HANDLES];
    bool is_there[HANDLES] = {false};
    struct handle_map map = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 50000; step++) {
        const int64_t i = random_below(&seed, HANDLES);
        const uint64_t handle = (uint64_t)i << 26;
        void *const expected = is_there[i] ? &values[i] : NULL;
        assert_ptr_equal(handle_map_find(&map, handle), expected);
        if (!is_there[i] && random_below(&seed, 2) == 0) {
            handle_map_add(&map, handle, &values[i]);
            is_there[i] = true;
        } else {
            assert_ptr_equal(handle_map_take(&map, handle), expected);
            is_there[i] = false;
        }
    }
    free(map.places);
}

TEST(a_timeline_keeps_each_interval_in_its_place_however_long_the_run)
{
    enum { CELLS = 16 };
    struct timeline *const timeline = allocate(1, sizeof *timeline);
    uint64_t seed = 2;
    for (int width_bits = 24; width_bits < 48; width_bits += 4) {
        const uint64_t origin = random_next(&seed) >> 4;
        const int64_t width = INT64_C(1) << width_bits;
        double expected[CELLS] = {0};
        timeline_reset(timeline, origin);
        for (int64_t piece = 0; piece < INT64_C(64) * CELLS; piece++) {
            const uint64_t start = origin + (uint64_t)(piece * (width / 64));
            const int64_t ticks = random_below(&seed, width / 64) / (1 + piece / 64 % 3);
            timeline_add(timeline, start, start + (uint64_t)ticks);
            expected[piece / 64] += (double)ticks;
        }
        float cells[CELLS] = {0};
        timeline_spread(timeline, &(struct grid){cells, CELLS, origin + 5, -5, (double)width}, 2);
        for (int cell = 0; cell < CELLS; cell++)
            assert_near(cells[cell], 2 * expected[cell], 0.01 * (double)width);
    }
    free(timeline);
}

static struct mpi_path link_of_a_microsecond = {.latency = 1e-6, .rate = 1e9};

/* Two ranks, for one second, with one function. */
static struct profile split(struct arena *arena, double first, double second, double busiest,
                            enum call_kind kind, struct call_size size, struct mpi_paths paths)
{
    struct profile profile = {.seconds = 1, .busiest_seconds = busiest, .nodes = 1};
    struct profiled_function function = {"MPI_X", .kind = kind};
    size.totals.seconds = 2 - first - second;
    APPEND(arena, &profile.compute_seconds, first);
    APPEND(arena, &profile.compute_seconds, second);
    APPEND(arena, &function.sizes, size);
    APPEND(arena, &profile.calls, function);
    profile_split(&profile, &paths);
    return profile;
}

static void assert_parts(const struct profile profile, double links, double waiting, double rest)
{
    assert_near(profile.parts[PART_LINKS], links, 1e-9);
    assert_near(profile.parts[PART_WAITING], waiting, 1e-9);
    assert_near(profile.parts[PART_REST], rest, 1e-9);
    assert_near(profile.parts[PART_COMPUTING], 1 - links - waiting - rest, 1e-9);
    assert_near(profile.calls.items[0].totals.link_seconds, 2 * links, 1e-9);
}

TEST(each_loss_lands_in_its_own_part)
{
    struct arena arena = {0};
    const struct mpi_paths near = {.within_node = &link_of_a_microsecond};
    const struct call_size few = {.totals.calls = 1000, .messages = 1000, .message_bytes = 1e6};
    const struct profile uneven = split(&arena, 0.5, 0.9, 0.9, CALL_TRANSFER, few, near);
    assert_parts(uneven, 0.002, 0.2, 0.098);
    assert_near(uneven.load_balance, 0.7 / 0.9, 1e-9);
    assert_near(uneven.communication_efficiency, 0.9, 1e-9);
    assert_near(uneven.parallel_efficiency, 0.7, 1e-9);
    assert_parts(split(&arena, 0.7, 0.7, 0.95, CALL_TRANSFER, few, near), 0.002, 0.25, 0.048);

    const struct call_size flood = {.messages = 1e6};
    assert_parts(split(&arena, 0.7, 0.7, 0.75, CALL_TRANSFER, flood, near), 0.3, 0, 0);
    const struct mpi_paths through_tcp = {.within_node = &link_of_a_microsecond,
                                          .bare_memory = &(struct mpi_path){1e-8, .rate = 1e9}};
    assert_parts(split(&arena, 0.7, 0.7, 0.7, CALL_TRANSFER, flood, through_tcp), 0.01, 0, 0.29);

    struct call_size slowed = few; /* while another group of ranks computes all the time */
    slowed.fastest_seconds = 5e-4;
    assert_parts(split(&arena, 0.7, 0.7, 1, CALL_COLLECTIVE, slowed, near), 0.002, 0.05, 0.248);
    arena_release(&arena);
}

TEST(on_a_testbed_the_links_take_what_neither_software_nor_waiting_took)
{
    struct call_size size = {.totals.seconds = 1.7};
    struct profiled_function function = {.sizes = {.items = &size, .count = 1}};
    struct profile profile = {.seconds = 1,
                              .software_seconds = 0.02,
                              .compute_seconds = {.items = (double[]){0.1, 0.2}, .count = 2},
                              .busiest_seconds = 0.25,
                              .calls = {.items = &function, .count = 1}};
    profile_split(&profile, NULL);
    assert_parts(profile, 0.73, 0.1, 0.02);
    assert_near(function.totals.link_seconds, 2 * 0.73, 1e-9);
}

/* A run of a second on a crossbar at 8 Mbit/s, in which every rank does the same. */
struct emulated {
    int ranks, cores, threads;
    struct rank_span each;
    double frames;                  /* full ones, from the first node */
    double messages, message_bytes; /* of each rank */
};

/* Returns the reason to skip it, or "". */
static const char *judged(struct arena *arena, struct emulated it, struct details *details)
{
    const struct params params = {
        .network = "crossbar:8", .link_rate = 1e6, .threads = larger(1, it.threads)};
    struct call_size size = {.messages = it.ranks * it.messages,
                             .message_bytes = it.ranks * it.messages * it.message_bytes};
    struct profiled_function function = {.sizes = {.items = &size, .count = 1}};
    struct profile profile = {
        .seconds = 1, .nodes = it.ranks, .calls = {.items = &function, .count = 1}};
    struct testbed_run run = {
        .operations = 1, .timed_seconds = 1, .profile = &profile, .cores = it.cores};
    it.each.seconds = 1;
    for (int rank = 0; rank < it.ranks; rank++)
        APPEND(arena, &run.ranks, it.each);
    APPEND(arena, &run.sent.bytes, 1514 * it.frames);
    APPEND(arena, &run.sent.packets, it.frames);
    struct error error;
    return testbed_run_judge(arena, &params, &run, details, &error) ? ""
                                                                    : arena_text(arena, error.text);
}

TEST(a_testbed_gives_a_time_only_where_neither_cores_nor_bursts_set_it)
{
    static const struct {
        struct emulated run;
        const char *reason;
    } RUNS[] = {
        {{8, 8, .each.compute_seconds = 0.99, .frames = 1}, NULL},
        {{8, 2, .each.compute_seconds = 0.045, .frames = 200}, NULL},
        {{8, 2, .each.compute_seconds = 0.06, .frames = 200},
         "18% of it. Use on=simgrid, or link_rate=1Mbit"},
        {{8, 2, .each = {.compute_seconds = 0.03, .mpi_seconds = 0.03}, .frames = 200}, "18%"},
        {{8, 2, .each.compute_seconds = 0.2, .frames = 600}, NULL}, /* the link is full */
        {{8, 2, .each.compute_seconds = 0.25}, "or fewer ranks"},
        {{2, 2, 2, .each.compute_seconds = 0.4, .frames = 200}, "20%"},
        {{2, 2, .each.mpi_seconds = 0.9, .frames = 200}, "60%"},
        {{2, 2, .each.turns = 300, .frames = 600, .messages = 300, .message_bytes = 3000},
         "may hide"},
        {{2, 2, .each.turns = 3, .frames = 600, .messages = 300, .message_bytes = 3000}, NULL},
        {{2, 2, .each.turns = 30, .frames = 600, .messages = 30, .message_bytes = 30000}, NULL},
    };
    struct arena arena = {0};
    struct details details = {0};
    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        const char *const reason = judged(&arena, RUNS[i].run, &details);
        if (RUNS[i].reason != NULL)
            assert_contains(reason, RUNS[i].reason);
        else
            assert_string_equal(reason, "");
    }
    assert_int_equal(details.link_loads.count, 1);
    assert_string_equal(details.link_loads.items[0].from, "node0");
    assert_near(details.link_loads.items[0].bytes, 600 * 1448, 0);
    assert_near(details.link_loads.items[0].wire_bytes, 600 * 1514, 0);
    arena_release(&arena);
}

TEST(a_record_of_ten_thousand_ranks_stays_under_a_megabyte)
{
    struct arena arena = {0};
    const struct profile_totals header = {
        .row_count = 1000, .ranks = 10000, .groups = MAX_TRAFFIC_GROUPS};
    struct profile_totals *const totals = arena_allocate(&arena, 1, profile_totals_bytes(&header));
    *totals = header;
    uint64_t seed = 3;
    for (int i = 0; i < header.row_count; i++) {
        totals->rows[i] = (struct total_row){"MPI_Neighbor_alltoallv",
                                             CALL_COLLECTIVE,
                                             GIBI,
                                             1e12,
                                             1e15,
                                             M_PI,
                                             1e12,
                                             1e15,
                                             M_PI * 1e-7,
                                             M_PI};
        totals->rows[i].name[0] = (char)('A' + i / 40);
    }
    double *const numbers = (double *)(totals->rows + header.row_count);
    for (int64_t i = 0; i < header.ranks + header.groups * header.groups; i++)
        numbers[i] = (double)(random_next(&seed) >> 14) / (i < header.ranks ? 1e18 : 1);
    const struct record record = {.status = STATUS_OK,
                                  .profile = profile_of_totals(&arena, totals, 1)};
    assert_in_range(strlen(json_line(&arena, &RECORD_CODEC, &record)), 100000, 1000000);
    arena_release(&arena);
}

int main(void)
{
    return RUN_TESTS(CASE(a_handle_map_agrees_with_a_plain_array),
                     CASE(a_timeline_keeps_each_interval_in_its_place_however_long_the_run),
                     CASE(each_loss_lands_in_its_own_part),
                     CASE(on_a_testbed_the_links_take_what_neither_software_nor_waiting_took),
                     CASE(a_testbed_gives_a_time_only_where_neither_cores_nor_bursts_set_it),
                     CASE(a_record_of_ten_thousand_ranks_stays_under_a_megabyte));
}
