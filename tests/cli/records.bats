#!/usr/bin/env bats
load common
unset HEADROOM_SHORT_SAMPLES # some of these tests compare rates or counts

@test "a run leaves its folder, linked as latest, and results alone on standard output" {
    SECRET_OF_MINE=hush "$HEADROOM" run transpose n=64,128 budget=10ms >table 2>progress
    ls results/latest/{run.json,samples.jsonl,summary.json,summary.csv,report.html}
    ls results/latest/figures/{overview,transpose}.{svg,png,dat,gp}
    [ "$(wc -l <results/latest/samples.jsonl)" -eq 6 ]
    holds '.completed and (.mpi_library | length > 0) and (.topology.xml | length > 0)' results/latest/run.json
    holds '.cases | all(.launches == 3 and .seconds.interval == "range")' results/latest/summary.json
    grep -E '^case +time +rate +spread +peak +% of peak +limit' table
    grep left progress
    run -1 grep -r -e hush -e $'\r' progress results/latest/run.json
}

@test "plot makes the same files again from the samples" {
    measure intercube bytes=8,64
    cp -r out before
    rm -r out/{summary.*,figures,report.html}
    "$HEADROOM" plot out
    diff -r -x '*.pdf' before out # a PDF holds its date
}

@test "a run of format 1 opens whole" {
    cp -r "$ROOT/tests/runs/format-1" out
    "$HEADROOM" plot out
    jq -e --slurpfile stored "$ROOT/tests/runs/format-1/summary.json" \
        'def leaves: [paths(scalars) as $p | [$p, (getpath($p) | if type == "number" then . * 1.0 | tostring[:10] else . end)]];
         ($stored[0] | leaves) - leaves == []' out/summary.json
}

@test "half a last line is left out, and damage elsewhere is named" {
    measure peak bytes=1M,2M
    printf '{"format":1,"id":"pe' >>out/samples.jsonl
    "$HEADROOM" plot out
    all_cases '.status == "ok"'
    sed -i '1s/.*/{/' out/samples.jsonl
    run -2 "$HEADROOM" plot out
    says samples.jsonl:1
}

@test "a missed floor fails the run and keeps its figures" {
    run -1 measure transpose n=64 min_percent=1000
    says min_percent
    all_cases '.rate.value > 0 and (.missed_floors | length == 1)'
}

@test "a counter is a number, or null with a reason" {
    measure peak bytes=1M counters=default,NO_SUCH_EVENT
    holds '.cases[0] | .counters.NO_SUCH_EVENT == null and (.counters | length == 8) and
           ([.counters | to_entries[] | select(.value == null).key] == (.counter_reasons | keys_unsorted))'
}

@test "counters cover all threads, also when they must take turns" {
    "$HEADROOM" doctor | grep -q '^ok .*TASK-CLOCK' || skip "this machine allows no counters"
    HEADROOM_COUNTER_SLOTS=1 measure peak kind=flops ranks=1 threads=2 counters=perf::PAGE-FAULTS,perf::TASK-CLOCK
    all_cases '.counters["perf::TASK-CLOCK"] > 0 and .counters["perf::PAGE-FAULTS"] != null and .derived.busy_cores > 0'
}

@test "a decimal-comma locale and a path with spaces and quotes change nothing" {
    mkdir locale "a b's"
    localedef -i de_DE -f UTF-8 locale/de_DE.UTF-8
    cp "$HEADROOM" "a b's/head room"
    out="a b's/\$(touch x) \"run\""
    LOCPATH=$PWD/locale LC_ALL=de_DE.UTF-8 "a b's/head room" run intercube bytes=8,64 launches=1 budget=0.01 --out "$out" >table
    grep -E '[0-9]\.[0-9]%' table
    cp -r "$out" out
    "$HEADROOM" plot out
    diff -r -x '*.pdf' "$out" out # a PDF holds its date
    [ ! -e x ]
}

@test "without gnuplot a run keeps its records and status, and names the plot command" {
    mkdir bin
    printf '#!/bin/sh\nexit 127\n' >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH run -0 measure peak bytes=1M
    says "headroom plot out"
    all_cases '.status == "ok"'
}

@test "doctor tries the launcher and gnuplot" {
    run -0 "$HEADROOM" doctor
    says "one world of 2 ranks"
    says "draws SVG"
}

@test "with the standard descriptors closed, nothing printed lands in the records" {
    measure peak bytes=1M,2M <&- >&- 2>&-
    jq -se 'length == 2' out/samples.jsonl
    all_cases '.status == "ok"'
}

@test "a skipped case with a floor fails the run" {
    run -1 measure peak kind=copy,load stores=nontemporal bytes=1M min_percent=1
    holds '[.cases[].missed_floors | length] == [0, 1]'
    says "skipped, so nothing shows that it meets min_percent"
}

@test "a bandwidth or flop rate is converted through the work's least bytes or flops, or refused" {
    printf '%s\n' 'multigrid n=16 stated_peak=100GB/s' 'multigrid n=32 stated_peak=100Gflop/s min_rate=1PB/s' \
        'transpose n=64 stated_peak=100Gflop/s' 'transpose n=128 stated_peak=800Gbit' 'multigrid on=model stated_peak=1GB/s compute_rate=1G ranks=2' \
        'multigrid on=model compute_rate=1GB/s ranks=2' >suite
    run -1 measure suite
    says "is below min_rate=1.00 PB/s"
    holds '[.cases[].status] == ["ok", "ok", "skipped", "ok", "skipped", "skipped"] and .cases[3].peak.value == 1e11'
    holds '.cases[2].reason | test("give it in B/s")'
    holds 'def near(a; b): (a / b - 1 | fabs) < 1e-9;
        (.cases[0] | near(.peak.value; 1e11 * pow(16; 3) / .details.roofline.bytes) and .peak.limit == "memory") and
        (.cases[1] | near(.peak.value; 1e11 * pow(32; 3) / .details.roofline.flops) and .peak.limit == "flops")'
}

@test "counters cover only the timed part, and say which domain they counted" {
    "$HEADROOM" doctor | grep -q '^ok .*TASK-CLOCK' || skip "this machine allows no counters"
    "$HEADROOM" run mpi op=allreduce bytes=8 ranks=2 launches=3 budget=50ms --out out
    all_cases '.derived.busy_cores < 2.2 and .counter_domains["perf::TASK-CLOCK"] == "user+kernel"'
}

@test "the packages' energy is counted once on a host, however many threads run there" {
    with_fault rapl
    "$HEADROOM" run peak kind=flops ranks=2 threads=2 launches=3 budget=100ms --out out
    all_cases '.counter_domains.joules == "node" and .counters.joules > 0 and .derived.watts > 50 and .derived.watts < 190'
}

@test "a sample spans all ranks, also where they take turns on a core" {
    taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" "$HEADROOM" run peak kind=flops ranks=8 launches=1 budget=10ms \
        counters=perf::TASK-CLOCK --out out
    all_cases '(.derived.busy_cores // 0) < 1.3'
}
