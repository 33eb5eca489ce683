/* Runs a user's kernel (harness/user/headroom.h) as an ordinary benchmark. */
#include "harness/user/declared.h"

#include "common/expression.h"
#include "harness/user/headroom.h"
#include "harness/user/kernel_file.h"
#include "harness/user/kernel_profile.h"
#include "harness/user/profiling.h"

#include <fenv.h>
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/resource.h>

struct adapter {
    struct declared declared;
    struct headroom_case view;
    const struct headroom_kernel *kernel; /* NULL until its setup is called */
    struct buffer {
        struct pages pages;
        double asked_bytes;
    } * buffers;
    int64_t buffer_count;
    const struct phase_hook *hook;
    bool marks_phases;
    const struct profile_controls *profiler; /* NULL unless it is profiled */
    double peak_memory_bytes, runtime_memory_bytes, unmapped_bytes;
};

static struct adapter *adapter_of(const struct headroom_case *view)
{
    return (struct adapter *)((char *)view - offsetof(struct adapter, view));
}

static const struct params *params_of(const struct headroom_case *view)
{
    return adapter_of(view)->declared.context->params;
}

static struct value value_of(const struct headroom_case *view, const char *key)
{
    return param_exists(params_of(view), key) ? param_value(params_of(view), key) : NO_VALUE;
}

static _Noreturn void give_up(const struct headroom_case *view, const char *request,
                              const char *key)
{
    struct error error;
    error_set(&error, "the kernel asked for '%.60s' as %s, and its .keys declare no such key", key,
              request);
    team_abort(adapter_of(view)->declared.context->team, error.text);
}

static int64_t read_integer(const struct headroom_case *view, const char *key)
{
    const struct value value = value_of(view, key);
    if (value.type != VALUE_INTEGER)
        give_up(view, "a whole number", key);
    return value.integer;
}

static double read_real(const struct headroom_case *view, const char *key)
{
    struct setting variable = {key, value_of(view, key)};
    double value = 0;
    struct error error;
    if (!param_exists(params_of(view), key))
        give_up(view, "a number", key);
    if (!expression_evaluate(key, (struct settings){.items = &variable, .count = 1}, &value,
                             &error))
        team_abort(adapter_of(view)->declared.context->team, error.text);
    return value;
}

static const char *read_text(const struct headroom_case *view, const char *key)
{
    const struct value value = value_of(view, key);
    if (value.type != VALUE_TEXT)
        give_up(view, "a text", key);
    return value.text;
}

static void *allocate_buffer(const struct headroom_case *view, size_t bytes)
{
    struct adapter *const it = adapter_of(view);
    it->buffers = grow(it->buffers, it->buffer_count, sizeof *it->buffers);
    it->buffers[it->buffer_count].asked_bytes = (double)bytes;
    struct pages *const pages = &it->buffers[it->buffer_count++].pages;
    struct error error;
    if (!pages_map(pages, bytes > 0 ? (int64_t)bytes : 1, &error))
        team_abort(it->declared.context->team, error.text);
    return pages->data;
}

static void mark_phase(const struct headroom_case *view, enum headroom_phase phase)
{
    struct adapter *const it = adapter_of(view);
    it->marks_phases = true;
    phase_enter(it->hook, 0,
                phase == HEADROOM_EXCHANGE ? PHASE_EXCHANGE
                : phase == HEADROOM_WAIT   ? PHASE_WAIT
                                           : PHASE_COMPUTE);
}

static void reset(void *state)
{
    struct adapter *const it = state;
    if (it->kernel->reset != NULL)
        it->kernel->reset(&it->view);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct adapter *const it = state;
    (void)error;
    for (int64_t i = 0; i < iterations; i++) {
        phase_enter(it->hook, 0, PHASE_COMPUTE);
        it->kernel->run(&it->view);
    }
    return true;
}

/* A small buffer may get a whole huge page, of which the rest is no data. */
static double unasked_bytes(const struct adapter *it)
{
    double bytes = 0;
    for (const struct buffer *buffer = it->buffers; buffer < it->buffers + it->buffer_count;
         buffer++)
        bytes += fmax(0, pages_resident_bytes(&buffer->pages) - buffer->asked_bytes);
    return bytes;
}

/* Collective, before the probes take memory. The first run counts too, since it may be the first to
 * touch the output. */
