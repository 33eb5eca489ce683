#!/usr/bin/env bash
# Starts Slurm in a guest of two sockets, and leaves it running. node1 and node2 are namespaces, each with all of the
# guest's processors and two GPUs that are device files with nothing behind them.
set -euo pipefail
mkdir -p /etc/slurm /run/state /run/spool-node{1,2}
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=lab
SlurmctldHost=head
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup,task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=256
GresTypes=gpu
MessageTimeout=60
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool-%n
SlurmdPidFile=/run/%n.pid
NodeName=node[1-2] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=2048 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
CONF
printf '%s\n' CgroupPlugin=cgroup/v2 IgnoreSystemd=yes Constrain{Cores,RAMSpace,Devices}=yes >/etc/slurm/cgroup.conf
echo 'Name=gpu File=/dev/gpu[0-1]' >/etc/slurm/gres.conf
# A cgroup knows a device by its numbers. Opening these gives ENXIO where Slurm allows it, and EPERM elsewhere.
mknod /dev/gpu0 c 195 0
mknod /dev/gpu1 c 195 1

printf '127.0.0.1 localhost\n10.9.0.100 head\n10.9.0.1 node1\n10.9.0.2 node2\n' >/etc/hosts
modprobe -a bridge veth
ip link add switch up type bridge
ip address add 10.9.0.100/24 dev switch
# Slurm 22.05 overlooks the last controller of the list, so one follows those that it needs.
mkdir /sys/fs/cgroup/system.slice
for group in /sys/fs/cgroup{,/system.slice}; do echo +cpuset +cpu +memory +pids >"$group/cgroup.subtree_control"; done
setsid slurmctld -D &>/run/head.log &
for node in 1 2; do
    ip netns add "node$node"
    ip link add "port$node" up master switch type veth peer name eth0 netns "node$node"
    ip -n "node$node" -batch - <<<"address add 10.9.0.$node/24 dev eth0"$'\nlink set eth0 up\nlink set lo up'
    setsid ip netns exec "node$node" unshare -u bash -ec \
        "hostname node$node; mount -t cgroup2 none /sys/fs/cgroup; exec slurmd -D" &>"/run/node$node.log" &
done
for ((tries = 0; tries < 60; tries++)); do
    [[ $(sinfo --noheader --format='%D %t' 2>&1) != "2 idle" ]] || exit 0
    sleep 1
done
tail /run/*.log
exit 1
