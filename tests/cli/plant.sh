#!/usr/bin/env bash
# plant.sh CAUSE OUT: makes a short run into OUT on a machine that has that cause planted, or none
# for `nothing`. Exits with 77 where this machine cannot plant it. HEADROOM_BUILD names the build.
set -euo pipefail
cause=$1
out=$2
here=$(dirname "$0")
headroom=${HEADROOM_BUILD:-build}/headroom
short=(launches=1 budget=20ms counters=none --out "$out")
in_memory=(transpose n=2048 algorithm=pairwise ranks=2)

# The first CPU that this process may use, and the last.
read -r first last < <(taskset -cp $$ | sed 's/.*: //; s/[-,].*[-,]/ /; s/[-,]/ /')

with_busy_loop() {
    taskset -c "$first" bash -c 'while :; do :; done' &
    loop=$!
    trap 'kill "$loop"' EXIT
    taskset -c "$first" "$headroom" run transpose n=1024 ranks=1 launches=1 budget=200ms --out "$out"
}

# Half a core, in a cgroup of our own, under cgroup v1 or v2.
with_quota() {
    group=/sys/fs/cgroup/cpu/headroom-$$
    [[ -d /sys/fs/cgroup/cpu ]] || group=/sys/fs/cgroup/headroom-$$
    mkdir "$group" 2>/dev/null || exit 77
    trap 'rmdir "$group"' EXIT
    if [[ -e $group/cpu.max ]]; then
        echo "50000 100000" >"$group/cpu.max"
    else
        echo 50000 2>/dev/null >"$group/cpu.cfs_quota_us" || exit 77
    fi
    (
        echo "$BASHPID" >"$group/cgroup.procs"
        exec "$headroom" run transpose n=1024 ranks=1 launches=1 budget=100ms --out "$out"
    )
}

# Two hosts with two links between them. MPI is told to use the one that is shaped to 400 Mbit/s.
beside_a_fast_port() {
    ip -n node1 link add fast0 up type veth peer name fast0 netns node2
    ip -n node2 link set fast0 up
    for node in node1 node2; do
        tc -n "$node" qdisc add dev eth0 root tbf rate 400mbit burst 64kb latency 50ms
    done
    sed -i "s/exec ip netns/[ \$host = node1 ] \&\& cpu=$first || cpu=${last:-$first}; exec taskset -c \$cpu ip netns/" remote-shell
    printf 'node1:1\nnode2:1\n' >hosts
    UCX_NET_DEVICES=eth0 "$headroom" run mpi op=bcast bytes=64K "${short[@]}" --hostfile hosts \
        --launcher-args "-launcher rsh -launcher-exec ./remote-shell"
}

cp "${HEADROOM_BUILD:-build}/tests/faults.so" . # LD_PRELOAD cannot take a path with spaces
case $cause in
nothing)
    printf '%s\n' 'peak bytes=32K,64M' 'multigrid n=32,128' "${in_memory[*]}" 'mpi op=allreduce bytes=8,64K' >suite
    "$headroom" run suite budget=10ms --out "$out"
    ;;
mpi-no-shared-memory) MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self "$headroom" run mpi op=allreduce ranks=2 "${short[@]}" ;;
mpi-slow-network) "$here/two_hosts.sh" "$0" inside-two-hosts "$out" ;;
inside-two-hosts) beside_a_fast_port ;;
cpu-contended) with_busy_loop ;;
cpu-quota) with_quota ;;
no-huge-pages) LD_PRELOAD=./faults.so FAULT=no_huge_pages "$headroom" run "${in_memory[@]}" "${short[@]}" ;;
narrow-vectors)
    grep -qw avx2 /proc/cpuinfo || exit 77
    HEADROOM_SIMD=portable "$headroom" run multigrid n=32 "${short[@]}"
    ;;
unbalanced-binding)
    HWLOC_SYNTHETIC="package:2 l3:1 core:4 pu:1" "$headroom" run peak bytes=8M ranks=2 bind=compact "${short[@]}"
    ;;
oversubscribed) taskset -c "$first" "$headroom" run peak kind=flops ranks=2 "${short[@]}" ;;
*) echo "plant.sh cannot plant $cause" >&2 && exit 2 ;;
esac
