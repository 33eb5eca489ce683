/* `headroom worker FOLDER BACKEND THREADING SECONDS JOB` is one rank of a launch. The arguments
 * hold what it needs before MPI has started, and SECONDS is the time that it has to meet the
 * others. The rest of its orders are in the folder. */
#include "harness/measure/worker.h"

#include "common/build.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/status.h"
#include "harness/measure/conditions.h"
#include "harness/measure/measure.h"
#include "harness/measure/model.h"
#include "harness/measure/mpi_paths.h"
#include "harness/measure/node_survey.h"
#include "harness/network/testbed/testbed.h"
#include "harness/user/user_benchmarks.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FOLDER = 1, BACKEND, THREADING, SECONDS, JOB, ARGUMENT_COUNT };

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
    const double start = clock_seconds();
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    team->mpi_start_seconds = clock_seconds() - start;
    /* Until the placement is known, the ranks wait as if they had to share cores. */
    team->group = group_of(MPI_COMM_WORLD, !team->simulated);
    group_barrier(&team->group);
    pthread_sigmask(SIG_UNBLOCK, &stopping, NULL);
}

static json_t *read_json(const struct team *team, const char *name)
{
    char *const path = text_format("%s/%s", team->folder, name);
    json_error_t problem;
    json_t *const value = json_load_file(path, 0, &problem);
    free(path);
    if (value == NULL) {
        struct error error;
        error_set(&error, "%s (every host must see the run's folder)", problem.text);
        team_abort(team, error.text);
    }
    return value;
}

/* A launcher that ignores its host list would file one node's results under several. */
static void check_nodes(const struct context *context, const json_t *orders)
{
    struct error error;
    error_set(&error, "the launcher put the ranks on %d node%s, and they were meant for %d",
              context->nodes, context->nodes > 1 ? "s" : "", (int)entry_integer(orders, "nodes"));
    if (context->nodes < entry_integer(orders, "nodes"))
        team_abort(context->team, error.text);
}

static void report(const struct team *team, const char *event, json_t *message)
{
    if (team_member(team) == 0)
        channel_send(&team->channel, event, message);
    else
        json_decref(message);
}

static void run_cases(const struct catalog *catalog, const json_t *orders, struct team *team)
{
    struct context context = {.team = team, .threads = (int)entry_integer(orders, "threads")};
    struct error error;
    if (!simd_select(&context.simd, &error))
        team_abort(team, error.text);
    struct placement placement;
    placement_settle(&placement, &context, (enum bind_policy)entry_integer(orders, "bind"),
                     (enum near_device)entry_integer(orders, "near"));
    check_nodes(&context, orders);
    const json_t *const cases = entry_get(orders, "cases");
    json_t *const mpi_paths = mpi_paths_measure(&context);
    catalog_adopt(catalog, cases);
    report(team, "placed",
           json_pack("{s:O, s:O*, s:o, s:o*}", "ranks", placement.ranks, "mpi_paths",
                     json_array_size(cases) == 0 ? mpi_paths : NULL, "mpi_library",
                     build_mpi_library(), "node_kinds",
                     json_array_size(cases) == 0 ? node_survey(&context) : NULL));
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (cases, index, entry) {
        const struct benchmark *const benchmark =
            catalog_benchmark(catalog, entry_text(entry, "benchmark"));
        context.params = entry_get(entry, "params");
        set_deadline(team, param_number(context.params, "deadline"));
        json_t *const record = param_is(context.params, "on", "model")
                                   ? model_case(benchmark, &context, &placement)
                                   : measure_case(benchmark, &context, &placement);
        json_object_set(record, "id", entry_get(entry, "id"));
        json_t *const conditions = entry_get(record, "conditions");
        json_object_set(conditions, "mpi", mpi_paths);
        json_object_set_new(conditions, "binding",
                            conditions_binding(benchmark, &context, placement.ranks));
        report(team, "record", record);
    }
    json_decref(mpi_paths);
    placement_release(&placement);
}

/* False if the launcher has started a world of another size, which the supervisor then explains. */
static bool find_job(struct team *team, const json_t *orders)
{
    const json_t *const jobs = entry_get(orders, "jobs");
    const bool one_world = json_is_true(entry_get(orders, "one_world"));
    team->jobs = (int)json_array_size(jobs);
    for (int job = 0; job < team->jobs; job++)
        team->firsts[job + 1] =
            team->firsts[job] + (int)entry_integer(json_array_get(jobs, (size_t)job), "ranks");
    if (team->group.rank == 0)
        channel_send(&team->channel, "hello", json_pack("{s:i}", "ranks", team->group.size));
    if (team->group.size !=
        (one_world ? team_size(team) : team->firsts[team->job + 1] - team->firsts[team->job]))
        return false;
    if (one_world) {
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
    if (!testbed_gain_entry(team->testbed, &error))
        team_abort(team, error.text);
    if (!json_is_true(entry_get(team->testbed, "one_world")))
        return;
    const char *const rank = getenv("PMI_RANK");
    if (rank == NULL)
        team_abort(team, "the testbed needs MPICH's own mpiexec, which sets PMI_RANK");
    team->host = enter_testbed(team, (int)strtol(rank, NULL, 10));
    if (!testbed_show_ports(&error))
        team_abort(team, error.text);
}

static void work(const struct catalog *catalog, const json_t *orders, struct team *team)
{
    char own_name[NODE_NAME_BYTES] = "";
    gethostname(own_name, sizeof own_name - 1);
    const char *const named =
        entry_text(json_array_get(entry_get(orders, "jobs"), (size_t)team->job), "host");
    const bool is_inside = team->host != NULL;
    if (!is_inside)
        team->host = *named != '\0' ? named : own_name;
    team_join(team);
    if (team->testbed != NULL && !is_inside)
        team->host = enter_testbed(team, team_member(team));
    run_cases(catalog, orders, team);
    team_leave(team);
    team->host = NULL;
}

int command_worker(const struct catalog *catalog, int count, char **arguments)
{
    if (count != ARGUMENT_COUNT)
        return complain(EXIT_USAGE, "worker is started by `headroom run`, not by hand");
    const int job = (int)strtol(arguments[JOB], NULL, 10);
    struct team team = {.job = job,
                        .simulated = strcmp(arguments[BACKEND], "simgrid") == 0,
                        .channel = {.folder = arguments[FOLDER], .command = job},
                        .folder = arguments[FOLDER]};
    set_deadline(&team, strtod(arguments[SECONDS], NULL));
    json_t *const testbed =
        strcmp(arguments[BACKEND], "testbed") == 0 ? read_json(&team, "testbed.json") : NULL;
    team.testbed = testbed;
    if (testbed != NULL)
        prepare_testbed(&team);
    start_mpi(&team, strcmp(arguments[THREADING], "multiple") == 0 ? MPI_THREAD_MULTIPLE
                                                                   : MPI_THREAD_FUNNELED);
    /* One rank reads the orders, to spare the file system. */
    json_t *const orders = json_broadcast(
        &team.group, team.group.rank == 0 ? read_json(&team, "orders.json") : NULL, 0);
    if (find_job(&team, orders))
        work(catalog, orders, &team);
    set_deadline(&team, entry_number(orders, "finalize_seconds"));
    json_decref(orders);
    json_decref(testbed);
    MPI_Finalize();
    return EXIT_FINE;
}
