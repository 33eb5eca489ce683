/* Defines every function of the table under both its names, MPI_X and PMPI_X. Each Fortran binding
 * converts its arguments and then calls one of the two, so Fortran needs no wrappers of its own.
 * Only a thread's outermost call counts, so one that passes through both names counts once. */
#include "harness/user/profile/intercept.h"

#define ARGUMENTS_0(each, none) none
#define ARGUMENTS_1(each, none) each(a1)
#define ARGUMENTS_2(each, none) ARGUMENTS_1(each, none), each(a2)
#define ARGUMENTS_3(each, none) ARGUMENTS_2(each, none), each(a3)
#define ARGUMENTS_4(each, none) ARGUMENTS_3(each, none), each(a4)
#define ARGUMENTS_5(each, none) ARGUMENTS_4(each, none), each(a5)
#define ARGUMENTS_6(each, none) ARGUMENTS_5(each, none), each(a6)
#define ARGUMENTS_7(each, none) ARGUMENTS_6(each, none), each(a7)
#define ARGUMENTS_8(each, none) ARGUMENTS_7(each, none), each(a8)
#define ARGUMENTS_9(each, none) ARGUMENTS_8(each, none), each(a9)
#define ARGUMENTS_10(each, none) ARGUMENTS_9(each, none), each(a10)
#define ARGUMENTS_11(each, none) ARGUMENTS_10(each, none), each(a11)
#define ARGUMENTS_12(each, none) ARGUMENTS_11(each, none), each(a12)
#define ARGUMENTS_13(each, none) ARGUMENTS_12(each, none), each(a13)
#define DECLARED(name) union argument name
#define PASSED(name) name
#define ZERO(name) 0

/* mpi.h declares the symbol with other types, so the function takes it through a label. While
 * nothing is counted, as in a kernel's timed samples, a call costs one more jump. */
#define ENTRY_POINT(symbol, name, is_large, count, pattern, letters)                               \
    __attribute__((visibility("default"))) int wrap_##symbol(                                      \
        ARGUMENTS_##count(DECLARED, void)) __asm__(#symbol);                                       \
    int wrap_##symbol(ARGUMENTS_##count(DECLARED, void))                                           \
    {                                                                                              \
        static struct entry_point point = {#symbol, FUNCTION_##name, is_large, NULL};              \
        const bool is_plain =                                                                      \
            (pattern) < STARTS_REQUEST && __builtin_strchr(letters, 'q') == NULL;                  \
        if (is_plain && !recorder.is_counting && !recorder.yields && !recorder.is_traced &&        \
            point.real != NULL)                                                                    \
            return ((__typeof__(&wrap_##symbol))point.real)(ARGUMENTS_##count(PASSED, ));          \
        return intercept(&point, (union argument[MAX_ARGUMENTS]){ARGUMENTS_##count(PASSED, {0})}); \
    }

#define WRAP(name, count, kind, pattern, letters)                                                  \
    _Static_assert(sizeof(PMPI_##name(ARGUMENTS_##count(ZERO, ))) == sizeof(int),                  \
                   "mpi.h has this many arguments too");                                           \
    ENTRY_POINT(MPI_##name, name, false, count, pattern, letters)                                  \
    ENTRY_POINT(PMPI_##name, name, false, count, pattern, letters)
#define WRAP_BOTH(name, count, kind, pattern, letters)                                             \
    WRAP(name, count, kind, pattern, letters)                                                      \
    WITH_LARGE_COUNTS(ENTRY_POINT(MPI_##name##_c, name, true, count, pattern, letters)             \
                          ENTRY_POINT(PMPI_##name##_c, name, true, count, pattern, letters))

PROFILED_FUNCTIONS(WRAP, WRAP_BOTH)

#define DESCRIBE(name, count, kind, pattern, letters) {"MPI_" #name, letters, CALL_##kind, pattern},
const struct function FUNCTIONS[FUNCTION_COUNT] = {PROFILED_FUNCTIONS(DESCRIBE, DESCRIBE)};
