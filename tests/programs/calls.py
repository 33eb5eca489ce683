"""Every call of the Python module, without mpi4py, against calls.f90."""
import sys

import intercube
import numpy


def refused(kind, text, call, *arguments):
    try:
        call(*arguments)
    except kind as error:
        assert text in str(error), error
    else:
        sys.exit(f"{call} was not refused")


refused(intercube.Error, "a name has", intercube.Program, "no spaces")
me = intercube.Program("python", run="languages")
fortran = me.connect("fortran")
assert (me.rank, me.size, fortran.size) == (0, 1, 1) and me.connect("fortran") is fortran

longs = numpy.zeros(6, numpy.int64)
refused(TypeError, "contiguous", fortran.receive, longs[::2])
refused(OverflowError, "too large", fortran.send, longs, 0, 2**32)
assert fortran.probe() == (0, 7, 24) and fortran.iprobe(tag=99) is None
assert fortran.receive(longs).bytes == 24 and list(longs[:3]) == [1, 3, 5]
assert fortran.ireceive(longs).wait().tag == 8 and list(longs) == [1, 2, 3, 4, 5, 6]
fortran.send(numpy.int32(42), 0, 9)
sending = fortran.isend(-longs[:2], 0, 10)
while sending.test() is None:
    pass
assert fortran.transport(0) == "tcp"
fortran.broadcast(numpy.array([1 + 2j, 3 + 4j]), 0)

many = numpy.zeros(2**20, numpy.int64)
fortran.receive(many, 0, 11)
assert (many == -numpy.arange(1, 2**20 + 1)).all()
fortran.send(many[:3], 0, 12)
fortran.send(numpy.full(12, 13, numpy.int32), 0, 13)

refused(intercube.Error, "int64", fortran.interface, (2,), float, numpy.s_[:])
field = fortran.interface((4, 3, 2), numpy.int32, numpy.s_[:, :, :])
grid = numpy.fromfunction(lambda i, j, k: 100 * i + 10 * j + k, (4, 3, 2), dtype=numpy.int32)
refused(TypeError, "shape", field.send, grid.T)
field.send(numpy.asfortranarray(grid))
assert (field.receive() == -grid).all()
fortran.barrier()
fortran.disconnect()
refused(intercube.Error, "freed", field.receive)
assert "mpi4py" not in sys.modules
