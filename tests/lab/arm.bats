#!/usr/bin/env bats
# Arm, as Debian's cross compiler builds it. QEMU counts exact instructions, but only those of all
# processors together, so each guest has one. PAPI knows the processor of the guest `known`, an A64FX
# with SVE of 512 bits. It does not know that of `new`, which has 256.
bats_require_minimum_version 1.5.0
load guest
ARM=$HEADROOM_BUILD/lab-arm64
ARM_ROOT=$LAB/arm64/root
ARM_LIBRARIES=$ARM_ROOT/usr/lib/aarch64-linux-gnu
ARM_MPI=$ARM_ROOT/usr/include/aarch64-linux-gnu/mpich
# Fourteen names for the same count. They need twelve counters, and the processor has nine.
MANY=PAPI_TOT_INS,PAPI_TOT_CYC,perf::INSTRUCTIONS,perf::CYCLES,INST_RETIRED,CPU_CYCLES,INST_RETIRED:u,CPU_CYCLES:u
MANY+=,perf::INSTRUCTIONS:u,perf::CYCLES:u,perf::PERF_COUNT_HW_INSTRUCTIONS,perf::PERF_COUNT_HW_CPU_CYCLES
MANY+=,perf::PERF_COUNT_HW_INSTRUCTIONS:u,perf::PERF_COUNT_HW_CPU_CYCLES:u

setup_file() {
    local loop=(aarch64-linux-gnu-gcc -O2 -fopenmp -I"$ROOT/harness/user" -I"$ARM_MPI" "$ROOT/tests/lab/known_loop.c")
    make -s -C "$ROOT" -j "$(nproc)" BUILD="$ARM" MPICC=aarch64-linux-gnu-gcc MPIEXEC=mpiexec.mpich \
        AR=aarch64-linux-gnu-ar PKG_CONFIG=false SIMGRID=no CFLAGS=-O3 \
        CPPFLAGS="-idirafter $ARM_ROOT/usr/include -idirafter ${ARM_MPI%/*} -I$ARM_MPI" \
        LDFLAGS="-L$ARM_LIBRARIES -Wl,-rpath-link,$ARM_LIBRARIES:$ARM_LIBRARIES/ucx,--no-as-needed -lmpich -Wl,--as-needed" \
        "$ARM"/{headroom,libheadroom-profile.so,tests/unit/{stream,tiles}_test}
    "${loop[@]}" -shared -fPIC -o "$SHARED/loop.so"
    "${loop[@]}" -DPROGRAM -o "$SHARED/loop"
    guest_start known arm64 -M gic-version=3 -smp 1 -icount shift=0 -cpu a64fx
    guest_start new arm64 -smp 1 -icount shift=0 -cpu max,pauth-impdef=on,sve256=on
    # Debian's 3 turns PAPI off, even for root.
    guest known sysctl -q kernel.perf_event_paranoid=2
    guest new sysctl -q kernel.perf_event_paranoid=2
}

teardown_file() { guests_stop; }

# measure GUEST SUBJECT [KEYS...]: the subject is a benchmark or a file, or '-- COMMAND'.
measure() {
    local words
    read -ra words <<<"$2 launches=1 budget=${BUDGET:-10ms} ${*:3}"
    [[ $2 != --* ]] || read -ra words <<<"launches=1 budget=${BUDGET:-10ms} ${*:3} $2"
    OUT=$(mktemp -u "$SHARED/out.XXXXXX")
    guest "$1" env OMP_WAIT_POLICY=passive "$ARM/headroom" run --out "$OUT" "${words[@]}"
}

