#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the program that they are handed to
# Runs alone, since it judges times.
load common

@test "acceptance tests the nodes first, names the two with slow links twice over, and fails" {
    need_testbed
    run -1 measure acceptance on=testbed network=crossbar:6 slow=3+4@35 peak.bytes=1M links.bytes=16K multigrid.n=16 \
        transpose.n=64 links.min_rate=1MB/s
    says "the node node3 is at fault: its paths reach"
    says "--exclude=node3,node4"
    all_cases '.status == if .benchmark | IN("noise", "congestion") then "skipped" else "ok" end'
    holds '.cases[] | select(.benchmark == "links") | .launches == 2 and (.details.links.rates | flatten | length == 30)
           and .floors[0].met == false'
    holds '.diagnosis[0] | .cause == "slow-node" and .severity == "fault"'
    holds '.cases[0].details.nodes | length == 6'
    [ "$(jq -r 'select(.status == "ok").id' out/samples.jsonl | cut -d' ' -f1 | uniq | head -2 | paste -sd,)" = peak,links ]
    grep -q "Outliers: node3,node4" out/figures/links-map.svg
    [ "$(grep -o -e '>FAIL<' -e '--exclude=' -e '>Nodes<' -e '>Floors<' -e 'id="links-map"' -e '>Findings</h2' out/report.html |
        paste -sd' ')" = '>FAIL< --exclude= >Nodes< >Floors< id="links-map" >Findings</h2' ]
    [ "$(grep -c '^<tr class="fault">' out/report.html)" -eq 2 ]
}

@test "a node with one bad card of four fails, and the card is named" {
    need_testbed
    run -1 measure links on=testbed network=crossbar:4 cards=4 slow=1:2 link_rate=10Mbit bytes=16K
    says "the node node1 is at fault: its card hr2 reaches"
    all_cases '[.faults[] | .hosts + [.part]] == [["node1", "card hr2"]] and (.details.cards | length == 4)'
    "$SANITIZED" export out --format json --anonymous >anonymous
    run -1 grep node1 anonymous
}

@test "a core that loses 1 ms in every 100 is named, with its period" {
    (($(nproc) > 1)) || skip "this needs two cores"
    with_fault noise
    measure noise ranks=2 duration=2s
    all_cases '.details.noise.worst_cores | map(.recurring.period // 0 | . > 0.099 and . < 0.101) | any'
    holds '.diagnosis | any(.cause == "noisy-core" and (.evidence | test("every (100|99.[0-9]) ms")))'
}

@test "congestion costs far more behind a shared link than on a crossbar" {
    need_testbed
    measure congestion on=testbed network=crossbar:10,fattree:2x5x1 test=latency seed=2
    holds '[.cases[].details.congestion.tests.latency.impact.mean] | .[1] > 3 * .[0]'
    [ -s out/figures/congestion-impact.svg ]
}

@test "a healthy ring has no outlier, although its pairs are unequally far apart" {
    need_testbed
    run measure links on=testbed network=torus:6 rounds=4 bytes=16K
    holds '.verdict == if .cases[0].warnings | any(test("vary so much|not measured alone")) then "undecided" else "pass" end
        or (.verdict == "pass" and .cases[0].launches > 1)'
    all_cases '.status == "ok" and .checks.outliers == [] and (.details.links.rates | flatten | length == 24)'
    all_cases '.details.links.median_rate < 1.05 * 1.25e6'
}

@test "peak names the node whose loops are held up" {
    need_testbed
    printf 'node%d:1\n' 1 2 3 >hosts
    cp "$HEADROOM_BUILD/tests/faults.so" .
    cat >remote-shell <<'SCRIPT'
#!/usr/bin/env bash
host=$1
shift
[[ $host != node2 ]] || export FAULT=slow_loops LD_PRELOAD=$PWD/faults.so
exec unshare -u bash -c "hostname $host; exec $*"
SCRIPT
    chmod +x remote-shell
    run -1 unshare -Urn bash -c 'ip link set lo up && exec "$@"' - \
        "$HEADROOM" run peak kind=flops outliers=fail tolerance=90 launches=1 budget=10ms --out out \
        --hostfile hosts --launcher-args "-launcher rsh -launcher-exec ./remote-shell -localhost 127.0.0.1"
    says "--exclude=node2"
    all_cases '.checks.outliers == ["node2"] and (.details.nodes | length == 3)'
}