static void find_memory(struct adapter *it, bool finds_working_set, double bytes_before_setup)
{
    struct declared *const declared = &it->declared;
    reset(it);
    it->kernel->run(&it->view);
    it->peak_memory_bytes = team_max(declared->context->team, usage_peak_bytes(RUSAGE_SELF));
    const struct resident_memory now = usage_resident("self");
    it->unmapped_bytes =
        team_max(declared->context->team, usage_peak_bytes(RUSAGE_SELF) - now.files);
    it->runtime_memory_bytes =
        team_max(declared->context->team, bytes_before_setup + now.files + now.shared);
    if (!finds_working_set)
        return;
    const double used = usage_anonymous_bytes() - bytes_before_setup - unasked_bytes(it);
    declared->working_bytes =
        declared_working_bytes(declared->context->params, &declared->work,
                               team_sum(declared->context->team, fmax(0, used)));
}

/* A library built with -Ofast makes the thread that loads it flush tiny numbers to zero. In a
 * program of its own, all threads would inherit that mode. Ours are older than the library. */
static void share_floating_point_mode(int threads)
{
    fenv_t mode;
    fegetenv(&mode);
#pragma omp parallel num_threads(threads)
    fesetenv(&mode);
}

/* The user's setup may communicate, so all ranks call it or none does. */
static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct adapter *const it = state;
    struct team *const team = context->team;
    const struct source *const source = context->params->source;
    const char *const path = source->path;
    if (team_member(team) == 0 && !source_file_is_unchanged(source, path, error))
        team_abort(team, error->text);
    const struct headroom_kernel *const kernel = kernel_file_load(path, error);
    if (kernel == NULL) {
        error_set(error, "%s: %s", path, error->text);
        team_abort(team, error->text);
    }
    share_floating_point_mode(context->threads);
    it->declared = declared_of(context);
    it->kernel = kernel;
    it->view = (struct headroom_case){.rank = team->group.rank,
                                      .ranks = team->group.size,
                                      .threads = context->threads,
                                      .integer = read_integer,
                                      .real = read_real,
                                      .text = read_text,
                                      .allocate = allocate_buffer,
                                      .phase = mark_phase};
    it->profiler = kernel_profile_watch(context);
    if (it->profiler == NULL && team->testbed != NULL) {
        it->kernel = NULL;
        return FAIL(error, NO_PROFILE_LIBRARY);
    }
    MPI_Comm_dup(team->group.comm, &it->view.comm);
    omp_set_num_threads(context->threads);
    const bool must_find_size = it->declared.has_peak && it->declared.work.memory == 0;
    if (must_find_size)
        malloc_trim(0); /* or the setup could take freed memory that is still resident */
    const double bytes_before =
        must_find_size || it->profiler != NULL ? usage_anonymous_bytes() : 0;
    const char *const refusal = kernel->setup != NULL ? kernel->setup(&it->view) : NULL;
    if (!team_agree(team, refusal == NULL || FAIL(error, "%s", refusal), error))
        return false;
    if (must_find_size || it->profiler != NULL)
        find_memory(it, must_find_size, bytes_before);
    return declared_prepare(&it->declared, error);
}

static void trace(void *state, const struct phase_hook *hook)
{
    ((struct adapter *)state)->hook = hook;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    const struct adapter *const it = state;
    (void)error;
    operations->subject = (struct operation){.name = "kernel",
                                             .state = state,
                                             .reset = reset,
                                             .run = run,
                                             .trace = trace,
                                             .marks_phases = &it->marks_phases};
    declared_connect(state, operations);
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct adapter *const it = state;
    struct team *const team = it->declared.context->team;
    const char *const fault = it->kernel->check(&it->view);
    findings_count(findings, "wrong_ranks", (int64_t)team_sum(team, fault != NULL));
    return team_agree(team, fault == NULL || FAIL(error, "rank %d: %s", it->view.rank, fault),
                      error);
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    struct adapter *const it = state;
    findings->peak_memory_bytes = it->peak_memory_bytes;
    findings->runtime_memory_bytes = it->runtime_memory_bytes;
    if (it->profiler != NULL)
        kernel_profile_take(it->profiler, it->declared.context,
                            &(struct operation){.state = it, .reset = reset, .run = run},
                            timings->subject, findings);
    else if (it->declared.context->profiles_kernel)
        findings->no_profile = NO_PROFILE_LIBRARY;
    if (findings->profile != NULL)
        findings->profile->memory_bytes = it->unmapped_bytes;
    return declared_work(state, timings, findings);
}

static void release(void *state)
{
    struct adapter *const it = state;
    if (it->kernel != NULL && it->kernel->release != NULL)
        it->kernel->release(&it->view);
    if (it->kernel != NULL)
        MPI_Comm_free(&it->view.comm);
    for (int64_t i = 0; i < it->buffer_count; i++)
        pages_unmap(&it->buffers[i].pages);
    free(it->buffers);
    declared_release(state);
}

const struct benchmark kernel_adapter = {
    .workload = {.state_bytes = sizeof(struct adapter),
                 .memory_bytes = declared_memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
};
