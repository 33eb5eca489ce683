/* A tool on MPI's profiling interface that makes each MPI_Allreduce take 400 us longer. */
#include <mpi.h>

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    for (const double end = PMPI_Wtime() + 400e-6; PMPI_Wtime() < end;)
        continue;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
