#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common
load coupled

gateways=()

# Logs to gateway1, gateway2 and so on.
start_gateway() {
    rm -f "gateway$((${#gateways[@]} + 1))" # or the wait below could read an earlier log
    "${GATEWAY:-$SANITIZED}" gateway a b deadline=150s "$@" >"gateway$((${#gateways[@]} + 1))" 2>&1 3>&- &
    gateways+=($!)
    eventually grep -qs joining "gateway${#gateways[@]}"
}

stop_gateways() {
    local id status
    for id in "${gateways[@]}"; do
        status=0
        kill "$id"
        wait "$id" || status=$?
        [ "$status" -eq 143 ]
    done
    gateways=()
    run -1 grep -vE '^gateway: joining|^connections=' gateway?*
    [ -z "$(find . -name '*.intercube')" ]
}

total() { sed -n "s/.*$1=\([0-9]*\).*/\1/p" "$2"; }
made() { [ "$(find . -name "$1" | wc -l)" -eq "$2" ]; }

play_in_background() {
    launch "$2" "$COUPLED" a "$1" b &
    first=$!
    launch "$2" "$COUPLED" b "$1" a &
    second=$!
}

let_go() {
    touch go
    wait "$first"
    wait "$second"
}

through() {
    start_gateway "${@:4}"
    play "$1" "$2" "$3"
    stop_gateways
    (($(total bytes gateway1) > 5000000))
}

@test "unchanged programs couple through a gateway between shm and tcp, in any pairing" {
    through everything 2 3 near=tcp far=shm
    through everything 2 1 near=tcp far=tcp piece=4K
    through everything 1 2 near=shm far=shm
}

@test "a gateway joins libfabric to shm, to tcp and to another provider" {
    need_fabric
    through everything 1 1 near=fabric:tcp far=fabric:shm
    through twins 1 1 near=shm far=fabric:tcp
    through twins 2 2 near=fabric:shm far=tcp
}

@test "programs with no route to each other need the gateway, which may come last" {
    need_namespaces
    export -f launch real_mpiexec
    "$BATS_TEST_DIRNAME/two_networks.sh" bash -ec '
        at() { INTERCUBE_INTERFACE=wire ip netns exec "$1" bash -c "launch 1 \"\$COUPLED\" $2"; }
        INTERCUBE_TIMEOUT=1 at east "b twins a" 2>/dev/null &
        if INTERCUBE_TIMEOUT=1 at west "a twins b" 2>alone; then exit 1; fi
        wait
        at east "b twins a" & east=$!
        at west "a twins b" & west=$!
        until [ -s a.intercube ] && [ -s b.intercube ]; do sleep 0.1; done
        "$HEADROOM" gateway a b far=tcp near_interface=to_west far_interface=to_east &
        wait "$east" && wait "$west"'
    grep "did not come" alone
}

@test "a gateway's host that vanishes is an error, not a timeout" {
    need_namespaces
    export -f launch real_mpiexec
    "$BATS_TEST_DIRNAME/two_networks.sh" bash -ec '
        at() { INTERCUBE_INTERFACE=wire ip netns exec "$1" bash -c "launch 1 \"\$COUPLED\" $2"; }
        "$HEADROOM" gateway a b far=tcp near_interface=to_west far_interface=to_east &
        at east "b outlive a" & east=$!
        at west "a outlive b" & west=$!
        until [ -e trading.a0 ]; do kill -0 "$west"; sleep 0.1; done
        ip route add blackhole 10.1.0.2/32
        ip route add blackhole 10.2.0.2/32
        wait "$east" && wait "$west"'
    made 'lost.*' 2
}

@test "two gateways share the pairs evenly when rank i talks to rank i" {
    start_gateway
    start_gateway
    INTERCUBE_GATEWAYS=2 play twins 4 4
    stop_gateways
    [ $(($(total bytes gateway1) >> 20)) -eq 20 ]
    [ $(($(total bytes gateway2) >> 20)) -eq 20 ]
}

@test "when a gateway dies its pairs get an error, the others go on, and new ones avoid it" {
    start_gateway
    start_gateway
    play_in_background outlive 2
    eventually made 'trading.*' 4
    kill -KILL "${gateways[0]}"
    eventually made 'lost.*' 2
    let_go
    made 'spared.*' 2
    play twins 2 2 # its files are still there
    kill "${gateways[1]}"
    wait
}

@test "stalled receivers on 64 pairs neither fill the gateway nor hold up another" {
    GATEWAY=$HEADROOM start_gateway near=shm far=shm
    play_in_background stall 8
    eventually test -e done.b0
    (($(awk '/^VmHWM/ { print $2 }' "/proc/${gateways[0]}/status") < 128 * 1024))
    let_go
    stop_gateways
    (($(total connections gateway1) >= 64))
}

@test "an idle gateway sleeps, also on a transport that must be polled" {
    need_fabric
    start_gateway near=fabric:shm far=tcp
    play_in_background rest 1
    eventually made 'resting.*' 2
    wakings() { awk '/ctxt_switches/ { sum += $2 } END { print sum }' "/proc/${gateways[0]}/status"; }
    sleep 0.5
    before=$(wakings)
    sleep 1
    (($(wakings) - before < 100)) # napping would make thousands
    is_asleep() { [ "$(awk '{ print $3 }' "/proc/${gateways[0]}/stat")" = S ]; }
    eventually is_asleep
    let_go
    stop_gateways
}

@test "the gateway takes only callers with both tokens, and only to a registered rank" {
    start_gateway far=tcp
    play_in_background rest 1
    eventually made 'resting.*' 2
    port=$(awk 'NR == 3 { print $4 }' a+b+*.intercube)
    a=$(awk 'NR == 2 { print $1 }' a.intercube)
    b=$(awk 'NR == 2 { print $1 }' b.intercube)
    none=$(printf %032d 0)
    answer_bytes() {
        exec {caller}<>"/dev/tcp/127.0.0.1/$port"
        { echo -e "intercube 1 $*"; head -c 256 /dev/zero; } | head -c 256 >&"$caller"
        timeout 20 wc -c <&"$caller"
    }
    [ "$(answer_bytes "$b a $a 1 0 roll-call\n0 0")" -eq 1 ]
    for greeting in "$none a $a 1 0 tcp\n0 0" "$b a $none 1 0 tcp\n0 0" "$b a $a 1 0 tcp\n1 0" \
        "$b c $a 1 0 tcp\n0 0" "$a b $b 1 0 tcp\n0 0" "$b a $a 1 0 tcp"; do
        [ "$(answer_bytes "$greeting")" -eq 0 ]
    done
    let_go
    stop_gateways
    [ "$(total refused gateway1)" -eq 6 ]
}

@test "the gateway names what is wrong with its arguments" {
    run -2 "$HEADROOM" gateway a near=tcp
    says "two programs"
    run -2 "$HEADROOM" gateway a a
    says "different names"
    run -2 "$HEADROOM" gateway a b piece=5K
    says "power of two"
    run -2 "$HEADROOM" gateway a b far_interfase=lo
    says "nearest is 'far_interface'"
    run -2 "$HEADROOM" gateway a b far_interface=nothing
    says "no network interface 'nothing'"
    run -0 "$HEADROOM" gateway a b NEAR = SHM deadline=10ms
    [ -z "$(find . -name '*.intercube')" ]
}
