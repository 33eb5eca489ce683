#!/usr/bin/env bats
# A program's figure is its own, or it has none.
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common
export HEADROOM_REPEATS=0

# These runs draw nothing, which saves most of their time.
records() { "$HEADROOM" run --out "${OUT:-out}" --turn=test "$1" launches="${LAUNCHES:-1}" budget=1ms counters=none "${@:2}"; }
cases() { "$HEADROOM" export "${OUT:-out}" --format json >summary.json && holds "[.cases[]] | $1" summary.json; }
# script NAME: the text on standard input, with the rank in $rank.
script() { { echo '#!/bin/sh' && echo 'rank=${PMI_RANK:-${OMPI_COMM_WORLD_RANK:-0}}' && cat; } >"$1" && chmod +x "$1"; }
# program NAME SCRIPT [FIELD ...]: prints the file's name.
program() {
    script "$1" <<<"$2"
    printf '%s\n' "command = ./$1" 'seconds = time ([0-9.]+)' "${@:3}" >"$1.program" && echo "$1.program"
}
# Spins for a second on the processors that a program names in the file cpus.
# In a session of its own, since the kernel may share a core among sessions and not among processes.
disturb() { eventually test -e cpus && setsid -w taskset -c "$(cat cpus)" timeout 1 sh -c 'while :; do :; done'; }
NEAR='def near(x): . / x - 1 | fabs < 1e-6;'

@test "STREAM's rate counts its element's size and every copy, and one wrong copy fails it" {
    c_stream() {
        script "$1" <<END
echo "This system uses $2 bytes per array element."
echo "Array size = 100000 (elements), Offset = 0 (elements)"
echo "Function    Best Rate MB/s  Avg time     Min time     Max time"
echo "Triad:           6000.0     0.000500     0.000400     0.000600"
[ \$rank = "$3" ] && echo "Failed Validation on array b[], AvgRelAbsErr > epsilon (1.000000e-13)" ||
    echo "Solution Validates: avg error less than 1.000000e-13 on all three arrays"
END
    }
    c_stream single 4 && c_stream double 8 && c_stream wrong 8 1
    script fortran <<<'printf "%s\n" " Assuming 8 bytes per DOUBLE PRECISION word" " Array size =     200000" \
        "Triad:       9600.0000      0.0005      0.0005      0.0005" " Solution Validates!"'
    printf 'stream.program executable=./%s\n' 'single n=100000' 'double n=100000 ranks=2' 'wrong n=100000 ranks=2 pages=normal' \
        'fortran n=200000' 'double n=10000' >all.suite
    records all.suite
    cases "$NEAR"' (.[0] | (.rate.value | near(6e9)) and .details.roofline.bytes == 1.2e6) and (.[1].rate.value | near(12e9))
        and (.[2].reason | test("Failed Validation")) and (.[3].rate.value | near(9.6e9)) and (.[4].reason | test("check failed"))'
}

@test "HPL, HPCG and HPGMG give their own figure, for the size and order that they ran" {
    script hpl <<'END'
[ $rank = 0 ] || exit 0
echo "WC0              400   192     1     2         0.00       4.000e+01 ( 2.000e+01)"
echo "||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.93387398e-03 ...... PASSED"
echo "              0 tests completed and failed residual checks,"
END
    script hpcg <<'END'
printf '%s\n' "Machine Summary::Distributed Processes=1" "Local Domain Dimensions::nx=16" \
    "Final Summary::HPCG result is VALID with a GFLOP/s rating of=0.5" >HPCG-Benchmark_3.1_2020-01-02_03-04-05.txt
END
    script vendor <<<'echo "  HPCG result is VALID with a GFLOP/s rating of: 2.5" >n17-1p-1t-V3.0_2020.01.02.03.04.05.yaml'
    script hpgmg <<'END'
echo "attempting to create a 32^3 level from 1 x 32^3 boxes distributed among 1 tasks..."
echo "attempting to create a 16^3 level from 8 x 8^3 boxes distributed among 2 tasks..."
echo "  h=3.125000000000000e-02  DOF=3.276800000000000e+04  time=0.004000  DOF/s=8.192e+06  MPI=1  OMP=1"
echo "  h=6.250000000000000e-02  DOF=4.096000000000000e+03  time=0.001000  DOF/s=4.096e+06  MPI=1  OMP=1"
echo "  order=$ORDER"
END
    printf '%s\n' 'hpl.program executable=./hpl n=400 ranks=2' 'hpcg.program executable=./hpcg n=16,8' 'hpcg.program executable=./vendor n=17' \
        'hpgmg.program executable=./hpgmg n=32 boxes=1 env.ORDER=3.978,1.997' 'hpgmg.program executable=./hpgmg n=16 boxes=1 ranks=2 env.ORDER=4' >all.suite
    records all.suite
    cases "$NEAR"' (.[0].rate.value | near(40e9)) and (.[1].rate.value | near(0.5e9)) and (.[2].reason | test("nx=16"))
        and (.[3].rate.value | near(2.5e9)) and (.[4, 5].rate.value | near(8192000)) and (.[6].reason | test("check failed"))'
    cases "$NEAR"' (.[4].details.roofline.flops | near(32768 * (350 * 64 / 49 + 50))) and (.[5].details.roofline.flops | near(32768 * 52 * 64 / 49))'
}

