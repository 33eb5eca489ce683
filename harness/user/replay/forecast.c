#include "harness/user/replay/forecast.h"

#include "common/files.h"
#include "common/json_file.h"
#include "common/signals.h"
#include "harness/network/platform.h"
#include "harness/user/replay/forecast_record.h"

#include <stdlib.h>
#include <string.h>

#define FREE_LINK_RATE 1e15

struct replaying {
    struct forecaster *forecaster;
    const struct launch *blank;
    const char *run_folder;
    enum status status; /* of the case, if a step fails */
    bool must_stop;     /* the whole run */
    struct error *error;
};

static struct texts replay_command(struct arena *arena, const struct params *params, int players)
{
    const char *const limit = arena_format(arena, "%d", (int)params->eager_limit + 1);
    struct texts words = platform_command(
        arena, players,
        TEXTS(arena_format(arena, "--cfg=smpi/coll-selector:%s", FOLLOWS_MPICH ? "mpich" : "ompi"),
              arena_format(arena, "--cfg=smpi/async-small-thresh:%s", limit),
              arena_format(arena, "--cfg=smpi/send-is-detached-thresh:%s", limit),
              arena_format(arena, "--cfg=smpi/lat-factor:0:1;%d:%d",
                           (int)params->eager_limit + SIMGRID_ENVELOPE_BYTES,
                           (int)params->rendezvous_trips),
              "--cfg=smpi/simulate-computation:no", "--cfg=smpi/errors-are-fatal:yes",
              "--cfg=smpi/pedantic:no", "--cfg=contexts/guard-size:0"));
    APPEND(arena, &words, REPLAY_COMMAND);
    return words;
}

static void explain_failure(struct replaying *it, char *output, int status)
{
    const struct params *const params = &it->blank->first->spec.params;
    const bool is_stuck = strcasestr(output, "deadlock") != NULL;
    struct log_part part = it->blank->part;
    const char *first = NULL;
    part.step = "the replay";
    for (const char *line = strsep(&output, "\n"); line != NULL; line = strsep(&output, "\n")) {
        log_part_print(&part, line);
        const bool is_echo = strstr(line, "--cfg=") != NULL; /* of smpirun's command */
        first = first == NULL && *line != '\0' && !is_echo ? line : first;
    }
    it->status = is_stuck ? STATUS_SKIPPED : STATUS_FAILED;
    if (is_stuck)
        error_set(
            it->error,
            "its ranks wait for each other for ever in the replay: it may rely on MPI to "
            "buffer a message above eager_limit, or keep a request from outside the recording");
    else if (status < 0)
        error_set(it->error,
                  "its replay had not finished by the deadline of %g s: give the program fewer "
                  "iterations, or the case a longer deadline=",
                  params->deadline);
    else
        error_set(it->error, "its replay ended with status %d: %.300s", status,
                  first != NULL ? first : "");
}

static const struct replay_result *run_in(struct replaying *it, const char *folder,
                                          const struct params *params, int links)
{
    struct recording *const recording = &it->forecaster->recording;
    struct arena *const arena = &recording->arena;
    const int players =
        (int)params->ranks * (recording->summary.has_nonblocking_collectives ? 2 : 1);
    const struct replay_orders orders = {recording->folder,
                                         (int)params->ranks,
                                         links,
                                         recording->summary.largest_bytes,
                                         params->packet_payload,
                                         params->packet_header,
                                         params->eager_limit,
                                         params->rendezvous_trips,
                                         FOLLOWS_MPICH};
    it->must_stop =
        !platform_write(it->blank->first->benchmark, params, players, folder, it->error) ||
        !json_file_write(folder, REPLAY_ORDERS_FILE, &REPLAY_ORDERS_CODEC, &orders, it->error);
    if (it->must_stop)
        return NULL;
    int status = 0;
    char *const output = arena_adopt(arena, process_capture(replay_command(arena, params, players),
                                                            folder, params->deadline, &status));
    struct replay_result *const result = NEW(arena, struct replay_result, 0);
    if (json_file_read(folder, REPLAY_RESULT_FILE, &REPLAY_RESULT_CODEC, arena, result, it->error))
        return result;
    explain_failure(it, output != NULL ? output : arena_text(arena, ""), status);
    return NULL;
}

/* Opens `mapped` too, for the caller to release. */
static const struct replay_result *replay(struct replaying *it, const struct params *params,
                                          struct mapped_network *mapped)
{
    if (!mapped_network_open(mapped, params, it->error))
        return NULL;
    char *const folder = folder_make_scratch(it->run_folder, it->error);
    it->must_stop = folder == NULL;
    if (folder == NULL)
        return NULL;
    const struct replay_result *const result =
        run_in(it, folder, params, 2 * mapped->network.cable_count);
    folder_remove_scratch(folder);
    free(folder);
    return result;
}

static const struct replay_result *replay_for_free(struct replaying *it)
{
    struct params params = it->blank->first->spec.params;
    params.network =
        arena_format(&it->forecaster->recording.arena, "crossbar:%d", (int)larger(2, params.nodes));
    params.failed = params.slow = NULL;
    params.link_rate = FREE_LINK_RATE;
    params.link_latency = 0;
    struct mapped_network mapped;
    const struct replay_result *const result = replay(it, &params, &mapped);
    mapped_network_release(&mapped);
    return result;
}

/* NULL after a signal, or if the run must stop. */
static const struct record *failure(const struct replaying *it)
{
    struct arena *const arena = &it->forecaster->recording.arena;
    return it->must_stop || signals_pending() != 0
               ? NULL
               : NEW(arena, struct record, .status = it->status,
                     .reason = arena_text(arena, it->error->text));
}

const struct record *forecast_launch(struct forecaster *forecaster, const struct launch *blank,
                                     const char *run_folder, struct error *error)
{
    struct replaying it = {forecaster, blank, run_folder, STATUS_SKIPPED, .error = error};
    struct recording *const recording = &forecaster->recording;
    if (!platform_is_built(error))
        return failure(&it);
    if (recording->record == NULL && !recording_make(recording, blank, run_folder, error))
        return NULL;
    if (recording->record->status == STATUS_OK && forecaster->free_replay == NULL) {
        forecaster->free_replay = replay_for_free(&it);
        if (forecaster->free_replay == NULL)
            recording->record = failure(&it);
    }
    if (recording->record == NULL || recording->record->status != STATUS_OK)
        return recording->record;
    const struct params *const params = &blank->first->spec.params;
    struct mapped_network mapped;
    const struct replay_result *const result = replay(&it, params, &mapped);
    const struct record *const record =
        result != NULL
            ? forecast_record(recording, params, &mapped, result, forecaster->free_replay)
            : failure(&it);
    mapped_network_release(&mapped);
    return record;
}
