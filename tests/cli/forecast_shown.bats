#!/usr/bin/env bats
# Sweeps over the links reach the figures, and forecasts reach the summary, the report and the exports.
load common
export HEADROOM_REPEATS=0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$HEADROOM" run transpose n=256 algorithm=direct on=model network=crossbar:4 compute_rate=1GB/s \
        link_rate=1Gbit..3Gbit link_latency=1us,1ms --turn=test --out model
}

@test "with both keys of the links swept, a built-in benchmark gets a figure of each and no tolerance" {
    "$SANITIZED" plot "$BATS_FILE_TMPDIR/model" --out out
    grep -q 'link rate (Gbit/s)' out/figures/transpose-link-rate.gp
    grep -q 'set xtics ("1" 1e-06, "1000" 0.001)' out/figures/transpose-link-latency.gp
    grep -q '^# "3Gbit/s links (modelled)"' out/figures/transpose-link-latency.dat
    run ! grep -qi tolerance out/report.html
}

@test "a sweep of forecasts has its tolerance in the summary, the figure and the report" {
    # shellcheck disable=SC2016
    rewrite "$BATS_FILE_TMPDIR/model" out '(1 + 0.09 / (.id | capture("link_rate=(?<n>.)").n | tonumber)) as $time |
        del(.peak, .breakdown) + {basis: "simulated", samples: [$time], details: {forecast: {free_seconds: 1, covers: "all", leaves_out: ["No <cache>."]}},
        profile: {seconds: $time, free_seconds: 1, compute_seconds: [0.5]}}'
    "$SANITIZED" plot out
    holds '.tolerances | map([.key, .kind, .value]) == [["link_rate", "found", 25e7], ["link_rate", "found", 25e7],
        ["link_latency", "none", null], ["link_latency", "at_least", 0.001], ["link_latency", "at_least", 0.001]]'
    all_cases '.profile | .serialisation_efficiency == 0.5 and .split.waiting == 0.5'
    grep -q 'the 5% tolerance is 2Gbit, which loses 4.5%' out/figures/transpose-link-rate.txt
    [[ $(grep -c '^250000000 1045 .* 2.2$' out/figures/transpose-link-rate.dat) == 2 ]]
    grep -A 1 '^# "5% more"' out/figures/transpose-link-rate.dat | grep -q ' 1050 '
    grep -q 'the 5% tolerance is 2Gbit' out/report.html
    [[ $(grep -c 'No &#60;cache&#62;' out/report.html) == 1 ]]
    grep -q ',serialisation_efficiency,transfer_efficiency,free_seconds,loss$' out/summary.csv
    grep -q ',0.5,0.917431192661,1,0.09$' out/summary.csv
    run -0 "$SANITIZED" export out --format latex --anonymous
    says "& 50.0 & 91.7"
}
