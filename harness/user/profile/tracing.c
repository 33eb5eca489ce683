#include "harness/user/profile/tracing.h"

#include "common/clock.h"
#include "common/memory.h"
#include "harness/user/profile/own_time.h"
#include "harness/user/profile/posing.h"
#include "harness/user/profile/recorder.h"
#include "harness/user/profile/trace.h"
#include "harness/user/profile/traced_requests.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A loop that does less than this between polls is taken to wait, and not to work. */
#define SPIN_SECONDS 10e-6

static atomic_int threads_inside;
static bool has_polled_in_vain;        /* in the last call */
static double last_left, last_reading; /* when the last call ended, and own_time_start last ran */

/* A call with what it destroys, and with a status even where the program asks for none. */
struct traced_call {
    struct call call;
    union argument arguments[MAX_ARGUMENTS];
    int count;            /* of its requests */
    MPI_Request *handles; /* as they were before the call */
    MPI_Request *variables;
    MPI_Message message;
    MPI_Status *statuses, *own_statuses;
    bool spins; /* it follows a poll that failed, at once */
};

static bool can_be_replayed(const struct call *call)
{
    return call->function->pattern != SENDS_NOTHING && !has(call, 'w') && !has(call, 'm');
}

/* The processor's clocks cost far more to read than a poll, so a tight loop does without them. */
static void add_own_time(struct traced_call *it)
{
    const bool polls_again = has_polled_in_vain && it->call.function->kind == CALL_POLL;
    const double gap = clock_seconds() - last_left;
    if (polls_again && gap < SPIN_SECONDS) {
        it->spins = true;
        trace.header.polling_seconds += gap;
        return;
    }
    const struct own_time time = own_time_stop();
    const double sleep_seconds = polls_again ? 0 : time.sleep_seconds;
    /* Falling asleep takes processor time too. */
    it->spins = polls_again &&
                (time.busy_seconds < SPIN_SECONDS || time.busy_seconds < time.sleep_seconds / 2);
    if (it->spins)
        trace.header.polling_seconds += time.busy_seconds;
    else
        trace.compute_seconds += time.busy_seconds + sleep_seconds;
    if (!it->spins && time.busy_seconds >= SPIN_SECONDS && it->call.function->kind == CALL_POLL)
        trace.work_seconds += time.busy_seconds;
    trace.header.sleep_seconds += sleep_seconds;
}

static void keep_arguments(struct traced_call *it)
{
    const struct call *const call = &it->call;
    it->count = has(call, 'C') ? argument(call, 'C').integer : has(call, 'R') || has(call, 'Q');
    it->count = (int)larger(0, it->count);
    it->handles = allocate(it->count + 1, sizeof(MPI_Request));
    it->variables = has(call, 'R') ? argument(call, 'R').pointer : NULL;
    if (it->variables != NULL)
        memcpy(it->handles, it->variables, (size_t)it->count * sizeof(MPI_Request));
    if (has(call, 'Q'))
        it->handles[0] = argument(call, 'Q').request;
    if (call->function->pattern == RECEIVES_MATCHED)
        it->message = *(const MPI_Message *)argument(call, 'h').pointer;
    const char letter = has(call, 'X') ? 'X' : 'x';
    it->statuses = it->own_statuses = allocate(it->count + 1, sizeof *it->statuses);
    if (!has(call, letter))
        return;
    union argument *const given = &it->arguments[call->places[letter - 'A'] - 1];
    if (given->pointer == MPI_STATUS_IGNORE) /* NOLINT(performance-no-int-to-ptr) */
        given->pointer = it->own_statuses;
    it->statuses = given->pointer;
}

static int result(const struct call *call, char letter)
{
    return *(const int *)argument(call, letter).pointer;
}

static bool is_in_vain(const struct call *call)
{
    return (has(call, 'f') && result(call, 'f') == 0) || (has(call, 'O') && result(call, 'O') == 0);
}

static bool is_test(const struct call *call)
{
    return call->function->pattern == ENDS_REQUESTS && has(call, 'f') && has(call, 'R') &&
           !has(call, 'I');
}

/* Here a message is mostly there by its first test, so the program would never show what it does
 * while one is on its way. MPI lets any test fail, and so the first of each request does. */
static bool fails_first_test(const struct traced_call *it)
{
    for (int i = 0; trace.is_open && is_test(&it->call) && i < it->count; i++) {
        if (request_is_newly_polled(it->handles[i])) {
            *(int *)argument(&it->call, 'f').pointer = 0;
            return true;
        }
    }
    return false;
}

