/* Reads a call's arguments by the letters that functions.h gives them. */
#ifndef HARNESS_USER_PROFILE_CALL_H
#define HARNESS_USER_PROFILE_CALL_H

#include "harness/user/profile/functions.h"

/* For each function and letter from 'A' to 'z': the argument's place plus one, or 0. */
extern uint8_t argument_places[FUNCTION_COUNT][64] __attribute__((visibility("hidden")));
/* Call it once, before the others. */
void calls_prepare(void);

struct call {
    const union argument *arguments;
    const uint8_t *places;
    bool has_large_counts;
    const struct function *function;
};

static inline struct call call_of(const struct entry_point *point, const union argument *arguments)
{
    return (struct call){arguments, argument_places[point->function], point->has_large_counts,
                         &FUNCTIONS[point->function]};
}

static inline bool has(const struct call *call, char letter)
{
    return call->places[letter - 'A'] != 0;
}

static inline union argument argument(const struct call *call, char letter)
{
    return call->arguments[call->places[letter - 'A'] - 1];
}

static inline bool is_in_place(const struct call *call)
{
    return argument(call, 'b').pointer == MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
}

/* The letters of one side of a call. */
struct side {
    char count, counts, type, types;
};
#define SENT ((struct side){'n', 'v', 't', 'y'})
#define RECEIVED ((struct side){'N', 'V', 'T', 'Y'})

/* The bytes for one peer. With a count of 0, the type need not be valid. */
static inline int64_t block_bytes(const struct call *call, struct side side, int peer)
{
    int64_t count = 1;
    if (has(call, side.count))
        count = call->has_large_counts ? argument(call, side.count).count
                                       : argument(call, side.count).integer;
    else if (has(call, side.counts))
        count = call->has_large_counts
                    ? ((const MPI_Count *)argument(call, side.counts).pointer)[peer]
                    : ((const int *)argument(call, side.counts).pointer)[peer];
    else if (has(call, 'm'))
        count = argument(call, 'm').integer * argument(call, 'k').count;
    if (count <= 0)
        return 0;
    MPI_Count bytes = 0;
    REAL(Type_size_x)
    (has(call, side.types) ? ((const MPI_Datatype *)argument(call, side.types).pointer)[peer]
                           : argument(call, side.type).type,
     &bytes);
    return count * bytes;
}

#endif
