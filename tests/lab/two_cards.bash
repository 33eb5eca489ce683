# Two guests, a and b, each with two Soft-RoCE cards. Interface ethN of host H has the address 10.0.N.H, and a cable of
# its own to the other host. eth0 has the host's name, eth1 carries the card rxe1, and eth2 the card rxe2. These are
# two guests because Soft-RoCE ignores network namespaces.

# start_host NAME NUMBER IS_SERVER
start_host() {
    local cables=() n
    for n in 0 1 2; do
        cables+=(-netdev "stream,id=n$n,server=$3,addr.type=unix,addr.path=cable$n"
            -device "virtio-net-pci,netdev=n$n,mac=52:54:00:00:0$n:0$2,romfile=,speed=1000,duplex=full")
    done
    guest_start "$1" amd64 "${cables[@]}"
    # shellcheck disable=SC2016
    guest "$1" bash -ec '
        modprobe -a virtio_net crc32_generic rdma_rxe rdma_ucm ib_uverbs
        printf "127.0.0.1 localhost\n10.0.0.1 a\n10.0.0.2 b\n" >/etc/hosts
        for n in 0 1 2; do
            ip address add "10.0.$n.$0/24" dev "eth$n"
            ip link set "eth$n" mtu 4200 up
            ((n == 0)) || rdma link add "rxe$n" type rxe netdev "eth$n"
        done
        rm -f /usr/bin/gnuplot # figures would take most of the time
        setsid /run/busybox nc -ll -p 514 -e /bin/bash &>/dev/null &' "$2"
}

# A socket's path may have only 107 bytes, so the cables are named from within $SHARED.
start_hosts() {
    cd "$SHARED" || return
    start_host a 1 on
    start_host b 2 off
    printf 'a\nb\n' >hosts
    # shellcheck disable=SC2016 # nc ignores SIGCHLD, which would keep a launcher waiting for its ranks
    printf '%s\n' '#!/bin/bash' 'echo "exec env --default-signal ${*:2}" | /run/busybox nc "$1" 514' >remote-shell
    chmod +x remote-shell
}
