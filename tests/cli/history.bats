#!/usr/bin/env bats
# shellcheck disable=SC2016 # quoted scripts are for jq
load common

# series FACTOR...: a run for each factor, in which the first of two cases takes that many times as long.
series() {
    local night=0 factor
    measure peak bytes=1M,2M --tag commit=none --tag 'note=a | b'
    for factor; do
        night=$((night + 1))
        rewrite out "run$night" ".samples = [1 + $night % 3 / 100] | if .id | test(\"bytes=1M\") then .samples[0] *= $factor else . end"
        jq ".started = \"2026-01-0${night}T00:00:00Z\" | .tags.commit = \"c$night\" | .environment.UCX_TLS = \"$((night < 5 ? 1 : 2))\"" out/run.json >"run$night/run.json"
    done
}

@test "history names the last good and first bad run, and fails while the slowdown holds" {
    series 1 1 1 1 10 10 10
    mkdir broken && echo '{' >broken/run.json
    run -1 "$SANITIZED" history run7 run[1-6] broken --out figure
    says "broken is left out"
    says "peak bytes=1M: STILL SLOWER"
    [[ $output =~ last\ good\ +run4,.*commit=c4.*first\ bad\ +run5,.*commit=c5.*UCX_TLS,\ from\ 1\ to\ 2 ]]
    run ! says "bytes=2M"
    grep -q '>step<' figure/history.svg
    run ! grep -q '>3.5<' figure/history.svg
    run -1 "$SANITIZED" history run[1-7] --format markdown
    says 'note=a \| b'
    run -0 "$SANITIZED" history run[1-4]
    run -2 "$SANITIZED" history run1 run2
    says "three runs"
}

@test "one very slow run is reported, and passes once it is over" {
    series 1 1 1 1 10 1 1
    run -0 "$SANITIZED" history run[1-7] --format json
    holds '.still_slower == 0 and [.cases[0].steps[] | [.direction, .first_after.tags.commit]] == [["slower", "c5"], ["faster", "c6"]]' <(echo "$output")
    run -1 "$SANITIZED" history run[1-5]
}

@test "a tag needs a name and a value, and submit passes it on" {
    run -2 "$HEADROOM" run peak --tag commit
    says NAME=VALUE
    run -0 "$HEADROOM" submit quick --scheduler slurm --tag 'a=b c' --dry-run
    says "--tag a='b c'"
}

@test "--retry-failed runs a failed case again, and keeps the failure as a warning" {
    with_fault crash
    work=(run transpose n=64 ranks=2 'algorithm=pairwise,alltoall' launches=2 budget=5ms --out out)
    run -1 "$HEADROOM" "${work[@]}"
    FAULT=none run -1 "$HEADROOM" "${work[@]}" --resume
    FAULT=none "$HEADROOM" "${work[@]}" --resume --retry-failed
    all_cases '.status == "ok" and .launches == 2'
    holds '.completed and (.cases[1].warnings | any(test("tried again: .*ended early")))'
    [ "$(wc -l <out/samples.jsonl)" -eq 5 ]
}
