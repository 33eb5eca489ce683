#!/usr/bin/env bats
# The kernel's verbs and libfabric's and UCX's providers, on two hosts with two Soft-RoCE cards each.
bats_require_minimum_version 1.5.0
load guest
load two_cards

# across OUT VARIABLES SWEEP...: runs the sweeps on both hosts. UCX drops Soft-RoCE's datagrams if it checks their address.
across() {
    printf '%s\n' "${@:3}" >"$1.suite"
    # shellcheck disable=SC2086 # the variables are words
    GUEST_SECONDS=900 guest a env UCX_UD_VERBS_ETH_DGID_CHECK=n $2 "$HEADROOM_BUILD/headroom" run "$1.suite" launches=1 budget=10ms deadline=10m \
        counters=none --out "$1" --hostfile hosts --launcher-args "-launcher rsh -launcher-exec $SHARED/remote-shell"
}

# holds OUT BENCHMARK FILTER: `sent` gives the bytes of one of the first host's ports.
holds() {
    local of=".cases[] | select(.id | startswith(\"$2 \") or . == \"$2\")"
    jq -e "def sent(\$port): .conditions.ports[] | select(.name == \$port) | .sent_bytes;
           [$of] | length > 0 and all(.status == \"ok\" and ($3))" "$1/summary.json" >/dev/null ||
        { cat "$1.log" && jq -c "$of" "$1/summary.json" && return 1; }
}

# MPI is kept to the second card, so that the ports' counters tell its bytes from libfabric's.
setup_file() {
    start_hosts
    across both UCX_NET_DEVICES=rxe2:1 'intercube transport=fabric bytes=64K' 'bridge near=fabric far=shm bytes=64K' \
        'mpi op=allreduce bytes=64K ranks_per_node=1' 'transpose n=256 algorithm=alltoall ranks_per_node=1' \
        'matching engine=intercube depth=1 nodes=2' 'links bytes=64K' &>both.log || true
}
setup() { cd "$SHARED" || return; }
teardown_file() { guests_stop; }

@test "intercube and bridge pass their checks over verbs, and the card that they name carried the bytes" {
    carried='.checks.wrong_messages == 0 and sent("rxe1:1") > 65536 and sent("rxe1:1") > sent("eth0")'
    holds both intercube "$carried"' and .details.link.provider == "verbs;ofi_rxm" and .details.link.device == "rxe1"'
    holds both bridge "$carried"' and any(.details | ..; . == "verbs;ofi_rxm")'
}

@test "mpi and a transpose pass their checks on the card that MPI was given" {
    for benchmark in mpi transpose; do
        holds both $benchmark 'sent("rxe2:1") > 65536 and sent("rxe1:1") == 0
            and (.conditions.mpi.between_nodes | .port.name == "rxe2:1" and .tcp_bytes < .bytes / 100)'
    done
}

@test "auto takes verbs" {
    holds both matching '.checks.wrong_matches == 0 and sent("rxe1:1") > 0'
}

@test "links measures each card through itself" {
    holds both links '.checks.wrong_messages == 0 and (.details.cards | map(.name) == ["rxe1", "rxe2"]
        and all(.transport == "fabric:verbs;ofi_rxm" and .nodes.a > 0 and .nodes.b > 0))'
}

@test "a card that libfabric cannot open is refused with the reason, and not replaced by TCP" {
    gateway=("$HEADROOM_BUILD/headroom" gateway x y near=fabric deadline=1ms --folder .)
    run -2 guest a env FI_UNIVERSE_SIZE=1024 "${gateway[@]}"
    [[ $output == *"verbs;ofi_rxm cannot open rxe1: libfabric's fi_enable failed: Invalid argument (Unable to create verbs CQ)"* ]]
    run -2 guest a env FI_PROVIDER=tcp "${gateway[@]}"
    [[ $output == *"no RDMA provider for the card rxe1"* ]]
}

@test "a card that has gone down fails the run and is named, as is MPI over TCP beside one that is up" {
    guest b ip link set eth2 down
    across down 'UCX_TLS=tcp,self UCX_NET_DEVICES=eth1' 'links bytes=64K' &>down.log || echo "status $?" >>down.log
    holds down links '(.warnings | tostring | test("card rxe2 is not judged: it is down or missing on b"))
        and (.details.cards | map(.name)) == ["rxe1"] and .conditions.mpi.between_nodes.port.name == "eth1"'
    jq -e 'any(.diagnosis[]; .cause == "mpi-slow-network" and (tostring | test("over TCP, although the RDMA port")))' down/summary.json
    grep -qx "status 1" down.log
}
