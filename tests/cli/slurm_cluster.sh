#!/usr/bin/env bash
# Runs a command on the head of a real Slurm cluster of two nodes, all of them private namespaces
# that vanish with it. slurmd sets its jobs' groups, so this needs the real root.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
    exec unshare -nmupf --mount-proc --kill-child "$0" --inside "$@"
fi
shift
# shellcheck source=tests/cli/two_nodes.bash
source "$(dirname "$0")/two_nodes.bash"
export SLURM_CONF=/run/slurm.conf PATH=$PATH:/usr/sbin
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=head
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool-%n
SlurmdPidFile=/run/%n.pid
NodeName=node[1-2] CPUs=1
PartitionName=all Nodes=ALL Default=YES
CONF
echo CgroupPlugin=cgroup/v1 >/run/cgroup.conf # never used, but named so that none is looked for
mkdir /run/state /run/spool-node{1,2}
slurmctld -D &>slurmctld.log &
for node in node1 node2; do
    ip netns exec "$node" unshare -u bash -c "hostname $node; exec slurmd -D" &>"$node.log" &
done
for ((tries = 0; tries < 200; tries++)); do
    if [[ $(sinfo --noheader --format='%D %t' 2>&1) == "2 idle" ]]; then
        "$@"
        exit
    fi
    sleep 0.1
done
tail slurmctld.log node?.log
exit 99
