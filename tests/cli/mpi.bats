#!/usr/bin/env bats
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
