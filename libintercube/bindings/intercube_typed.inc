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

  ! The same for data that the compiler has not packed. gfortran's is_contiguous overlooks gaps that
  ! are smaller than an element, so the last element must also lie where it would without gaps.
  ! Only a pointer finds it there.
  type(c_ptr) function address_in_place(data)
    ELEMENT, target, intent(in) :: data(..)
    integer(c_size_t) :: n(rank(data))
    ELEMENT, pointer :: p1(:), p2(:, :), p3(:, :, :), p4(:, :, :, :), p5(:, :, :, :, :)
    ELEMENT, pointer :: p6(:, :, :, :, :, :), p7(:, :, :, :, :, :, :)
    type(c_ptr) :: last
    address_in_place = address_of(data)
    if (size(data, kind=c_size_t) < 2) return
    n = shape(data, kind=c_size_t)
    select rank (data)
    rank (1)
      p1 => data
      last = c_loc(p1(n(1)))
    rank (2)
      p2 => data
      last = c_loc(p2(n(1), n(2)))
    rank (3)
      p3 => data
      last = c_loc(p3(n(1), n(2), n(3)))
    rank (4)
      p4 => data
      last = c_loc(p4(n(1), n(2), n(3), n(4)))
    rank (5)
      p5 => data
      last = c_loc(p5(n(1), n(2), n(3), n(4), n(5)))
    rank (6)
      p6 => data
      last = c_loc(p6(n(1), n(2), n(3), n(4), n(5), n(6)))
    rank (7)
      p7 => data
      last = c_loc(p7(n(1), n(2), n(3), n(4), n(5), n(6), n(7)))
    rank default
      last = c_null_ptr
    end select
    if (transfer(last, 0_c_intptr_t) - transfer(address_in_place, 0_c_intptr_t) /= &
        bytes_of(data) - storage_size(data) / 8) address_in_place = c_null_ptr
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

  ! The data may be the value of an expression, which ends with this call, so the library copies it.
  subroutine isend(partner, data, rank, tag, request, ierror) bind(c, name='')
    type(intercube_partner), intent(in) :: partner
    ELEMENT, asynchronous, target, intent(in) :: data(..)
    integer(c_int), intent(in) :: rank, tag
    type(intercube_request), intent(out) :: request
    integer(c_int), intent(out), optional :: ierror
    request%program = partner%program
    call report(partner%program, c_isend(partner%handle, address_in_place(data), bytes_of(data), rank, tag, &
                                         request%handle), ierror)
  end subroutine

  ! This must not be given a temporary copy, so its data is not declared contiguous. Without bind(c),
  ! gfortran would still copy a component of an array, such as p%x.
  subroutine ireceive(partner, data, rank, tag, request, ierror) bind(c, name='')
    type(intercube_partner), intent(in) :: partner
    ELEMENT, asynchronous, target, intent(inout) :: data(..)
    integer(c_int), intent(in) :: rank, tag
    type(intercube_request), intent(out) :: request
    integer(c_int), intent(out), optional :: ierror
    request%program = partner%program
    call report(partner%program, c_ireceive(partner%handle, address_in_place(data), bytes_of(data), rank, tag, &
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
