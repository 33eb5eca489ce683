#!/usr/bin/env bats
load common
load coupled

# Debian's NumPy and mpi4py belong to this interpreter, and its mpi4py uses Open MPI.
PYTHON=/usr/bin/python3
export PYTHONDONTWRITEBYTECODE=1

sibling() { real_mpiexec | sed "s/mpiexec/$1/"; }
need_fortran() { [ -e "$HEADROOM_BUILD/libintercube_fortran.a" ] || skip "there is no Fortran compiler"; }
need_python() { "$PYTHON" -c "import $1" 2>/dev/null || skip "there is no $1"; }
need_both_mpis() { [[ $(real_mpiexec) == *.mpich && -n $(command -v mpicc.openmpi) ]] || skip "this needs both libraries"; }
open_mpi() { timeout 100 mpiexec.openmpi --mca oob_tcp_if_include lo -n "$@" </dev/null 3>&-; }

# The programs print 12 digits, each in its language's format.
assert_one_domain() {
    launch 1 "$HEADROOM_BUILD/examples/heat_slabs" alone | sort >whole
    sort lower upper | paste whole - | awk '$1 != $5 || $2 != $6 || $3 != $7 || ($4 - $8) ^ 2 > 1e-21 * $4 ^ 2 { exit 1 }
        END { exit NR != 7680 }'
}

@test "every call works between Fortran with use mpi and Python without mpi4py" {
    need_fortran
    need_python numpy
    "$(sibling mpifort)" -I"$HEADROOM_BUILD/include" "$ROOT/tests/programs/calls.f90" \
        "$HEADROOM_BUILD"/libintercube{_fortran,}.a -o calls
    launch 1 ./calls &
    PYTHONPATH=$HEADROOM_BUILD/python launch 1 "$PYTHON" "$ROOT/tests/programs/calls.py"
    wait $!
}

@test "Python's blocking calls answer Ctrl-C, and leaving then waits for nobody" {
    need_python numpy
    export PYTHONPATH=$HEADROOM_BUILD/python
    launch 1 "$PYTHON" "$ROOT/tests/programs/interrupts.py" idle eager &
    launch 1 "$PYTHON" "$ROOT/tests/programs/interrupts.py" eager idle
    wait $!
}

@test "a Fortran solver on MPICH and a Python one on Open MPI give the answer of one domain" {
    need_fortran
    need_both_mpis
    need_python mpi4py
    make -s -C "$ROOT" -j "$(nproc)" MPICC=mpicc.openmpi BUILD="$PWD/other" CFLAGS=-O0 "$PWD/other/python/intercube.py"
    launch 2 "$HEADROOM_BUILD/examples/heat_slabs_fortran" >lower &
    PYTHONPATH=other/python open_mpi 2 "$PYTHON" "$ROOT/examples/heat_columns.py" >upper
    wait $!
    assert_one_domain

    "$(sibling mpicc)" -I"$HEADROOM_BUILD/include" "$ROOT/examples/heat_slabs.c" -Lother -lintercube -o mixed
    LD_LIBRARY_PATH=other run -1 launch 1 ./mixed
    says "built for Open MPI, but the program runs with MPICH"
}

@test "a program on another MPI than the library's gets a message" {
    need_both_mpis
    mpicc.openmpi -I"$HEADROOM_BUILD/include" "$ROOT/examples/heat_slabs.c" "$HEADROOM_BUILD/libintercube.a" -lm -o mixed
    run -1 open_mpi 1 ./mixed
    says "built for MPICH or a relative of it, but the program runs with Open MPI"
    need_python mpi4py
    PYTHONPATH=$HEADROOM_BUILD/python run -1 open_mpi 1 "$PYTHON" "$ROOT/examples/heat_columns.py"
    says "built for MPICH"
}

@test "CMake finds the installed package, for C and for Fortran" {
    need_fortran
    command -v cmake || skip "there is no cmake"
    make -s -C "$ROOT" -o bindings install-bindings BUILD="$HEADROOM_BUILD" PREFIX="$PWD/prefix"
    cp "$HEADROOM_BUILD/libintercube.so.0" prefix/lib
    cp "$HEADROOM_BUILD/include/intercube.h" prefix/include
    cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.12)
project(heat C Fortran)
find_package(intercube 0.1 REQUIRED)
add_executable(slabs "$ROOT/examples/heat_slabs.f90")
add_executable(columns "$ROOT/examples/heat_columns.c")
target_link_libraries(slabs intercube::fortran)
target_link_libraries(columns intercube::intercube)
CMAKE
    CC=$(sibling mpicc) FC=$(sibling mpifort) cmake -B made -DCMAKE_PREFIX_PATH="$PWD/prefix"
    cmake --build made
    launch 1 made/slabs >lower &
    launch 1 made/columns >upper
    wait $!
    assert_one_domain
}
