#!/usr/bin/env bats
# The mpi benchmark's operations and their keys. mpi.bats has the tests that judge times.
load common

briefly() { "$HEADROOM" run "$@" launches=1 budget=1ms counters=none --out out; }

@test "every operation passes its check, has a bound, and times its ranks" {
    operations=$("$HEADROOM" list mpi | sed -n 's/^  op .*: //p' | sed 's/ | /,/g')
    briefly mpi op="$operations" bytes=4000 ranks=2 window=4
    holds '.cases | length == 34'
    all_cases '(.status == "ok" and (.checks | add // 0) == 0 and (.peak == null) == (.params.op == "init")) or (.reason // "" | test("lacks partitioned"))'
    all_cases '.status != "ok" or (.details.rank_seconds | .min <= .mean and .mean <= .max)'
    holds '.cases[0].id == "mpi op=allreduce bytes=4000 ranks=2 threads=1 nodes=1"'
    run -0 "$HEADROOM" export out --format osu
    says "# OSU MPI Reduce_scatter Latency Test"
}

@test "modes, types, roots, synchronisations, threads and empty messages work" {
    printf '%s\n' 'mpi op=allreduce,exchange mode=nonblocking' 'mpi op=pingpong,rate mode=persistent bytes=0,64' \
        'mpi op=scatterv type=strided counts=skewed root=rotating data=cold' 'mpi op=accumulate sync=lock,fence,post_start reduction=max' \
        'mpi op=alltoall bytes=0' >suite
    briefly suite ranks=2
    all_cases '.status == "ok" and (.checks | add) == 0'
    all_cases '(.params.mode == "nonblocking") == (.details.overlap != null and .details.overlap >= 0 and .details.overlap <= 1)'
    all_cases '(.params.bytes == 0) == (.rate.unit == "calls/s")'
    holds '.cases[-1].peak == null'
    rm -r out
    briefly mpi op=pingpong ranks=2 threads=2
    all_cases '.status == "ok" and (.rate.value * .seconds.median | round) == 16'
}

@test "the 99th percentile comes from calls that are timed one by one" {
    "$HEADROOM" run mpi op=put bytes=8,16M launches=1 budget=20ms counters=none --out out
    holds '.cases[0].details.p99_seconds > 0 and .cases[1].details.p99_seconds == null'
}

@test "each kind of check catches a library that gives a wrong result" {
    with_fault wrong_results
    printf '%s\n' 'mpi op=scan,gatherv,accumulate,fetch_and_op,compare_and_swap,pingpong,alltoall' 'mpi op=bcast type=strided' >suite
    run -1 briefly suite bytes=48 ranks=2
    all_cases '(.status == "failed" and .checks.wrong_bytes > 0) == (.params.op != "alltoall")'
}

@test "what MPI does not allow is skipped with the cause, and bytes=0..8 gets advice that works" {
    printf '%s\n' 'mpi op=reduce type=char,strided' 'mpi op=put mode=persistent' 'mpi op=pingpong mode=persistent data=cold' \
        'mpi op=compare_and_swap type=float' 'mpi op=alltoallv bytes=1G' >suite
    run -0 --separate-stderr "$HEADROOM" run suite ranks=2 --dry-run
    [ "$(grep -c '# skipped' <<<"$output")" -eq 6 ]
    run -2 "$HEADROOM" run mpi bytes=0..8
    says "write 0,1..8"
    run -0 "$HEADROOM" run mpi op=pingpong bytes=0,1..8 --dry-run
    run -2 "$HEADROOM" run intercube bytes=0..8
    run ! says "write 0,1"
}
