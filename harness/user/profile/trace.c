#include "harness/user/profile/trace.h"

#include "common/memory.h"
#include "harness/user/profile/own_time.h"
#include "harness/user/profile/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(FUNCTION_COUNT *SIZE_CLASSES < NO_TALLY, "a step can name every tally");

struct trace trace;
static char *path;
static pid_t ended_process; /* that has left MPI_Finalize */
static struct {
    int32_t *items;
    int64_t count, most;
} free_slots;

void trace_refuse(const char *format, ...)
{
    const int file = open(text_format("%s/" TRACE_REFUSAL_FILE, trace.folder),
                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    va_list arguments;
    va_start(arguments, format);
    vdprintf(file, format, arguments);
    va_end(arguments);
    /* The launcher ends all ranks with the first, so that must be the one that wrote. */
    if (file < 0)
        sleep(1);
    _exit(EXIT_FAILURE);
}

void trace_watch(void)
{
    const char *const folder = getenv(TRACE_FOLDER_VARIABLE);
    const char *const threads = getenv(TRACE_THREADS_VARIABLE);
    const char *const nodes = getenv(TRACE_NODES_VARIABLE);
    if (folder == NULL || threads == NULL || nodes == NULL)
        return;
    trace.nodes = (int)larger(1, strtol(nodes, NULL, 10));
    trace.folder = text_format("%s", folder);
    path = text_format("%s/" TRACE_FILE, folder, recorder.rank);
    trace.header.function_count = FUNCTION_COUNT;
    own_time_prepare((int)strtol(threads, NULL, 10));
}

void trace_open(void)
{
    trace.is_open = trace.folder != NULL;
    if (trace.is_open)
        own_time_start();
}

static void keep_to_limit(void)
{
    if (trace_bytes(&trace.header) > MAX_TRACE_BYTES / recorder.ranks)
        trace_refuse("rank %d filled its part of the 1 GiB that a recording may take, with %lld "
                     "steps: give the program fewer iterations",
                     recorder.rank, (long long)trace.header.step_count);
}

int64_t trace_add(struct step step)
{
    step.compute_seconds = trace.compute_seconds;
    trace.compute_seconds = 0;
    trace.steps = grow(trace.steps, trace.header.step_count, sizeof step);
    trace.steps[trace.header.step_count++] = step;
    keep_to_limit();
    return trace.header.step_count - 1;
}

int32_t trace_add_numbers(int count)
{
    for (int i = 0; i < count; i++) {
        trace.numbers = grow(trace.numbers, trace.header.number_count, sizeof *trace.numbers);
        trace.numbers[trace.header.number_count++] = 0;
    }
    keep_to_limit();
    return (int32_t)(trace.header.number_count - count);
}

int32_t trace_take_slot(void)
{
    return free_slots.count > 0 ? free_slots.items[--free_slots.count]
                                : (int32_t)trace.header.slots++;
}

void trace_free_slot(int32_t slot)
{
    if (free_slots.count == free_slots.most)
        free_slots.items = grow(free_slots.items, free_slots.most++, sizeof slot);
    free_slots.items[free_slots.count++] = slot;
}

static bool write_items(FILE *out, const void *items, int64_t count, size_t bytes)
{
    return count == 0 || fwrite(items, bytes, (size_t)count, out) == (size_t)count;
}

void trace_close(double operations)
{
    trace_add((struct step){.tally = NO_TALLY});
    trace.header.marking_ranks = recorder.is_marked;
    trace.is_open = false;
    struct trace_header *const header = &trace.header;
    header->operations = operations;
    FILE *const out = fopen(path, "we");
    bool good = out != NULL && write_items(out, header, 1, sizeof *header);
    for (int function = 0; good && function < FUNCTION_COUNT; function++) {
        struct function_name name = {0};
        snprintf(name.text, sizeof name.text, "%s", FUNCTIONS[function].name);
        good = write_items(out, &name, 1, sizeof name);
    }
    if (!good || !write_items(out, trace.groups, header->group_count, sizeof *trace.groups) ||
        !write_items(out, trace.steps, header->step_count, sizeof *trace.steps) ||
        !write_items(out, trace.numbers, header->number_count, sizeof *trace.numbers) ||
        fclose(out) != 0)
        trace_refuse("cannot write its recording to %s: %s", path, strerror(errno));
}

void trace_leave_mpi(void)
{
    if (trace.folder == NULL)
        return;
    ended_process = getpid();
    own_time_start();
}

/* A child that the program forks runs this too. */
__attribute__((destructor)) static void add_time_after_mpi(void)
{
    if (ended_process != getpid())
        return;
    const struct own_time last = own_time_stop();
    trace.header.after_seconds = last.busy_seconds + last.sleep_seconds;
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0 || write(file, &trace.header, sizeof trace.header) != sizeof trace.header)
        trace_refuse("cannot write its recording to %s: %s", path, strerror(errno));
    close(file);
}
