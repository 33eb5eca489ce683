#!/usr/bin/env bats
# Runs alone, since it judges times.
load common

@test "every operation is checked and has a bound, and prints OSU's columns" {
    measure mpi op=allreduce,bcast,allgather,alltoall,barrier,rate,bidirectional,put,get bytes=8,64K ranks=2
    all_cases '.status == "ok" and .peak.value > 0 and (.checks | add) == 0'
    holds '.cases | length == 17'
    run -0 "$SANITIZED" export out --format osu
    [[ $output =~ allreduce.#\ Size\ +Avg\ Latency\(us\).8\ +[0-9]+\.[0-9]{2}.65536 ]]
    [[ $output =~ rate.#\ Size\ +MB/s\ +Messages/s ]]
}

@test "an operation that makes no sense is skipped with the cause" {
    run -1 measure mpi op=allreduce,rate bytes=6 ranks=3
    says "a multiple of 4"
    says "an even number"
}

@test "a sum that misses an element, and a barrier that does not wait, get no rate" {
    with_fault short_allreduce
    run -1 measure mpi op=allreduce,bcast ranks=2
    holds '[.cases[] | .status, .rate.value == null] == ["failed", true, "ok", false]'
    rm -r out
    FAULT=no_barrier run -1 measure mpi op=barrier ranks=2
    says "left the barrier early"
}

@test "compare names the collective that the library slowed" {
    "$HEADROOM" run ci-mpi launches=7 budget=1ms ranks=2 --out base
    holds 'all(.cases[]; .benchmark == "mpi" and .status == "ok")' base/summary.json
    with_fault slow_allreduce
    "$HEADROOM" run ci-mpi launches=7 budget=1ms ranks=2 --out new
    run -1 --separate-stderr "$SANITIZED" compare base new --format json --threshold 400 --tolerance 400
    holds '[.cases[] | select(.verdict == "slower").id | split(" ")[1]] | unique == ["op=allreduce"]' <(echo "$output")
}

@test "data changes the id unless it is the default, and every state passes its check" {
    printf '%s\n' 'mpi op=alltoall,bcast,rate,put,get bytes=1000 ranks=2 data=reused,fresh,cold' \
        'intercube pattern=pingpong,stream,interface bytes=8000 data=fresh,cold' 'bridge bytes=8000 data=fresh,cold' >suite
    "$HEADROOM" run suite launches=1 budget=1ms counters=none --out out
    all_cases '.status == "ok" and (.checks | add) == 0 and (.id | test("data=")) == (.params.data != "reused")'
    holds '.cases | length == 23'
}

@test "ranks that MPI keeps from sharing memory are set against the host's shared memory" {
    need_hydra
    MPIR_CVAR_NOLOCAL=1 measure mpi op=allreduce ranks=2
    all_cases '.status == "ok" and .peak.source == "measured"'
}

@test "a window that does not fit /dev/shm is skipped with the reason" {
    need_namespaces
    # shellcheck disable=SC2016 # for the inner shell
    unshare -Urm sh -c 'mount -t tmpfs -o size=64m none /dev/shm && exec "$@"' - \
        "$HEADROOM" run mpi op=put bytes=1M,64M launches=1 budget=1ms --out out
    holds '[.cases[].status] == ["ok", "skipped"] and (.cases[1].reason | test("need .* in /dev/shm"))'
}

@test "a collective that the library slowed breaks a guideline, and the faster way is named" {
    with_fault slow_allreduce
    "$HEADROOM" run mpi op=allreduce,reduce,bcast ranks=2 launches=6 budget=1ms counters=none --out out
    holds '.diagnosis[] | select(.cause == "guideline-violated") | (.cases | length == 1) and
        (.evidence | test("op=allreduce.* times .*op=reduce.* and then .*op=bcast"))'
}

@test "a swept variable reaches every rank, takes turns, and its winner is named" {
    cp "$HEADROOM_BUILD/tests/faults.so" .
    run -0 "$HEADROOM" run mpi op=allreduce bytes=8,16 ranks=2 env.LD_PRELOAD=./faults.so 'ENV.FAULT=slow_allreduce,[No,Fault]' \
        launches=5 budget=1ms counters=none --out out
    [[ $output =~ bytes=16\ ranks=2\ +env.FAULT=\[No,Fault\]\ env.LD_PRELOAD=./faults.so\ .*\ \+[0-9.]+%\ +yes ]]
    jq -se '[.[].id | test("No,Fault")] | .[0:4] == .[4:8] and .[0] != .[2]' out/samples.jsonl
    grep -q 'FAULT=\[No,Fault\]' out/figures/mpi.svg
    id=$(jq -r '.cases[1].id' out/summary.json)
    [ "$("$HEADROOM" run "$id" --dry-run 2>/dev/null)" = "$id" ]
    "$HEADROOM" plot out env.FAULT=slow_allreduce --out part
    run -2 "$HEADROOM" run mpi env.1A=x
    says "variable's name"
}
