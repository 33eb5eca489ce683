#!/usr/bin/env bash
# relay.sh MEGABITS gateway|haproxy|iperf3, inside tests/cli/two_networks.sh and an empty folder.
# Prints the bytes a second from west to east through that relay, or for iperf3 over one link. The
# links are shaped as the testbed's are, and not at all with 0. The relay has the second core.
set -euo pipefail
build=$(dirname "$(command -v headroom)") megabits=$1 relay=$2
messages=$((megabits > 0 ? megabits / 25 : 1000))
unset "${!PMI_@}" # each program here is an MPI job of its own
export INTERCUBE_INTERFACE=wire INTERCUBE_TRANSPORT=tcp INTERCUBE_TIMEOUT=30 UCX_NET_DEVICES=lo

for side in west east; do
    ip netns exec "$side" sysctl -q net.ipv4.tcp_congestion_control=reno
    ((megabits > 0)) || continue
    shape=(root tbf rate "${megabits}mbit" burst $((megabits * 125)) limit 64m)
    tc qdisc add dev "to_$side" "${shape[@]}"
    tc -n "$side" qdisc add dev wire "${shape[@]}"
done
sysctl -q net.ipv4.tcp_congestion_control=reno
at() { ip netns exec "$1" taskset -c 0 "${@:2}"; }
await() { timeout 30 bash -c "until [ -s $1 ]; do sleep 0.05; done"; }

case $relay in
iperf3)
    taskset -c 1 iperf3 -s -1 >/dev/null &
    sleep 0.3
    at west iperf3 -c 10.1.0.1 -t 2 -J | jq '.end.sum_received.bits_per_second / 8'
    ;;
gateway)
    taskset -c 1 "$build/headroom" gateway a b far=tcp near_interface=to_west far_interface=to_east 2>/dev/null &
    at east "$build/peers/stream" b a "$messages" >/dev/null &
    at west "$build/peers/stream" a b "$messages"
    ;;
haproxy) # Each program is shown a copy of the other's file, with HAProxy's address in it.
    mkdir west east
    INTERCUBE_FOLDER=east at east "$build/peers/stream" b a "$messages" >/dev/null &
    INTERCUBE_FOLDER=west at west "$build/peers/stream" a b "$messages" &
    source=$!
    await west/a.intercube
    await east/b.intercube
    port() { awk 'NR == 3 { print $4 }' "$1.intercube"; }
    cat >haproxy.cfg <<CONFIGURATION
global
    nbthread 1
    maxconn 100
    tune.pipesize 1048576
defaults
    mode tcp
    option splice-request
    option splice-response
    timeout connect 30s
    timeout client 30s
    timeout server 30s
listen eastward
    bind 10.1.0.1:$(port east/b)
    server b 10.2.0.2:$(port east/b)
listen westward
    bind 10.2.0.1:$(port west/a)
    server a 10.1.0.2:$(port west/a)
CONFIGURATION
    taskset -c 1 haproxy -db -f haproxy.cfg &
    sed 's/10.1.0.2/10.2.0.1/' west/a.intercube >east/a.intercube
    sed 's/10.2.0.2/10.1.0.1/' east/b.intercube >west/b.intercube
    wait "$source"
    ;;
esac
