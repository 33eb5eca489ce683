#include "harness/user/profile/traced_requests.h"

#include "common/memory.h"
#include "harness/user/profile/groups.h"
#include "harness/user/profile/handle_map.h"
#include "harness/user/profile/trace.h"

#include <stdlib.h>

#define NOT_STARTED (-1)

struct request {
    struct operation operation;
    int64_t first; /* its steps' place in the trace */
    bool is_persistent, is_cancelled, was_polled;
    double work_at_poll; /* the trace's `work_seconds` when a poll last failed */
    /* MPI gives one handle to all requests that ended as they started. */
    struct request *next;
};

static struct handle_map requests, messages;
static struct {
    int32_t *slots;
    int64_t count, most;
} late_waits;

static void start(struct request *it, bool blocks)
{
    it->first = trace.is_open ? trace.header.step_count : NOT_STARTED;
    it->is_cancelled = it->was_polled = false;
    for (int i = 0; trace.is_open && i < it->operation.count; i++) {
        struct step step = it->operation.steps[i];
        step.slot = blocks ? NO_SLOT : trace_take_slot();
        if (step.kind >= STEP_BARRIER) {
            struct traced_group *const group = &trace.groups[step.channel];
            *(blocks ? &group->has_blocking : &group->has_nonblocking) = true;
            trace.header.has_nonblocking_collectives |= !blocks;
        }
        trace_add(step);
    }
}

static void add_wait(int32_t slot)
{
    if (trace.is_open)
        trace_add((struct step){.kind = STEP_WAIT, .tally = NO_TALLY, .slot = slot});
    trace_free_slot(slot);
}

static void wait_late(int32_t slot)
{
    if (late_waits.count == late_waits.most)
        late_waits.slots = grow(late_waits.slots, late_waits.most++, sizeof slot);
    late_waits.slots[late_waits.count++] = slot;
    trace.header.has_late_waits = true;
}

void requests_add_late_waits(void)
{
    for (int64_t i = 0; i < late_waits.count; i++)
        add_wait(late_waits.slots[i]);
    late_waits.count = 0;
}

/* Without a status, the program has given the request up, and does not wait for it. */
static void end(struct request *it, const MPI_Status *status, bool waits_late)
{
    if (it->first == NOT_STARTED)
        return;
    int is_cancelled = it->is_cancelled;
    if (is_cancelled && status != NULL)
        REAL(Test_cancelled)(status, &is_cancelled);
    if (!is_cancelled && status != NULL && it->operation.takes_status)
        step_receive(&trace.steps[it->first], it->operation.comm, status);
    for (int64_t place = it->first; place < it->first + it->operation.count; place++) {
        const int32_t slot = trace.steps[place].slot;
        if (is_cancelled)
            trace.steps[place].kind = STEP_NOTHING;
        if (slot == NO_SLOT)
            continue;
        if (status == NULL || trace.steps[place].kind == STEP_NOTHING)
            trace_free_slot(slot);
        else if (waits_late)
            wait_late(slot);
        else
            add_wait(slot);
    }
    it->first = NOT_STARTED;
}

static void add(struct handle_map *map, uint64_t handle, struct request *it)
{
    it->next = handle_map_take(map, handle);
    handle_map_add(map, handle, it);
}

static struct request *take(struct handle_map *map, uint64_t handle)
{
    struct request *const it = handle_map_take(map, handle);
    if (it != NULL && it->next != NULL)
        handle_map_add(map, handle, it->next);
    return it;
}

static struct request *new_request(struct operation operation, bool is_persistent)
{
    struct request *const it = allocate(1, sizeof *it);
    *it = (struct request){operation, NOT_STARTED, .is_persistent = is_persistent};
    if (!is_persistent)
        start(it, false);
    return it;
}

static void release(struct request *it)
{
    free(it->operation.steps);
    free(it);
}

void request_run(struct operation operation, const MPI_Status *status)
{
    for (int first = 0, next = 1; first < operation.count; first = next++) {
        while (next < operation.count && !operation.steps[next].starts_call)
            next++;
        struct request it = {.operation = operation};
        it.operation.steps += first;
        it.operation.count = next - first;
        start(&it, it.operation.count == 1);
        end(&it, status, false);
    }
    free(operation.steps);
}

void request_add(MPI_Request handle, struct operation operation, bool is_persistent)
{
    add(&requests, HANDLE_NUMBER(handle), new_request(operation, is_persistent));
}

void request_add_message(MPI_Message message, struct operation operation, const MPI_Status *status)
{
    if (operation.takes_status)
        step_receive(operation.steps, operation.comm, status);
    operation.takes_status = false;
    add(&messages, HANDLE_NUMBER(message), new_request(operation, false));
}

void request_take_message(MPI_Message message, const MPI_Request *handle)
{
    struct request *const it = take(&messages, HANDLE_NUMBER(message));
    if (it != NULL && handle != NULL) {
        add(&requests, HANDLE_NUMBER(*handle), it);
    } else if (it != NULL) {
        end(it, &(MPI_Status){0}, false);
        release(it);
    }
}

void request_start(MPI_Request before, MPI_Request after)
{
    struct request *const it = take(&requests, HANDLE_NUMBER(before));
    if (it == NULL)
        return;
    start(it, false);
    add(&requests, HANDLE_NUMBER(after), it);
}

void request_cancel(MPI_Request handle)
{
    struct request *const it = handle_map_find(&requests, HANDLE_NUMBER(handle));
    if (it != NULL)
        it->is_cancelled = true;
}

void request_free(MPI_Request handle)
{
    struct request *const it = take(&requests, HANDLE_NUMBER(handle));
    if (it == NULL)
        return;
    end(it, NULL, false);
    release(it);
}

void request_end(MPI_Request handle, const MPI_Status *status, enum ending ending)
{
    struct request *const it = handle_map_find(&requests, HANDLE_NUMBER(handle));
    if (it == NULL)
        return;
    end(it, status,
        ending == ENDING_POLLED && it->was_polled && trace.work_seconds > it->work_at_poll);
    if (!it->is_persistent && ending != ENDING_SEEN)
        release(take(&requests, HANDLE_NUMBER(handle)));
}

bool request_is_newly_polled(MPI_Request handle)
{
    const struct request *const it = handle_map_find(&requests, HANDLE_NUMBER(handle));
    return it != NULL && it->first != NOT_STARTED && !it->was_polled && !it->is_cancelled &&
           it->operation.count > 0;
}

void request_poll_in_vain(MPI_Request handle)
{
    struct request *const it = handle_map_find(&requests, HANDLE_NUMBER(handle));
    if (it == NULL)
        return;
    it->was_polled = true;
    it->work_at_poll = trace.work_seconds;
}
