#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

check_requirements() { make -s -C "$ROOT" BUILD="$PWD/made" "$@" "$PWD/made/settings"; }
records() { "$HEADROOM" run --out out --turn=test "$1" launches=1 budget=10ms counters=none "${@:2}"; }
need_two_cores() { (($(nproc) > 1)) || skip "this needs two cores"; }

@test "the build names every library that is too old" {
    mkdir -p old/openssl
    echo '#define HWLOC_API_VERSION 0x20000' >old/hwloc.h
    echo '#define JANSSON_VERSION_HEX 0x20c00' >old/jansson.h
    echo '#define OPENSSL_VERSION_NUMBER 0x100020bf' >old/openssl/opensslv.h
    run ! check_requirements PKG_CONFIG=false CPPFLAGS="-I$PWD/old"
    says "hwloc is too old"
    says "Jansson is too old"
    says "OpenSSL is too old"
}

@test "the build refuses the modes in which a NaN could pass a check" {
    settings=(CFLAGS=-Ofast "CFLAGS=-O0 -ffinite-math-only" LDFLAGS=-ffast-math)
    if command -v clang; then settings+=("CFLAGS=-O3 -fno-honor-nans"); fi
    for setting in "${settings[@]}"; do
        [[ $setting != *honor* ]] || export MPICH_CC=clang OMPI_CC=clang
        run ! check_requirements "$setting"
        says "a NaN could pass the checks"
    done
}

@test "all threads of a kernel have the floating-point mode that its library sets on loading" {
    cat >mode.c <<'EOF'
#include <fenv.h>
#include <headroom.h>
static int unlike;
__attribute__((constructor)) static void set_mode(void) { fesetround(FE_UPWARD); }
static void run(struct headroom_case *self)
{
    static volatile double tiny = 1e-310;
    const int flushes = tiny * 2 == 0;
#pragma omp parallel num_threads(self->threads) reduction(+ : unlike)
    unlike += fegetround() != FE_UPWARD || (tiny * 2 == 0) != flushes;
}
static const char *check(struct headroom_case *self) { return unlike ? "the modes differ" : NULL; }
HEADROOM_KERNEL = {.run = run, .check = check};
EOF
    "$(mpi_tool mpicc)" -Ofast -fopenmp -shared -fPIC -I"$HEADROOM_BUILD/include" mode.c -o mode.so -lm
    records ./mode.so ranks=1 threads=2
    holds '.status == "ok"' out/samples.jsonl
}

# Like MVAPICH, it binds itself to one core before it starts its threads, unless it is told not to.
pinning_program() {
    cat >pins <<'EOF'
#!/bin/sh
[ "$MV2_ENABLE_AFFINITY$MVP_ENABLE_AFFINITY$I_MPI_PIN" = 000 ] || taskset -pc "$(taskset -pc $$ | sed 's/.*[ ,-]//')" $$
timeout 0.5 sh -c 'while :; do :; done' &
timeout 0.5 sh -c 'while :; do :; done'
wait
EOF
    chmod +x pins
}

@test "an MPI library is told to leave a program's binding alone" {
    need_two_cores
    pinning_program
    records ranks=1 threads=2 -- ./pins
    holds '.bindings[0].ranks[0].cpus | test("[-,]")' out/run.json
    run ! grep "changed the binding" out/samples.jsonl
}

@test "a program that crowds its threads onto one core is recorded there" {
    need_two_cores
    pinning_program
    records ranks=1 threads=2 env.MV2_ENABLE_AFFINITY=1 -- ./pins
    holds '.bindings | length == 1 and (.[0].ranks[0] | (.cpus | test("^[0-9]+$")) and .numa >= 0)' out/run.json
    grep "changed the binding: rank 0 was given the processors [0-9]*[-,][0-9]*, and ran on [0-9]*\"" out/samples.jsonl
}

@test "a program that leaves its core is recorded where it went" {
    need_two_cores
    last=$(taskset -pc $$ | sed 's/.*[ ,-]//')
    records ranks=1 threads=1 bind=compact -- taskset -c "$last" sleep 0.5
    holds ".bindings[0].ranks[0].cpus == \"$last\"" out/run.json
    grep "changed the binding" out/samples.jsonl
}
