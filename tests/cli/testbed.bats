#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common
unset HEADROOM_SHORT_SAMPLES # some of these tests compare rates or counts

@test "the bridge runs between two shaped networks, and its record says emulated" {
    need_namespaces
    measure bridge on=testbed near=tcp,shm far=tcp link_rate=400Mbit far_rate=200Mbit bytes=4M
    all_cases '.status == "ok" and .basis == "emulated" and .details.testbed.slowest_rate == 25e6'
    all_cases '.rate.value < 25e6 and .details.legs.far < 25e6 and .details.far.device == "hr0"'
    holds '.cases[0].id | endswith("far_rate=200Mbit ranks=1 threads=1 nodes=3 on=testbed link_rate=400Mbit")'
    holds 'any(.bindings[]; [.ranks[].host] == ["node0", "node1", "node2"])' out/run.json
}

@test "each of several gateways has a node and a link of its own" {
    need_namespaces
    measure bridge on=testbed far=tcp gateways=2 bytes=64K link_rate=50Mbit
    all_cases '.status == "ok" and .params.ranks == 2 and .details.testbed.nodes == 6 and .details.testbed.switches == 2'
}

@test "links that the cores cannot fill give no figure, but a rate to use" {
    need_namespaces
    run -1 measure intercube on=testbed transport=tcp pattern=stream bytes=4M link_rate=1Tbit
    all_cases '.status == "skipped" and .rate == null and (.reason | test("cannot fill.*Use link_rate=[125]0*[MG]bit$"))'
}

@test "a link's burst lifts no figure above its rate, however short the budget" {
    need_namespaces
    measure intercube on=testbed transport=tcp pattern=stream,pingpong bytes=4K link_rate=10Mbit
    holds '.cases[0] | .status == "ok" and .rate.value < 1.05 * 1.25e6 and .peak.value < 1.05 * 1.25e6'
    holds '.cases[1] | .status == "skipped" and (.reason | test("faster than their rate"))'
}

@test "the testbed needs no root" {
    need_namespaces
    unshare -U --map-user=1000 --map-group=1000 "$HEADROOM" run bridge on=testbed bytes=64K link_rate=50Mbit launches=1 budget=10ms --out out
    all_cases '.status == "ok"'
}

@test "without user namespaces the testbed is skipped with the reason" {
    need_namespaces
    run -1 unshare -Ur bash -c 'echo 0 >/proc/sys/user/max_user_namespaces
        "$HEADROOM" run bridge on=testbed --out out'
    all_cases '.status == "skipped" and .basis == "emulated" and (.reason | test("user namespaces are not allowed"))'
}

nothing_left() { ! pgrep -f "(worker|testbed) $BATS_TEST_TMPDIR" >/dev/null; }

@test "after SIGKILL nothing of the testbed is left" {
    need_namespaces
    ip link >before
    "$HEADROOM" run bridge on=testbed launches=500 budget=10ms --out out >log 2>&1 3>&- &
    eventually pgrep -f "worker $BATS_TEST_TMPDIR"
    kill -KILL $!
    eventually nothing_left
    ip link | diff before -
}

@test "rates that have no testbed to shape are refused" {
    run -0 "$HEADROOM" run bridge link_rate=1Gbit --dry-run
    says "link_rate needs on="
    run -0 "$HEADROOM" run bridge on=testbed far_rate=1Gbit --dry-run
    says "a far leg that is not shm"
    run -2 "$HEADROOM" run bridge on=testbed link_rate=10G
    says "bits or bytes"
}

@test "the holder of the namespaces does not outlive its subreaper" {
    need_namespaces
    "$HEADROOM" run bridge on=testbed launches=1 budget=30s --out out >log 2>&1 3>&- &
    eventually pgrep -f "worker $BATS_TEST_TMPDIR"
    holder=$(pgrep -f "headroom testbed $BATS_TEST_TMPDIR")
    kill -KILL "$(ps -o ppid= -p "$holder")"
    is_gone() { [[ $(ps -o stat= -p "$holder") != [RS]* ]]; }
    eventually is_gone
    kill -TERM $!
    wait $! || true
}
