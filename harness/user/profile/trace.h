/* One rank's trace while it is made. It stays in memory, since a step may change until its request
 * ends. Only one thread is ever inside these functions. */
#ifndef HARNESS_USER_PROFILE_TRACE_H
#define HARNESS_USER_PROFILE_TRACE_H

#include "harness/user/profile/trace_format.h"

struct trace {
    const char *folder; /* NULL unless this rank is traced */
    int nodes;
    bool is_open; /* steps are kept; before that, only handles are followed */
    struct trace_header header;
    struct traced_group *groups;
    struct step *steps;
    int32_t *numbers;
    double compute_seconds; /* since the last step */
    double work_seconds;    /* between polls, in all */
};
extern struct trace trace __attribute__((visibility("hidden")));

/* Once MPI has started. It does nothing unless the environment asks for a trace. */
void trace_watch(void);
void trace_open(void);
/* Writes the file. */
void trace_close(double operations);
/* From now on, the time counts as that after MPI_Finalize. */
void trace_leave_mpi(void);

/* Appends the step, with the time since the last one, and returns its place. */
int64_t trace_add(struct step step);
/* Appends zeros, and returns the place of the first. */
int32_t trace_add_numbers(int count);
int32_t trace_take_slot(void);
void trace_free_slot(int32_t slot);

/* Leaves the reason, and ends the process. */
_Noreturn void trace_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
