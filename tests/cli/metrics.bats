#!/usr/bin/env bats
# A program's own figures and files reach the run's folder and every output.
load common
export HEADROOM_REPEATS=0

# These runs draw nothing, which saves most of their time.
records() { "$HEADROOM" run --out out --turn=test "$1" budget=1ms counters=none "${@:2}"; }
cases() { "$HEADROOM" export out --format json >summary.json && holds "[.cases[]] | $1" summary.json; }
script() { { echo '#!/bin/sh' && cat; } >"$1" && chmod +x "$1"; }

@test "metrics reach the summary, explain, figures and exports, and a missing one is never 0" {
    script app <<'END'
rank=${PMI_RANK:-${OMPI_COMM_WORLD_RANK:-0}}
echo "solve = $(($1 * 100 + rank)) ms"
echo "energy -$1.5, rate $((10 + rank))"
[ "$1" = 1 ] && echo "secret 7"
echo "step 1" | tee -a "steps-$rank.txt"
END
    records n=1,2 ranks=2 launches=1 'metric.solve=solve = ([0-9.]+)' metric.solve.unit=s 'metric.energy=energy (-?[0-9.]+), rate' \
        'metric.rate=rate ([0-9]+)' metric.rate.unit=cells/s 'metric.once=secret ([0-9]+)' 'result_file=steps-*.txt' \
        'metric.steps=step ([0-9]+)' metric.steps.lines=sum metric.steps.ranks=sum -- ./app '{n}'
    cases 'all(.status == "ok" and (.id | test("metric") | not)) and (.[0].metrics | map_values(.median)
        == {solve: 0.101, energy: -1.5, rate: 10, once: 7, steps: 2} and .solve.better == "lower" and .rate.launch_values == [10])
        and (.[1].metrics.once | .median == null and .launch_values == [null] and (.reason | test("no line")))'
    run -0 "$HEADROOM" explain out
    [[ $output =~ solve\ +0.201\ +-\ +-\ +s\ +lower && $output =~ once\ +-\ +-\ +-\ +\(1\) ]]
    run -0 "$HEADROOM" export out --format csv
    says metric.solve,metric.solve.low,metric.solve.high,metric.solve.unit && says ',10,10,10,cells/s,,,,,2,2,2,'
    "$HEADROOM" export out --format bencher >bencher.json
    holds '[.[]] | .[1]["metric-energy"].value == -2.5 and (.[1] | has("metric-once") | not)' bencher.json
    "$HEADROOM" export out --format github >github.json
    holds '[.[] | select(.unit != "ns") | .value] == [0.101, 0.201]' github.json
    "$HEADROOM" plot out y=energy --out energy
    grep -q '^2 -2.5 -2.5 -2.5 ' energy/figures/app.dat
    grep -q 'yrange \[-2.7:0\]' energy/figures/app.gp
    grep -q 'missing: no line' energy/report.html
    run -0 "$HEADROOM" export out --format latex
    says '& 0.2010 & -2.500 & 10 & -- & 2 '
    run -2 "$HEADROOM" plot out y=once n=2
    run -2 "$HEADROOM" plot out y=nothing
    says 'solve, energy'
    "$HEADROOM" export out --format artifact --out bundle
    grep -qF "'metric.solve=solve = ([0-9.]+)'" bundle/cases.suite
    run -0 "$HEADROOM" export out --format json --anonymous
    says '"launch_values"' && [[ $output != *secret* ]]
}

@test "keep saves what each launch wrote, even one that failed, and launch.log names each part" {
    mkdir -p 'a [folder]' && cd 'a [folder]'
    echo old | tee stale.out touched.out moved.txt >fresh.out
    script here <<<'echo new >fresh.out; touch touched.out; mv moved.txt moved.out; truncate -s 65M huge.out; echo 42'
    script away <<<'mkdir logs; echo "pid $$" | tee "logs/a b.log"; printf "\\0\\1" >data.bin'
    script broken <<<'echo why >secret.err; exit 3'
    printf '%s\n' 'command = ./away' 'working_folder = temporary' 'keep = logs/*.log' 'keep = data.bin logs/a*' >away.program
    printf '%s\n' 'command = ./broken' 'working_folder = temporary' 'keep = secret.err' >broken.program
    printf '%s\n' "launches=1 'keep=*.out absent.txt' -- ./here" 'away.program launches=2' broken.program >all.suite
    records all.suite
    cases 'map([.kept[] | sub("kept/[^/]+/"; "")]) == [["launch-0/fresh.out"], ["launch-0/logs/a b.log", "launch-0/data.bin",
        "launch-1/logs/a b.log", "launch-1/data.bin"], ["launch-0/secret.err"]] and map(.status) == ["ok", "ok", "failed"]
        and map(.warnings | any(test("keep"))) == [true, false, false]'
    [[ $(find out/kept -type f | wc -l) == 6 && $(cat out/kept/*/launch-0/{fresh.out,secret.err}) == $'new\nwhy' ]]
    cmp out/kept/away*/launch-1/data.bin <(printf '\0\1')
    grep -B1 -Fx "$(cat out/kept/away*/launch-1/logs/*)" out/launch.log | grep -F '==> launch 1 (the program) of away.program'
    grep -B1 -x 42 out/launch.log | grep '^==> launch 0 (the program) of .* -- ./here$'
    grep '^huge.out was not kept: .* 64 MiB' out/launch.log
    grep '^absent.txt was not kept' out/launch.log
    "$HEADROOM" export out --format artifact --out bundle
    diff -r out/kept bundle/run/kept
    "$HEADROOM" export out --format artifact --anonymous --out blind
    [[ ! -e blind/run/kept ]]
    run -1 grep -r secret blind
    ln -sf "$PWD/stale.out" out/kept/broken*/launch-0/secret.err
    run ! "$HEADROOM" export out --format artifact --out linked
    says 'no file that a run kept'
}
