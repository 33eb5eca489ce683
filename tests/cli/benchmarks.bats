#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the shell that they are handed to
load common

measured='.status == "ok" and .rate.value > 0 and (.percent_of_peak - 100 * .rate.value / .peak.value | fabs) < 1e-6'

@test "peak measures every kind, on ranks and on threads" {
    measure peak kind=copy,triad,update,load,flops bytes=1M ranks=1,2 threads=1,2
    all_cases "$measured and .checks.wrong_elements == 0"
    all_cases '(.params.kind == "flops") == (.rate.unit == "flop/s" and .peak.limit == "flops")'
}

@test "multigrid reaches the known errors, with either variant and cycle" {
    measure multigrid n=64 problem=constant,variable cycle=fmg,v variant=tuned,reference
    all_cases "$measured and (.rate.value * .seconds.median / 262144 - 1 | fabs) < 1e-9"
    all_cases '.checks.error_converged / {constant: 5.168541e-07, variable: 5.191033e-07}[.params.problem] - 1 | fabs < 1e-5'
    all_cases '.checks | .convergence_factor < 0.15 and .error_max < 1.3 * .error_converged'
}

@test "multigrid's answer is the same on any ranks, threads and vectors" {
    for simd in portable ""; do
        HEADROOM_SIMD=$simd measure multigrid n=80 boundary=periodic problem=variable ranks=1,5 threads=1,2
        all_cases "$measured"
        jq .cases[].checks.error_max out/summary.json >>errors
        rm -r out
    done
    jq -se 'length == 8 and max / min < 1.000001' errors
}

@test "multigrid's breakdown has every level, and a figure" {
    measure multigrid n=64 ranks=2 cycle=v
    holds '.cases[0].breakdown | length == 5 and all(.compute_seconds > 0) and .[4].messages == 0'
    holds '.cases[0].breakdown[0] | .messages == 8 and .bytes == 8 * 2 * ((5 + 4 / 2) * 64 * 64 + 7 * 32 * 32)'
    [ -s out/figures/multigrid-levels.svg ]
}

@test "multigrid's bound counts the design's bytes against its own mix beside it" {
    measure multigrid n=64 ranks=1 problem=variable
    jq -e '.amount / .peak.value / (.probes.memory.samples | sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2)
           / (96 * 64 / 49 / (48 * 8 / 7)) - 1 | fabs < 0.001' out/samples.jsonl
    all_cases '.peak.definition == "v2: 4 read, 1 updated"'
}

@test "other smoothing converges with a warning" {
    measure multigrid n=32 pre_smooth=1,3 post_smooth=1
    all_cases "$measured and any(.warnings[]; test(\"not V\"))"
}

@test "transpose handles every algorithm and type, with more ranks than rows" {
    measure transpose rows=2 cols=301 ranks=1,4 type=f32,c128 algorithm=auto,alltoall,pairwise,staged,shared
    all_cases "$measured and .checks.wrong_elements == 0"
    all_cases '.rate.value * .seconds.median / (2 * 2 * 301 * {f32: 4, c128: 16}[.params.type]) - 1 | fabs < 1e-9'
    all_cases '.choice != "auto" and (.params.algorithm == "auto" or .choice == .params.algorithm)'
}

@test "intercube couples two jobs from two launcher commands, on separate cores" {
    use_launcher <<<'echo "$*" >>commands; exec "$REAL" "$@"'
    measure intercube transport=shm,tcp pattern=pingpong,stream bytes=1,3M
    all_cases "$measured and .checks.wrong_messages == 0 and .details.link.provider == .params.transport"
    [ "$(wc -l <commands)" -eq 2 ]
    holds ".bindings[0].ranks | map(.cpus) | unique | length == ([2, $(nproc)] | min)" out/run.json
}

@test "intercube measures several pairs, with their tail latency and its figure" {
    measure intercube transport=shm,tcp,mpi ranks=1,2 bytes=64
    all_cases "$measured and (.rate.value * .seconds.median / 64 / .params.ranks - 1 | fabs) < 1e-9"
    all_cases '.details.latency | .median > 0 and (if .round_trips >= 100 then .p99 >= .median else .p99 == null end)'
    [ -s out/figures/intercube-latency.svg ]
}

@test "a stream with many messages in flight passes its check on every transport" {
    measure intercube transport=shm,tcp,mpi pattern=stream in_flight=64 bytes=8,100K data=fresh counters=none
    all_cases "$measured and .checks.wrong_messages == 0"
}

@test "intercube moves a field between jobs of unlike size" {
    measure intercube transport=shm,tcp,mpi pattern=interface ranks=2 partner_ranks=1,3 bytes=8,800K
    all_cases "$measured and .checks.wrong_messages == 0"
}

@test "fabric and ports are measured, or skipped with the reason" {
    measure intercube transport=shm,fabric,fabric:shm,fabric:nothing,ports bytes=100K
    all_cases "($measured) or (.status == \"skipped\" and (.reason | test(\"fabric|port\")))"
    holds '.cases[3].status == "skipped"'
    ! "$HEADROOM" doctor | grep -q '^ok  *libfabric' || holds '.cases[2].details.link.provider == "shm"'
}

@test "the bridge's peak is the slower of its two legs" {
    measure bridge near=tcp,shm far=shm,tcp pattern=stream,pingpong bytes=4K,100K
    all_cases "$measured and .checks.wrong_messages == 0 and .peak.source == \"measured\" and .peak.definition == \"v2\""
    all_cases '.details | .gateway.cpu_seconds_per_byte > 0 and .latency.bridged > 0 and .legs.near > 0'
    [ -s out/figures/bridge-legs.svg ]
    jq -se 'def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
            def leg($name): [.probes[$name, $name + "_ring"] | values | .samples | median] | min;
            all((if .id | test("stream bytes=4K") then 16 else 1 end) as $bundle | .probes.near.choice != null and
                (.amount / .peak.value / ([leg("near"), leg("far") / $bundle] | max) - 1 | fabs < 1e-6))' out/samples.jsonl
}

@test "a bridge that is gone round fails its check" {
    INTERCUBE_GATEWAYS=0 run -1 measure bridge
    says "a gateway forwarded 0 of its"
}

@test "more busy processes than cores is a warning" {
    measure peak bytes=1M ranks=$(($(nproc) + 1))
    all_cases 'any(.warnings[]; test("more busy processes than cores"))'
}

@test "ranks stay inside the allowed processors" {
    last=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
    taskset -c "$last" "$HEADROOM" run peak bytes=1M launches=1 budget=10ms --out out
    holds "[.bindings[0].ranks[].cpus] == [\"$last\"]" out/run.json
}
