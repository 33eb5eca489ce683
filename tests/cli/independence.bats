#!/usr/bin/env bats
# A case finds its processes in the same state, whichever cases ran before it.
load common
unset HEADROOM_SHORT_SAMPLES # some of these tests compare rates or counts

briefly() { "$HEADROOM" run --out out --turn=test "$@" launches=1 budget=1ms counters=none; }

# Runs allreduce, and gathers the state that each rank met in each case.
states() {
    with_fault log_state
    rm -rf out states.log
    HEADROOM_REPEATS=0 briefly mpi op=allreduce "$@"
    jq -s . states.log >states.json
}

@test "a case inherits no heap, and a block that is freed stays mapped" {
    states bytes=8,16,32 ranks=2
    holds 'length == 6 and (map(.pid) | unique | length) == 2 and all(.inherits == 0 and .faults < 10)' states.json
}

@test "a user's setting of malloc holds, in processes of its own" {
    states bytes=8,16 ranks=2 env.MALLOC_MMAP_THRESHOLD_=131072
    holds '(map(.pid) | unique | length) == 4 and all(.faults >= 10)' states.json
    GLIBC_TUNABLES=glibc.malloc.trim_threshold=0 states bytes=8,16 ranks=2
    holds '(map(.pid) | unique | length) == 4 and all(.faults >= 10)' states.json
}

@test "no process serves two kinds of pages, or two cases that may make other connections" {
    states bytes=8,16 ranks=2 pages=huge,normal
    holds 'group_by(.pid) | map(map(.no_huge_pages)) | sort == [[0, 0], [0, 0], [1, 1], [1, 1]]' states.json
    states bytes=8,16 ranks=3
    holds '(map(.pid) | unique | length) == 6' states.json
}

@test "cases that enlarge a library's pools get a launch each" {
    printf '%s\n' 'mpi op=put,rate' 'mpi op=pingpong mode=persistent' 'matching engine=mpi depth=1,2' 'mpi op=pingpong bytes=8,16' >suite
    # shellcheck disable=SC2016 # the launcher expands these
    use_launcher <<<'echo >>"$BATS_TEST_TMPDIR/starts"; exec "$REAL" "$@"'
    HEADROOM_REPEATS=0 briefly suite ranks=2
    before=$(wc -l <starts)
    rm -r out starts
    HEADROOM_REPEATS=0 briefly mpi op=pingpong ranks=2
    [ $((before - $(wc -l <starts))) -eq 5 ]
}

@test "no case sees what a kernel did to its process" {
    cat >spoils.c <<'END'
#define _GNU_SOURCE
#include <fenv.h>
#include <headroom.h>
#include <omp.h>
#include <sys/prctl.h>
static int cases;
static const char *fault;
static const char *setup(struct headroom_case *self)
{
    fault = cases++ > 0                          ? "the library was loaded before"
            : fegetround() != FE_TONEAREST       ? "the rounding has changed"
            : omp_get_dynamic()                  ? "OpenMP has changed"
            : prctl(PR_GET_TIMERSLACK) == 123456 ? "the process has changed"
                                                 : NULL;
    fesetround(FE_UPWARD);
    omp_set_dynamic(1);
    prctl(PR_SET_TIMERSLACK, 123456L);
    return NULL;
}
static void run(struct headroom_case *self) {}
static const char *check(struct headroom_case *self) { return fault; }
HEADROOM_KERNEL = {.keys = "n=1", .setup = setup, .run = run, .check = check};
END
    mpiexec=$(real_mpiexec)
    "${mpiexec/mpiexec/mpicc}" -fopenmp -shared -fPIC -I"$HEADROOM_BUILD/include" spoils.c -o spoils.so -lm
    cp spoils.so other.so
    printf '%s\n' 'spoils.so n=1,2' 'other.so' >suite
    briefly suite ranks=1
    jq -s . out/samples.jsonl >records.json
    holds 'map(.status) == ["ok", "ok", "ok"]' records.json
}
