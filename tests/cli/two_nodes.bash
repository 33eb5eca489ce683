# In fresh network, mount and host-name namespaces: this host becomes head, on a switch with node1 and node2.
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
unset HYDRA_IFACE UCX_NET_DEVICES FI_TCP_IFACE FI_NET_IFACE
export UCX_TLS=tcp,self
