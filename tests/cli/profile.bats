#!/usr/bin/env bats
# The profile's counts are exact, and it changes no program.
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common
load profile

setup_file() { "$(mpi_tool mpicc)" -O2 -D_GNU_SOURCE -pthread "$ROOT/tests/programs/profiled.c" -o "$BATS_FILE_TMPDIR/app"; }
app() { cp "$BATS_FILE_TMPDIR/app" .; }
why_none() { holds ".cases[$1] | .status == \"ok\" and .profile == null and (.no_profile | test(\"$2\"))" summary.json; }

@test "calls, bytes and traffic are exact on any communicator, and MPI's own inner calls do not count" {
    c_calls_are_exact "$(mpi_tool mpicc)"
    profile '(.split | add) / .seconds - 1 | fabs < 1e-6'
    holds '.cases[0] | .peak_memory_bytes > 1e6 and .profile.start_seconds > 0' summary.json
}

@test "each Fortran binding counts once, and MPI_IN_PLACE stays intact" {
    command -v gfortran || skip "there is no Fortran compiler"
    fortran_calls_are_exact "$(mpi_tool mpif90)"
}

@test "no call of four threads is lost" {
    app
    profiled ranks=1 threads=2 -- ./app threads 20000
    counts 'Sendrecv 80000 320000'
    profile '.compute_seconds[0] <= .seconds'
}

@test "MPI_Pcontrol marks what counts, for the counters too" {
    app
    printf 'ranks=2 counters=perf::PAGE-FAULTS -- ./app marks %s\n' 1 2 >marks.suite
    LAUNCHES=2 profiled marks.suite
    for CASE in 0 1; do
        counts 'Barrier 4 0'
        holds ".cases[$CASE]"' | .profile.is_marked and (.counters["perf::PAGE-FAULTS"] | . >= 16384 and . < 17500)' summary.json
    done
}

@test "a profile that would slow the program gets a launch of its own, which gives no time" {
    app
    printf '#!/bin/sh\necho "$LD_PRELOAD" >>loaded\nexec ./app nothing 300000\n' >start && chmod +x start
    LAUNCHES=2 profiled ranks=2 -- ./start
    counts 'Sendrecv 600000 0'
    profile '.has_own_launch and .overhead_seconds > 0'
    [[ $(grep -c profile.so loaded) == 2 && $(wc -l <loaded) == 6 && $(wc -l <out/samples.jsonl) == 2 ]]
    holds '.cases[0].warnings | all(test("separate copy") | not)' summary.json
}

@test "a program that cannot be profiled is timed, and the reason is given" {
    app
    echo 'int main(void) { return 0; }' | cc -static -x c - -o static
    printf '%s\n' 'ranks=2 -- ./static' 'ranks=2 -- /usr/bin/env -u LD_PRELOAD ./app even' 'profile=none -- ./app even' \
        'ranks=1 -- ./app unfinished' >none.suite
    profiled none.suite
    why_none 0 statically
    why_none 1 'no shared MPI'
    holds '.cases[2] | .status == "ok" and .profile == null and .no_profile == null and (.id | test("profile") | not)' summary.json
    why_none 3 'without calling MPI_Finalize'
    mkdir alone && cp "$HEADROOM" alone
    HEADROOM=alone/headroom profiled ranks=2 -- ./app even
    why_none 0 "is not beside headroom"
}

@test "the library brings no MPI along, and loads from a path with a space into a sanitized program" {
    run -0 ldd "$HEADROOM_BUILD/libheadroom-profile.so"
    [[ $output != *libmpi* ]]
    mkdir 'a b:c' && cp "$HEADROOM" "$HEADROOM_BUILD/libheadroom-profile.so" 'a b:c'
    "$(mpi_tool mpicc)" -fsanitize=address -D_GNU_SOURCE -pthread "$ROOT/tests/programs/profiled.c" -o app
    ASAN_OPTIONS=detect_leaks=0 HEADROOM='a b:c/headroom' profiled ranks=2 -- ./app even 3
    counts 'Sendrecv 6 98304' 'Allreduce 6 24'
}

@test "a kernel's profile is that of one call, without the harness's own messages" {
    "$(mpi_tool mpicc)" -O2 -shared -fPIC -I"$HEADROOM_BUILD/include" "$ROOT/examples/stencil.c" -o stencil.so
    profiled ./stencil.so n=16 ranks=2
    counts 'Sendrecv 4 8192'
    profile '.traffic.bytes == [[0, 4096], [4096, 0]]'
    holds '.cases[0].peak_memory_bytes > 1e6' summary.json
}
