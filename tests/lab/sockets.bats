#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the guest
# Two sockets with two threads a core, and the memory domains 2 and 3 without cores.
load ../cli/common
load guest

export GUEST_SECONDS=900

setup_file() {
    cc -D_GNU_SOURCE -shared -fPIC -o "$SHARED/placement_log.so" "$ROOT/tests/shims/placement_log.c"
    guest_start node amd64 "${TWO_SOCKETS[@]}" -m 6G -object memory-backend-ram,id=m3,size=1G -numa node,nodeid=3,memdev=m3
    guest node sh -c 'echo +cpuset +memory >/sys/fs/cgroup/cgroup.subtree_control'
}

teardown_file() { guests_stop; }

setup() { mkdir "$SHARED/$BATS_TEST_NUMBER" && cd "$SHARED/$BATS_TEST_NUMBER" || return; }

teardown() { [ -z "$(guest node sh -c 'ls /dev/shm; pgrep -x headroom')" ]; }

# in_job "FILE=VALUE ..." COMMAND...: runs the command in a new cgroup with those settings.
in_job() {
    guest node bash -c 'job=$(mktemp -d /sys/fs/cgroup/job.XXXX)
        for setting in $1; do echo "${setting#*=}" >"$job/${setting%%=*}"; done
        (echo $BASHPID >"$job/cgroup.procs" && UCX_MEM_EVENTS=no PLACEMENT_LOG=$PWD LD_PRELOAD=../placement_log.so exec "${@:2}")
        status=$?
        grep -qx "oom_kill 0" "$job/memory.events" || { echo "a process was killed for memory" && exit 99; }
        exit $status' - "$@"
}

BRIEF=(launches=1 budget=1ms deadline=10m --out out)
measure_in() { in_job "$1" "$HEADROOM" run "${@:2}" "${BRIEF[@]}"; }

# Writes kernel.json, which has for each worker its first thread's processor and the mebibytes of its large mappings in each domain.
kernel_view() {
    local pages
    for pages in *.pages; do
        awk -v cpu="$(head -n 1 "${pages%pages}cpus")" '
            !/file=/ && match($0, /anon=[0-9]+/) && substr($0, RSTART + 5, RLENGTH - 5) + 0 > 1000 {
                for (i = 3; i <= NF; i++) if (split($i, word, /[N=]/) == 3) sums[word[2]] += word[3] / 256
            }
            END { printf "{\"cpus\": \"%s\", \"mebibytes\": [%d, %d, %d, %d]}\n", cpu, sums[0], sums[1], sums[2], sums[3] }' "$pages"
    done | jq -s 'sort_by(.cpus)' >kernel.json
}

@test "ranks get a core each before a second thread, and their memory lies where run.json says" {
    measure_in "" peak kind=update bytes=32M
    holds '.bindings[0].ranks | map([.cpus, .package, .numa, .memory])
           == [["0", 0, 0, "0"], ["2", 0, 0, "0"], ["4", 1, 1, "1"], ["6", 1, 1, "1"]]' out/run.json
    kernel_view
    holds 'map(.cpus) == ["0", "2", "4", "6"] and (.[:2] | all(.mebibytes | .[0] >= 8 and .[1] == 0))
           and (.[2:] | all(.mebibytes | .[1] >= 8 and .[0] == 0))' kernel.json
}