all_cases() {
    jq -e "def near(\$n): . != null and (. / \$n - 1 | fabs) < 0.01;
           .cases | length > 0 and all(.status == \"ok\" and ($1))" "$OUT/summary.json" >/dev/null ||
        { jq -c '.cases[] | {id, reason, simd, choice, counters, counter_reasons, counter_domains}' "$OUT/summary.json" && false; }
}

# compile COMPILER FILE FLAGS...: into ./out.o.
compile() {
    local compiler=(aarch64-linux-gnu-gcc)
    [[ $1 == gcc ]] || compiler=(clang --target=aarch64-linux-gnu)
    cd "$BATS_TEST_TMPDIR" && "${compiler[@]}" -std=c11 -O3 -I"$ROOT" -c "$ROOT/$2" -o out.o "${@:3}"
}

# The instructions of a function's first loop in ./out.o.
inner_loop() {
    aarch64-linux-gnu-objdump -d --no-show-raw-insn --disassemble="$1" out.o | awk '
        $1 ~ /:$/ { line[++n] = $0; at[$1] = n }
        $2 ~ /^b\./ && ($3 ":") in at { for (i = at[$3 ":"]; i <= n; i++) print line[i]; exit }'
}

@test "each flops loop is 24 independent multiply-adds, a count and a branch" {
    for compiler in gcc clang; do
        compile $compiler kernels/stream/flops_arm.c
        for loop in 'neon_flops v.*2d' 'neon_single_flops v.*4s' 'sve_flops z.*d' 'sve_single_flops z.*s'; do
            inner_loop "${loop% *}" >listing
            [[ $(wc -l <listing) == 26 ]]
            [[ $(awk '$2 == "fmla" { print $3 }' listing | sort -u | grep -c "^${loop#* },") == 24 ]]
        done
    done
}

@test "the memory loops take a whole block with little else, and their non-temporal stores are real" {
    for compiler in gcc clang; do
        compile $compiler kernels/stream/loops.simd.c -DSIMD_SET=portable -DVECTOR_BYTES=16
        [[ $(inner_loop copy_bypass | grep -c 'stnp.q') == 16 && $(inner_loop triad_bypass | grep -c 'stnp.q') == 16 ]]
        [[ $(inner_loop copy | grep -c stnp) == 0 ]]
        [[ $(inner_loop load | wc -l) -le 72 && $(inner_loop load | grep -c '\sst') == 0 ]]
        compile $compiler kernels/stream/loops.simd.c -DSIMD_SET=512 -DVECTOR_BYTES=64 -march=armv8.2-a+sve -msve-vector-bits=512
        [[ $(inner_loop copy_bypass | grep -c 'stnt1.*{z') == 8 && $(inner_loop load | grep -c 'ld1.*{z') == 8 ]]
    done
}

@test "the probes do the flops and the traffic that they declare without SVE, and at any length of it" {
    for processor in neoverse-n1 max,sve-default-vector-length={16,32,48,64,256}; do
        qemu-aarch64 -L "$ARM_ROOT" -cpu "${processor/max/max,pauth=off}" "$ARM/tests/unit/stream_test"
    done
}

@test "the transpose's tiles match the reference in NEON and both lengths of SVE" {
    for bytes in 32 64; do
        qemu-aarch64 -L "$ARM_ROOT" -cpu max,pauth=off,sve-default-vector-length=$bytes "$ARM/tests/unit/tiles_test"
    done
}

@test "a kernel's instructions are the known number, with threads too" {
    for name in known new; do
        measure $name ./loop.so millions=50 threads=1,3
        # shellcheck disable=SC2016
        all_cases '.params.threads as $t | (.counters.PAPI_TOT_INS | near(50e6 * $t)) and
            (.derived.instructions_per_cycle | near(1))'
    done
}

# A thread does 4096 * 384 flops, and a round 48 in each lane.
@test "a benchmark's instructions are 26 for each round of its flops loop" {
    for pair in 'known 8' 'new 4'; do
        BUDGET=30ms measure "${pair% *}" peak kind=flops ranks=1 threads=1,2
        all_cases ".choice == \"multiply-add, SVE\" and
            (.counters.PAPI_TOT_INS / .params.threads | near(4096 * 384 * 26 / 48 / ${pair#* }))"
    done
}

@test "a program's instructions are the known number, over threads and ranks" {
    for name in known new; do
        measure $name '-- ./loop 3000' ranks=2 threads=2
        all_cases '.counters.PAPI_TOT_INS | near(12e9)'
    done
}

@test "more events than counters take turns in a kernel, and each is right" {
    measure known ./loop.so threads=2 counters=$MANY
    all_cases '.counters | length == 14 and all(near(100e6))'
}

@test "of more events than counters in a program, the first are right and the rest say why they are null" {
    measure known '-- ./loop 3000' counters=$MANY,perf::TASK-CLOCK
    all_cases '(.counters | (.PAPI_TOT_INS | near(3e9)) and (.["perf::TASK-CLOCK"] | near(3e9)) and all(. == null or near(3e9)))
        and (.counter_reasons | length > 0 and all(test("no counter is left")))'
}

@test "an event that the processor lacks is null, whether or not PAPI knows the processor" {
    for name in known new; do
        for subject in ./loop.so '-- ./loop 10'; do
            measure $name "$subject" counters=default,PAPI_L1_DCM,PAPI_FP_OPS,BR_MIS_PRED,NO_SUCH
            all_cases '.counters.PAPI_TOT_INS > 0 and (.counter_reasons | keys) ==
                ["BR_MIS_PRED", "NO_SUCH", "PAPI_BR_MSP", "PAPI_FP_OPS", "PAPI_L1_DCM", "perf::CACHE-MISSES"] and
                ([.counters[.counter_reasons | keys[]]] | all(. == null))'
        done
    done
}

@test "an event of user mode or of the kernel counts only that, and is labelled so" {
    measure known ./loop.so counters=INST_RETIRED,INST_RETIRED:u,INST_RETIRED:k
    # shellcheck disable=SC2016
    all_cases '[.counter_domains[]] == ["user+kernel", "user", "kernel"] and (.counters | .INST_RETIRED as $all |
        .["INST_RETIRED:k"] > 0 and .["INST_RETIRED:k"] < 5e5 and (.["INST_RETIRED:u"] | near(50e6)) and .["INST_RETIRED:u"] < $all)'
}

@test "a program whose counters were taken away for a moment has no count" {
    for name in known new; do
        measure $name '-- ./loop 1000 crowd' counters=PAPI_TOT_INS
        all_cases '.counters.PAPI_TOT_INS == null and (.counter_reasons.PAPI_TOT_INS | test("whole sample"))'
    done
}

@test "the kernels pass their checks in NEON and both lengths of SVE" {
    printf '%s ranks=1\n' 'multigrid n=16 order=2,4' 'transpose n=200' 'matching engine=vector' \
        'peak kind=copy,triad stores=nontemporal bytes=256K' 'peak kind=load,update bytes=256K' >"$SHARED/kernels.suite"
    measure known ./kernels.suite
    all_cases '.simd == "sve512"'
    measure new ./kernels.suite
    all_cases '.simd == "sve256"'
    guest new bash -c 'echo 16 >/proc/sys/abi/sve_default_vector_length'
    measure new ./kernels.suite
    guest new bash -c 'echo 32 >/proc/sys/abi/sve_default_vector_length'
    all_cases '.simd == "portable"'
}

@test "a length of SVE that the processor does not have is refused" {
    run -2 guest known env HEADROOM_SIMD=sve256 "$ARM/headroom" run peak
    [[ $output == *"runs only portable and sve512"* ]]
}
