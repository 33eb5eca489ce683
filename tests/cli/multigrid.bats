#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for the program that they are handed to
load common

# The median of a probe's samples, in a record.
probe='def probe(name): .probes[name].samples | sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;'

@test "order=4 gives HPGMG's figures on any ranks and threads, at n, n/2 and n/4" {
    printf 'multigrid order=4 %s\n' 'n=64 halvings=0,1,2 ranks=2' 'n=64 ranks=1 threads=2' 'n=16 ranks=3 variant=reference' >suite
    measure ./suite
    all_cases '.status == "ok" and .params.problem == "variable" and .params.pre_smooth == 3 and (.id | test("halvings") | not)'
    holds '[.cases[].params.n] | sort == [16, 16, 32, 64, 64]'
    holds 'all(.cases[] | select(.params.n == 64).checks; (.residual_max / 6.93404e-05 - 1 | fabs < 1e-5) and
           (.error_estimate / 2.8898e-06 - 1 | fabs < 1e-4) and (.observed_order - 3.247 | fabs < 5e-4))'
}

@test "order=4 skips what it lacks, and says why" {
    printf 'multigrid n=16 order=4 %s\n' boundary=periodic variant=opencl problem=constant cycle=v pre_smooth=2 halvings=2 >suite
    echo 'multigrid n=18 order=2,4' >>suite
    measure ./suite
    for reason in "not periodic" "no OpenCL" "is variable" "needs cycle=fmg" "leave out pre_smooth" "at least 8" "multiple of 4"; do
        holds "any(.cases[]; .status == \"skipped\" and (.reason | contains(\"$reason\")))"
    done
    holds '[.cases[] | select(.status == "ok").id | test("order")] == [false]'
}

@test "the model prices order=4, which sends more than order=2" {
    measure multigrid n=512 order=2,4 on=model network=torus:4x4x4 compute_rate=100M
    holds '[.cases[].breakdown[0].messages] | 3 * .[1] == 4 * .[0] and .[0] > 0' # 8 exchanges against 6
    holds '[.cases[].breakdown | length] == [8, 9]'
}

@test "the tile is chosen by a trial, and recorded" {
    measure multigrid n=32 variant=tuned,reference
    jq -se 'map(.choice) | sort | .[0] == null and (.[1] | test("^([0-9]+ rows|in place)$"))' out/samples.jsonl
}

@test "a bound adds the barriers that the problem needs" {
    printf '%s ranks=2\n' 'multigrid n=8 cycle=v' 'multigrid n=8' 'multigrid n=8 order=4' 'transpose n=8' >suite
    measure ./suite
    jq -se "$probe"'def busy: .details.roofline | [.bytes / .copy_rate, .flops / .flop_rate] | max;
            def barriers(seconds): (.amount / .peak.value - seconds) / probe("barrier");
            sort_by(-(.details.roofline.flops // 0)) |
            ([.[:3][] | barriers(busy) * 1000 | round] == [3000, 2000, 1000]) and
            (.[3] | barriers(probe("memory") / (.probes.memory.choice | 2 * (.[:1] | tonumber))) - 1 | fabs < 0.001) and
            (.[0].details.roofline.flops / 512 - (350 * 64 / 49 + 50) | fabs < 1e-6)' out/samples.jsonl
}

@test "meant_for=memory on a testbed says which small size it kept to" {
    need_testbed
    printf '%s meant_for=memory on=testbed network=crossbar:2 link_rate=50Mbit\n' multigrid 'transpose algorithm=pairwise' >suite
    measure ./suite
    holds '[.cases[].warnings[] | capture("keeps to n=(?<n>[0-9]+) .* give a larger n").n] == ["32", "512"]'
}
