#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the program that they are handed to
# Runs alone, since it judges times.
load common

@test "acceptance names the node with a slow link, prints the list to exclude, and fails" {
    need_testbed
    run -1 measure acceptance on=testbed network=crossbar:5 slow=3 peak.bytes=1M multigrid.n=16 transpose.n=64
    says "the node node3 is at fault"
    says "--exclude=node3"
    all_cases '.status == "ok"'
    holds '.cases[] | select(.benchmark == "links") | .checks.outliers == ["node3"] and (.details.links.rates | flatten | length == 20)'
    holds '.cases[0].details.nodes | keys == ["node0", "node1", "node2", "node3", "node4"]'
    grep -q "Outliers: node3" out/figures/links-map.svg
    grep -q "node3 is at fault" out/report.html
}

@test "a healthy ring has no outlier, although its pairs are unequally far apart" {
    need_testbed
    measure links on=testbed network=torus:6 rounds=4
    all_cases '.status == "ok" and .checks.outliers == [] and (.details.links.rates | flatten | length == 24)'
}

@test "links needs two nodes" {
    run -1 measure links
    says "two nodes or more"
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

@test "one slow path among 1,024 nodes shows in the heat map" {
    need_testbed
    measure links on=testbed network=crossbar:2
    rewrite out large '.details.links |= {median_rate: 100, alone: [], hosts: [range(1024) | "n\(.)"],
        partners: [range(1024) | [(. + 1 + range(0; 1023; 16)) % 1024]],
        rates: [range(1024) as $from | [range(64) | if $from == 500 and . == 7 then 40 else 100 end]]}'
    "$SANITIZED" plot large
    [ "$(grep -vc '^#' large/figures/links-map.dat)" -eq 4096 ]
    [ "$(grep -v -e '^#' -e ' 100.0$' large/figures/links-map.dat)" = "38 31 40.0" ]
}
