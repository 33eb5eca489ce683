#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

# kernel NAME [SED_SCRIPT [FLAG ...]]: builds the example, changed by the script.
kernel() {
    local mpiexec
    mpiexec=$(real_mpiexec)
    sed -E "${2:-}" "$ROOT/examples/stencil.c" >"${1%.so}.c"
    "${mpiexec/mpiexec/mpicc}" -O1 -shared -fPIC -I"$HEADROOM_BUILD/include" "${1%.so}.c" -o "$1" "${@:3}"
}

# These runs draw nothing, which saves most of their time.
records() { "$HEADROOM" run --out "${OUT:-out}" --turn=test "$1" launches=1 budget=10ms counters=none "${@:2}"; }
summary() { "$HEADROOM" export "${OUT:-out}" --format json >summary.json; }
cases() { summary && holds "[.cases[]] | $1" summary.json; }

@test "a kernel, a program and multigrid run from one suite, and are drawn under one roofline" {
    [ "$(wc -l <"$ROOT/examples/stencil.c")" -le 80 ]
    mkdir mine
    kernel mine/stencil.so
    printf '#!/bin/sh\necho "elapsed: $1"; echo result ok\n' >mine/solver
    chmod +x mine/solver
    printf '%s\r\n' $'\xEF\xBB\xBF'"Command = ./solver {steps}" 'keys = n=32 steps=2 # a comment' '' \
        'seconds = elapsed: ([0-9.]+)' 'seconds_scale = 1e-3' 'check = result ok' 'amount = n^3 * steps' 'unit = unknowns' \
        'bytes = 16 * n^3 * steps' 'flops = 8 * n^3 * steps' 'memory = 16 * n^3' >mine/solver.program
    printf '%s\n' './stencil.so n=16' 'solver.program' 'multigrid n=16' >mine/all.suite
    "$HEADROOM" run mine/all.suite ranks=2 stencil.so.n=32 launches=1 budget=10ms --out out
    all_cases '.status == "ok" and .percent_of_peak > 0 and .details.roofline.flop_rate > 0'
    holds '.cases[0] | .id == "stencil.so n=32 ranks=2 threads=1 nodes=1" and .label == "mine/stencil.so n=32 ranks=2"
        and .rate.unit == "unknowns/s" and .breakdown[0].exchange_seconds > 0
        and (.rate.value * .seconds.median / (32 * 32 * 30) - 1 | fabs < 1e-6)'
    holds '.cases[1] | .seconds.median == 0.002 and .rate.value == 32768000 and .details.roofline.bytes == 1048576
        and (.peak.value / ([.details.peak_before, .details.peak_after] | if max > 1.25 * min then max else add / 2 end) - 1 | fabs < 1e-6)'
    holds ".cases[0].params.source.checksums[] == \"$(sha256sum <mine/stencil.so | cut -c1-64)\""
    rm -r mine
    "$HEADROOM" export out --format latex | grep -q "just before and after"
    "$HEADROOM" plot out --style acm-column
    for name in stencil solver multigrid; do grep -q "^# \"$name" out/figures/roofline.dat; done
    # A stem is two rows at one intensity: a case's mark, and its own roof.
    awk '/^#/ || NF == 0 { x = ""; next } $1 == x { print 100 * y / $2 } { x = $1; y = $2 }' out/figures/roofline.dat >heights
    jq -e --slurpfile heights heights '[([.cases[].percent_of_peak] | sort), ($heights | sort)] | transpose |
        length == 3 and all(.[0] / .[1] - 1 | fabs < 1e-4)' out/summary.json
    "$HEADROOM" export out --format artifact --anonymous --out bundle
    grep -q "  stencil.so$" bundle/README.md
    run ! grep -rF -e "$BATS_TEST_TMPDIR" -e mine/ bundle --include='*.json*' --include='*.suite' --include='*.html'
}

