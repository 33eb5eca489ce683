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

# with_port STATE: gives the host an InfiniBand card.
with_port() {
    with_fault rdma_cards
    mkdir -p class/infiniband/mlx5_{0,1}/ports/1
    echo "$1" | tee class/infiniband/mlx5_{0,1}/ports/1/state >/dev/null
}

# opens TRANSPORT PROVIDERS: prints the providers that a gateway tries for it, and any refusal.
opens() {
    : >log
    CARDS_PROVIDERS=$2 LD_PRELOAD=./faults.so "$HEADROOM" gateway a b "near=$1" near_interface=lo far_interface=lo \
        deadline=1ms --folder . >said 2>&1 || cat said
    sed -n 's/^endpoint.* of //p' log | paste -sd,
}

@test "on a host with an RDMA card, only a provider's own name gets one without RDMA" {
    use_cards
    all='psm3,verbs;ofi_rxm,tcp;ofi_rxm,verbs;ofi_rxd'
    with_port "4: ACTIVE"
    [ "$(opens fabric "$all")" = "verbs;ofi_rxm" ]
    [ "$(opens fabric:psm3 "$all")" = psm3 ]
    [ "$(opens fabric:tcp "$all")" = "tcp;ofi_rxm" ]
    [ "$(opens fabric:ofi_rxd "$all")" = "verbs;ofi_rxd" ]
    [ "$(CARDS_STRICT=1 opens fabric cxi,tcp)" = cxi ]
    for offers in 'tcp,sockets' 'psm3,tcp' 'verbs;ofi_rxd,tcp'; do
        FI_PROVIDER=tcp run opens fabric $offers
        says "no RDMA provider for the card mlx5_0"
        says "FI_PROVIDER is set to tcp"
    done
    with_port "1: DOWN"
    [[ $(opens fabric psm3,tcp) == *"RDMA card mlx5_0 of $HOSTNAME is down"*fabric:tcp* ]]
    [ "$(opens fabric:tcp psm3,tcp)" = tcp ]
    rm -r class
    [ "$(opens fabric psm3,tcp)" = tcp ]
}

@test "where all RDMA cards are down, a case of plain fabric is skipped, and a program with auto runs" {
    need_fabric
    with_port "1: DOWN"
    measure intercube transport=fabric,fabric:tcp bytes=8
    holds '[.cases[].status] == ["skipped", "ok"] and (.cases[0].reason | test("mlx5_0 of .* is down"))'
    ASAN_OPTIONS+=:verify_asan_link_order=0 LD_PRELOAD=$PWD/faults.so play all_to_all 1 1
}

@test "if one provider cannot open, the next is tried, and a refusal has libfabric's reason" {
    use_cards
    with_port "4: ACTIVE"
    all='psm2,psm3,verbs;ofi_rxm,tcp;ofi_rxm,verbs;ofi_rxd'
    [ "$(CARDS_BROKEN=psm2 opens fabric "$all")" = "psm2,verbs;ofi_rxm" ]
    for transport in fabric fabric:verbs fabric:ofi_rxm; do
        CARDS_BROKEN='psm2,verbs;ofi_rxm' run opens $transport "$all"
        [[ ${lines[0]} == *"verbs;ofi_rxm cannot open cxi"?": libfabric's fi_enable failed: Invalid argument"* ]]
        [[ ${lines[1]} == *"verbs;ofi_rxm" ]]
        ! pkg-config --atleast-version 1.16 libfabric || says "(Unable to create verbs CQ)"
    done
}

@test "links judges no RDMA card through TCP, and doctor says why" {
    need_testbed
    use_cards
    with_port "4: ACTIVE"
    export CARDS_PROVIDERS=psm3,tcp
    run -3 measure links on=testbed network=crossbar:2 cards=2 bytes=4K link_rate=10Mbit
    all_cases '.details.cards == null and (.warnings | tostring | test("RDMA cards are not judged: libfabric offers no RDMA provider"))'
    LD_PRELOAD=./faults.so run -0 "$HEADROOM" doctor
    says "missing  libfabric   libfabric offers no RDMA provider for the card mlx5_0"
}

@test "two ends that open different providers say so" {
    use_cards
    export INTERCUBE_TRANSPORT=fabric
    CARDS_PROVIDERS=tcp launch 1 "$COUPLED" a all_to_all b &>other &
    run ! launch 1 "$COUPLED" b all_to_all a
    wait $! || true
    [[ $output$(<other) == *"libfabric opened "???" here, and "???" at the partner"* ]]
}

@test "Spack's libfabric is asked for verbs, unless the variant is off" {
    needs() { python3 -B "$ROOT/tests/cli/spack_settings.py" mpicc prefix "$@" 2>&1 >/dev/null | grep -o '^libfabric[^@]*' | paste -sd' '; }
    [ "$(needs)" = "libfabric libfabric fabrics=verbs,rxm,shm,tcp" ]
    [ "$(needs '~verbs')" = libfabric ]
    [ -z "$(needs '~fabric')" ]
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
    [ "$(sort -u log)" = "endpoint cxi2 service 6 vni 1024 of cxi" ]
}

@test "between hosts, auto takes the cards if both ends have them and share a VNI, and TCP only if one has none" {
    need_namespaces
    use_cards
    CARDS_INTERFACE=eth0 INTERCUBE_INTERFACE=eth0 "$BATS_TEST_DIRNAME/two_hosts.sh" bash -ec '
        at() { # NODE CLASS_OF_ITS_DEVICE VNI ARGUMENTS
            SLINGSHOT_VNIS=$3 ip netns exec "$1" bash -ec "mount -t tmpfs none /sys/class; mkdir -p /sys/class/$2/card0
                HYDRA_IFACE=lo UCX_TLS=sm,self launch 1 \"\$COUPLED\" $4"
        }
        for far in "cxi 7" "cxi 8" "sound 7"; do
            at node2 $far "b all_to_all a" &>/dev/null &
            at node1 cxi 7 "a all_to_all b" 2>&1 || true
            wait $! || echo refused
        done' >taken
    [ "$(grep -e ^over -e ^refused taken | paste -sd,)" = "over fabric:cxi,refused,over tcp" ]
    grep -q "a and b have RDMA cards, but cannot use them" taken
}

@test "the peak of fabric is a bare exchange on the same provider" {
    need_fabric
    measure intercube transport=fabric:tcp pattern=stream in_flight=16 bytes=64K data=fresh counters=none
    all_cases '.status == "ok" and .peak.source == "measured"'
    jq -e '.amount / .peak.value | . >= ($samples | min) * 0.999 and . <= ($samples | max) * 1.001' \
        --argjson samples "$(jq .probes.fabric.samples out/samples.jsonl)" out/samples.jsonl
}
