#!/usr/bin/env bats
load common

on_two_hosts() {
    need_testbed
    printf 'node1:1\nnode2:1\n' >hosts
    "$BATS_TEST_DIRNAME/two_hosts.sh" "$HEADROOM" run "$@" launches=1 budget=10ms deadline=60 --out out \
        --hostfile hosts --launcher-args "-launcher rsh -launcher-exec ./remote-shell"
}

@test "across two hosts the network's bound is measured and binds" {
    printf 'transpose n=1000 algorithm=auto,shared ranks_per_node=2\nmultigrid n=32\n' >suite
    on_two_hosts suite
    all_cases '.status == "ok" and .params.nodes == 2'
    holds '.cases[0].peak.limit | IN("network", "latency")'
    jq -se 'all(.probes | has("injection") and has("latency"))' out/samples.jsonl
    holds 'any(.bindings[]; [.ranks[].host] == ["node1", "node1", "node2", "node2"])' out/run.json
}

@test "coupled jobs go to separate hosts, except across shm" {
    printf 'intercube transport=tcp,shm\nbridge\n' >suite
    on_two_hosts suite
    all_cases '.status == "ok"'
    holds '[.cases[].params.nodes] == [2, 1, 2] and .cases[0].details.link.device == "eth0"'
    holds 'any(.bindings[]; [.ranks[].host] == ["node1", "node2", "node2"])' out/run.json
}

@test "libintercube couples jobs of several ranks across hosts" {
    on_two_hosts intercube transport=tcp,mpi pattern=interface ranks=2 partner_ranks=1 bytes=80K
    all_cases '.status == "ok" and .params.nodes == 2'
    holds 'all(.bindings[]; [.ranks[].host] == ["node1", "node1", "node2"])' out/run.json
}

@test "more nodes than the run has is skipped with the cure" {
    run -1 measure transpose nodes=2
    says --hostfile
}
