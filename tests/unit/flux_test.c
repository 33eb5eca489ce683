#include "tests/unit/unit.h"

#include "harness/launch/batch/scheduler.h"
#include "harness/launch/flux/flux_run.h"
#include "harness/launch/flux/instance.h"
#include "harness/launch/launcher.h"

/* In the form in which flux-core 0.88 prints it. */
static const char *resource_set(struct arena *arena, const char *groups)
{
    return arena_format(arena,
                        "{\"version\": 1, \"execution\": {\"R_lite\": [%s], \"starttime\": 0.0, "
                        "\"expiration\": 0.0, \"nodelist\": [\"unread\"]}}",
                        groups);
}

static const char *group(struct arena *arena, const char *ranks, const char *cores)
{
    return arena_format(arena,
                        "{\"rank\": \"%s\", \"children\": {\"core\": \"%s\", \"gpu\": \"0\"}}",
                        ranks, cores);
}

static const char *parsed(struct arena *arena, const char *groups, const char *names)
{
    struct error error;
    struct hosts hosts;
    if (!flux_parse_hosts(arena, resource_set(arena, groups), names, &hosts, &error))
        return arena_text(arena, error.text);
    struct texts found = {0};
    FOR_EACH (const struct host, host, hosts)
        texts_add(arena, &found, "%s=%d:%d", host->name, host->broker.rank, host->broker.cores);
    return texts_join(arena, found, " ");
}

TEST(each_broker_that_is_up_is_a_node_with_its_own_cores)
{
    struct arena arena = {0};
    const char *const unlike =
        arena_format(&arena, "%s, %s", group(&arena, "1,4", "0-3,8"), group(&arena, "2", "7"));
    assert_string_equal(parsed(&arena, unlike, "a b c d e"), "b=1:5 c=2:1 e=4:5");
    assert_string_equal(parsed(&arena, group(&arena, "[0-1]", "0-1"), "vm vm"), "vm=0:2 vm=1:2");
    assert_contains(parsed(&arena, "", "a"), "none of its nodes is up");
    assert_contains(parsed(&arena, group(&arena, "0-2", "0"), "a b"), "broker 2 has no host name");
    assert_contains(parsed(&arena, group(&arena, "1-0", "0"), "a b"), "'1-0' is not a set");
    assert_contains(parsed(&arena, group(&arena, "0", "0-99999999999"), "a"), "is not a set");
    arena_release(&arena);
}

TEST(any_set_of_ids_gives_named_brokers_with_cores_or_a_complaint)
{
    static const char *const PIECES[] = {"0", "1", "2", "3", "99999", "-", ",", ",", "[", "]", "x"};
    uint64_t seed = 31;
    int accepted = 0;
    for (int round = 0; round < 3000; round++) {
        struct arena arena = {0};
        const char *sets[2] = {"", ""};
        for (int64_t left = random_below(&seed, 8); left >= 0; left--)
            sets[left % 2] = arena_format(&arena, "%s%s", sets[left % 2],
                                          PIECES[random_below(&seed, COUNT_OF(PIECES))]);
        struct error error = {""};
        struct hosts hosts;
        const bool good = flux_parse_hosts(
            &arena, resource_set(&arena, group(&arena, sets[0], sets[1])), "a b c", &hosts, &error);
        assert_true(good ? hosts.count > 0 : *error.text != '\0');
        FOR_EACH (const struct host, host, hosts)
            assert_true(*host->name == 'a' + host->broker.rank && host->broker.cores > 0);
        accepted += good;
        arena_release(&arena);
    }
    assert_true(accepted > 30);
}

/* The command of one job and then that which cancels it, or the reason why there is none. Each
 * broker has four cores, and -1 stands for a host without one. */
static const char *command_on(struct arena *arena, const int *brokers, struct shape shape, int job,
                              const char *value)
{
    struct launcher launcher = {.words = TEXTS("flux", "run", "--job-name", "mine"),
                                .kind = &FLUX_LAUNCHER,
                                .program = "headroom",
                                .site = {shape.nodes, 4, 0}};
    for (int i = 0; i < shape.nodes; i++)
        APPEND(arena, &launcher.allocation.hosts,
               (struct host){.name = "n", .broker = {brokers[i], brokers[i] < 0 ? 0 : 4}});
    struct job_start start = {.launcher = &launcher, .shape = &shape, .job = job, .folder = "f"};
    if (value != NULL)
        named_text_set(arena, &start.variables, "NAME", value);
    struct command_line command;
    struct error error;
    if (!launcher_command(arena, &start, &command, &error))
        return arena_text(arena, error.text);
    assert_string_equal(command.words[2], arena_format(arena, "--job-name=%s", command.cancel[3]));
    struct texts words = {0};
    for (char **word = command.words; *word != NULL; word++) {
        assert_in_range(strlen(*word), 1, 100);
        assert_string_not_equal(*word, "mine");
        APPEND(arena, &words, *word);
    }
    return texts_join(arena, words, " ");
}

