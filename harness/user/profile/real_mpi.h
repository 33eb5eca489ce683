/* The program's own MPI library. It is found at run time, since a script or an interpreter may load
 * it late or never. Include this header in place of mpi.h. */
#ifndef HARNESS_USER_PROFILE_REAL_MPI_H
#define HARNESS_USER_PROFILE_REAL_MPI_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every argument of an MPI function travels in one integer register or stack slot. Passing the
 * whole slot on keeps it intact even for a library whose handles have another size than ours. */
union argument {
    uint64_t slot;
    int integer;
    MPI_Count count;
    void *pointer;
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Win window;
    MPI_Op operation;
    MPI_Request request;
};
_Static_assert(sizeof(void *) == sizeof(union argument) &&
                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a narrow argument must lie at the start of its slot");

typedef void any_function(void);

/* The definition that the program would have reached without us. Ends the process if there is none.
 */
any_function *real_function(const char *name);
void *real_variable(const char *name);
/* Whether the loaded library has the handles and constants of our mpi.h. */
bool real_mpi_is_ours(void);

/* REAL(Comm_size)(comm, &size) calls PMPI_Comm_size. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static any_function *found;                                                                \
        (__typeof__(&PMPI_##name))(found != NULL ? found                                           \
                                                 : (found = real_function("PMPI_" #name)));        \
    })

#ifdef OPEN_MPI /* its predefined handles are addresses of variables */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global)                                                       \
    __extension__({                                                                                \
        static void *address;                                                                      \
        (type)(address != NULL ? address : (address = real_variable(#global)));                    \
    })
#endif

#endif
