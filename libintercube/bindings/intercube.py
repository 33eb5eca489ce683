"""libintercube for NumPy arrays, with or without mpi4py. docs/languages.md is its manual.

    with intercube.Program("ocean") as me:
        surface = me.connect("atmosphere").interface((360, 720), float, numpy.s_[first:end, :])
        wind = surface.exchange(temperature)
"""
import atexit
import collections
import ctypes
import operator
import os
import pathlib
import sys
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy

ANY_RANK = ANY_TAG = -1
FROM_PARTNER = -2
INVALID, TIMEOUT, GONE, TRUNCATED, UNSUPPORTED, SYSTEM = range(1, 7)
_TYPES = {numpy.dtype(name): code for code, name in enumerate(
    ["int32", "int64", "float32", "float64", "complex64", "complex128"], start=1)}

Status = collections.namedtuple("Status", "rank tag bytes")


class Error(Exception):
    """A failed call. `code` is INVALID, TIMEOUT, GONE, TRUNCATED, UNSUPPORTED or SYSTEM."""

    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


_Question = ctypes.CFUNCTYPE(c_int)


class _Interruption:
    """Lets Python's signal handlers run while the library waits, and keeps what one raises.

    ctypes drops an exception that leaves a callback, and a function could be interrupted before its `try`. So the
    library resumes a generator, which is inside its `try` already.
    """

    def __init__(self):
        self.exception, self.is_leaving = None, False
        answers = self._answers()
        next(answers)
        self.question = _Question(answers.__next__)

    def _answers(self):
        while True:
            try:
                yield int(self.exception is not None)
                while True:
                    ctypes.pythonapi.PyErr_CheckSignals()
                    yield int(self.exception is not None or self.is_leaving)
            except GeneratorExit:
                return
            except BaseException as exception:
                self.exception = exception


class _Options(ctypes.Structure):
    _fields_ = [("folder", c_char_p), ("run", c_char_p), ("transport", c_char_p), ("interface", c_char_p),
                ("timeout_seconds", ctypes.c_double), ("interrupted", _Question), ("reserved", c_void_p * 7)]


class _Status(ctypes.Structure):
    _fields_ = [("rank", c_int), ("tag", c_int), ("bytes", c_size_t)]

    def plain(self):
        return Status(self.rank, self.tag, self.bytes)


class _Box(ctypes.Structure):
    _fields_ = [("start", c_int64 * 4), ("count", c_int64 * 4)]


_PATH = os.environ.get("INTERCUBE_LIBRARY") or str(pathlib.Path(__file__).resolve().parent.parent / "libintercube.so.0")
_c = ctypes.CDLL(_PATH)
_c.intercube_error.restype = _c.intercube_partner_transport.restype = c_char_p


def _check_same_mpi():
    from mpi4py import MPI
    version = ctypes.create_string_buffer(8193)
    _c.MPI_Get_library_version(version, byref(c_int()))
    ours, theirs = (text.split("\n")[0].split(",")[0] for text in (version.value.decode(), MPI.Get_library_version()))
    if ours != theirs:
        raise Error(UNSUPPORTED, f"this libintercube was built for {ours}, but mpi4py runs with {theirs}")


def _start_mpi():
    started = c_int()
    _c.MPI_Initialized(byref(started))
    if not started.value:
        ctypes.CDLL(_PATH, ctypes.RTLD_GLOBAL)  # Open MPI's plugins need its symbols
        _c.MPI_Init(None, None)
        atexit.register(_c.MPI_Finalize)


def _int(value):
    """ctypes would silently cut a number that does not fit."""
    if c_int(operator.index(value)).value != value:
        raise OverflowError(f"{value} is too large for a rank or a tag")
    return c_int(value)


def _buffer(array, writes=False):
    if not isinstance(array, numpy.ndarray) or array.dtype.hasobject or not array.flags.c_contiguous:
        raise TypeError("this needs a NumPy array of numbers, contiguous in C's order")
    if writes and not array.flags.writeable:
        raise TypeError("the array to receive into is read-only")
    return c_void_p(array.ctypes.data), c_size_t(array.nbytes)


