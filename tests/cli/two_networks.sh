#!/usr/bin/env bash
# two_networks.sh COMMAND...: runs it on a host with two ports, to_west (10.1.0.1) and to_east
# (10.2.0.1), that does not forward. Behind them are the namespaces west (10.1.0.2) and east (10.2.0.2),
# each with a port named wire. All of it vanishes with the command.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
    exec unshare -Urnmpf --mount-proc --kill-child "$0" --inside "$@"
fi
shift
mount -t tmpfs none /run
ip link set lo up
echo 0 >/proc/sys/net/ipv4/ip_forward
number=0
for side in west east; do
    number=$((number + 1))
    ip netns add "$side"
    ip link add "to_$side" up type veth peer name wire netns "$side"
    ip address add "10.$number.0.1/24" dev "to_$side"
    ip -n "$side" address add "10.$number.0.2/24" dev wire
    ip -n "$side" link set wire up
    ip -n "$side" link set lo up
done
"$@"
