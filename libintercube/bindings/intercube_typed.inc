! The calls that take data, for one ELEMENT. intercube.F90 includes this once for each type, and the
! generic names of all these modules merge. The data may be a scalar or an array of any rank.
module MODULE_NAME
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use intercube_c
  implicit none
  private
  public :: intercube_send, intercube_receive, intercube_isend, intercube_ireceive
  public :: intercube_broadcast, intercube_exchange, intercube_send_field, intercube_receive_field

  interface intercube_send
    module procedure send
  end interface
  interface intercube_receive
    module procedure receive
  end interface
  interface intercube_isend
    module procedure isend
  end interface
  interface intercube_ireceive
    module procedure ireceive
  end interface
  interface intercube_broadcast
    module procedure broadcast
  end interface
  interface intercube_exchange
    module procedure exchange
  end interface
  interface intercube_send_field
    module procedure send_field
  end interface
  interface intercube_receive_field
    module procedure receive_field
  end interface

contains

  integer(c_size_t) function bytes_of(data)
    ELEMENT, intent(in) :: data(..)
    bytes_of = size(data, kind=c_size_t) * (storage_size(data) / 8)
  end function

  ! Null for an array with gaps, which the library then refuses.
  type(c_ptr) function address_of(data)
    ELEMENT, target, intent(in) :: data(..)
    address_of = c_null_ptr
    if (size(data) > 0 .and. is_contiguous(data)) address_of = c_loc(data)
  end function

  subroutine send(partner, data, rank, tag, ierror)
    type(intercube_partner), intent(in) :: partner
    ELEMENT, contiguous, target, intent(in) :: data(..)
    integer, intent(in) :: rank, tag
    integer, intent(out), optional :: ierror
    call report(partner%program, c_send(partner%handle, address_of(data), bytes_of(data), rank, tag), ierror)
  end subroutine

  subroutine receive(partner, data, rank, tag, status, ierror)
    type(intercube_partner), intent(in) :: partner
    ELEMENT, contiguous, target, intent(inout) :: data(..)
    integer, intent(in) :: rank, tag
    type(intercube_status), intent(out), optional :: status
    integer, intent(out), optional :: ierror
    call report(partner%program, c_receive(partner%handle, address_of(data), bytes_of(data), rank, tag, status), ierror)
  end subroutine

  ! These two must not be given a temporary copy, so their data is not declared contiguous.
  subroutine isend(partner, data, rank, tag, request, ierror)
    type(intercube_partner), intent(in) :: partner
    ELEMENT, asynchronous, target, intent(in) :: data(..)
    integer, intent(in) :: rank, tag
    type(intercube_request), intent(out) :: request
    integer, intent(out), optional :: ierror
    request%program = partner%program
    call report(partner%program, c_isend(partner%handle, address_of(data), bytes_of(data), rank, tag, &
                                         request%handle), ierror)
  end subroutine

  subroutine ireceive(partner, data, rank, tag, request, ierror)
    type(intercube_partner), intent(in) :: partner
    ELEMENT, asynchronous, target, intent(inout) :: data(..)
    integer, intent(in) :: rank, tag
    type(intercube_request), intent(out) :: request
    integer, intent(out), optional :: ierror
    request%program = partner%program
    call report(partner%program, c_ireceive(partner%handle, address_of(data), bytes_of(data), rank, tag, &
                                            request%handle), ierror)
  end subroutine

  subroutine broadcast(partner, data, root, ierror)
    type(intercube_partner), intent(in) :: partner
    ELEMENT, contiguous, target, intent(inout) :: data(..)
    integer, intent(in) :: root
    integer, intent(out), optional :: ierror
    call report(partner%program, c_broadcast(partner%handle, address_of(data), bytes_of(data), root), ierror)
  end subroutine

  ! Specifics of one generic name must differ in a required argument, so each direction alone has
  ! a name of its own.
  subroutine exchange(interface, out, in, ierror)
    type(intercube_interface), intent(in) :: interface
    ELEMENT, contiguous, target, intent(in) :: out(..)
    ELEMENT, contiguous, target, intent(inout) :: in(..)
    integer, intent(out), optional :: ierror
    call report(interface%program, c_exchange(interface%handle, ELEMENT_TYPE, address_of(out), &
                size(out, kind=c_int64_t), address_of(in), size(in, kind=c_int64_t)), ierror)
  end subroutine

  subroutine send_field(interface, out, ierror)
    type(intercube_interface), intent(in) :: interface
    ELEMENT, contiguous, target, intent(in) :: out(..)
    integer, intent(out), optional :: ierror
    call report(interface%program, c_exchange(interface%handle, ELEMENT_TYPE, address_of(out), &
                size(out, kind=c_int64_t), c_null_ptr, -1_c_int64_t), ierror)
  end subroutine

  subroutine receive_field(interface, in, ierror)
    type(intercube_interface), intent(in) :: interface
    ELEMENT, contiguous, target, intent(inout) :: in(..)
    integer, intent(out), optional :: ierror
    call report(interface%program, c_exchange(interface%handle, ELEMENT_TYPE, c_null_ptr, -1_c_int64_t, &
                address_of(in), size(in, kind=c_int64_t)), ierror)
  end subroutine

end module

#undef ELEMENT
#undef ELEMENT_TYPE
#undef MODULE_NAME