class _Handle:
    """An object of the library. Freeing one also frees those that belong to it."""

    def __init__(self, parent):
        self._program = parent._program if parent else self
        self._parent, self._pointer, self._children = parent, c_void_p(), set()

    def _call(self, function, *arguments):
        self._check(function(self._live(), *arguments))

    def _live(self):
        if not self._pointer:
            raise Error(INVALID, f"this {type(self).__name__} has been freed")
        return self._pointer

    def _check(self, code):
        self._program._raise_interruption(code)
        if code:
            raise Error(code, _c.intercube_error(self._program._pointer).decode(errors="replace"))

    def _create(self, child, function, *arguments):
        self._call(function, *arguments, byref(child._pointer))
        self._children.add(child)
        return child

    def _forget(self):
        self._pointer = c_void_p()
        for child in list(self._children):
            child._forget()
        if self._parent:
            self._parent._children.discard(self)


class Program(_Handle):
    """Joins under a name. `comm` is from mpi4py. Without it, all ranks join, and MPI is started if need be."""

    def __init__(self, name, comm=None, *, folder=None, run=None, transport=None, interface=None, timeout=0):
        super().__init__(None)
        self._interruption, self._was_interrupted = _Interruption(), False
        if "mpi4py.MPI" in sys.modules:
            _check_same_mpi()
        _start_mpi()
        texts = (None if text is None else os.fsencode(text) for text in (folder, run, transport, interface))
        code = _c.intercube_join_fortran(name.encode(), None if comm is None else byref(c_int(comm.py2f())),
                                         byref(_Options(*texts, timeout, self._interruption.question)),
                                         byref(self._pointer))
        try:
            self._check(code)
        except BaseException:
            self.leave()
            raise
        self.rank, self.size = _c.intercube_rank(self._pointer), _c.intercube_size(self._pointer)
        atexit.register(self.leave)

    def __enter__(self):
        return self

    def __exit__(self, kind, *exception):
        self._was_interrupted |= kind is KeyboardInterrupt
        self.leave()

    def _raise_interruption(self, code):
        exception, self._interruption.exception = self._interruption.exception, None
        self._was_interrupted = exception is not None or (self._was_interrupted and code != 0)
        if exception is not None:
            raise exception

    def connect(self, name):
        pointer = c_void_p()
        self._call(_c.intercube_connect, name.encode(), byref(pointer))
        for partner in self._children:
            if partner._pointer.value == pointer.value:
                return partner
        partner = Partner(self)
        partner._pointer, partner.size = pointer, _c.intercube_partner_size(pointer)
        self._children.add(partner)
        return partner

    def leave(self):
        atexit.unregister(self.leave)
        hurries = self._interruption.is_leaving = self._was_interrupted
        code = _c.intercube_leave(self._pointer)
        self._forget()
        self._raise_interruption(code)
        if code and not hurries:
            raise Error(code, "a partner did not take what was sent to it")


class Partner(_Handle):
    """Another program, of `size` ranks. A message is the bytes of an array, in C's order."""

    def send(self, array, rank, tag=0):
        array = numpy.ascontiguousarray(array)
        self._call(_c.intercube_send, *_buffer(array), _int(rank), _int(tag))

    def receive(self, array, rank=ANY_RANK, tag=ANY_TAG):
        status = _Status()
        self._call(_c.intercube_receive, *_buffer(array, True), _int(rank), _int(tag), byref(status))
        return status.plain()

    def isend(self, array, rank, tag=0):
        array = numpy.ascontiguousarray(array)
        return self._create(Request(self, array), _c.intercube_isend, *_buffer(array), _int(rank), _int(tag))

    def ireceive(self, array, rank=ANY_RANK, tag=ANY_TAG):
        return self._create(Request(self, array), _c.intercube_ireceive, *_buffer(array, True), _int(rank), _int(tag))

    def probe(self, rank=ANY_RANK, tag=ANY_TAG):
        status = _Status()
        self._call(_c.intercube_probe, _int(rank), _int(tag), byref(status))
        return status.plain()

    def iprobe(self, rank=ANY_RANK, tag=ANY_TAG):
        """Returns None if no such message has arrived."""
        found, status = c_int(), _Status()
        self._call(_c.intercube_iprobe, _int(rank), _int(tag), byref(found), byref(status))
        return status.plain() if found.value else None

    def barrier(self):
        self._call(_c.intercube_barrier)

    def broadcast(self, array, root):
        self._call(_c.intercube_broadcast, *_buffer(array, root != self._program.rank), _int(root))

    def transport(self, rank):
        return _c.intercube_partner_transport(self._live(), _int(rank)).decode()

    def interface(self, shape, dtype, *boxes):
        """Each box is a tuple of slices of the whole array, as numpy.s_ makes them."""
        interface = Interface(self, tuple(shape), numpy.dtype(dtype), boxes)
        return self._create(interface, _c.intercube_interface_create_typed, len(shape),
                            (c_int64 * len(shape))(*shape), interface._type, interface._boxes, len(boxes))

    def disconnect(self):
        code = _c.intercube_disconnect(self._pointer)
        self._forget()
        self._check(code)