@test "a time longer than the run, a failure on any rank and an interrupted launch give no figure" {
    script slow <<<'echo rate 1'
    printf '%s\n' 'command = ./slow' 'rate = rate (.*)' 'amount = 100' >slow.program
    {
        program long 'echo time 100'
        echo slow.program
        program wrong 'echo time 0.001; [ $rank = 0 ] && echo result ok || echo result WRONG' 'check = result ok' 'fail = WRONG' 'keys = ranks=2'
        program stopped 'trap "echo time 0.001; exit 0" TERM; kill $PPID; sleep 60 & wait'
    } >all.suite
    records all.suite
    cases 'all(.rate == null) and (.[0, 1].reason | test("longer than")) and (.[2].reason | test("result WRONG"))
        and (.[3].reason | test("interrupted by signal 15"))'
}

@test "only what this launch wrote into a result file counts, from any rank" {
    echo 'time 0.009' | tee appended.txt same_4.txt noted.txt >touched.txt
    {
        program appends 'echo time 0.002 >>appended.txt' 'result_file = appended.txt' 'match = first'
        program rewrites 'echo time 0.009 >same_4.txt' 'keys = n=4' 'result_file = same_{n}.txt'
        program late '[ $rank = 0 ] || { sleep 0.3; echo time 0.3 >late.txt; }' 'result_file = late.txt' 'keys = ranks=2'
        program notes 'echo started >>noted.txt' 'result_file = noted.txt'
        program touches 'touch touched.txt' 'result_file = touched.txt'
        program shares 'echo time 0.001 >run_1.txt; echo time 0.002 >run_2.txt' 'result_file = run_*.txt'
    } >all.suite
    records all.suite
    cases 'map(.seconds.median)[:3] == [0.002, 0.009, 0.3] and (.[3].reason | test("printed no time"))
        and (.[4].reason | test("did not write")) and (.[5].reason | test("run_1.txt and run_2.txt"))'
}

@test "two runs in one folder each get their own result file" {
    program both 'echo time $TIME >result; touch started; sleep 0.7' 'result_file = result'
    OUT=first records both.program env.TIME=0.1 &
    eventually test -e started
    OUT=second records both.program env.TIME=0.2
    wait $!
    OUT=first cases '.[0].seconds.median == 0.1'
    OUT=second cases '.[0].seconds.median == 0.2'
}

@test "a program's input reaches it in every launch, and what would not take effect is refused" {
    echo 'time 0.004' >in
    run -2 "$HEADROOM" run --out out -- cat <in
    says "stdin=FILE"
    run -2 "$HEADROOM" run --out out env.OMP_NUM_THREADS=1,2 -- true
    says "use threads="
    run -2 "$HEADROOM" run --out out stdin=absent -- cat
    says "absent is not a file"
    {
        echo "stdin=in -- sh -c 'cat >>seen'"
        program reads cat 'keys = n=3' 'input_file = in_{n}' 'input = time 0.00{n}' 'stdin = in_{n}'
    } >all.suite
    LAUNCHES=2 records all.suite
    [ "$(cat seen)" = "$(cat in in)" ]
    cases '(.[0].id | test("stdin=in")) and .[1].seconds.median == 0.003'
}

