#!/usr/bin/env bats
load common
load profile

# A machine that has the shell's basic tools and nothing else.
bare_path() {
    mkdir bin
    ln -s "$(command -v bash)" "$(command -v env)" "$(command -v dirname)" bin
}

fake() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "without apt, run.sh names what is missing" {
    bare_path
    run -1 env -i PATH="$PWD/bin" BUILD="$PWD/build" "$ROOT/run.sh"
    says "libmpich-dev libhwloc-dev libjansson-dev libssl-dev libpapi-dev gnuplot-nox"
    says docs/install.md
}

@test "in CI, run.sh installs what is missing without asking" {
    bare_path
    fake apt-get "echo \"\$*\" >>'$PWD/asked'; exit 1"
    fake sudo 'shift; exec "$@"'
    run -1 env -i PATH="$PWD/bin" BUILD="$PWD/build" CI=true PAPI=no MPICC=mine "$ROOT/run.sh"
    grep 'install -y --no-install-recommends make pkg-config libhwloc-dev libjansson-dev libssl-dev gnuplot-nox$' asked
}

@test "an ordinary user is shown the command, and asked at a terminal" {
    need_namespaces
    bare_path
    fake apt-get "echo \"\$*\" >>'$PWD/asked'; exit 1"
    fake sudo 'exec "$@"'
    as_user="unshare -U env -i PATH='$PWD/bin' BUILD='$PWD/build' '$ROOT/run.sh'"
    run -1 bash -c "$as_user" </dev/null
    says "sudo apt-get install"
    run -1 script -qec "$as_user" /dev/null <<<n
    says "Run it?"
    [ ! -e asked ]
    run -1 script -qec "$as_user" /dev/null <<<y
    grep install asked
}

@test "run.sh passes a command on, from the caller's folder" {
    echo 'peak kind=flops' >my.suite
    run -0 "$ROOT/run.sh" run my.suite --dry-run
    says "peak kind=flops ranks="
}

@test "run.sh moves to Open MPI when the launcher starts worlds of one rank, and that build profiles exactly" {
    command -v mpicc.mpich && command -v mpicc.openmpi || skip "this needs both libraries"
    mkdir bin
    fake mpicc 'exec mpicc.mpich "$@"'
    # The first build is the one that the tests already have.
    fake make "[ -z \"\$MPICC\" ] || { rm build/headroom; exec '$(command -v make)' \"\$@\" '$PWD/build/headroom' '$PWD/build/libheadroom-profile.so'; }
        mkdir build; printf '#!/bin/sh\nMPIEXEC=mpiexec exec \"%s\" \"\$@\"' '$HEADROOM' >build/headroom; chmod +x build/headroom"
    fake mpiexec 'shift 2; "$@" & "$@"; wait'
    run -0 env -u MPICC -u MPIEXEC PATH="$PWD/bin:$PATH" BUILD="$PWD/build" SIMGRID=no CFLAGS=-O0 "$ROOT/run.sh" doctor
    says "Open MPI will be used"
    says "mpiexec.openmpi starts one world of 2 ranks"
    unset MPIEXEC
    HEADROOM=$PWD/build/headroom c_calls_are_exact mpicc.openmpi
    ! command -v gfortran || HEADROOM=$PWD/build/headroom fortran_calls_are_exact mpif90.openmpi
}

@test "an Open MPI wrapper without its headers counts as missing" {
    bare_path
    fake apt-get "echo \"\$*\" >>'$PWD/asked'; exit 1"
    fake sudo 'shift; exec "$@"'
    fake mpicc.openmpi 'exit 1'
    fake grep 'exit 1'
    run -1 env -i PATH="$PWD/bin" BUILD="$PWD/build" CI=true "$ROOT/run.sh" test
    grep 'install .* libopenmpi-dev' asked
    rm asked
    mkdir build
    printf '#!/bin/sh\necho started worlds of 1\n' >build/headroom
    chmod +x build/headroom
    for tool in make nproc cc pkg-config mpicc gnuplot; do fake "$tool" 'exit 0'; done
    run -0 env -i PATH="$PWD/bin" BUILD="$PWD/build" CI=true "$ROOT/run.sh" list
    grep 'install .* libopenmpi-dev' asked
}

@test "no name of the program can replace a library's function of that name" {
    readelf -Ws "$HEADROOM" | awk '$4 == "FUNC" && $5 == "GLOBAL" && $6 == "DEFAULT" && $7 != "UND" { print $8 }' >visible
    grep -qx intercube_join visible
    run ! grep -v -e '^intercube_' -e '^_' visible
}