class Request(_Handle):
    """A send or a receive under way. It keeps its array alive until it ends."""

    def __init__(self, partner, array):
        super().__init__(partner)
        self._array, self._status = array, _Status()

    def _finish(self, code):
        if not self._pointer:
            self._forget()
        self._check(code)
        return None if self._pointer else self._status.plain()

    def wait(self):
        return self._finish(_c.intercube_wait(byref(self._pointer), byref(self._status)))

    def test(self):
        """Returns None while the request has not ended."""
        return self._finish(_c.intercube_test(byref(self._pointer), byref(c_int()), byref(self._status)))


class Interface(_Handle):
    """This rank's field has `shape`: that of its box, or flat if it has several boxes or none."""

    def __init__(self, partner, shape, dtype, boxes):
        super().__init__(partner)
        if dtype not in _TYPES:
            raise TypeError(f"an interface cannot hold {dtype}: use one of {', '.join(map(str, _TYPES))}")
        self.dtype, self._type, self._boxes = dtype, _TYPES[dtype], (_Box * len(boxes))()
        shapes = [self._describe(box, shape, into) for box, into in zip(boxes, self._boxes)]
        self.shape = shapes[0] if len(shapes) == 1 else (sum(int(numpy.prod(each)) for each in shapes),)

    @staticmethod
    def _describe(box, shape, into):
        box = box if isinstance(box, tuple) else (box,)
        if len(box) != len(shape) or len(box) > 4 or any(not isinstance(s, slice) or s.step not in (None, 1) for s in box):
            raise TypeError("a box has one slice, without a step, for each of up to four dimensions")
        for d, (part, length) in enumerate(zip(box, shape)):
            into.start[d], end, _ = part.indices(length)
            into.count[d] = max(0, end - into.start[d])
        return tuple(into.count[:len(shape)])

    def _exchange(self, out, into):
        for field in out, into:
            if field is not None and (field.dtype != self.dtype or field.shape != self.shape):
                raise TypeError(f"the field is {field.dtype} of shape {field.shape}, not {self.dtype} of shape {self.shape}")
        if out is not None and into is not None and numpy.may_share_memory(out, into):
            out = out.copy()
        out = None if out is None else numpy.ascontiguousarray(out)
        target = into if into is None or into.flags.c_contiguous else numpy.empty(self.shape, self.dtype)
        self._call(_c.intercube_exchange, None if out is None else _buffer(out)[0],
                   None if target is None else _buffer(target, True)[0])
        if target is not into:
            into[...] = target
        return into

    def exchange(self, out, into=None):
        """Sends `out`, and returns the partner's field: in `into`, or else in a new array."""
        return self._exchange(numpy.asarray(out), numpy.empty(self.shape, self.dtype) if into is None else into)

    def send(self, out):
        self._exchange(numpy.asarray(out), None)

    def receive(self, into=None):
        return self._exchange(None, numpy.empty(self.shape, self.dtype) if into is None else into)

    def free(self):
        _c.intercube_interface_free(self._pointer)
        self._forget()
