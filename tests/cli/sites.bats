#!/usr/bin/env bats
# Whole runs on replayed sites, whose compute nodes are unlike the host that starts the run.
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

CACHE=33554432
EIGHT_CACHES="package:1 numa:4 l3:2(size=$CACHE) core:1 pu:2"
CHIPLETS="package:2 numa:4 l3:2(size=$CACHE) core:8 pu:2"
REMOTE="-launcher rsh -launcher-exec ./remote-shell"

on_site() {
    need_testbed
    REAL=$(real_mpiexec) PATH=$PWD/bin:$PATH "$BATS_TEST_DIRNAME/two_hosts.sh" "$@"
}
measure_on_site() { on_site "$HEADROOM" run "$@" launches=1 budget=5ms deadline=60 --out out; }
stand_in() { mkdir bin && cp "$BATS_TEST_DIRNAME/stand_ins/$1" "bin/$2"; }

@test "PBS with PALS, one line a node and no mpiexec beside the compiler: a rank on every core" {
    stand_in pals mpiexec
    printf 'node1\nnode2\n' >nodes
    printf '#!/bin/sh\n[ "$*" = "-f 7.pbs" ] && echo "    exec_host = node1/0*16+node2/0*16"\n' >bin/qstat
    chmod +x bin/qstat
    echo "$EIGHT_CACHES" | tee node1.topology >node2.topology
    printf 'peak kind=flops nodes=1\ntranspose n=64 ranks=2\nintercube transport=tcp\n' >suite
    need_hydra
    hydra=$(realpath "$(real_mpiexec)")
    cp "$hydra" hydra && cp "${hydra%/*}/hydra_pmi_proxy" . # the stand-in needs them, and the original is hidden
    PBS_JOBID=7.pbs PBS_NODEFILE=$PWD/nodes NCPUS=1 on_site bash -c 'mount --bind /dev/null "$1" &&
        REAL=$PWD/hydra "$HEADROOM" run suite launches=1 budget=5ms deadline=60 --out out' - "$hydra"
    holds '[.cases[] | [.status, .params.ranks, .params.nodes]] == [["ok", 8, 1], ["ok", 2, 2], ["ok", 1, 2]]'
    holds '.cases[0].warnings | any(test("replayed"))'
    holds ".topology.cores == 8 and .topology.last_cache_bytes == 8 * $CACHE"' and [.node_kinds[].hosts] == [["node1", "node2"]]' out/run.json
    holds 'any(.bindings[]; [.ranks[].cpus] == ["0", "2", "4", "6", "8", "10", "12", "14"])' out/run.json
    holds '.launcher == ["mpiexec"]' out/run.json
    [ "$(sort -u pals-bindings)" = none ]
    [ "$(sort -u pals-vnis | xargs)" = "node1 node2" ] # only the two jobs of intercube
}

@test "a few of a node's cores do not pass for the node" {
    HWLOC_SYNTHETIC="core:4 pu:2" run -3 measure peak kind=flops ranks=1,2 outliers=fail
    holds '[.cases[].warnings | any(test("of a node.s 4 cores"))] == [true, false]'
    says "it ran on 1 of a node's 4 cores"
}

@test "a host file on a smaller login node: each kind of node is recorded, and the smallest sets the ranks" {
    echo "package:1 l3:1(size=$CACHE) core:3 pu:1" >node1.topology
    echo "package:2 l3:1(size=$((4 * CACHE))) core:4 pu:1" >node2.topology
    echo 'node[1-2]' >hosts
    measure_on_site peak kind=flops --hostfile hosts --launcher-args "$REMOTE"
    holds '.cases[0] | .status == "ok" and .params.ranks == 6'
    holds '[.node_kinds[] | [.hosts, .topology.cores, .cards[-1].name != null]] == [[["node1"], 3, true], [["node2"], 8, true]]' out/run.json
    holds '[.bindings[0].ranks[].package] == [0, 0, 0, 0, 0, 1]' out/run.json
    run -0 "$HEADROOM" export out --format json --anonymous
    run ! says node2
}

@test "bind spreads ranks over a large node, packs them, or leaves them, and its default stays out of the id" {
    HWLOC_SYNTHETIC=$CHIPLETS measure peak kind=flops ranks=4 bind=spread,compact,launcher
    holds '[.cases[].id | ltrimstr("peak kind=flops ranks=4 threads=1 nodes=1")] == ["", " bind=compact", " bind=launcher"]'
    holds '.bindings | map({(.bind): [.ranks[] | [.cpus, .package, .numa]]}) | add == {
        spread: [["0", 0, 0], ["64", 0, 2], ["128", 1, 4], ["192", 1, 6]],
        compact: [["0", 0, 0], ["2", 0, 0], ["4", 0, 0], ["6", 0, 0]],
        launcher: [range(4) | ["0-255", null, null]]}' out/run.json
    rm -r out
    HWLOC_SYNTHETIC=$CHIPLETS measure intercube bytes=8
    holds '[.bindings[0].ranks[].cpus] == ["0", "2"] and (.cases[0].id | test("bind") | not)' out/run.json
}

@test "the peak's working set is judged against the caches of all ranks" {
    HWLOC_SYNTHETIC="l3:4(size=4194304) core:4 pu:1" measure peak bytes=12M ranks=4 bind=spread,compact
    holds '[.cases[].peak.limit] == ["cache", "memory"]'
}

@test "MPI says who shares memory, whatever the hosts are called" {
    printf 'mpi op=allreduce\ntranspose n=64 algorithm=auto\n' >suite
    printf 'node1:1\nnode2:1\n' >hosts
    SAME_NAME=twin measure_on_site suite --hostfile hosts --launcher-args "$REMOTE"
    all_cases '.status == "ok"'
    holds '[.bindings[0].ranks[] | [.host, .node]] == [["twin", 0], ["twin", 1]]' out/run.json
    rm -r out
    MPIR_CVAR_NOLOCAL=1 measure suite ranks=2
    all_cases '.status == "ok"'
    holds '[.bindings[0].ranks[].node] == [0, 1]' out/run.json
}

@test "a site's template starts the ranks, and one that ignores the hosts gets no result" {
    MPIEXEC="$(real_mpiexec) -n {ranks}" measure peak kind=flops ranks=2
    all_cases '.status == "ok"'
    printf 'a:1\nb:1\n' >hosts
    MPIEXEC="$(real_mpiexec) -n {ranks}" run -1 "$HEADROOM" run peak --hostfile hosts --out other
    says "put the ranks on 1 node, and they were meant for 2"
    MPIEXEC="flux run -n {rank}" run -2 "$HEADROOM" run peak
    says "{rank}"
}

@test "a host that cannot be reached is named at once" {
    echo nowhere >hosts
    use_launcher <<<'[[ $1 == --version ]] && exit; echo "ssh: Could not resolve hostname nowhere: Name or service not known"; exec sleep 300'
    run -1 timeout 50 "$HEADROOM" run peak --hostfile hosts
    says "Could not resolve hostname nowhere"
}
