#include "harness/user/profile/posing.h"

#include "harness/user/profile/recorder.h"
#include "harness/user/profile/trace.h"

#include <stdio.h>

static int own_node(void)
{
    int node = 0;
    while (part_start(recorder.ranks, trace.nodes, node + 1) <= recorder.rank)
        node++;
    return node;
}

void pose_after_call(const struct call *call)
{
    if (call->function != &FUNCTIONS[FUNCTION_Comm_split_type])
        return;
    MPI_Comm *const made = argument(call, 'e').pointer;
    if (*made == MPI_COMM_NULL)
        return;
    MPI_Comm whole = *made;
    REAL(Comm_split)(whole, own_node(), 0, made);
    REAL(Comm_free)(&whole);
}

__attribute__((visibility("default"))) int PMPI_Get_processor_name(char *name, int *resultlen)
{
    if (trace.folder == NULL)
        return REAL(Get_processor_name)(name, resultlen);
    *resultlen = snprintf(name, MPI_MAX_PROCESSOR_NAME, "node%d", own_node());
    return MPI_SUCCESS;
}

/* Another tool on the profiling interface may come next. */
__attribute__((visibility("default"))) int MPI_Get_processor_name(char *name, int *resultlen)
{
    return trace.folder != NULL ? PMPI_Get_processor_name(name, resultlen)
                                : ((__typeof__(&MPI_Get_processor_name))real_function(
                                      "MPI_Get_processor_name"))(name, resultlen);
}
