#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the program that they are handed to
# The parts of acceptance that do not depend on a quiet machine.
load common
unset HEADROOM_SHORT_SAMPLES # some of these tests compare rates or counts

@test "links and congestion are skipped on too few nodes" {
    run -1 measure links
    says "two nodes or more"
    rm -r out
    run -1 measure congestion
    says "10 nodes or more"
}

@test "a corrupted message fails links and congestion" {
    need_testbed
    with_fault mpi_payload
    printf '%s\n' 'links network=crossbar:2 bytes=4K' 'congestion network=crossbar:10 test=bandwidth link_rate=1Gbit bytes=4K' >both.suite
    run -1 measure both.suite on=testbed
    all_cases '.status == "failed" and (.reason | test("messages are wrong"))'
}

@test "a core or a memory domain that is held up is named" {
    need_hydra
    with_fault slow_rank
    HWLOC_SYNTHETIC="package:2 numa:1 core:1 pu:1" run -1 measure peak kind=flops scope=core,numa outliers=fail tolerance=90
    holds '[.cases[].faults[].part] == ["core 1", "memory domain 1"] and .diagnosis[0].cause == "slow-part"'
}

@test "the pointer chase reaches remote memory only where there is some" {
    HWLOC_SYNTHETIC="package:2 numa:1 core:1 pu:1" measure peak kind=latency bytes=16K,1M memory=local,remote
    all_cases '.status == "ok" and .rate.unit == "loads/s" and .checks.wrong_elements == 0
               and (.params.memory == "remote") == (.details.memory_domain == 1)'
    rm -r out
    HWLOC_SYNTHETIC="package:1 core:2 pu:1" run -1 measure peak kind=latency bytes=16K memory=remote
    says "several memory domains"
}

@test "links opens each RDMA card in turn" {
    need_testbed
    need_fabric
    with_fault rdma_cards
    mkdir -p class/cxi/cxi{0..3}
    LD_LIBRARY_PATH=$HEADROOM_BUILD/tests/cards CARDS_LOG=$PWD/log CARDS_INTERFACE=hr0 \
        run -3 measure links on=testbed network=crossbar:2 bytes=4K link_rate=10Mbit
    all_cases '.details.cards | map(.name) == ["cxi0", "cxi1", "cxi2", "cxi3"] and all(.transport == "fabric:cxi" and .nodes.node1 > 0)'
    [[ $(cut -d' ' -f2 log | grep cxi | uniq | paste -sd,) == *cxi0,cxi1,cxi2,cxi3 ]]
}

@test "slow refuses what it cannot plant" {
    for slow in 2@0 2@100 2+ 2:x; do
        run -2 "$SANITIZED" run links on=testbed network=crossbar:4 slow=$slow --dry-run
    done
    for slow in 4 1:1; do
        run "$SANITIZED" run links on=testbed network=crossbar:4 slow=$slow --dry-run
        says "slow"
        says "skip"
    done
}

@test "one slow path among 1,024 nodes shows in the heat map" {
    need_testbed
    run -3 measure links on=testbed network=crossbar:2 bytes=4K link_rate=10Mbit
    says "a median of paths needs at least four nodes"
    rewrite out large '.details.links |= {median_rate: 100, alone: [], hosts: [range(1024) | "n\(.)"],
        partners: [range(1024) | [(. + 1 + range(0; 1023; 16)) % 1024]],
        rates: [range(1024) as $from | [range(64) | if $from == 500 and . == 7 then 40 else 100 end]]}'
    "$SANITIZED" plot large
    [ "$(grep -vc '^#' large/figures/links-map.dat)" -eq 4096 ]
    [ "$(grep -v -e '^#' -e ' 100.0$' large/figures/links-map.dat)" = "38 31 40.0" ]
}
