#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
# What RDMA cards would do, with tests/shims/libfabric.c in place of libfabric.
load common
load coupled

use_cards() {
    need_fabric
    export LD_LIBRARY_PATH=$HEADROOM_BUILD/tests/cards CARDS_LOG=$PWD/log
    export -f launch real_mpiexec play
}

@test "a rank serves all its peers from one endpoint, and registers nothing, with late completions too" {
    use_cards
    INTERCUBE_TRANSPORT=fabric play all_to_all 2 2
    run -1 grep registration log
    CARDS_DELAY=5 INTERCUBE_TRANSPORT=fabric play all_to_all 1 1
}

@test "a card that needs registered memory gets it" {
    use_cards
    CARDS_STRICT=1 INTERCUBE_TRANSPORT=fabric play all_to_all 2 1
    grep -q registration log
}

@test "a rank takes the nearest of the fast cards, with that card's service and the job's VNI" {
    need_namespaces
    use_cards
    processor=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
    for card in 1 2 3 4; do
        mkdir -p "pci/0000:c$card:00.0"
        echo 900-907,910 >"pci/0000:c$card:00.0/local_cpulist"
    done
    echo "900,0-$processor" | tee pci/0000:c{1,3}:00.0/local_cpulist
    SLINGSHOT_VNIS=1030,1024 SLINGSHOT_DEVICES=cxi0,cxi1,cxi2,cxi3 SLINGSHOT_SVC_IDS=4,5,6,7 INTERCUBE_TRANSPORT=fabric \
        taskset -c "$processor" unshare -Urm bash -ec 'mount --bind pci /sys/bus/pci/devices; play greet 1 1'
    [ "$(sort -u log)" = "endpoint cxi2 service 6 vni 1024" ]
}

@test "between hosts, auto takes the cards if both ends have them and share a VNI, and else TCP" {
    need_namespaces
    use_cards
    CARDS_INTERFACE=eth0 INTERCUBE_INTERFACE=eth0 "$BATS_TEST_DIRNAME/two_hosts.sh" bash -ec '
        at() { # NODE CLASS_OF_ITS_DEVICE VNI ARGUMENTS
            SLINGSHOT_VNIS=$3 ip netns exec "$1" bash -ec "mount -t tmpfs none /sys/class; mkdir -p /sys/class/$2/card0
                HYDRA_IFACE=lo UCX_TLS=sm,self launch 1 \"\$COUPLED\" $4"
        }
        for far in "cxi 7" "cxi 8" "sound 7"; do
            at node2 $far "b all_to_all a" >/dev/null &
            at node1 cxi 7 "a all_to_all b"
            wait $!
        done' >taken
    [ "$(grep ^over taken | paste -sd,)" = "over fabric:cxi,over tcp,over tcp" ]
}

@test "the peak of fabric is a bare exchange on the same provider" {
    need_fabric
    measure intercube transport=fabric:tcp pattern=stream in_flight=16 bytes=64K data=fresh counters=none
    all_cases '.status == "ok" and .peak.source == "measured"'
    jq -e '.amount / .peak.value | . >= ($samples | min) * 0.999 and . <= ($samples | max) * 1.001' \
        --argjson samples "$(jq .probes.fabric.samples out/samples.jsonl)" out/samples.jsonl
}
