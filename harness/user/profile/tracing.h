/* Makes one call of the program, and adds it to the trace. */
#ifndef HARNESS_USER_PROFILE_TRACING_H
#define HARNESS_USER_PROFILE_TRACING_H

#include "harness/user/profile/functions.h"

typedef int call_maker(const struct entry_point *point, const union argument *arguments);

/* Ends the process, through trace_refuse, at a call that cannot be replayed. */
int trace_call(const struct entry_point *point, const union argument *arguments, call_maker *make);
/* Adds what followed the last call, and writes the file. */
void tracing_end(double operations);

#endif
