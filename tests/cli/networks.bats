#!/usr/bin/env bats
load common
unset HEADROOM_SHORT_SAMPLES # some of these tests compare rates or counts

need_simgrid() { [ -e "$HEADROOM_BUILD/headroom-simgrid" ] || skip "there is no SimGrid"; }

@test "network prints its facts, and draws itself" {
    "$SANITIZED" network ThreeQuads:4 --json >facts
    holds '.nodes == 64 and .switches == 12 and .diameter == 2 and .alltoall_load == 30' facts
    run -0 "$SANITIZED" network threequads:4 failed=switch0 --draw drawn
    [[ $output =~ alltoall_load\ +54 ]]
    [ -s drawn/network.pdf ]
}

@test "a network that cannot be is refused with the cause" {
    run -2 "$SANITIZED" network torus:4x
    says "not of the form torus:XxYxZ"
    run -2 "$SANITIZED" network torus:6 failed=node0+node3
    says "cut the network in two"
    run -2 "$SANITIZED" run transpose on=model network=mesh:4
    says "unknown network"
    run -0 "$SANITIZED" run transpose on=model network=crossbar:4 ranks=5 --dry-run
    says "it needs 5 nodes, and the network has 4"
    run -0 "$SANITIZED" run transpose on=testbed network=torus:200 ranks=2 --dry-run
    says "the kernel drops a packet"
    run -0 "$SANITIZED" run transpose on=testbed link_latency=1us --dry-run
    says "cannot set a latency"
}

@test "the model gives a transpose the time of its busiest link" {
    measure transpose n=8192 on=model network=threequads:4,crossbar:64 algorithm=direct \
        compute_rate=1000T packet_header=0 switch_price=100
    all_cases '.basis == "modelled" and .peak.source == "modelled"'
    holds '[.cases[] | .seconds.median * 125e6 / 131072 | round] == [30, 63]'
    holds '[.cases[].details.network.cost] == [1200, 100]'
    ls out/figures/transpose-{networks,cost}-a.pdf
}

@test "the model gives no time for messages that the MPI library chooses" {
    measure transpose n=512 on=model network=crossbar:8 algorithm=alltoall,auto compute_rate=1G
    holds '.cases[0] | .status == "skipped" and (.reason | test("use algorithm=direct"))'
    holds '.cases[1] | .status == "ok" and .choice != "alltoall"'
    run -0 "$HEADROOM" run networks --dry-run
    [[ $output != *"use algorithm=direct"* ]]
}

@test "a network without prices is not said to cost nothing" {
    printf 'transpose n=512 on=model compute_rate=1G algorithm=direct %s\n' 'network=crossbar:8,threequads:2 switch_price=100' \
        network=torus:2x2x2 >suite
    measure ./suite
    grep -q 'crossbar:8 costs 100' out/figures/transpose-cost-a.txt
    run -1 grep torus out/figures/transpose-cost-a.txt
}

@test "messages travel further on the coarse levels of a large torus" {
    measure multigrid n=512 on=model network=torus:16x16x16 compute_rate=100M
    holds '.cases[0].details.network.hops | .[0].most <= 3 and any(.most > 6)'
}

@test "the simulation checks its results, and agrees with the model" {
    need_simgrid
    printf 'transpose n=512 algorithm=auto,direct,staged\nmultigrid n=64\n' >suite
    measure suite on=model,simgrid network=threequads:2 link_rate=1Mbit
    all_cases '.status == "ok" and (.basis == "modelled" or (.checks | length > 0))'
    holds '.cases | group_by([.benchmark, .params.algorithm]) | length == 4 and
           all(.[0].seconds.median / .[1].seconds.median | . > 0.85 and . < 1.15)'
    all_cases '.choice != "alltoall"'
    ls out/figures/transpose-agreement.pdf
}

@test "a simulation that merges close events still agrees with the model" {
    need_simgrid
    measure transpose n=1200 on=model,simgrid network=fattree:10x15x5 algorithm=staged link_rate=1Mbit
    all_cases '.status == "ok" and .params.ranks == 150'
    holds '.cases[0].seconds.median / .cases[1].seconds.median | . > 0.85 and . < 1.15'
}

@test "on the testbed every link carries its part of the plan, also around a failed switch" {
    need_testbed
    printf 'transpose n=256 algorithm=pairwise network=threequads:2 failed=switch0\nmultigrid n=32 network=torus:2x2\n' >suite
    measure suite on=testbed link_rate=10Mbit
    all_cases '.status == "ok" and .basis == "emulated" and .checks.links_short_of_plan == 0'
    all_cases '.details.link_bytes | .planned > 0 and .counted >= .planned'
}

@test "a testbed's default rate is lowered only for a plan that two cores cannot keep up with" {
    printf '%s\n' 'transpose algorithm=direct network=crossbar:4,crossbar:27,threequads:3' 'transpose algorithm=direct network=crossbar:27 slow=1@10 type=c128' \
        'transpose algorithm=direct network=threequads:3 n=1728' 'multigrid network=crossbar:2,torus:2x2' \
        'transpose algorithm=direct network=threequads:4 link_rate=10Mbit' 'transpose algorithm=direct network=torus:3x3x3 slow=1@10' >suite
    run -0 "$SANITIZED" run ./suite on=testbed --dry-run
    [ "$(grep -o 'link_rate=[^ ]*' <<<"$output" | cut -d= -f2 | paste -sd' ')" = "1Gbit 10Mbit 2Mbit 10Mbit 10Mbit 1Gbit 200Mbit 10Mbit 2Mbit" ]
}

@test "a link is fitted to the slope of stored ping-pongs" {
    measure intercube transport=tcp bytes=8,256K,1M
    rewrite out fitted '.samples = [20e-6 + .amount / 1e8]'
    run -0 "$SANITIZED" run transpose on=model ranks=4 packet_header=0 --fit fitted --dry-run
    says "link_rate=800Mbit link_latency=1.004e-05"
    run -2 "$SANITIZED" run transpose --fit fitted
    says "--fit needs a line with on=model"
}
