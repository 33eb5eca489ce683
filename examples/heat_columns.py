"""heat_columns.c in Python: the upper half of the box, cut along y. Start it beside heat_slabs.f90 or
heat_slabs.c, in the same folder."""
import intercube
import numpy
from mpi4py import MPI

NX, NY, NZ, STEPS = 24, 20, 8, 60
comm = MPI.COMM_WORLD
first, end = NY * comm.rank // comm.size, NY * (comm.rank + 1) // comm.size
below = comm.rank - 1 if comm.rank > 0 else MPI.PROC_NULL
above = comm.rank + 1 if comm.rank + 1 < comm.size else MPI.PROC_NULL

u = numpy.zeros((NX + 2, end - first + 2, NZ + 2))
inner = u[1:-1, 1:-1, 1:-1]
x, y, z = numpy.ogrid[1:NX + 1, first + 1:end + 1, NZ + 1:2 * NZ + 1]
inner[...] = (x * 7 + y * y + 3 * z * x) % 11

with intercube.Program("columns", comm) as me:
    face = me.connect("slabs").interface((NX, NY), float, numpy.s_[:, first:end])
    for step in range(STEPS):
        face.exchange(u[1:-1, 1:-1, 1], into=u[1:-1, 1:-1, 0])
        for near, to, far, source in (1, below, -1, above), (-2, above, 0, below):
            layer = numpy.zeros_like(u[:, 0, :])
            comm.Sendrecv(u[:, near, :].copy(), to, recvbuf=layer, source=source)
            u[:, far, :] = layer
        inner[...] = 0.25 * inner + 0.125 * (u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1] + u[1:-1, :-2, 1:-1]
                                             + u[1:-1, 2:, 1:-1] + u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:])

parts = comm.gather(inner)
if comm.rank == 0:
    for (i, j, k), value in numpy.ndenumerate(numpy.concatenate(parts, axis=1)):
        print(i, j, k + NZ, f"{value:.12g}")