@test "a kernel that is wrong, crashes, hangs or asks for an unknown key fails alone, with no rate" {
    kernel wrong.so 's/- 6 \* u\[x\]/- 5 * u[x]/'
    kernel no_halo.so 's/^    MPI_Sendrecv\(in \+ face/    if (0) MPI_Sendrecv(in + face/'
    kernel crashes.so 's/^    self->phase\(self, HEADROOM_COMPUTE\);/*(volatile int *)0 = 1;/'
    kernel hangs.so 's/^    self->phase\(self, HEADROOM_COMPUTE\);/for (;;) sleep(1);/' -include unistd.h
    kernel asks.so 's/integer\(self, "n"\)/integer(self, "m")/'
    kernel bare.so '/\.(amount|bytes_read|flops|messages) =/d; /self->phase/d; s/\.check = check,/.check = check};/'
    printf '%s n=8 ranks=1\n' wrong.so no_halo.so crashes.so asks.so bare.so >all.suite
    printf '%s\n' 'hangs.so n=8 ranks=1 threads=2 deadline=2s' 'bare.so n=2 ranks=1' >>all.suite
    records all.suite
    cases 'map(.status) == ["failed", "failed", "failed", "failed", "ok", "failed", "skipped"]'
    cases '(.[0, 1].reason | test("check failed: rank 0: a cell differs")) and (.[2].reason | test("signal 11|Segm"))
        and (.[3].reason | test("asked for .m.")) and (.[5].reason | test("deadline")) and (.[6].reason | test("n must"))'
    cases 'all(.[0, 1, 2, 3, 5]; .rate == null)'
    cases '.[4] | .rate.unit == "runs/s" and .peak == null and .percent_of_peak == null and .breakdown == null'
}

@test "a kernel that cannot be used is refused before anything runs, with the cause" {
    refused() { run -2 "$HEADROOM" run "$1" --out out && says "$2" && [ "${#lines[@]}" -eq 1 ] && [ ! -e out ]; }
    kernel a.so 's/^#include <headroom.h>/&\n#undef HEADROOM_VERSION\n#define HEADROOM_VERSION 99/'
    refused ./a.so "version 99 of headroom.h"
    kernel a.so 's/^#include <headroom.h>/&\n#undef HEADROOM_MPI\n#define HEADROOM_MPI "Other MPI"/'
    refused ./a.so "built for another MPI library, Other MPI"
    echo 'int PMPI_Get_version(void) { return 0; }' | cc -shared -fPIC -x c - -o libother.so
    kernel a.so '' -Wl,--no-as-needed "$PWD/libother.so"
    refused ./a.so "it loads $PWD/libother.so"
    refused ./libother.so "lacks the symbol headroom_kernel"
    kernel a.so 's/^    return NULL;/    return missing();/; 1i const char *missing(void);'
    refused ./a.so "undefined symbol: missing"
    kernel a.so '1i __attribute__((constructor)) static void die(void) { __builtin_trap(); }'
    refused ./a.so "crashed while it was loaded"
    kernel a.so 's/"16 \* n\^3"/"16 * m^3"/'
    refused ./a.so "unknown key 'm'"
    refused ./absent.so "No such file"
    refused "$(type -P true)" "measure it with \`headroom run -- "
}

@test "a command needs no file, is bound like a worker, and its keys stay one word each" {
    cat >show <<'END'
#!/bin/sh
printf '%s|' "$@" >>seen
echo "$OMP_NUM_THREADS" >>seen
grep Cpus_allowed_list /proc/self/status | cut -f2 >>cpus
awk 'BEGIN { for (i = 0; i < 2000000; i++) sum += i }'
END
    chmod +x show
    "$HEADROOM" run launches=1 --out out 'name=A b;touch $(x)' -- ./show --help '{name}' '{other}'
    [ "$(cat seen)" = '--help|A b;touch $(x)|{other}|1' ]
    holds ".bindings[0].ranks | map(.cpus) == [\"$(cat cpus)\"]" out/run.json
    all_cases '.status == "ok" and .percent_of_peak == null and .seconds.median == .details.wall_seconds'
    holds 'all(.diagnosis[]; .cause != "narrow-vectors")'
    "$HEADROOM" run peak kind=flops ranks=1 launches=1 budget=1ms --turn=test --out ours
    [ "$(jq '.counters["perf::TASK-CLOCK"]' ours/samples.jsonl)" = null ] || # no user may count here
        all_cases '.counters["perf::TASK-CLOCK"] > 1e7 and .derived.busy_cores < 1.1' # awk is a grandchild
    eval "OUT=again records $(jq -r '.cases[0].id' out/summary.json)"
    OUT=again cases ".[0].id == $(jq '.cases[0].id' out/summary.json)"
    run -0 "$HEADROOM" submit --scheduler slurm --dry-run --out job ranks=2 -- ./show -x
    [[ $output == *" --out "*" -- ./show -x"* ]]
}