static void end_requests(const struct traced_call *it)
{
    const struct call *const call = &it->call;
    const bool chooses = has(call, 'I');
    const int *const indices = chooses ? argument(call, 'I').pointer : NULL;
    const int count = has(call, 'O') ? result(call, 'O') : chooses ? 1 : it->count;
    const enum ending ending = has(call, 'Q')  ? ENDING_SEEN
                               : is_test(call) ? ENDING_POLLED
                                               : ENDING_NEEDED;
    trace.header.has_choices |= trace.is_open && chooses && it->count > 1;
    for (int i = 0; count != MPI_UNDEFINED && i < count; i++) {
        const int index = chooses ? indices[i] : i;
        if (index != MPI_UNDEFINED && it->handles[index] != MPI_REQUEST_NULL)
            request_end(it->handles[index], &it->statuses[i], ending);
    }
}

static void add_steps(const struct traced_call *it)
{
    const struct call *const call = &it->call;
    const MPI_Request *const made = has(call, 'i')   ? argument(call, 'i').pointer
                                    : has(call, 'q') ? argument(call, 'q').pointer
                                                     : NULL;
    switch (call->function->pattern) {
    case LOOKS:
        trace.header.has_choices |= has(call, 's') && argument(call, 's').integer == MPI_ANY_SOURCE;
        break;
    case FREES_COMM:
    case FREES_WINDOW:
        break;
    case MARKS:
        if (trace.is_open)
            trace_add((struct step){.kind = STEP_MARK, .peer = it->arguments[0].integer});
        break;
    case ENDS_REQUESTS:
        end_requests(it);
        break;
    case STARTS_REQUEST:
    case STARTS_REQUESTS:
        for (int i = 0; i < it->count; i++)
            request_start(it->handles[i], it->variables[i]);
        break;
    case CANCELS:
        request_cancel(it->handles[0]);
        break;
    case FREES_REQUEST:
        request_free(it->handles[0]);
        break;
    case MATCHES:
        request_add_message(*(const MPI_Message *)argument(call, 'h').pointer, operation_of(call),
                            it->statuses);
        break;
    case RECEIVES_MATCHED:
        request_take_message(it->message, made);
        break;
    default:
        if (made != NULL)
            request_add(*made, operation_of(call), has(call, 'q'));
        else
            request_run(operation_of(call), it->statuses);
    }
}

int trace_call(const struct entry_point *point, const union argument *arguments, call_maker *make)
{
    const char *const name = FUNCTIONS[point->function].name;
    if (atomic_fetch_add(&threads_inside, 1) > 0)
        trace_refuse(
            "one of its threads calls %s while another is in MPI, which cannot be replayed", name);
    struct traced_call it = {0};
    it.call = call_of(point, it.arguments);
    if (trace.is_open)
        add_own_time(&it);
    if (trace.is_open && !can_be_replayed(&it.call))
        trace_refuse("it calls %s, which cannot be replayed", name);
    memcpy(it.arguments, arguments, sizeof it.arguments);
    keep_arguments(&it);
    recorder.last_tally = NO_TALLY;
    const int status = fails_first_test(&it) ? MPI_SUCCESS : make(point, it.arguments);
    if (trace.is_open && status != MPI_SUCCESS)
        trace_refuse("its %s returned an error, which cannot be replayed", name);
    if (status == MPI_SUCCESS)
        pose_after_call(&it.call);
    const int64_t first = trace.header.step_count;
    has_polled_in_vain = status == MPI_SUCCESS && is_in_vain(&it.call);
    for (int i = 0; has_polled_in_vain && i < it.count; i++)
        request_poll_in_vain(it.handles[i]);
    if (it.call.function->kind != CALL_POLL)
        requests_add_late_waits();
    if (status == MPI_SUCCESS && !has_polled_in_vain && can_be_replayed(&it.call))
        add_steps(&it);
    for (int64_t place = first; place < trace.header.step_count; place++) {
        trace.steps[place].starts_call = place == first;
        trace.steps[place].tally = recorder.last_tally;
    }
    free(it.handles);
    free(it.own_statuses);
    last_left = clock_seconds();
    if (trace.is_open &&
        !(it.spins && has_polled_in_vain && last_left - last_reading < SPIN_SECONDS)) {
        own_time_start();
        last_left = last_reading = clock_seconds();
    }
    atomic_fetch_sub(&threads_inside, 1);
    return status;
}

void tracing_end(double operations)
{
    if (!trace.is_open)
        return;
    const struct own_time last = own_time_stop();
    trace.compute_seconds += last.busy_seconds + last.sleep_seconds;
    trace.header.sleep_seconds += last.sleep_seconds;
    requests_add_late_waits();
    trace_close(operations);
}
