#!/usr/bin/env bats
# Real Slurm with cgroups, on two nodes of four cores with two threads each, and two GPUs.
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load ../cli/common
load guest

setup_file() {
    guest_start head amd64 "${TWO_SOCKETS[@]}"
    guest head "$ROOT/tests/lab/slurm_nodes.sh"
}
teardown_file() { guests_stop; }

# ./look notes the processors of its cgroup and the GPUs that it may open, in seen/RANKS.RANK.
setup() {
    mkdir -p "$SHARED/$BATS_TEST_NUMBER/seen" && cd "$SHARED/$BATS_TEST_NUMBER" || return
    cat >look <<'SCRIPT'
#!/bin/bash
gpus=
for gpu in 0 1; do
    [[ $( (: <"/dev/gpu$gpu") 2>&1) == *"not permitted"* ]] || gpus+=$gpu
done
group=$(</proc/self/cgroup)
echo "$SLURMD_NODENAME:$gpus $(<"/sys/fs/cgroup${group#0::}/cpuset.cpus.effective")" >"${0%/*}/seen/$SLURM_NTASKS.$SLURM_PROCID"
exec "${@:-true}"
SCRIPT
    chmod +x look
}
teardown() { cat out/job.log; }

submit() {
    guest head env LC_ALL=C "$HEADROOM" submit "$1" launches=1 budget=10ms deadline=3m --scheduler slurm --time 10m --wait --out out "${@:2}"
}
gpus_of() { cut -d' ' -f1 seen/"$1".* | xargs; }
cpuset_of() { cut -d' ' -f2 seen/"$1".* | sort -u | xargs; }
# Every rank starts through ./look, which so sees what headroom's own workers are given.
watch_workers() {
    mkdir bin
    cat >bin/srun <<'SCRIPT'
#!/bin/bash
for word; do
    [[ $word != */headroom ]] || words+=("${0%/*}/../look")
    words+=("$word")
done
exec /usr/bin/srun --mpi=pmi2 "${words[@]}"
SCRIPT
    chmod +x bin/srun
    WATCHED=(--mpiexec "$PWD/bin/srun")
}

@test "--cores 3 gets three whole cores, and a rank on each" {
    watch_workers
    submit peak kind=flops --cores 3 "${WATCHED[@]}"
    all_cases '.status == "ok" and .params.ranks == 3'
    holds '.topology.cores == 3 and ([.bindings[0].ranks[].cpus | tonumber / 2 | floor] | unique | length) == 3' out/run.json
    [ "$(cpuset_of 3)" = "$(jq -r .topology.allowed out/run.json)" ]
    holds '.topology.processors == 6' out/run.json
}

@test "a whole node with one task gets a rank on each of its four cores" {
    # Later versions of srun inherit --cpus-per-task without this variable.
    submit peak kind=flops --exclusive --directive={--ntasks-per-node=1,--cpus-per-task=2,--export=ALL\,SRUN_CPUS_PER_TASK=2}
    all_cases '.status == "ok" and .params.ranks == 4'
    holds '[.bindings[0].ranks[].cpus] == ["0", "2", "4", "6"]' out/run.json
}

@test "a job with --gpus runs steps on fewer nodes than its own, with all their GPUs" {
    watch_workers
    submit peak kind=flops ranks=1 --nodes 2 --directive=--gpus=4 "${WATCHED[@]}"
    all_cases '.status == "ok"'
    [ "$(gpus_of 2)" = "node1:01 node2:01" ]
    [ "$(gpus_of 1)" = node1:01 ]
}

@test "with --gpus-per-task each rank has its own GPU, and more ranks than GPUs share them evenly" {
    watch_workers
    submit peak kind=flops ranks=2,4 --cores 2 --directive=--gpus-per-task=1 "${WATCHED[@]}"
    all_cases '.status == "ok"'
    [ "$(gpus_of 2)" = "node1:0 node1:1" ]
    [ "$(gpus_of 4)" = "node1:0 node1:0 node1:1 node1:1" ]
}

@test "with --ntasks-per-gpu a program's ranks each have a GPU, and the job's two threads count as one core" {
    submit ranks=2 --directive=--gpus=2 --directive=--ntasks-per-gpu=1 -- "$PWD/look"
    all_cases '.status == "ok"'
    [ "$(gpus_of 2)" = "node1:0 node1:1" ]
    holds '.topology.cores == 1' out/run.json
}

@test "mpiexec, which starts one daemon on each node, hands on all the cores and GPUs of the job" {
    need_hydra
    submit ranks=2 --cores 2 --directive=--gpus-per-task=1 --mpiexec "$(real_mpiexec)" -- "$PWD/look"
    all_cases '.status == "ok" and (.warnings | any(test("busy processes")) | not)'
    [ "$(cut -d' ' -f1 seen/* | sort -u)" = node1:01 ]
    holds '[.bindings[0].ranks[].cpus | tonumber / 2 | floor] | unique | length == 2' out/run.json
}
