! Every call of the Fortran module, with `use mpi`, against calls.py.
program calls
  use, intrinsic :: iso_fortran_env
  use mpi
  use intercube
  implicit none
  type(intercube_program) :: me
  type(intercube_partner) :: python
  type(intercube_interface) :: field
  type(intercube_request) :: request
  type(intercube_status) :: status
  type(intercube_options) :: options
  integer(int32) :: grid(2, 3, 4), number
  integer(int64), asynchronous :: longs(6)
  complex(real64) :: wave(2)
  type :: particle
    integer(int64) :: id
    complex(real64) :: z
  end type
  type(particle), target, asynchronous :: p(3), q(1, 3)
  integer(int64), allocatable :: many(:)
  integer :: code, i
  logical :: done

  call MPI_Init(code)
  options%run = 'languages  '
  options%transport = 'tcp'
  call intercube_join('fortran', MPI_COMM_WORLD, me, options)
  call intercube_connect(me, 'python', python)
  if (intercube_partner_size(python) /= 1) error stop 'size'

  longs = [(i, i = 1, 6)]
  call intercube_send(python, longs(1:6:2), 0, 7)
  if (intercube_partner_transport(python, 0) /= 'tcp') error stop 'transport'
  call intercube_isend(python, longs(1:6:2), 0, 7, request, code)
  if (code /= INTERCUBE_INVALID) error stop 'an array with gaps was taken'
  call intercube_ireceive(python, p%id, 0, 7, request, code)
  if (code /= INTERCUBE_INVALID) error stop 'a component was taken'
  call intercube_ireceive(python, p%z, 0, 7, request, code)
  if (code /= INTERCUBE_INVALID) error stop 'a component with small gaps was taken'
  call intercube_ireceive(python, q%z, 0, 7, request, code)
  if (code /= INTERCUBE_INVALID) error stop 'a component of a matrix was taken'
  call intercube_isend(python, p%z, 0, 7, request, code)
  if (code /= INTERCUBE_INVALID) error stop 'a component was sent'
  call intercube_ireceive(python, wave%im, 0, 7, request, code)
  if (code /= INTERCUBE_INVALID) error stop 'imaginary parts were taken'
  call intercube_isend(python, longs, 0, 8, request)
  call intercube_wait(request)
  call intercube_probe(python, INTERCUBE_ANY_RANK, INTERCUBE_ANY_TAG, status)
  if (status%tag /= 9 .or. status%bytes /= 4) error stop 'probe'
  call intercube_iprobe(python, 0, 99, done)
  if (done) error stop 'iprobe'
  call intercube_receive(python, number, 0, 9)
  call intercube_ireceive(python, longs(1:2), 0, 10, request)
  do while (.not. done)
    call intercube_test(request, done)
  end do
  if (number /= 42 .or. any(longs /= [-1, -2, 3, 4, 5, 6])) error stop 'receive'
  call intercube_broadcast(python, wave, INTERCUBE_FROM_PARTNER)
  if (any(wave /= [(1, 2), (3, 4)])) error stop 'broadcast'

  many = [(i, i = 1, 2**20)]
  call intercube_isend(python, -many, 0, 11, request)
  many = many(size(many):1:-1)
  call intercube_wait(request)
  call intercube_receive(python, p%id, 0, 12)
  if (any(p%id /= [-1, -2, -3])) error stop 'receive into a component'
  call intercube_ireceive(python, grid(:, :, 2:3), 0, 13, request)
  call intercube_wait(request)
  if (any(grid(:, :, 2:3) /= 13)) error stop 'receive into a section without gaps'

  call intercube_interface_create(python, [2], INTERCUBE_INT64, [1], [2], field, code)
  if (code /= INTERCUBE_INVALID .or. index(intercube_error(me), 'real64') == 0) error stop 'type'
  call intercube_interface_create(python, [2, 3, 4], INTERCUBE_INT32, reshape([1, 1, 1, 1, 1, 4], [3, 2]), &
                                  reshape([2, 3, 3, 2, 3, 4], [3, 2]), field)
  call intercube_send_field(field, longs, code)
  if (code /= INTERCUBE_INVALID) error stop 'a field of another type was taken'
  call intercube_receive_field(field, grid)
  if (grid(2, 1, 4) /= 301 .or. grid(1, 3, 2) /= 120) error stop 'order of indices'
  call intercube_send_field(field, -grid)
  call intercube_interface_free(field)
  call intercube_barrier(python)
  call intercube_disconnect(python)
  call intercube_leave(me)
  call MPI_Finalize(code)
end program
