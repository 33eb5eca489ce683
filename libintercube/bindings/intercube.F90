! libintercube for Fortran. docs/languages.md is its manual.
!
! Indices are Fortran's: they start at 1, a box includes its last index, and the first index runs
! fastest. Every subroutine has an optional last argument `ierror`. Without it, a failure prints the
! message and stops the program.

#define ELEMENT integer(int32)
#define ELEMENT_TYPE INTERCUBE_INT32
#define MODULE_NAME intercube_of_int32
#include "intercube_typed.inc"

#define ELEMENT integer(int64)
#define ELEMENT_TYPE INTERCUBE_INT64
#define MODULE_NAME intercube_of_int64
#include "intercube_typed.inc"

#define ELEMENT real(real32)
#define ELEMENT_TYPE INTERCUBE_REAL32
#define MODULE_NAME intercube_of_real32
#include "intercube_typed.inc"

#define ELEMENT real(real64)
#define ELEMENT_TYPE INTERCUBE_REAL64
#define MODULE_NAME intercube_of_real64
#include "intercube_typed.inc"

#define ELEMENT complex(real32)
#define ELEMENT_TYPE INTERCUBE_COMPLEX64
#define MODULE_NAME intercube_of_complex64
#include "intercube_typed.inc"

#define ELEMENT complex(real64)
#define ELEMENT_TYPE INTERCUBE_COMPLEX128
#define MODULE_NAME intercube_of_complex128
#include "intercube_typed.inc"

module intercube
  use, intrinsic :: iso_c_binding
  use intercube_c
  use intercube_of_int32
  use intercube_of_int64
  use intercube_of_real32
  use intercube_of_real64
  use intercube_of_complex64
  use intercube_of_complex128
  implicit none
  private

  public :: INTERCUBE_ANY_RANK, INTERCUBE_ANY_TAG, INTERCUBE_FROM_PARTNER
  public :: INTERCUBE_OK, INTERCUBE_INVALID, INTERCUBE_TIMEOUT, INTERCUBE_GONE
  public :: INTERCUBE_TRUNCATED, INTERCUBE_UNSUPPORTED, INTERCUBE_SYSTEM
  public :: INTERCUBE_INT32, INTERCUBE_INT64, INTERCUBE_REAL32, INTERCUBE_REAL64
  public :: INTERCUBE_COMPLEX64, INTERCUBE_COMPLEX128
  public :: intercube_program, intercube_partner, intercube_request, intercube_interface
  public :: intercube_options, intercube_status
  public :: intercube_join, intercube_connect, intercube_disconnect, intercube_leave
  public :: intercube_error, intercube_partner_size, intercube_partner_transport
  public :: intercube_send, intercube_receive, intercube_isend, intercube_ireceive
  public :: intercube_wait, intercube_test, intercube_probe, intercube_iprobe
  public :: intercube_barrier, intercube_broadcast
  public :: intercube_interface_create, intercube_interface_free
  public :: intercube_exchange, intercube_send_field, intercube_receive_field

  ! A member that is not set takes its value from the environment, as in C.
  type :: intercube_options
    character(:), allocatable :: folder, run, transport, interface
    real(c_double) :: timeout_seconds = 0
  end type

  interface intercube_join
    module procedure join_handle
#ifdef HAVE_MPI_F08
    module procedure join_f08
#endif
  end interface

  interface intercube_interface_create
    module procedure create_with_box, create_with_boxes
  end interface