@test "launches that start from the first one's checkpoint are not pooled" {
    script restarts <<<'[ -e state.chk ] || { sleep 0.6; touch state.chk; }'
    run -1 "$HEADROOM" run launches=2 counters=none --out out -- ./restarts
    all_cases '.status == "failed" and .rate == null and (.reason | test("wrote state.chk.*checkpoint"))'
    [[ $output != *"quiet machine"* ]]
    grep -q "s flags" out/report.html
}

@test "a checkpoint in a subfolder is noticed, and an anonymous export names neither it, the input nor a script" {
    mkdir -p zz_state/run/1
    script zz_script.sh <<<'[ -e zz_state/run/1/x ] || { sleep 0.5; touch zz_state/run/1/x; }; sleep 0.1'
    echo 1 >zz_input
    run -1 "$HEADROOM" run launches=2 counters=none stdin=zz_input --out out -- sh zz_script.sh
    all_cases '.reason | test("wrote zz_state.*checkpoint")'
    "$SANITIZED" export out --format artifact --anonymous --out bundle
    for format in json csv latex; do "$SANITIZED" export out --format $format --anonymous >bundle/$format; done
    run -1 grep -rI zz_ bundle
    grep -q " $(sha256sum <zz_input | cut -c1-64)  HIDDEN" bundle/README.md
    "$SANITIZED" export bundle/run --format json | grep -q 'wrote files, and'
}

@test "the checkpoint of a first launch that was disturbed, and so repeated, is noticed too" {
    script restarts <<'END'
[ -e state.chk ] && exit
grep Cpus_allowed_list /proc/self/status | cut -f2 >cpus.new && mv cpus.new cpus
(sleep 1.2 && touch state.chk) &
until [ -e state.chk ]; do :; done
sleep 0.3
END
    disturb &
    HEADROOM_REPEATS=1 records deadline=60s -- ./restarts
    wait $! || true
    cases '.[0].reason | test("checkpoint")'
}

@test "a helper that a program leaves is ended, and a topology from this machine's file still binds" {
    script leaves <<<'sleep 60 >/dev/null 2>&1 </dev/null & echo $! >helper; grep Cpus_allowed_list /proc/self/status | cut -f2 >cpus'
    HWLOC_SYNTHETIC="core:$(nproc) pu:1" HWLOC_THISSYSTEM=1 records deadline=20s -- ./leaves
    cases '.[0].status == "ok"'
    run ! kill -0 "$(cat helper)"
    holds ".bindings[0].ranks | map(.cpus) == [\"$(cat cpus)\"]" out/run.json
}

@test "a script that leaves its work in the background has no wall time" {
    script hurries <<<'sh -c "while :; do :; done" &'
    run records deadline=20s -- ./hurries
    cases '.[0].reason | test("in the background")'
}

@test "a process that takes the program's processor shows in the program's conditions" {
    script works <<'END'
grep Cpus_allowed_list /proc/self/status | cut -f2 >cpus.new && mv cpus.new cpus
timeout 1 sh -c 'while :; do :; done'
exit 0
END
    disturb &
    records deadline=60s -- ./works
    wait $! || true
    holds '.conditions | .seconds >= 1 and .runqueue.seconds > 0.15 and .steal.seconds >= 0 and .huge_pages == null' out/samples.jsonl
}

@test "a full disk stops the run, which can be resumed, and is not the program's failure" {
    need_namespaces
    script fills <<<'[ -e filled ] || { touch filled; cat /dev/zero >disk/filler; }'
    mkdir disk
    unshare -Urm bash -ec 'mount -t tmpfs -o size=4m none disk
        if "$HEADROOM" run launches=1 --out disk/out -- ./fills 2>said; then exit 1; fi
        rm disk/filler
        "$HEADROOM" run launches=1 --out disk/out --resume -- ./fills
        cp -r disk/out out'
    grep -q "No space" said
    all_cases '.status == "ok"'
}

@test "hosts with unequal slots are named as the cause of fewer ranks" {
    printf '%s\n' n1 n2 n2 n3 >nodes
    PBS_NODEFILE=nodes run -0 "$HEADROOM" run transpose --dry-run
    says "since n1 has only 1, cases use 3 of the 4 slots"
}
