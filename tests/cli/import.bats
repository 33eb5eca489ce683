#!/usr/bin/env bats
load common

# osu FACTOR: an all-reduce that takes that many times as long.
osu() {
    printf '\n# OSU MPI Allreduce Latency Test v5.6.2\n# Size       Avg Latency(us)\n'
    awk -v factor="$1" 'BEGIN { printf "8 %.2f\n64 %.2f\n", 2 * factor, 3 * factor }'
}

@test "imported results plot beside ours under their tool's name, and files count as launches" {
    for i in 1 2 3 4 5 6; do
        osu "1.0$i" >"old$i.txt"
        osu "1.5$i" >"new$i.txt"
    done
    "$HEADROOM" import old?.txt ranks=2 --out out
    all_cases '.basis == "imported" and .launches == 6 and .peak == null and .percent_of_peak == null'
    holds '.cases[0] | .id == "mpi op=allreduce bytes=8 ranks=2 # osu" and .seconds.median == 2.07e-6'
    "$HEADROOM" import new?.txt ranks=2 --out new
    run -1 "$HEADROOM" compare out new
    says "2 of 2 cases fail"
    "$HEADROOM" run mpi op=allreduce bytes=8,64 ranks=2 launches=1 budget=1ms --out ours
    "$HEADROOM" plot ours out --out both
    grep -q 'osu' both/figures/mpi-latency.dat
    grep -q 'ours' both/figures/mpi-latency.dat
    for format in csv osu bencher github latex; do
        run -0 "$HEADROOM" export out --format "$format"
        [[ ! ${output,,} =~ (^|[^a-z])(nan|inf)([^a-z]|$) ]]
    done
    says "were measured by the tool"
    [[ $output != *"We ran headroom"* ]]
}

@test "a CSV of an unknown benchmark gets its own figure, and an unknown table is refused" {
    printf 'benchmark,n,mesh,seconds\n../my solver,8,<b>,1\n../my solver,16,<b>,3\n' >mine.csv
    "$HEADROOM" import mine.csv --out first
    "$HEADROOM" plot first x=n --out drawn
    [ -s drawn/figures/_._my_solver.pdf ]
    run ! grep -F 'mesh=<b>' first/report.html
    echo 'some other output' >other.txt
    run -2 "$HEADROOM" import mine.csv other.txt --out out
    says "other.txt holds no table that headroom knows"
    [ ! -e out ]
    run -2 "$HEADROOM" import mine.csv --out first
    says "already holds a run"
}

@test "an import has the date that is given or that its file gives, and never its own" {
    osu 1 >plain.txt
    osu 2 >night_2026-03-14.txt
    "$HEADROOM" import plain.txt --out undated
    jq -e '.started == null' undated/run.json
    "$HEADROOM" import night_*.txt --out named
    jq -e '.started == "2026-03-14T00:00:00Z"' named/run.json
    "$HEADROOM" import night_*.txt --date '2 April 2026' --tag mpi=4.2 --tag 'note=a b' --out given
    jq -e '.started == "2026-04-02T00:00:00Z" and .tags == {mpi: "4.2", note: "a b"}' given/run.json
    run -2 "$HEADROOM" import plain.txt --date 03/04/2026 --out out
    says "could have the day or the month first"
}

@test "a copy of a file is no launch, and lines that are left out are counted" {
    { osu 1 && printf '1 2 3\n4 5 6\n'; } >first.txt
    cp first.txt copy.txt
    run -0 "$HEADROOM" import first.txt copy.txt --out out
    says "first.txt: 2 lines look like rows and are left out; the first is line 6"
    says "copy.txt is left out"
    all_cases '.launches == 1'
}

# shellcheck disable=SC2016 # the inner shell expands it
@test "an import that cannot write, or is killed while it writes, can be repeated" {
    { echo n,seconds && seq -f '%g,1' 20; } >rows.csv
    run -1 bash -c 'trap "" XFSZ; ulimit -f 1; exec "$0" import rows.csv --out out' "$HEADROOM"
    says "cannot write"
    [ ! -e out ]
    run ! bash -c 'ulimit -c 0 -f 1; exec "$0" import rows.csv --out out' "$HEADROOM"
    "$HEADROOM" import rows.csv --out out
    holds '.cases | length == 20'
}

@test "a crowded curve is drawn from fewer points, among which are its extremes" {
    awk 'BEGIN { print "n,seconds"; for (n = 1; n <= 10001; n++) print n "," (n == 9001 ? 9 : n == 9002 ? 0.1 : 1) }' >rows.csv
    "$HEADROOM" import rows.csv --out out >/dev/null
    (($(wc -l <out/figures/csv.dat) < 4000))
    for n in 1 2 9001 9002 10001; do
        grep -q "^$n " out/figures/csv.dat
    done
}

@test "history does not pass while the latest imports lack the end of their table" {
    for night in 1 2 3 4 5; do
        osu 1 | head -n $((night > 3 ? 4 : 5)) >table.txt
        "$HEADROOM" import table.txt --date "2026-03-0$night" --out "night$night" >/dev/null
    done
    run -0 "$SANITIZED" history night[1-3]
    run -3 "$SANITIZED" history night5 night[1-4]
    says "lacks 1 of the cases, such as mpi op=allreduce bytes=64 # osu, which was last in night3"
}

@test "an anonymous export of an import hides its tools' paths, its hosts and its user" {
    cat >mine.csv <<END
tool,host,user,token,seconds,status,reason
/home/alice/old,gpu17.corp.example,alice,abc123,1,ok,
/home/alice/new,gpu17.corp.example,alice,abc123,2,ok,
hypre,gpu17.corp.example,alice,abc123,,crashed,alice lost gpu17
END
    printf '# OSU MPI_Put Latency Test\n# Synchronization: MPI_Win_lock/unlock\n# Size Latency (us)\n8 1.00\n' >put.txt
    "$HEADROOM" import mine.csv put.txt --out out
    for format in csv latex bencher github json; do
        run -0 "$SANITIZED" export out --format "$format" --anonymous
        [[ ! $output =~ alice|gpu17|corp|abc123 ]]
    done
    holds '[.cases[].id] | unique | length == 4' <(echo "$output")
    says "# hypre"
    says "# osu MPI_Win_lock/unlock"
}