@test "an MPI program runs on all cores, reads its input file and leaves its result in a file" {
    cat >mpi.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void)
{
    int rank, ranks, n;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (fscanf(fopen("in.dat", "r"), "size %d", &n) == 1 && rank == 0)
        fprintf(fopen("result-7.txt", "w"), "%d ranks\nrate 2.0D0\nrate %d\n", ranks, n);
    return MPI_Finalize();
}
END
    mpiexec=$(real_mpiexec)
    "${mpiexec/mpiexec/mpicc}" mpi.c -o built
    printf '%s\n' 'command = absent' 'keys = n=4' 'input_file = in.dat' 'input = size {2 * n}' 'result_file = result-*' \
        'rate = ^rate (.*)' 'rate_scale = 1e3' 'match = last' 'amount = 100' 'check = ^{ranks} ranks$' >mpi.program
    records mpi.program executable=./built
    cases '.[0] | .status == "ok" and .rate.value == 8000 and .warnings == []'
    holds '.cases[0].params.ranks == .topology.cores' out/run.json
    [ "$(find . -name 'result-*' -o -name in.dat)" = "" ]
}

@test "a program that exits badly, fails its check, prints no time, floods or hangs has no rate" {
    echo 'time 1' >stale
    program() { printf '%s\n' "command = sh -c '$2'" 'seconds = time ([^ ]*)' "${@:3}" >"$1.program" && echo "$1.program"; }
    {
        program exits 'echo time 1; echo out of luck; exit 3'
        program crashes 'kill -SEGV $$'
        program unchecked 'echo time 1' 'check = result ok'
        program silent true
        program garbled 'echo time 1,5'
        program floods 'yes time 1'
        program stale true 'result_file = stale'
        program hangs 'sleep 60' 'keys = deadline=1s'
    } >all.suite
    records all.suite
    cases 'all(.status == "failed" and .rate == null)'
    cases '[.[].reason] as $said | ["status 3: out of luck", "signal 11", "check failed", "printed no time", "1,5",
        "more than 64 MiB", "did not write", "deadline of 1 s"] | to_entries | all(.value as $part | $said[.key] | contains($part))'
}

@test "a bad program file is refused with its line, and --resume refuses a changed program" {
    refused() {
        printf '%s\n' '# a comment' "${@:2}" >a.program
        run -2 "$HEADROOM" run a.program --out out && says "$1" && [ ! -e out ]
    }
    refused "$PWD/absent is not found" 'command = ./absent'
    refused "a.program:3: bytes: expected a number" 'command = true' 'bytes = 2 *'
    refused "a.program:3: seconds: bad pattern" 'command = true' 'seconds = ([0-9]'
    refused "a.program:4: amount = 1 / (n - 1)" 'command = true' 'keys = n=1' 'amount = 1 / (n - 1)'
    echo 'true' >script.sh
    echo 'command = sh ./script.sh' >a.program
    "$HEADROOM" run a.program launches=1 --out out
    echo 'sleep 0' >script.sh
    run -2 "$HEADROOM" run a.program launches=1 --out out --resume
    says "script.sh has changed"
    echo 'echo true >>script.sh' >script.sh
    "$HEADROOM" run a.program launches=2 --turn=test --out changing
    OUT=changing cases '.[0].reason | test("script.sh has changed")'
    for name in stream hpgmg hpl hpcg; do "$HEADROOM" run "$name.program" executable=true --dry-run; done
}