@test "a rank's threads on both sockets touch half of its memory each" {
    for benchmark in "peak kind=copy bytes=32M" "multigrid n=96" "transpose n=2048"; do
        # shellcheck disable=SC2086
        measure_in "" $benchmark ranks=1 threads=2 pages=normal
        holds '.bindings[0].ranks | map([.cpus, .package, .numa, .memory]) == [["0,4", null, null, "0-1"]]' out/run.json
        [ "$(sort -u ./*.cpus | paste -sd,)" = 0,4 ]
        kernel_view
        holds '.[0].mebibytes | .[0] > 0.4 * add and .[1] > 0.4 * add' kernel.json
        rm -r ./*
    done
}

@test "scope=numa measures and judges every domain in its own memory, whatever the policy" {
    in_job "" numactl --membind=0 "$HEADROOM" run peak scope=numa ranks=2 bytes=16M outliers=fail tolerance=99 "${BRIEF[@]}"
    holds '.verdict == "pass" and (.cases[0].details | (.parts.node | length) == 2
           and (.domains_without_cores | map(.domain) == [2, 3] and all(.rate > 0)))'
    holds '.bindings[0].ranks | map([.numa, .memory]) == [[0, "0"], [1, "0"]]' out/run.json
    kernel_view
    holds 'map(.mebibytes | map(. >= 8)) == [[true, false, true, true], [false, true, true, true]]' kernel.json
}

@test "a domain without a peer or without a rank is no pass" {
    run -3 measure_in cpuset.mems=0-2 peak scope=numa ranks=2 bytes=1M outliers=fail tolerance=99
    says "memory domain 2 of node, which has no cores"
    rm -r out
    run -3 measure_in "" peak scope=numa ranks=2 bind=compact bytes=1M outliers=fail tolerance=99
    says "no rank measured some of the 4"
}

@test "remote memory is the other socket's" {
    measure_in "" peak kind=latency memory=remote bytes=8M
    all_cases '.details.memory_domain == 1'
    kernel_view
    holds 'map([.cpus, (.mebibytes | map(. >= 8))]) == [["0", [false, true, false, false]]]' kernel.json
}

@test "a job's cpuset is kept, and memory that it forces to be remote is named" {
    measure_in "cpuset.cpus=3-5 cpuset.mems=1" peak kind=update bytes=96M
    holds '.bindings[0].ranks | map([.cpus, .numa, .memory]) == [["3", 0, "1"], ["4", 1, "1"]]' out/run.json
    all_cases 'any(.warnings[]; tostring | test("CPUs 3 of node lies in another memory domain"))'
    kernel_view
    holds 'map(.cpus) == ["3", "4"] and all(.mebibytes | .[0] == 0 and .[1] >= 48)' kernel.json
}

@test "memory that a policy makes remote is named, but not what peak places there itself" {
    printf '%s\n' 'peak kind=update bytes=48M' 'peak kind=latency memory=remote bytes=48M' >remote.suite
    in_job "" numactl --membind=1 "$HEADROOM" run remote.suite ranks=1 "${BRIEF[@]}"
    holds '.cases | map(.warnings | tostring | test("lies in another memory domain")) == [true, false]'
}

@test "what a job's memory domains cannot hold is skipped, and nothing is killed" {
    printf '%s\n' 'peak kind=update bytes=1M,1200M' >sizes.suite
    for confine in "cpuset.mems=2 env" "cpuset.mems=0-3 numactl --membind=2"; do
        read -ra words <<<"$confine"
        in_job "${words[@]}" "$HEADROOM" run sizes.suite ranks=2 "${BRIEF[@]}"
        holds '[.cases[].status] == ["ok", "skipped"] and (.cases[1].reason | test("memory domains that it may use"))'
        rm -r out
    done
    run -1 measure_in "" peak scope=numa ranks=2 bytes=1200M
    says "in memory domain 2 of node"
}

@test "up to a job's memory limit cases run, past it they are skipped, and nothing is killed" {
    printf '%s\n' 'peak kind=triad bytes=1M,24M,48M,64M,96M' 'transpose n=64,1536,1792,2048,2560' \
        'multigrid n=16,96,112,128,160' >sizes.suite
    measure_in memory.max=128M sizes.suite ranks=2
    all_cases '.status == "ok" or (.status == "skipped" and (.reason | test("its cgroup")))'
    holds '.cases | group_by(.benchmark) | all(.[0].status == "ok" and .[-1].status == "skipped")'
}
