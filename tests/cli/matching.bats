#!/usr/bin/env bats
load common

measured='.status == "ok" and .checks.wrong_matches == 0 and .rate.unit == "matches/s" and .peak.source == "self"'

@test "each library matches behind both queues, and reports a fit and its progress" {
    measure matching engine=mpi,intercube queue=posted,unexpected pattern=pingpong,stream depth=1,200 wildcards=50
    all_cases "$measured and (.details.progress.overlap | . >= 0 and . <= 1)"
    all_cases 'if .params.depth == 1 then .details.seconds_per_entry == null else .details.seconds_per_entry >= 0 end'
    all_cases '.params.engine == "mpi" or .details.transport == "shm"'
    [ -s out/figures/matching-latency.svg ]
}

@test "every position and kind of tag reaches the right receive, under the sanitizers" {
    printf 'matching engine=%s queue=posted,unexpected position=middle,first,random tags=collide\n' \
        'mpi,intercube pattern=stream' list,vector,hashed 'vector,hashed offload=yes pattern=pingpong,stream' >suite
    ASAN_OPTIONS=detect_leaks=0 HEADROOM=$SANITIZED measure suite depth=70 wildcards=30
    all_cases "$measured"
}

@test "libfabric's tagged messages match, and a depth past its queue is refused first" {
    need_fabric
    measure matching engine=fabric:shm,fabric:tcp queue=posted,unexpected depth=100,1M
    all_cases "if .params.depth == 100 then $measured else .status == \"skipped\" and (.reason | test(\"queues\")) end"
}

@test "depths that would abort or stall a library are refused first" {
    run -1 measure matching engine=mpi,intercube queue=unexpected depth=256K
    all_cases '.status == "skipped" and (.reason | test("abort|credit"))'
}

@test "an offloaded engine reports the host's time with and without the card" {
    measure matching engine=list offload=yes
    all_cases "$measured and .params.threads == 2 and (.details.host_seconds | .offloaded > 0 and .inline > 0)"
}

@test "with a cold cache each sample is one match" {
    measure matching engine=mpi,hashed cache=cold
    all_cases "$measured"
    jq -se 'all(.iterations == 1 and .probes.empty.iterations == 1)' out/samples.jsonl
}

@test "a message that reaches the wrong receive fails the check" {
    with_fault crossed_tags
    run -1 measure matching depth=8 queue=unexpected
    all_cases '.status == "failed" and .rate == null and .checks.wrong_matches > 0'
}
