! intercube.h as Fortran sees it. Programs use the module `intercube`, which wraps this one.
module intercube_c
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none

  integer, parameter :: INTERCUBE_ANY_RANK = -1, INTERCUBE_ANY_TAG = -1, INTERCUBE_FROM_PARTNER = -2

  enum, bind(c)
    enumerator :: INTERCUBE_OK, INTERCUBE_INVALID, INTERCUBE_TIMEOUT, INTERCUBE_GONE
    enumerator :: INTERCUBE_TRUNCATED, INTERCUBE_UNSUPPORTED, INTERCUBE_SYSTEM
  end enum

  enum, bind(c)
    enumerator :: INTERCUBE_INT32 = 1, INTERCUBE_INT64, INTERCUBE_REAL32, INTERCUBE_REAL64
    enumerator :: INTERCUBE_COMPLEX64, INTERCUBE_COMPLEX128
  end enum

  type, bind(c) :: intercube_program
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! These three remember their program, which holds the message of a failure.
  type, bind(c) :: intercube_partner
    type(c_ptr) :: handle = c_null_ptr
    type(intercube_program) :: program
  end type

  type, bind(c) :: intercube_request
    type(c_ptr) :: handle = c_null_ptr
    type(intercube_program) :: program
  end type

  type :: intercube_interface
    type(c_ptr) :: handle = c_null_ptr
    type(intercube_program) :: program
  end type

  type, bind(c) :: intercube_status
    integer(c_int) :: rank, tag
    integer(c_size_t) :: bytes
  end type

  type, bind(c) :: c_options
    type(c_ptr) :: folder = c_null_ptr, run = c_null_ptr, transport = c_null_ptr, interface = c_null_ptr
    real(c_double) :: timeout_seconds = 0
    type(c_funptr) :: interrupted = c_null_funptr
    type(c_ptr) :: reserved(7) = c_null_ptr
  end type

  type, bind(c) :: c_box
    integer(c_int64_t) :: start(4) = 0, count(4) = 0
  end type

  interface
    integer(c_int) function c_join(name, comm, options, program) bind(c, name='intercube_join_fortran')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(in) :: comm
      type(c_options), intent(in) :: options
      type(c_ptr), intent(inout) :: program
    end function
    integer(c_int) function c_connect(program, name, partner) bind(c, name='intercube_connect')
      import
      type(c_ptr), value :: program
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: partner
    end function
    integer(c_int) function c_disconnect(partner) bind(c, name='intercube_disconnect')
      import
      type(c_ptr), value :: partner
    end function
    integer(c_int) function c_leave(program) bind(c, name='intercube_leave')
      import
      type(c_ptr), value :: program
    end function
    type(c_ptr) function c_error(program) bind(c, name='intercube_error')
      import
      type(c_ptr), value :: program
    end function
    integer(c_int) function c_partner_size(partner) bind(c, name='intercube_partner_size')
      import
      type(c_ptr), value :: partner
    end function
    type(c_ptr) function c_partner_transport(partner, rank) bind(c, name='intercube_partner_transport')
      import
      type(c_ptr), value :: partner
      integer(c_int), value :: rank
    end function
    integer(c_int) function c_send(partner, data, bytes, rank, tag) bind(c, name='intercube_send')
      import
      type(c_ptr), value :: partner, data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: rank, tag
    end function
    integer(c_int) function c_receive(partner, data, bytes, rank, tag, status) &
        bind(c, name='intercube_receive')
      import
      type(c_ptr), value :: partner, data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: rank, tag
      type(intercube_status), intent(out), optional :: status
    end function
    integer(c_int) function c_isend(partner, data, bytes, rank, tag, request) &
        bind(c, name='intercube_isend_copy')
      import
      type(c_ptr), value :: partner, data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: rank, tag
      type(c_ptr), intent(inout) :: request
    end function
    integer(c_int) function c_ireceive(partner, data, bytes, rank, tag, request) &
        bind(c, name='intercube_ireceive')
      import
      type(c_ptr), value :: partner, data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: rank, tag
      type(c_ptr), intent(inout) :: request
    end function
    integer(c_int) function c_wait(request, status) bind(c, name='intercube_wait')
      import
      type(c_ptr), intent(inout) :: request
      type(intercube_status), intent(out), optional :: status
    end function
    integer(c_int) function c_test(request, done, status) bind(c, name='intercube_test')
      import
      type(c_ptr), intent(inout) :: request
      integer(c_int), intent(out) :: done
      type(intercube_status), intent(out), optional :: status
    end function
    integer(c_int) function c_probe(partner, rank, tag, status) bind(c, name='intercube_probe')
      import
      type(c_ptr), value :: partner
      integer(c_int), value :: rank, tag
      type(intercube_status), intent(out), optional :: status
    end function
    integer(c_int) function c_iprobe(partner, rank, tag, found, status) bind(c, name='intercube_iprobe')
      import
      type(c_ptr), value :: partner
      integer(c_int), value :: rank, tag
      integer(c_int), intent(out) :: found
      type(intercube_status), intent(out), optional :: status
    end function
    integer(c_int) function c_barrier(partner) bind(c, name='intercube_barrier')
      import
      type(c_ptr), value :: partner
    end function
    integer(c_int) function c_broadcast(partner, data, bytes, root) bind(c, name='intercube_broadcast')
      import
      type(c_ptr), value :: partner, data
      integer(c_size_t), value :: bytes
      integer(c_int), value :: root
    end function
    integer(c_int) function c_interface_create(partner, dimensions, shape, type, boxes, count, interface) &
        bind(c, name='intercube_interface_create_typed')
      import
      type(c_ptr), value :: partner
      integer(c_int), value :: dimensions, type, count
      integer(c_int64_t), intent(in) :: shape(*)
      type(c_box), intent(in) :: boxes(*)
      type(c_ptr), intent(inout) :: interface
    end function
    integer(c_int) function c_exchange(interface, type, out, out_count, in, in_count) &
        bind(c, name='intercube_exchange_checked')
      import
      type(c_ptr), value :: interface, out, in
      integer(c_int), value :: type
      integer(c_int64_t), value :: out_count, in_count
    end function
    subroutine c_interface_free(interface) bind(c, name='intercube_interface_free')
      import
      type(c_ptr), value :: interface
    end subroutine
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_strlen(address)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function

  function intercube_error(program) result(text)
    type(intercube_program), intent(in) :: program
    character(:), allocatable :: text
    text = 'the handle has not been set up, or has been freed'
    if (c_associated(program%handle)) text = text_at(c_error(program%handle))
  end function

  subroutine report(program, code, ierror)
    type(intercube_program), intent(in) :: program
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: ierror
    if (present(ierror)) then
      ierror = code
    else if (code /= INTERCUBE_OK) then
      write (error_unit, '(2a)') 'intercube: ', intercube_error(program)
      error stop 1
    end if
  end subroutine

end module
