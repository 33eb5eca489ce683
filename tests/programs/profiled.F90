! The same calls through each of the three bindings, which -DBINDING=1, 2 or 3 chooses.
program profiled
#if BINDING == 3
    use mpi_f08
    implicit none
    type(MPI_Request) :: requests(2)
#else
#if BINDING == 2
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: requests(2)
#endif
    integer :: rank, status, step
    integer :: sums(3)
    integer, asynchronous :: sent(5), received(5)

    call MPI_Init(status)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
    call MPI_Barrier(MPI_COMM_WORLD, status)
    call MPI_Pcontrol(1)
    sums = rank + 1
    sent = rank
    call MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, status)
    do step = 1, 4
        call MPI_Irecv(received, 5, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), status)
        call MPI_Isend(sent, 5, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), status)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, status)
    end do
    call MPI_Barrier(MPI_COMM_WORLD, status)
    if (any(sums /= 3) .or. any(received /= 1 - rank)) error stop 1
    call MPI_Finalize(status)
end program
