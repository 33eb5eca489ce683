#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the guest
# Two sockets with two threads a core, and the memory domains 2 and 3 without cores.
load ../cli/common
load guest

setup_file() {
    guest_start node amd64 "${TWO_SOCKETS[@]}" -m 6G -object memory-backend-ram,id=m3,size=1G -numa node,nodeid=3,memdev=m3
    guest node sh -c 'echo +cpuset +memory >/sys/fs/cgroup/cgroup.subtree_control'
}

teardown_file() { guests_stop; }

setup() { mkdir "$SHARED/$BATS_TEST_NUMBER" && cd "$SHARED/$BATS_TEST_NUMBER" || return; }

teardown() { [ -z "$(guest node sh -c 'ls /dev/shm; pgrep -x headroom')" ]; }

# in_job "FILE=VALUE ..." COMMAND...: runs the command in a new cgroup with those settings. For each worker, it keeps
# what the kernel said when the worker was largest: in PID.cpus its threads' processors, and in PID.pages its numa_maps.
in_job() {
    guest node bash -c 'job=$(mktemp -d /sys/fs/cgroup/job.XXXX) seen=$(mktemp -d)
        for setting in $1; do echo "${setting#*=}" >"$job/${setting%%=*}"; done
        (echo $BASHPID >"$job/cgroup.procs" && exec "${@:2}") &
        declare -A largest
        while [[ -e /proc/$! ]] && sleep 0.5; do
            for pid in $(<"$job/cgroup.procs"); do
                mapfile -d "" words <"/proc/$pid/cmdline" && [[ ${words[1]} == worker ]] &&
                    read -r _ size _ <"/proc/$pid/statm" && ((size > largest[$pid])) &&
                    cat "/proc/$pid/numa_maps" >"$seen/pages" && grep -h Cpus_allowed_list "/proc/$pid"/task/*/status >"$seen/cpus" &&
                    read -r _ after _ <"/proc/$pid/statm" && ((after >= size)) || continue
                mv "$seen/pages" "$seen/$pid.pages" && mv "$seen/cpus" "$seen/$pid.cpus"
                largest[$pid]=$size
            done 2>/dev/null
        done
        cp "$seen"/*.* "$job/memory.events" . 2>/dev/null
        wait $!' - "$@"
}

measure_in() { in_job "$1" "$HEADROOM" run "${@:2}" launches=1 --out out; }

# Prints, for each worker, its first thread's processor and the mebibytes of its large mappings in each domain.
kernel_view() {
    local pages
    for pages in *.pages; do
        awk -v cpu="$(awk 'NR == 1 { print $2 }' "${pages%pages}cpus")" '
            !/file=/ && match($0, /anon=[0-9]+/) && substr($0, RSTART + 5, RLENGTH - 5) + 0 > 2048 {
                for (i = 3; i <= NF; i++) if (split($i, word, /[N=]/) == 3) sums[word[2]] += word[3] / 256
            }
            END { printf "{\"cpus\": \"%s\", \"mebibytes\": [%d, %d, %d, %d]}\n", cpu, sums[0], sums[1], sums[2], sums[3] }' "$pages"
    done | jq -s 'sort_by(.cpus)' >kernel.json
}

@test "ranks get a core each before a second thread, and their memory lies where run.json says" {
    measure_in "" peak kind=update bytes=256M budget=2s
    holds '.bindings[0].ranks | map([.cpus, .package, .numa, .memory])
           == [["0", 0, 0, "0"], ["2", 0, 0, "0"], ["4", 1, 1, "1"], ["6", 1, 1, "1"]]' out/run.json
    kernel_view
    holds 'map(.cpus) == ["0", "2", "4", "6"] and (.[:2] | all(.mebibytes | .[0] >= 64 and .[1] == 0))
           and (.[2:] | all(.mebibytes | .[1] >= 64 and .[0] == 0))' kernel.json
}

@test "a rank's threads on both sockets touch half of its memory each" {
    for benchmark in "peak kind=copy bytes=256M" "multigrid n=160" "transpose n=4096"; do
        # shellcheck disable=SC2086
        measure_in "" $benchmark ranks=1 threads=2 budget=0.1s
        holds '.bindings[0].ranks | map([.cpus, .package, .numa, .memory]) == [["0,4", null, null, "0-1"]]' out/run.json
        [ "$(awk '{ print $2 }' ./*.cpus | grep -x '[0-9]' | sort -u | paste -sd,)" = 0,4 ]
        kernel_view
        holds '.[0].mebibytes | .[0] > 0.4 * add and .[1] > 0.4 * add' kernel.json
        rm -r ./*
    done
}

@test "scope=numa measures and judges every domain in its own memory, whatever the policy" {
    in_job "" numactl --membind=0 "$HEADROOM" run peak scope=numa ranks=2 bytes=128M outliers=fail tolerance=99 launches=1 budget=1s --out out
    holds '.verdict == "pass" and (.cases[0].details | (.parts.node | length) == 2
           and (.domains_without_cores | map(.domain) == [2, 3] and all(.rate > 0)))'
    holds '.bindings[0].ranks | map([.numa, .memory]) == [[0, "0"], [1, "0"]]' out/run.json
    kernel_view
    holds 'map(.mebibytes | map(. >= 64)) == [[true, false, true, true], [false, true, true, true]]' kernel.json
}

@test "a domain without a peer or without a rank is no pass" {
    run -3 measure_in cpuset.mems=0-2 peak scope=numa ranks=2 bytes=16M outliers=fail tolerance=99 budget=10ms
    says "memory domain 2 of node, which has no cores"
    rm -r out
    run -3 measure_in "" peak scope=numa ranks=2 bind=compact bytes=16M outliers=fail tolerance=99 budget=10ms
    says "no rank measured some of the 4"
}

@test "remote memory is the other socket's" {
    measure_in "" peak kind=latency memory=remote bytes=64M budget=1s
    all_cases '.details.memory_domain == 1'
    kernel_view
    holds 'map([.cpus, (.mebibytes | map(. >= 64))]) == [["0", [false, true, false, false]]]' kernel.json
}

@test "a job's cpuset is kept, and memory that it forces to be remote is named" {
    measure_in "cpuset.cpus=3-5 cpuset.mems=1" peak kind=update bytes=128M budget=1s
    holds '.bindings[0].ranks | map([.cpus, .numa, .memory]) == [["3", 0, "1"], ["4", 1, "1"]]' out/run.json
    all_cases 'any(.warnings[]; tostring | test("CPUs 3 of node lies in another memory domain"))'
    kernel_view
    holds 'map(.cpus) == ["3", "4"] and all(.mebibytes | .[0] == 0 and .[1] >= 64)' kernel.json
}

@test "what a job's memory domains cannot hold is skipped, and nothing is killed" {
    printf '%s\n' 'peak kind=update bytes=16M,1200M' >sizes.suite
    for confine in "cpuset.mems=2 env" "cpuset.mems=0-3 numactl --membind=2"; do
        read -ra words <<<"$confine"
        in_job "${words[@]}" "$HEADROOM" run sizes.suite ranks=2 launches=1 budget=10ms --out out
        holds '[.cases[].status] == ["ok", "skipped"] and (.cases[1].reason | test("memory domains that it may use"))'
        rm -r out
    done
    run -1 measure_in "" peak scope=numa ranks=2 bytes=1200M
    says "in memory domain 2 of node"
}

@test "up to a job's memory limit cases run, past it they are skipped, and nothing is killed" {
    printf '%s\n' 'peak kind=triad bytes=48M,96M,160M,190M,250M' 'transpose n=1024,2560,3072,3456,4096' \
        'multigrid n=64,160,192,208,256' >sizes.suite
    GUEST_SECONDS=600 measure_in memory.max=256M sizes.suite ranks=2 budget=1ms
    all_cases '.status == "ok" or (.status == "skipped" and (.reason | test("its cgroup")))'
    holds '.cases | group_by(.benchmark) | all(.[0].status == "ok" and .[-1].status == "skipped")'
    grep -x 'oom_kill 0' memory.events
}
