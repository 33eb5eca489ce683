/* `headroom worker FOLDER BACKEND THREADING SECONDS JOB` is one rank of a launch. The arguments
 * hold what it needs before MPI has started, and SECONDS is the time that it has to meet the
 * others. The rest of its orders are in the folder. With a further word, it first starts itself
 * again with the profile's library. */
#include "harness/measure/worker.h"

#include "common/build.h"
#include "common/clock.h"
#include "common/heap.h"
#include "common/json_file.h"
#include "common/process.h"
#include "common/status.h"
#include "harness/measure/measure.h"
#include "harness/measure/survey.h"
#include "harness/network/testbed/testbed.h"
#include "harness/user/profiling.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* More than a program holds before it starts MPI. Our own libraries make us hold more still. */
#define BYTES_BEFORE_MPI 1e6

enum { FOLDER = 1, BACKEND, THREADING, SECONDS, JOB, ARGUMENT_COUNT };

static const struct codec_field JOB_FIELDS[] = {
    {FIELD(struct ordered_job, ranks)},
    {FIELD(struct ordered_job, host), .is_required = true},
    {0}};
static const struct codec JOB_CODEC = STRUCT_CODEC(struct ordered_job, JOB_FIELDS);

static const struct codec_field ORDERED_CASE_FIELDS[] = {
    {FIELD_AS(struct ordered_case, spec, &CASE_CODEC), .is_required = true},
    {FIELD(struct ordered_case, is_one_link)},
    {0}};
static const struct codec ORDERED_CASE_CODEC =
    STRUCT_CODEC(struct ordered_case, ORDERED_CASE_FIELDS);

static const struct codec_field ORDERS_FIELDS[] = {
    {FIELD_AS(struct orders, jobs, CODEC(LIST_CODEC(&JOB_CODEC)))},
    {FIELD(struct orders, one_world)},
    {FIELD(struct orders, threads)},
    {FIELD(struct orders, nodes)},
    {FIELD(struct orders, bind)},
    {FIELD(struct orders, near)},
    {FIELD(struct orders, finalize_seconds)},
    {FIELD(struct orders, baton)},
    {FIELD(struct orders, skips_probes)},
    {FIELD(struct orders, profiles_kernel)},
    {FIELD(struct orders, keeps_samples_short)},
    {FIELD_AS(struct orders, cases, CODEC(LIST_CODEC(&ORDERED_CASE_CODEC)))},
    {0}};
const struct codec ORDERS_CODEC = STRUCT_CODEC(struct orders, ORDERS_FIELDS);

/* The supervisor enforces deadlines. The alarm ends a worker that has lost its supervisor. */
static void set_deadline(struct team *team, double seconds)
{
    team->deadline = clock_seconds() + seconds;
    alarm((unsigned)fmin(seconds + 15, 1e9));
}

/* While MPI starts it has named files in /dev/shm, which a signal would leave there. */
static void start_mpi(struct team *team, int thread_level)
{
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGTERM);
    sigaddset(&stopping, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);
    int provided = 0;
    const double bytes_before = team->simulated ? 0 : usage_resident("self").anonymous;
    const double start = clock_seconds();
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    team->mpi_start_seconds = clock_seconds() - start;
    /* Until the placement is known, the ranks wait as if they had to share cores. */
    team->group = group_of(MPI_COMM_WORLD, !team->simulated);
    group_barrier(&team->group);
    if (!team->simulated) {
        team->idle_memory = usage_resident("self");
        team->idle_memory.anonymous -= fmax(0, bytes_before - BYTES_BEFORE_MPI);
    }
    pthread_sigmask(SIG_UNBLOCK, &stopping, NULL);
}

static void read_file(struct arena *arena, const struct team *team, const char *name,
                      const struct codec *codec, void *value)
{
    struct error error;
    if (!json_file_read(team->folder, name, codec, arena, value, &error))
        team_abort(team,
                   arena_format(arena, "%s (every host must see the run's folder)", error.text));
}

static void report(const struct team *team, struct report message)
{
    if (team_member(team) == 0)
        channel_send(&team->channel, &message);
}

static struct placement *take_place(struct arena *arena, const struct orders *orders,
                                    struct context *context)
{
    struct error error;
    if (!simd_select(&context->simd, &error))
        team_abort(context->team, error.text);
    struct placement *const placement =
        placement_settle(arena, context, orders->bind, orders->near);
    /* A launcher that ignores its host list would file one node's results under several. */
    if (context->nodes < orders->nodes)
        team_abort(context->team,
                   arena_format(
                       arena, "the launcher put the ranks on %d node%s, and they were meant for %d",
                       context->nodes, context->nodes > 1 ? "s" : "", orders->nodes));
    placement->mpi_paths = mpi_paths_measure(
        arena, context,
        orders->cases.count > 0 && profile_is_wanted(&orders->cases.items[0].spec.params) &&
            !params_ask_for_forecast(&orders->cases.items[0].spec.params));
    struct placed placed = {.ranks = placement->ranks, .mpi_library = build_mpi_library(arena)};
    if (orders->cases.count == 0) {
        placed.mpi_paths = placement->mpi_paths;
        placed.node_kinds = node_survey(arena, context);
    }
    report(context->team, (struct report){.placed = &placed});
    return placement;
}

/* The pages are set for the whole process, so that they also hold for the probes' buffers and MPI's
 * own. A user's code keeps the allocator that it would have in a program of its own. */
static void prepare_process(const struct benchmark *benchmark, const struct context *context)
{
    if (context->team->simulated) /* whose ranks are one process */
        return;
    if (context->params->pages == PAGES_NORMAL)
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    if (benchmark->source == NULL)
        heap_reset();
    team_barrier(context->team); /* the memory check must see the last case's memory back */
}

