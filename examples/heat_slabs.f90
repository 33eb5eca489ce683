! heat_slabs.c in Fortran: the lower half of the box, cut along x. Start it beside heat_columns.py or
! heat_columns.c, in the same folder. The field is u(z, y, x), which is C's u[x][y][z].
program heat_slabs
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use intercube
  implicit none
  integer, parameter :: nx = 24, ny = 20, nz = 8, steps = 60
  real(real64) :: u(0:nz + 1, 0:ny + 1, 0:nx + 1) = 0, whole(0:nz + 1, 0:ny + 1, 0:nx + 1)
  type(intercube_program) :: me
  type(intercube_partner) :: columns
  type(intercube_interface) :: face
  integer :: rank, ranks, first, last, step, x, y, z

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  first = nx * rank / ranks + 1
  last = nx * (rank + 1) / ranks
  do concurrent (z = 1:nz, y = 1:ny, x = first:last)
    u(z, y, x) = mod(x * 7 + y * y + 3 * z * x, 11)
  end do

  call intercube_join('slabs', MPI_COMM_WORLD, me)
  call intercube_connect(me, 'columns', columns)
  call intercube_interface_create(columns, [ny, nx], INTERCUBE_REAL64, [1, first], [ny, last], face)
  do step = 1, steps
    call intercube_exchange(face, u(nz, 1:ny, first:last), u(nz + 1, 1:ny, first:last))
    call shift(first, rank - 1, last + 1, rank + 1)
    call shift(last, rank + 1, first - 1, rank - 1)
    associate (l => first, r => last)
      u(1:nz, 1:ny, l:r) = 0.25_real64 * u(1:nz, 1:ny, l:r) + 0.125_real64 * (((((u(1:nz, 1:ny, l - 1:r - 1) &
        + u(1:nz, 1:ny, l + 1:r + 1)) + u(1:nz, 0:ny - 1, l:r)) + u(1:nz, 2:ny + 1, l:r)) &
        + u(0:nz - 1, 1:ny, l:r)) + u(2:nz + 1, 1:ny, l:r))
    end associate
  end do
  call intercube_leave(me)

  u(:, :, first - 1) = 0
  u(:, :, last + 1) = 0
  call MPI_Reduce(u, whole, size(u), MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD)
  if (rank == 0) print '(i0, 1x, i0, 1x, i0, es20.11)', &
    (((x - 1, y - 1, z - 1, whole(z, y, x), z = 1, nz), y = 1, ny), x = 1, nx)
  call MPI_Finalize()

contains

  ! Sends the layer `near` to one rank of this program, and receives the layer `far` from another.
  subroutine shift(near, to, far, from)
    integer, intent(in) :: near, to, far, from
    call MPI_Sendrecv(u(:, :, near), size(u(:, :, 0)), MPI_DOUBLE_PRECISION, neighbour(to), 0, &
                      u(:, :, far), size(u(:, :, 0)), MPI_DOUBLE_PRECISION, neighbour(from), 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine

  integer function neighbour(other)
    integer, intent(in) :: other
    neighbour = merge(other, MPI_PROC_NULL, other >= 0 .and. other < ranks)
  end function

end program
