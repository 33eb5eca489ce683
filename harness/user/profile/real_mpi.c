#include "harness/user/profile/real_mpi.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static const void *file_of(const void *address)
{
    Dl_info found = {0};
    dladdr(address, &found);
    return found.dli_fbase;
}

/* Python loads MPI outside the global scope, where only a handle finds it. */
static void *find_symbol(void *scope, const char *name)
{
    static const char OWN = 0;
    void *symbol = dlsym(scope, name);
    const struct link_map *object = symbol == NULL ? _r_debug.r_map : NULL;
    for (; object != NULL && symbol == NULL; object = object->l_next) {
        void *const handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        symbol = handle != NULL && *object->l_name != '\0' ? dlsym(handle, name) : NULL;
        if (symbol != NULL && file_of(symbol) == file_of(&OWN))
            symbol = NULL;
        if (handle != NULL)
            dlclose(handle);
    }
    return symbol;
}

static void *need_symbol(void *scope, const char *name)
{
    void *const symbol = find_symbol(scope, name);
    if (symbol != NULL)
        return symbol;
    fprintf(stderr, "headroom: the program's MPI library has no %s; run it with profile=none\n",
            name);
    abort();
}

any_function *real_function(const char *name)
{
    return __extension__(any_function *) need_symbol(RTLD_NEXT, name);
}

/* An executable may hold its own copy of a library's variable, and then that one counts. */
void *real_variable(const char *name)
{
    return need_symbol(RTLD_DEFAULT, name);
}

bool real_mpi_is_ours(void)
{
#ifdef OPEN_MPI
    return find_symbol(RTLD_DEFAULT, "ompi_mpi_comm_world") != NULL;
#else
    return find_symbol(RTLD_DEFAULT, "MPIR_Dup_fn") != NULL; /* a part of MPICH's ABI */
#endif
}