static void assert_command(const int *brokers, struct shape shape, int job, const char *part)
{
    struct arena arena = {0};
    shape.threads = 1;
    assert_contains(command_on(&arena, brokers, shape, job, NULL), part);
    arena_release(&arena);
}

TEST(a_lone_job_takes_whole_nodes_in_the_order_of_the_hosts)
{
    const int brokers[] = {1, 2, 5};
    assert_command(brokers, (struct shape){.jobs = 1, .ranks = {24}, .nodes = 3}, 0,
                   " --requires=rank:1-2,5 --taskmap=manual:[[0,3,8,1]] --nodes=3 --exclusive "
                   "--setopt=cpu-affinity=on --tasks-per-node=8 headroom ");
    assert_command((int[]){5, 1, 2}, (struct shape){.jobs = 1, .ranks = {7}, .nodes = 3}, 0,
                   " --requires=rank:1-2,5 --taskmap=manual:[[2,1,2,1],[0,1,2,1],[1,1,3,1]] "
                   "--nodes=3 --exclusive --setopt=cpu-affinity=on --ntasks=7 headroom ");
    assert_command(brokers,
                   (struct shape){.jobs = 1, .ranks = {2}, .nodes = 1, .bind = BIND_LAUNCHER}, 0,
                   "=none --requires=rank:1 --taskmap=manual:[[0,1,2,1]] --nodes=1 --exclusive "
                   "--tasks-per-node=2 ");
    assert_command(brokers, (struct shape){.jobs = 1, .ranks = {13}, .nodes = 3}, 0,
                   "use a multiple of 3 ranks");
    assert_command((int[]){-1}, (struct shape){.jobs = 1, .ranks = {1}, .nodes = 1}, 0,
                   "n is not among the nodes");
}

TEST(jobs_on_one_node_never_ask_for_more_cores_than_it_has)
{
    const int brokers[] = {0, 1};
    const struct shape bridge = {
        .jobs = 3, .ranks = {4, 4, 4}, .nodes = 2, .host_of_job = {0, 1, 0}};
    const char *const half = "rank:0 --taskmap=manual:[[0,1,4,1]] --nodes=1 --cores=2 "
                             "--tasks-per-node=4 --setopt=cpu-affinity=off headroom ";
    assert_command(brokers, bridge, 0, half);
    assert_command(brokers, bridge, 2, half);
    assert_command(brokers, bridge, 1, "rank:1 --taskmap=manual:[[0,1,4,1]] --nodes=1 --exclusive");
    assert_command(brokers, (struct shape){.jobs = 2, .ranks = {1, 1}, .nodes = 1, .one_world = 1},
                   0, "--exclusive --setopt=cpu-affinity=on --tasks-per-node=2 ");
}

TEST(no_argument_grows_with_8192_nodes)
{
    static int brokers[8192];
    for (int i = 0; i < 8192; i++)
        brokers[i] = i + 1;
    assert_command(brokers, (struct shape){.jobs = 1, .ranks = {4 * 8192}, .nodes = 8192}, 0,
                   "rank:1-8192 --taskmap=manual:[[0,8192,4,1]] ");
}

TEST(a_value_that_flux_would_change_is_refused)
{
    struct arena arena = {0};
    const struct shape shape = {.jobs = 1, .ranks = {1}, .threads = 1, .nodes = 1};
    assert_contains(command_on(&arena, (int[]){0}, shape, 0, "{id}"), " NAME={id} headroom");
    assert_contains(command_on(&arena, (int[]){0}, shape, 0, "{{id}}"), "for a template");
    arena_release(&arena);
}

TEST(a_job_is_over_only_when_flux_says_so)
{
    assert_int_equal(flux_scheduler.read_answer("state=SCHED", 0), JOB_ALIVE);
    assert_int_equal(flux_scheduler.read_answer("state=CLEANUP", 0), JOB_ALIVE);
    assert_int_equal(flux_scheduler.read_answer("state=INACTIVE", 0), JOB_OVER);
    assert_int_equal(flux_scheduler.read_answer("JobID f2 unknown", 1), JOB_OVER);
    assert_int_equal(flux_scheduler.read_answer("ERROR: Unable to connect to Flux", 1),
                     JOB_UNKNOWN);
    assert_true(flux_scheduler.is_id("f2PL6Bq9"));
    assert_false(flux_scheduler.is_id("flux-batch:") || flux_scheduler.is_id("f"));
}

int main(void)
{
    return RUN_TESTS(CASE(each_broker_that_is_up_is_a_node_with_its_own_cores),
                     CASE(any_set_of_ids_gives_named_brokers_with_cores_or_a_complaint),
                     CASE(a_lone_job_takes_whole_nodes_in_the_order_of_the_hosts),
                     CASE(jobs_on_one_node_never_ask_for_more_cores_than_it_has),
                     CASE(no_argument_grows_with_8192_nodes),
                     CASE(a_value_that_flux_would_change_is_refused),
                     CASE(a_job_is_over_only_when_flux_says_so));
}
