#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common
load profile

build_ring() { need_testbed && "$(mpi_tool mpicc)" "$ROOT/tests/programs/ring.c" -o ring; }
case_holds() { holds ".cases[0] | $1" summary.json; }
# loads_are BYTES LINK...: these links carried that much, and no other carried a hundredth of it.
loads_are() {
    diff <(jq -r --argjson bytes "$1" '.cases[0].details.link_loads[] | select(.bytes > $bytes / 100) |
        "\(.from)-\(.to) \(.bytes >= $bytes and .bytes < 1.015 * $bytes and .wire_bytes > .bytes)"' summary.json | sort) \
        <(printf '%s true\n' "${@:2}" | sort)
}

@test "a program on the testbed has its profile, and each link carries just the program's bytes" {
    build_ring
    profiled on=testbed network=fattree:2x2x1 link_rate=5Mbit eager_limit=64M -- ./ring 3 100000 1
    case_holds '.status == "ok" and .basis == "emulated" and .details.testbed.nodes == 4 and .details.network.switches == 3'
    counts 'Sendrecv 12 1200000'
    loads_are 300000 node{0,1}-switch0 switch0-node{0,1} node{2,3}-switch1 switch1-node{2,3} switch{0,1}-switch2 switch2-switch{0,1}
    case_holds '.seconds.median > 0.48 and .seconds.median >= .profile.seconds and .profile.split.links > .profile.split.rest'
}

@test "without a profile, a script's ranks end MPI on the testbed, as the user and with no right over it" {
    build_ring
    printf '%s\n' '#!/bin/sh' './ring 1 100000 1 >"said.$(hostname)" && id -u >>"said.$(hostname)" && ! ip link set hr0 down' >script
    chmod +x script
    unshare -U --map-user=1000 --map-group=1001 "$HEADROOM" run on=testbed network=torus:3 link_rate=2Mbit profile=none \
        launches=1 --turn=test --out out -- ./script </dev/null
    "$HEADROOM" export out --format json >summary.json
    case_holds '.status == "ok" and .profile == null'
    loads_are 100000 node0-node1 node1-node2 node2-node0
    diff <(cat said.node*) <(printf 'rank %d of 3 has finalized\n1000\n' 0 1 2)
}

@test "a program whose time is that of shared cores gets no figure on the testbed" {
    build_ring
    run -1 taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" "$HEADROOM" run on=testbed network=crossbar:3 link_rate=1Gbit \
        launches=1 --out out -- ./ring 2 1000000 1 100 </dev/null
    all_cases '.status == "skipped" and .rate == null and (.reason | test("cannot fill.*the 1 core .*link_rate=[125]0*Mbit$"))'
}

@test "a kernel on the testbed has the profile and the loads of one call" {
    need_testbed
    "$(mpi_tool mpicc)" -O2 -shared -fPIC -I"$HEADROOM_BUILD/include" "$ROOT/examples/stencil.c" -o stencil.so
    profiled ./stencil.so on=testbed network=torus:3 link_rate=5Mbit n=48
    case_holds '.status == "ok" and .details.testbed.nodes == 3 and .details.network.cables == 3'
    counts "Sendrecv 6 $((6 * 8 * 48 * 48))"
    loads_are $((8 * 48 * 48)) node0-node{1,2} node1-node{0,2} node2-node{0,1}
}