static void run_cases(struct arena *arena, const struct catalog *catalog,
                      const struct orders *orders, struct team *team)
{
    struct case_pointers specs = {0};
    FOR_EACH (struct ordered_case, item, orders->cases)
        APPEND(arena, &specs, &item->spec);
    cases_adopt(catalog, specs);
    team->keeps_samples_short = orders->keeps_samples_short;
    struct context context = {.team = team,
                              .threads = orders->threads,
                              .baton = orders->baton,
                              .skips_probes = orders->skips_probes,
                              .profiles_kernel = orders->profiles_kernel};
    const struct placement *const placement = take_place(arena, orders, &context);
    FOR_EACH (const struct ordered_case, item, orders->cases) {
        const struct benchmark *const benchmark = catalog_benchmark(catalog, item->spec.benchmark);
        context.params = &item->spec.params;
        context.is_one_link = item->is_one_link;
        set_deadline(team, context.params->deadline);
        prepare_process(benchmark, &context);
        struct arena of_case = {0};
        struct record record = context.params->on == BACKEND_MODEL
                                   ? model_case(&of_case, benchmark, &context, placement)
                                   : measure_case(&of_case, benchmark, &context, placement);
        record.id = item->spec.id;
        report(team, (struct report){.record = &record});
        arena_release(&of_case);
    }
}

/* False if the launcher has started a world of another size, which the supervisor then explains. */
static bool find_job(struct team *team, const struct orders *orders)
{
    team->jobs = (int)orders->jobs.count;
    for (int job = 0; job < team->jobs; job++)
        team->firsts[job + 1] = team->firsts[job] + orders->jobs.items[job].ranks;
    if (team->group.rank == 0)
        channel_send(&team->channel, &(struct report){.started_ranks = team->group.size});
    if (team->group.size !=
        (orders->one_world ? team_size(team) : orders->jobs.items[team->job].ranks))
        return false;
    if (orders->one_world) {
        MPI_Comm own;
        team->job = team_job_of(team, team->group.rank);
        MPI_Comm_split(MPI_COMM_WORLD, team->job, 0, &own);
        team->group = group_of(own, true);
    }
    return true;
}

/* Returns the address of the member's node. */
static const char *enter_testbed(const struct team *team, int member)
{
    struct error error;
    const char *const address = testbed_enter(team->testbed, member, &error);
    if (address == NULL)
        team_abort(team, error.text);
    return address;
}

/* One MPI world talks through the testbed, so it must start inside. Separate jobs keep their MPI
 * and the team's control links outside, as on a management network, and enter later. */
static void prepare_testbed(struct team *team)
{
    struct error error;
    if (!team->testbed->one_world) {
        if (!testbed_gain_entry(team->testbed, &error))
            team_abort(team, error.text);
        return;
    }
    const char *const rank = getenv("PMI_RANK");
    if (rank == NULL)
        team_abort(team, "the testbed needs MPICH's own mpiexec, which sets PMI_RANK");
    team->host = testbed_join_world(team->testbed, (int)strtol(rank, NULL, 10), &error);
    if (team->host == NULL)
        team_abort(team, error.text);
}

static void work(struct arena *arena, const struct catalog *catalog, const struct orders *orders,
                 struct team *team)
{
    char own_name[NODE_NAME_BYTES] = "";
    gethostname(own_name, sizeof own_name - 1);
    const char *const named = orders->jobs.items[team->job].host;
    const bool is_inside = team->host != NULL;
    if (!is_inside)
        team->host = *named != '\0' ? named : own_name;
    team_join(team);
    if (team->testbed != NULL && !is_inside)
        team->host = enter_testbed(team, team_member(team));
    run_cases(arena, catalog, orders, team);
    team_leave(team);
    team->host = NULL;
}

int command_worker(const struct catalog *catalog, int count, char **arguments)
{
    if (count == ARGUMENT_COUNT + 1) {
        struct texts words = TEXTS(program_invocation_name);
        texts_extend(catalog->arena, &words,
                     (struct texts){(const char **)arguments, .count = --count});
        if (profile_preload(catalog->arena))
            execv(program_invocation_name, process_words(catalog->arena, words));
    }
    if (count != ARGUMENT_COUNT)
        return complain(EXIT_USAGE, "worker is started by `headroom run`, not by hand");
    const int job = (int)strtol(arguments[JOB], NULL, 10);
    struct team team = {.job = job,
                        .simulated = strcmp(arguments[BACKEND], "simgrid") == 0,
                        .channel = {.folder = arguments[FOLDER], .command = job},
                        .folder = arguments[FOLDER]};
    set_deadline(&team, strtod(arguments[SECONDS], NULL));
    struct arena arena = {0};
    struct testbed_plan testbed = {0};
    if (strcmp(arguments[BACKEND], "testbed") == 0) {
        read_file(&arena, &team, TESTBED_FILE, &TESTBED_PLAN_CODEC, &testbed);
        team.testbed = &testbed;
        prepare_testbed(&team);
        profile_name_meeting(&arena, team.folder);
    }
    start_mpi(&team, strcmp(arguments[THREADING], "multiple") == 0 ? MPI_THREAD_MULTIPLE
                                                                   : MPI_THREAD_FUNNELED);
    struct orders orders = {0};
    if (team.group.rank == 0) /* one rank reads the orders, to spare the file system */
        read_file(&arena, &team, ORDERS_FILE, &ORDERS_CODEC, &orders);
    broadcast_value(&arena, &team, &ORDERS_CODEC, &orders, 0);
    if (find_job(&team, &orders))
        work(&arena, catalog, &orders, &team);
    set_deadline(&team, orders.finalize_seconds);
    arena_release(&arena);
    MPI_Finalize();
    return EXIT_FINE;
}
