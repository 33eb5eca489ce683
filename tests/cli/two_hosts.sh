#!/usr/bin/env bash
# Runs a command on a host joined to two others, node1 and node2, all of them private namespaces
# that vanish with it. The launcher reaches them through ./remote-shell.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
    exec unshare -Urnmupf --mount-proc --kill-child "$0" --inside "$@"
fi
shift
mount -t tmpfs none /run
printf '127.0.0.1 localhost\n10.9.0.100 head\n10.9.0.1 node1\n10.9.0.2 node2\n' >/run/hosts
mount --bind /run/hosts /etc/hosts
hostname head
ip link set lo up
ip link add switch up type bridge
ip address add 10.9.0.100/24 dev switch
for node in 1 2; do
    ip netns add "node$node"
    ip link add "port$node" up master switch type veth peer name eth0 netns "node$node"
    ip -n "node$node" address add "10.9.0.$node/24" dev eth0
    ip -n "node$node" link set eth0 up
    ip -n "node$node" link set lo up
done
cat >remote-shell <<'SCRIPT'
#!/usr/bin/env bash
host=$1
shift
exec ip netns exec "$host" unshare -u bash -c "hostname $host; exec $*"
SCRIPT
chmod +x remote-shell
unset HYDRA_IFACE UCX_NET_DEVICES FI_TCP_IFACE FI_NET_IFACE
UCX_TLS=tcp,self "$@"
