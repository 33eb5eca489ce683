/* `headroom worker FOLDER JOB`: one rank of a launch. It reads its orders from the folder. */

#include "harness/measure/worker.h"
#include "common/build.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/status.h"
#include "harness/api/channel.h"
#include "harness/measure/measure.h"
#include "harness/measure/model.h"
#include "harness/network/testbed/testbed.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The supervisor enforces deadlines. The alarm ends a worker that has lost its supervisor. */
static void set_deadline(struct team *team, const json_t *entry)
{
    const double seconds = entry_number(json_object_get(entry, "params"), "deadline");
    team->deadline = clock_seconds() + seconds;
    alarm((unsigned)fmin(seconds + 15, 1e9));
}

/* While MPI starts it has named files in /dev/shm, which a signal would leave there. */
static void start_mpi(bool oversubscribed)
{
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGTERM);
    sigaddset(&stopping, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stopping, NULL);
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    const struct group world = group_of(MPI_COMM_WORLD, oversubscribed);
    group_barrier(&world);
    pthread_sigmask(SIG_UNBLOCK, &stopping, NULL);
}

static void run_cases(const struct catalog *catalog, const json_t *orders, struct team *team)
{
    struct context context = {.team = team, .threads = (int)entry_integer(orders, "threads")};
    struct error error;
    if (!simd_select(&context.simd, &error))
        team_abort(team, error.text);
    struct placement placement;
    placement_settle(&placement, &context);
    if (team_member(team) == 0)
        channel_send(team->channel, "placed",
                     json_pack("{s:o, s:o}", "ranks", placement_json(&placement, team),
                               "mpi_library", build_mpi_library()));
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(orders, "cases"), index, entry) {
        set_deadline(team, entry);
        context.params = json_object_get(entry, "params");
        json_t *const record =
            (param_is(context.params, "on", "model") ? model_case : measure_case)(
                catalog_benchmark(catalog, entry_text(entry, "benchmark")), &context, &placement);
        if (team_member(team) == 0)
            channel_send(team->channel, "record", json_incref(record));
        json_decref(record);
    }
    placement_release(&placement);
}

/* False if the launcher has started a world of another size, which the supervisor then explains. */
static bool take_place(struct team *team, const json_t *orders)
{
    const json_t *const jobs = json_object_get(orders, "jobs");
    const bool one_world = json_is_true(json_object_get(orders, "one_world"));
    team->jobs = (int)json_array_size(jobs);
    for (int job = 0; job < team->jobs; job++)
        team->firsts[job + 1] =
            team->firsts[job] + (int)entry_integer(json_array_get(jobs, (size_t)job), "ranks");
    team->group =
        group_of(MPI_COMM_WORLD, !team->simulated); /* polite until the placement is known */
    if (team->group.rank == 0)
        channel_send(team->channel, "hello", json_pack("{s:i}", "ranks", team->group.size));
    if (team->group.size !=
        (one_world ? team_size(team) : team->firsts[team->job + 1] - team->firsts[team->job]))
        return false;
    if (one_world) {
        MPI_Comm own;
        team->job = team_job_of(team, team->group.rank);
        MPI_Comm_split(MPI_COMM_WORLD, team->job, 0, &own);
        team->group = group_of(own, true);
    }
    team->host = entry_text(json_array_get(jobs, (size_t)team->job), "host");
    return true;
}

/* Its address there, or NULL without a testbed. */
static const char *enter_testbed(const struct team *team, int member)
{
    struct error error;
    const char *const address = team->testbed ? testbed_enter(team->testbed, member, &error) : NULL;
    if (team->testbed != NULL && address == NULL)
        team_abort(team, error.text);
    return address;
}

static int launched_rank(const struct team *team)
{
    const char *const rank = getenv("PMI_RANK");
    if (rank == NULL && team->testbed != NULL)
        team_abort(team, "the testbed needs MPICH's own mpiexec, which sets PMI_RANK");
    return rank != NULL ? (int)strtol(rank, NULL, 10) : 0;
}

int command_worker(const struct catalog *catalog, int count, char **arguments)
{
    if (count != 3) {
        fputs("headroom: worker is started by `headroom run`, not by hand\n", stderr);
        return EXIT_USAGE;
    }
    struct team team = {.channel = channel_open(),
                        .folder = arguments[1],
                        .job = (int)strtol(arguments[2], NULL, 10)};
    char *const path = text_format("%s/orders.json", team.folder);
    json_error_t problem;
    struct error error;
    json_t *const orders = json_load_file(path, 0, &problem);
    free(path);
    if (orders == NULL) {
        error_set(&error, "%s (every host must see the run's folder)", problem.text);
        team_abort(&team, error.text);
    }
    team.deadline = clock_seconds() + entry_number(orders, "start_seconds");
    alarm((unsigned)fmin(entry_number(orders, "start_seconds") + 15, 1e9));

    const json_t *const testbed = json_object_get(orders, "testbed");
    team.testbed = json_is_object(testbed) ? testbed : NULL;
    team.simulated = json_is_true(json_object_get(orders, "simulated"));
    if (team.testbed != NULL && !testbed_gain_entry(testbed, &error))
        team_abort(&team, error.text);
    /* One MPI world talks through the testbed, so it must start inside. Separate jobs keep their
     * MPI and the team's control links outside, as on a management network. */
    const bool one_command = json_array_size(json_object_get(orders, "jobs")) == 1 ||
                             json_is_true(json_object_get(orders, "one_world"));
    const char *const address = one_command ? enter_testbed(&team, launched_rank(&team)) : NULL;
    if (address != NULL && !testbed_show_ports(&error))
        team_abort(&team, error.text);
    start_mpi(!team.simulated);
    if (take_place(&team, orders)) {
        team.host = address != NULL ? address : team.host;
        team_join(&team);
        if (!one_command && team.testbed != NULL)
            team.host = enter_testbed(&team, team_member(&team));
        run_cases(catalog, orders, &team);
        team_leave(&team);
    }
    json_decref(orders);
    alarm(15);
    MPI_Finalize();
    return 0;
}