contains

  ! `text` keeps the C string alive.
  function address_of(setting, text) result(address)
    character(:), allocatable, intent(in) :: setting
    character(kind=c_char), allocatable, target, intent(out) :: text(:)
    type(c_ptr) :: address
    address = c_null_ptr
    if (.not. allocated(setting)) return
    text = transfer(trim(setting) // c_null_char, [c_null_char])
    address = c_loc(text)
  end function

  subroutine join_handle(name, comm, program, options, ierror)
    character(*), intent(in) :: name
    integer, intent(in) :: comm
    type(intercube_program), intent(out) :: program
    type(intercube_options), intent(in), optional :: options
    integer, intent(out), optional :: ierror
    character(kind=c_char), allocatable, target :: folder(:), run(:), transport(:), interface(:)
    type(c_options) :: settings
    integer(c_int) :: code
    if (present(options)) then
      settings%folder = address_of(options%folder, folder)
      settings%run = address_of(options%run, run)
      settings%transport = address_of(options%transport, transport)
      settings%interface = address_of(options%interface, interface)
      settings%timeout_seconds = options%timeout_seconds
    end if
    code = c_join(trim(name) // c_null_char, int(comm, c_int), settings, program%handle)
    call report(program, code, ierror)
  end subroutine

#ifdef HAVE_MPI_F08
  subroutine join_f08(name, comm, program, options, ierror)
    use mpi_f08, only: MPI_Comm
    character(*), intent(in) :: name
    type(MPI_Comm), intent(in) :: comm
    type(intercube_program), intent(out) :: program
    type(intercube_options), intent(in), optional :: options
    integer, intent(out), optional :: ierror
    call join_handle(name, comm%MPI_VAL, program, options, ierror)
  end subroutine
#endif

  subroutine intercube_connect(program, name, partner, ierror)
    type(intercube_program), intent(in) :: program
    character(*), intent(in) :: name
    type(intercube_partner), intent(out) :: partner
    integer, intent(out), optional :: ierror
    partner%program = program
    call report(program, c_connect(program%handle, trim(name) // c_null_char, partner%handle), ierror)
  end subroutine

  subroutine intercube_disconnect(partner, ierror)
    type(intercube_partner), intent(inout) :: partner
    integer, intent(out), optional :: ierror
    call report(partner%program, c_disconnect(partner%handle), ierror)
    partner%handle = c_null_ptr
  end subroutine

  subroutine intercube_leave(program, ierror)
    type(intercube_program), intent(inout) :: program
    integer, intent(out), optional :: ierror
    integer :: code
    code = c_leave(program%handle)
    program%handle = c_null_ptr
    if (present(ierror)) then
      ierror = code
    else if (code /= INTERCUBE_OK) then
      error stop 'intercube: a partner did not take what was sent to it'
    end if
  end subroutine

  integer function intercube_partner_size(partner)
    type(intercube_partner), intent(in) :: partner
    intercube_partner_size = c_partner_size(partner%handle)
  end function

  function intercube_partner_transport(partner, rank) result(text)
    type(intercube_partner), intent(in) :: partner
    integer, intent(in) :: rank
    character(:), allocatable :: text
    text = text_at(c_partner_transport(partner%handle, rank))
  end function

  subroutine intercube_wait(request, status, ierror)
    type(intercube_request), intent(inout) :: request
    type(intercube_status), intent(out), optional :: status
    integer, intent(out), optional :: ierror
    call report(request%program, c_wait(request%handle, status), ierror)
  end subroutine

  subroutine intercube_test(request, done, status, ierror)
    type(intercube_request), intent(inout) :: request
    logical, intent(out) :: done
    type(intercube_status), intent(out), optional :: status
    integer, intent(out), optional :: ierror
    integer(c_int) :: flag
    call report(request%program, c_test(request%handle, flag, status), ierror)
    done = flag /= 0
  end subroutine

  subroutine intercube_probe(partner, rank, tag, status, ierror)
    type(intercube_partner), intent(in) :: partner
    integer, intent(in) :: rank, tag
    type(intercube_status), intent(out), optional :: status
    integer, intent(out), optional :: ierror
    call report(partner%program, c_probe(partner%handle, rank, tag, status), ierror)
  end subroutine

  subroutine intercube_iprobe(partner, rank, tag, found, status, ierror)
    type(intercube_partner), intent(in) :: partner
    integer, intent(in) :: rank, tag
    logical, intent(out) :: found
    type(intercube_status), intent(out), optional :: status
    integer, intent(out), optional :: ierror
    integer(c_int) :: flag
    call report(partner%program, c_iprobe(partner%handle, rank, tag, flag, status), ierror)
    found = flag /= 0
  end subroutine

  subroutine intercube_barrier(partner, ierror)
    type(intercube_partner), intent(in) :: partner
    integer, intent(out), optional :: ierror
    call report(partner%program, c_barrier(partner%handle), ierror)
  end subroutine

  subroutine create_with_box(partner, shape, type, first, last, interface, ierror)
    type(intercube_partner), intent(in) :: partner
    integer, intent(in) :: shape(:), type, first(:), last(:)
    type(intercube_interface), intent(out) :: interface
    integer, intent(out), optional :: ierror
    call create_with_boxes(partner, shape, type, reshape(first, [size(first), 1]), &
                           reshape(last, [size(last), 1]), interface, ierror)
  end subroutine

  ! Box b runs from first(:, b) to last(:, b). C has the same storage with the dimensions reversed.
  ! Bounds that do not fit the shape are passed on as 0 dimensions, so that all ranks get the error.
  subroutine create_with_boxes(partner, shape, type, first, last, interface, ierror)
    type(intercube_partner), intent(in) :: partner
    integer, intent(in) :: shape(:), type, first(:, :), last(:, :)
    type(intercube_interface), intent(out) :: interface
    integer, intent(out), optional :: ierror
    type(c_box) :: boxes(size(first, 2))
    integer :: n, b
    n = size(shape)
    if (n > 4 .or. size(first, 1) /= n .or. size(last, 1) /= n .or. size(last, 2) /= size(boxes)) n = 0
    do b = 1, merge(size(boxes), 0, n > 0)
      boxes(b)%start(1:n) = first(n:1:-1, b) - 1
      boxes(b)%count(1:n) = max(0, last(n:1:-1, b) - first(n:1:-1, b) + 1)
    end do
    interface%program = partner%program
    call report(partner%program, c_interface_create(partner%handle, n, int(shape(n:1:-1), c_int64_t), &
                                                    type, boxes, size(boxes), interface%handle), ierror)
  end subroutine

  subroutine intercube_interface_free(interface)
    type(intercube_interface), intent(inout) :: interface
    call c_interface_free(interface%handle)
    interface%handle = c_null_ptr
  end subroutine

end module
