#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

failed='.status == "failed" and .rate == null and .percent_of_peak == null'

@test "payload changed inside MPI fails the check, and gives no rate" {
    with_fault mpi_payload
    printf 'transpose n=100 algorithm=pairwise,staged\nmultigrid n=32 cycle=fmg,v\nintercube transport=mpi bytes=1K\n' >suite
    run -1 measure suite ranks=2
    all_cases "$failed and (.reason | test(\"check failed\"))"
}

@test "payload changed on a socket fails the check, and gives no rate" {
    with_fault tcp_payload
    printf 'intercube transport=tcp pattern=pingpong,interface\nbridge\n' >suite
    run -1 measure suite bytes=1M
    all_cases "$failed and .checks.wrong_messages > 0"
}

@test "a rank that crashes fails its case, and the others go on" {
    with_fault crash
    run -1 measure transpose n=64 ranks=2 algorithm=pairwise,alltoall,shared
    holds '[.cases[].status] == ["ok", "failed", "ok"]'
    holds ".cases[1] | $failed and (.reason | test(\"ended early\"))"
}

@test "a rank that hangs fails its case by the deadline, and the others go on" {
    with_fault hang
    run -1 measure transpose n=64 ranks=2 algorithm=pairwise,alltoall,shared deadline=5
    holds '[.cases[].status] == ["ok", "failed", "ok"]'
    holds '.cases[1].reason | test("deadline")'
}

@test "a hang in MPI_Finalize loses nothing" {
    with_fault finalize
    measure transpose n=64
    all_cases '.status == "ok"'
}

@test "a partner that never comes is named at the deadline" {
    use_launcher <<<'[[ ${*: -1} == 1 ]] && exec sleep 300; exec "$REAL" "$@"'
    run -1 measure intercube deadline=3
    all_cases "$failed and (.reason | test(\"second\"))"
}

@test "a launcher that starts worlds of one rank is explained once" {
    use_launcher <<<'shift 2; "$@" & "$@"; wait'
    run -1 measure transpose n=64,128 ranks=2
    all_cases "$failed and (.reason | test(\"world of 2 ranks.*worlds of 1.*MPIEXEC\"))"
    [ "$(grep -c '^headroom:' <<<"$output")" -eq 1 ]
    run -1 "$HEADROOM" doctor
    says "worlds of 1"
}

@test "a missing launcher is named" {
    MPIEXEC=no-such-launcher run -1 measure peak bytes=1M
    says no-such-launcher
}

workers_gone() { ! pgrep -f "worker $BATS_TEST_TMPDIR" >/dev/null; }

# stop_midway SIGNAL STATUS CASES...
stop_midway() {
    local status=0
    rm -rf out
    env --default-signal=INT "$HEADROOM" run "${@:3}" launches=500 --out out >log 2>&1 3>&- &
    eventually test -s out/samples.jsonl
    kill "-$1" $!
    wait $! || status=$?
    [ "$status" -eq "$2" ]
    holds '.completed == false' out/run.json
}

@test "Ctrl-C and SIGTERM keep the finished records and mark the run incomplete" {
    stop_midway INT 130 bridge bytes=8,64
    holds '.completed == false and any(.cases[]; .status == "ok")'
    workers_gone
    stop_midway TERM 143 transpose n=64,128 algorithm=shared
    holds '.completed == false and any(.cases[]; .status == "ok")'
}

@test "after SIGKILL the workers end, and the records open" {
    stop_midway KILL 137 intercube bytes=8..1K
    eventually workers_gone
    "$HEADROOM" plot out
    holds 'any(.cases[]; .status == "ok")'
}

@test "a full disk keeps the finished records and marks the run incomplete" {
    need_namespaces
    mkdir small
    run -1 unshare -Urm bash -c 'mount -t tmpfs -o size=128k none small
        "$HEADROOM" run intercube bytes=1..64K launches=100 budget=10ms --out small/run
        status=$?; cp -r small/run out; exit $status'
    says "No space left"
    "$HEADROOM" plot out
    holds '.completed == false and any(.cases[]; .status == "ok")'
}

@test "a window too big for /dev/shm is skipped, and auto does without" {
    need_namespaces
    unshare -Urm bash -c 'mount -t tmpfs -o size=64m none /dev/shm
        "$HEADROOM" run transpose n=3000 ranks=2 algorithm=shared,auto launches=1 budget=10ms --out out'
    holds '[.cases[].status] == ["skipped", "ok"] and .cases[1].choice != "shared"'
}

@test "beside chattering ranks every record is filed under its own case" {
    with_fault chatter
    measure peak bytes=32K..1M ranks=2
    all_cases '.status == "ok"'
    jq -se '(sort_by(.amount) | map(.id | split(" ")[2]) == ["bytes=32K", "bytes=64K", "bytes=128K", "bytes=256K", "bytes=512K", "bytes=1M"])' out/samples.jsonl
    grep -q "a library's warning" out/launch.log
}

@test "a lost or damaged record fails its own case, and moves no other" {
    for fault in lost damaged; do
        rm -rf out struck
        with_fault "${fault}_record"
        run -1 measure peak bytes=32K,64K,128K ranks=1
        holds '[.cases[].status] | sort == ["failed", "ok", "ok"]'
        holds 'any(.cases[]; .reason // "" | test("record is missing|report was damaged"))'
        jq -se 'all(select(.status == "ok") | . as $record | .id | test("bytes=\($record.amount / 1024 | round)K"))' out/samples.jsonl
    done
}
